/* Carrying entries from one file to another: from the old archive into its replacement, or from
 * another archive.
 *
 * A record is copied as it is if its reference comes along. Otherwise its entry is an orphan, which
 * is decoded and becomes a new member. Its pixels stay the same, so the entries that depend on it
 * can still be copied. */
#include "codec/archive/writer.h"

#include <stdlib.h>
#include <string.h>

/* The member that a link of another's chain has become, or NULL if that link stays behind. */
static rdz_member *member_of_link(const ridgez_archive_writer *writer, const rdz_member *dependant,
                                  const rdz_summary *link)
{
    rdz_member *member = rdz_member_find(writer, link->name);
    bool same =
        member && member->from == dependant->from && member->origin == link->stored.entry.position;
    return same ? member : NULL;
}

static ridgez_level level_of(const char *model)
{
    return strcmp(model, "fast") == 0   ? RIDGEZ_LEVEL_FAST
           : strcmp(model, "best") == 0 ? RIDGEZ_LEVEL_BEST
                                        : RIDGEZ_LEVEL_DEFAULT;
}

typedef struct {
    ridgez_archive_writer *writer;
    /* The orphans, and the members whose records' checksums are not proof enough: one with a
     * corrected byte, or one with chunks. */
    rdz_members to_decode;
    rdz_failure loss;
} carrying;

static bool is_orphan(const rdz_member *member)
{
    return rdz_has_reference(member->stored.type) && !member->parent;
}

/* Tells the nearest orphan above the member, if there is one, what hangs from it. */
static void note_dependant(const ridgez_archive_writer *writer, rdz_member *member,
                           const rdz_chain *chain)
{
    unsigned height = 0;
    rdz_member *below = member;
    for (unsigned i = 1; i < chain->length; i++) {
        rdz_member *above = member_of_link(writer, member, chain->links[i]);
        if (!above && below != member) {
            member->depth_unknown = below->has_dependants = true;
            below->depth_below = height > below->depth_below ? height : below->depth_below;
        }
        if (!above)
            return;
        height += chain->links[i - 1]->stored.type == RDZ_RECORD_CONDITIONAL;
        below = above;
    }
}

static ridgez_status carry_sensor(ridgez_archive_writer *writer, rdz_member *member, uint32_t id)
{
    const ridgez_options options = {.max_pixels = writer->task.options.max_pixels};
    const rdz_sensor *sensor;
    ridgez_status status = rdz_archive_sensor(member->from, id, &options, &sensor);
    member->stored.sensor = id;
    return status ? status : rdz_writer_add_sensor(writer, sensor);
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
    if (!member->new_attributes)
        member->stored.attributes = own->stored.attributes;
    if (chain.length > 1)
        member->parent = member_of_link(run->writer, member, chain.links[1]);
    note_dependant(run->writer, member, &chain);
    /* What an orphan's reference was coded by is likely to be its mate too. */
    for (unsigned i = 2; is_orphan(member) && i < chain.length; i++) {
        rdz_member *ancestor = member_of_link(run->writer, member, chain.links[i]);
        if (ancestor)
            ancestor->candidate = true;
    }
    if (own->stored.sensor && !is_orphan(member))
        status = carry_sensor(run->writer, member, own->stored.sensor);
    if (status && !rdz_is_loss(status))
        return status;
    bool decode = status || is_orphan(member) || own->corrected || own->stored.chunk_bytes;
    return decode ? rdz_members_add(&run->to_decode, member) : RIDGEZ_OK;
}

static ridgez_status decode_member(void *context, const rdz_visit *visit)
{
    carrying *run = context;
    rdz_member *member = run->to_decode.at[visit->index];
    ridgez_status status =
        visit->status ? visit->status : rdz_cursor_read_file(visit->cursor, NULL, NULL);
    if (!rdz_is_fatal(status))
        rdz_visit_notify(visit, status);
    if (rdz_is_loss(status)) {
        rdz_note_failure(&run->writer->task, &run->loss, RIDGEZ_ERROR_INCOMPLETE);
        return RIDGEZ_OK;
    }
    if (status || !is_orphan(member))
        return status;
    member->level = level_of(rdz_chain_pixels(&visit->cursor->chain)->model);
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
        if (member->from == writer->before && !writer->rewrite)
            member->stored.entry.position = member->origin; /* it stays where it is */
        else if (!(status = rdz_task_advance(&writer->task, 0)))
            status = link_member(&run, member);
    }
    if (!status)
        status = rdz_visit_members(writer, "recoding", &run.to_decode, decode_member, &run);
    free((void *)run.to_decode.at);
    return status ? status : run.loss.status;
}
