/* Step 1 of the plan: carrying entries from one file to another, either from the old archive into
 * its replacement, or from another archive.
 *
 * A record is carried over as it is if its reference comes along. Otherwise its entry is an orphan,
 * which is decoded and becomes a new member. Its pixels stay the same, so the entries that depend
 * on it can still be carried over. A sensor's pattern never comes along, so every entry that uses
 * one is an orphan. */
#include "codec/archive/plan/steps.h"
#include "codec/archive/write/code.h"

typedef struct {
    rdz_plan *plan;
    /* The orphans, and the members whose record's CRC is not proof enough that they are sound: one
     * with a corrected byte, one with chunks, and one that could not be read. */
    rdz_members to_decode;
} carrying;

/* Whether an entry cannot be decoded without a reference or a pattern. */
static bool is_dependent(const rdz_summary *entry)
{
    return rdz_has_reference(entry->stored.type) || entry->stored.pattern_id;
}

/* The member that carries an entry of this member's chain, or NULL if that entry stays behind. */
static rdz_member *member_carrying(const rdz_plan *plan, const rdz_member *member,
                                   const rdz_summary *entry)
{
    rdz_member *found = rdz_member_find(&plan->writer->members, entry->name);
    bool is_carried =
        rdz_is_carried_entry(found, member->origin.archive, entry->stored.entry.position);
    return is_carried ? found : NULL;
}

/* The member that entry `i` of this member's chain keeps as its reference, or NULL. */
static rdz_member *kept_reference(const rdz_plan *plan, const rdz_member *member,
                                  const rdz_chain *chain, unsigned i)
{
    if (i + 1 == chain->length || chain->entries[i]->stored.pattern_id)
        return NULL;
    return member_carrying(plan, member, chain->entries[i + 1]);
}

/* Follows the references that are kept. If they end at an orphan, that orphan learns how long a
 * chain hangs from it, so that its new reference will not make the chain too long. */
static void note_orphan_above(rdz_plan *plan, const rdz_member *member, const rdz_chain *chain)
{
    const rdz_member *top = member;
    unsigned top_index = 0;
    unsigned height = 0;
    for (;;) {
        const rdz_member *above = kept_reference(plan, member, chain, top_index);
        if (!above)
            break;
        if (chain->entries[top_index]->stored.type == RDZ_RECORD_CONDITIONAL)
            height++;
        top = above;
        top_index++;
    }
    if (top == member || !is_dependent(chain->entries[top_index]))
        return;
    rdz_note_of(plan, member)->is_below_orphan = true;
    rdz_plan_note *orphan = rdz_note_of(plan, top);
    orphan->has_dependants = true;
    if (height > orphan->height)
        orphan->height = height;
}

/* What is left of an orphan's chain holds the same finger, and so may give it a new reference. */
static void note_likely_mates(rdz_plan *plan, const rdz_member *orphan, const rdz_chain *chain)
{
    for (unsigned i = 1; i < chain->length; i++) {
        const rdz_member *mate = member_carrying(plan, orphan, chain->entries[i]);
        if (mate)
            rdz_note_of(plan, mate)->is_likely_reference = true;
    }
}

static ridgez_status attach_member(carrying *carry, rdz_member *member)
{
    rdz_plan *plan = carry->plan;
    rdz_chain chain;
    ridgez_status status = rdz_member_chain(member, &chain);
    if (rdz_is_fatal(status))
        return status;
    if (status) /* decoding it will tell what is wrong */
        return rdz_members_add(&carry->to_decode, member);

    const rdz_summary *own = rdz_chain_entry(&chain);
    member->stored.type = own->stored.type;
    if (!member->new_attributes)
        member->stored.attributes = own->stored.attributes;
    member->reference = kept_reference(plan, member, &chain, 0);
    bool is_orphan = is_dependent(own) && !member->reference;
    rdz_note_of(plan, member)->is_orphan = is_orphan;
    if (is_orphan)
        note_likely_mates(plan, member, &chain);
    else
        note_orphan_above(plan, member, &chain);

    if (is_orphan || own->corrected || own->stored.chunk_bytes)
        return rdz_members_add(&carry->to_decode, member);
    return RIDGEZ_OK;
}

static ridgez_status decode_member(void *context, const rdz_visit *visit)
{
    const carrying *carry = context;
    ridgez_archive_writer *writer = carry->plan->writer;
    rdz_member *member = carry->to_decode.at[visit->index];
    ridgez_status status = visit->status;
    if (!status)
        status = rdz_cursor_read_file(visit->cursor, NULL, NULL);
    if (rdz_is_loss(status)) {
        member->presence = RDZ_MEMBER_ABSENT;
        return rdz_note_lost(&writer->lost, &writer->task, member->origin.archive, visit->entry,
                             status, member->stored.attributes.hidden);
    }
    const bool has_been_checked =
        writer->task.options.repair && member->origin.archive == writer->old;
    if (!rdz_is_fatal(status) && (status || !has_been_checked))
        rdz_visit_notify(visit, status);
    if (status || !rdz_note_of(carry->plan, member)->is_orphan)
        return status;
    member->level = rdz_chain_pixels(&visit->cursor->chain)->level;
    return rdz_recode_image(writer, member, rdz_cursor_content(visit->cursor),
                            &visit->listener->monitor);
}

ridgez_status rdz_plan_carried(rdz_plan *plan)
{
    ridgez_archive_writer *writer = plan->writer;
    carrying carry = {.plan = plan};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < writer->members.all.count && !status; i++) {
        rdz_member *member = writer->members.all.at[i];
        if (!rdz_is_present(member) || !rdz_is_carried(member) ||
            rdz_stays_in_place(writer, member))
            continue;
        status = rdz_task_advance(&writer->task, 0);
        if (!status)
            status = attach_member(&carry, member);
    }
    if (!status)
        status =
            rdz_visit_members(&writer->task, "recoding", &carry.to_decode, decode_member, &carry);
    rdz_members_free(&carry.to_decode);
    return status;
}
