/* The rule for a name that is taken.
 *
 * The old entry is compared with the newcomer: by its time and source sum if those match, and else
 * by decoding it. An equal newcomer is skipped. One that differs is refused, unless the options say
 * to replace. A damaged entry always gives way, so adding a file again heals its entry. This file
 * only judges; its callers act on the verdict. */
#include "codec/archive/read/decode.h"
#include "codec/archive/source_sum.h"
#include "codec/archive/write/gather/gather.h"

#include <string.h>

/* `status` and `same` are the results of the comparison. */
static rdz_verdict apply_rule(ridgez_status status, bool same, bool replace)
{
    if (rdz_is_loss(status))
        return (rdz_verdict){RDZ_TAKEN_OLD_LOST, status};
    if (rdz_is_fatal(status))
        return (rdz_verdict){RDZ_TAKEN_REFUSE, status};
    if (same)
        return (rdz_verdict){RDZ_TAKEN_SAME, RIDGEZ_OK};
    if (replace)
        return (rdz_verdict){RDZ_TAKEN_REPLACE, RIDGEZ_OK};
    return (rdz_verdict){RDZ_TAKEN_REFUSE, status ? status : RIDGEZ_ERROR_EXISTS};
}

static bool same_time(const ridgez_attributes *a, const ridgez_attributes *b)
{
    return a->seconds == b->seconds && a->nanoseconds == b->nanoseconds;
}

static bool same_attributes(const ridgez_attributes *a, const ridgez_attributes *b)
{
    return same_time(a, b) && a->mode == b->mode && a->hidden == b->hidden;
}

/* Whether storing the input again would keep more of it, or less, than the entry does. */
static bool would_keep_other_parts(const rdz_input *input, const rdz_summary *entry)
{
    const ridgez_archive_options *options = &input->listener.task->options;
    if (entry->content == RIDGEZ_CONTENT_BYTES)
        return !input->is_link && (options->strip || options->binarize);
    bool wants_image_only = input->image || rdz_wants_image_only(options);
    bool has_image_only = entry->content == RIDGEZ_CONTENT_IMAGE;
    return wants_image_only != has_image_only;
}

/* A source that equals its entry may still differ in how it would be stored. */
static rdz_taken_outcome judge_equal_source(const rdz_input *input, const rdz_summary *entry)
{
    bool keeps_other_parts = would_keep_other_parts(input, entry);
    if (!input->listener.task->options.replace) {
        bool is_image = entry->content != RIDGEZ_CONTENT_BYTES;
        return is_image && keeps_other_parts ? RDZ_TAKEN_SAME_IMAGE : RDZ_TAKEN_SAME;
    }
    if (keeps_other_parts)
        return RDZ_TAKEN_REPLACE;
    if (!same_attributes(&entry->stored.attributes, &input->attributes))
        return RDZ_TAKEN_NEW_ATTRIBUTES;
    return RDZ_TAKEN_SAME;
}

bool rdz_judge_unchanged(rdz_input *input, const rdz_member *old, rdz_verdict *verdict)
{
    rdz_chain chain;
    if (rdz_member_chain(old, &chain) != RIDGEZ_OK)
        return false;
    const rdz_summary *entry = rdz_chain_entry(&chain);
    if (!same_time(&entry->stored.attributes, &input->attributes))
        return false;
    if (rdz_compare_by_sum(input, old->origin.archive, &chain) != RDZ_SUM_SAME)
        return false;
    *verdict = (rdz_verdict){judge_equal_source(input, entry), RIDGEZ_OK};
    return true;
}

/* An entry that holds what a link leads to was stored by following the link. Nothing is missing
 * then, so the link is skipped like a file that is there already. */
static ridgez_status compare_link_target(const rdz_input *link, const rdz_visit *old, bool *same)
{
    ridgez_source followed = *link->source;
    followed.no_follow = false;
    rdz_input target;
    ridgez_status status = RIDGEZ_OK;
    if (rdz_input_open(&target, link->listener.task, &followed) == RIDGEZ_OK)
        status = rdz_input_compare(&target, old, same);
    rdz_input_close(&target);
    return status;
}

rdz_verdict rdz_judge_source(rdz_input *input, const rdz_visit *old)
{
    bool replace = input->listener.task->options.replace;
    /* The folder then clashes with the old file, and is refused with that better reason. */
    if (!old->status && input->is_folder)
        return (rdz_verdict){RDZ_TAKEN_REPLACE, RIDGEZ_OK};
    bool same = false;
    ridgez_status status = old->status;
    if (!status)
        status = rdz_input_compare(input, old, &same);
    if (!status && !same && !replace && input->is_link)
        status = compare_link_target(input, old, &same);
    rdz_verdict verdict = apply_rule(status, same, replace);
    if (verdict.outcome == RDZ_TAKEN_SAME)
        verdict.outcome = judge_equal_source(input, rdz_cursor_entry(old->cursor));
    return verdict;
}

static ridgez_status compare_with_carried(rdz_cursor *newcomer, const rdz_member *old, bool *same)
{
    rdz_cursor cursor;
    ridgez_status status = rdz_member_seek(old, &newcomer->options, &cursor);
    if (!status)
        status = rdz_compare_entries(newcomer, &cursor, same);
    rdz_cursor_free(&cursor);
    return status;
}

rdz_verdict rdz_judge_entry(const rdz_visit *newcomer, const rdz_member *old)
{
    bool same = false; /* a member that this writer has read from a file counts as different */
    ridgez_status status = newcomer->status;
    if (!status && rdz_is_carried(old))
        status = compare_with_carried(newcomer->cursor, old, &same);
    if (rdz_is_loss(status)) {
        /* Either of the two may be the damaged one. Reading the newcomer alone tells which. */
        ridgez_status own = newcomer->status;
        if (!own)
            own = rdz_cursor_read_file(newcomer->cursor, NULL, NULL);
        if (own)
            return (rdz_verdict){rdz_is_fatal(own) ? RDZ_TAKEN_REFUSE : RDZ_TAKEN_NEW_LOST, own};
    }
    return apply_rule(status, same, newcomer->listener->task->options.replace);
}

/* A folder's time changes with whatever is done in it, and archives of format version 1 have no
 * entries for their folders. Neither is a reason to write an archive. */
ridgez_status rdz_judge_folder(const ridgez_archive_writer *writer, const rdz_member *folder,
                               rdz_folder_change *change)
{
    *change = RDZ_FOLDER_MAJOR_CHANGE;
    const rdz_member *old = rdz_member_find(&writer->members, folder->name);
    if (!old) {
        const char *prefix = strcmp(folder->name, "./") == 0 ? "" : folder->name;
        if (rdz_files_below(writer->old, prefix).count)
            *change = RDZ_FOLDER_MINOR_CHANGE;
        return RIDGEZ_OK;
    }
    if (!rdz_is_carried(old))
        return RIDGEZ_OK;
    rdz_chain chain;
    ridgez_status status = rdz_member_chain(old, &chain);
    if (status)
        return rdz_only_fatal(status); /* a damaged entry is replaced */
    const ridgez_attributes *then = &rdz_chain_entry(&chain)->stored.attributes;
    const ridgez_attributes *now = &folder->stored.attributes;
    if (same_attributes(then, now))
        *change = RDZ_FOLDER_SAME;
    else if (then->mode == now->mode)
        *change = RDZ_FOLDER_MINOR_CHANGE;
    return RIDGEZ_OK;
}
