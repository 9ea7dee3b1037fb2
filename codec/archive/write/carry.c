/* Carrying entries from one file to another: from the old archive into its replacement, or from
 * another archive.
 *
 * A record is copied as it is if all that it is coded by comes along. Otherwise its entry is an
 * orphan, which is decoded and becomes a new member. Its pixels stay the same, so the entries that
 * depend on it can still be copied. A sensor's pattern never comes along, so every entry that uses
 * one is an orphan. */
#include "codec/archive/write/writer.h"

#include <stdlib.h>

/* The member that a link of another's chain has become, or NULL if that link stays behind. */
static rdz_member *member_of_link(const ridgez_archive_writer *writer, const rdz_member *dependant,
                                  const rdz_summary *link)
{
    rdz_member *member = rdz_member_find(writer, link->name);
    bool same =
        member && member->from == dependant->from && member->origin == link->stored.entry.position;
    return same ? member : NULL;
}

typedef struct {
    ridgez_archive_writer *writer;
    /* The orphans, and the members whose records' checksums are not proof enough: one with a
     * corrected byte, or one with chunks. */
    rdz_members to_decode;
} carrying;

/* Whether an entry is coded by a reference or a pattern. */
static bool needs_another(const rdz_stored *stored)
{
    return rdz_has_reference(stored->type) || stored->sensor;
}

static bool is_orphan(const rdz_member *member)
{
    return needs_another(&member->stored) && !member->parent;
}

/* The member that link `i` of a member's chain keeps as its reference, or NULL. */
static rdz_member *kept_reference(const ridgez_archive_writer *writer, const rdz_member *member,
                                  const rdz_chain *chain, unsigned i)
{
    if (i + 1 == chain->length || chain->links[i]->stored.sensor)
        return NULL;
    return member_of_link(writer, member, chain->links[i + 1]);
}

/* Tells the nearest orphan above the member, if there is one, what hangs from it. */
static void note_dependant(const ridgez_archive_writer *writer, rdz_member *member,
                           const rdz_chain *chain)
{
    rdz_member *top = member, *above;
    unsigned i = 0, height = 0;
    for (; (above = kept_reference(writer, member, chain, i)); i++) {
        height += chain->links[i]->stored.type == RDZ_RECORD_CONDITIONAL;
        top = above;
    }
    if (top == member || !needs_another(&chain->links[i]->stored))
        return;
    member->depth_unknown = top->has_dependants = true;
    if (height > top->depth_below)
        top->depth_below = height;
}

static ridgez_status link_member(carrying *run, rdz_member *member)
{
    rdz_chain chain;
    ridgez_entry entry = rdz_member_origin(member);
    ridgez_status status = rdz_chain_read(member->from, &entry, &chain);
    if (status) /* decoding it will tell of the loss */
        return rdz_is_fatal(status) ? status : rdz_members_add(&run->to_decode, member);
    const rdz_summary *own = chain.links[0];
    member->stored.type = own->stored.type;
    member->stored.sensor = own->stored.sensor;
    if (!member->new_attributes)
        member->stored.attributes = own->stored.attributes;
    member->parent = kept_reference(run->writer, member, &chain, 0);
    note_dependant(run->writer, member, &chain);
    /* The rest of an orphan's chain are likely to be its mates. */
    for (unsigned i = 1; is_orphan(member) && i < chain.length; i++) {
        rdz_member *ancestor = member_of_link(run->writer, member, chain.links[i]);
        if (ancestor)
            ancestor->candidate = true;
    }
    bool decode = is_orphan(member) || own->corrected || own->stored.chunk_bytes;
    return decode ? rdz_members_add(&run->to_decode, member) : RIDGEZ_OK;
}

static ridgez_status decode_member(void *context, const rdz_visit *visit)
{
    carrying *run = context;
    rdz_member *member = run->to_decode.at[visit->index];
    ridgez_status status =
        visit->status ? visit->status : rdz_cursor_read_file(visit->cursor, NULL, NULL);
    if (rdz_is_loss(status)) {
        member->present = false;
        return rdz_note_casualty(run->writer, member->from, visit->entry, status,
                                 member->stored.attributes.hidden);
    }
    if (!rdz_is_fatal(status))
        rdz_visit_notify(visit, status);
    if (status || !is_orphan(member))
        return status;
    member->level = rdz_chain_pixels(&visit->cursor->chain)->level;
    return rdz_member_take(run->writer, member, rdz_cursor_content(visit->cursor),
                           &visit->listener->monitor);
}

ridgez_status rdz_carry_members(ridgez_archive_writer *writer)
{
    carrying run = {.writer = writer};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < writer->members.count && !status; i++) {
        rdz_member *member = writer->members.at[i];
        if (!member->present || !member->from)
            continue;
        if (member->from == writer->old && !writer->rewrite)
            member->stored.entry.position = member->origin; /* it stays where it is */
        else if (!(status = rdz_task_advance(&writer->task, 0)))
            status = link_member(&run, member);
    }
    if (!status)
        status = rdz_visit_members(writer, "recoding", &run.to_decode, decode_member, &run);
    free((void *)run.to_decode.at);
    /* These were not known to be lost, so other members may count on them. */
    return status ? status : rdz_settle_casualties(writer, false);
}
