/* ridgez_archive_remove: erasing entries, and warning of their copies.
 *
 * Removing only marks members. The commit then writes a new file without them, and the plan codes
 * again the entries whose reference is gone. A keeper who erases a print wants it gone under every
 * name, so the commit also warns of each entry that stays and has a removed one's pixels. */
#include "codec/archive/read/decode.h"
#include "codec/archive/write/gather/gather.h"
#include "lib/base/monitor.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_TRIES = 8 /* more different images than this share a hash only if they were crafted to */
};

/* Returns how many entries that removes: 0 or 1. The member may be NULL. One that is not present is
 * marked too, so that no repair brings its name back. */
static size_t remove_member(ridgez_archive_writer *writer, rdz_member *member)
{
    if (!member)
        return 0;
    bool was_present = rdz_is_present(member);
    member->presence = RDZ_MEMBER_REMOVED;
    if (!was_present)
        return 0;
    rdz_require_change(writer, RDZ_CHANGE_REWRITE);
    rdz_task_notify(&writer->task,
                    (ridgez_event){.kind = RIDGEZ_EVENT_REMOVED, .name = member->name});
    return 1;
}

static size_t remove_names(ridgez_archive_writer *writer, rdz_entry_range entries)
{
    size_t removed = 0;
    for (size_t i = 0; i < entries.count; i++)
        removed += remove_member(writer, rdz_member_latest(&writer->members, entries.at[i].name));
    return removed;
}

/* The old entries below a folder are found in the sorted list of the archive, so that removing many
 * folders from a large archive is not quadratic. */
static size_t remove_folder(ridgez_archive_writer *writer, const char *folder)
{
    const rdz_member_table *members = &writer->members;
    const rdz_member *own = rdz_member_latest(members, folder);
    if (own && own->presence == RDZ_MEMBER_REMOVED)
        return 0; /* all below it went then too */
    size_t removed = remove_names(writer, rdz_files_below(writer->old, folder));
    removed += remove_names(writer, rdz_folders_below(writer->old, folder));
    for (size_t i = members->old_count; i < members->all.count; i++)
        if (strncmp(members->all.at[i]->name, folder, strlen(folder)) == 0)
            removed += remove_member(writer, members->all.at[i]);
    return removed;
}

ridgez_status ridgez_archive_remove(ridgez_archive_writer *writer, const char *name)
{
    if (!writer || !name)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_halt_status(writer);
    if (status)
        return status;
    bool ends_in_slash = rdz_is_folder_name(name);
    size_t removed = 0;
    if (!ends_in_slash)
        removed = remove_member(writer, rdz_member_latest(&writer->members, name));
    if (!removed && *name && strlen(name) <= RIDGEZ_MAX_NAME) {
        char folder[RIDGEZ_MAX_NAME + sizeof "/"];
        snprintf(folder, sizeof folder, "%s%s", name, ends_in_slash ? "" : "/");
        removed = remove_folder(writer, folder);
    }
    return removed ? RIDGEZ_OK : RIDGEZ_ERROR_NOT_FOUND;
}

/* ---- The copies that stay. */

static bool detect_image(void *context, const uint8_t *data, size_t size)
{
    bool *is_image = context;
    *is_image = ridgez_format_detect(data, size) != RIDGEZ_FORMAT_UNKNOWN;
    return false; /* the first piece is enough */
}

/* A file that is kept as bytes, such as a WSQ, may be a print too. */
static ridgez_status check_for_image(rdz_cursor *cursor, bool *is_image)
{
    *is_image = rdz_cursor_content(cursor) != NULL;
    if (*is_image || rdz_cursor_entry(cursor)->stored.is_link)
        return RIDGEZ_OK;
    ridgez_status status = rdz_cursor_read_file(cursor, detect_image, is_image);
    return status == RIDGEZ_ERROR_CANCELLED ? RIDGEZ_OK : status; /* the sink has stopped it */
}

static ridgez_status compare_with_removed(rdz_cursor *staying, const rdz_member *removed,
                                          bool *same)
{
    rdz_cursor cursor;
    ridgez_status status = rdz_member_seek(removed, &staying->options, &cursor);
    if (!status) {
        const rdz_content *a = rdz_cursor_content(staying);
        const rdz_content *b = rdz_cursor_content(&cursor);
        if (a && b)
            *same = rdz_same_page_pixels(&a->image, &b->image);
        else
            status = rdz_compare_entries(staying, &cursor, same);
    }
    rdz_cursor_free(&cursor);
    return status;
}

/* The context is the list of removed members, sorted by hash. An entry that cannot be read gets no
 * warning, and is no reason to stop. */
static ridgez_status warn_if_copy(void *context, const rdz_visit *visit)
{
    bool is_image = false;
    ridgez_status status = visit->status;
    if (!status)
        status = check_for_image(visit->cursor, &is_image);
    if (!is_image || rdz_is_fatal(status))
        return rdz_only_fatal(status);
    rdz_members removed = rdz_members_with_hash(context, visit->entry->hash);
    for (size_t i = 0; i < removed.count && i < MAX_TRIES; i++) {
        bool same = false;
        status = compare_with_removed(visit->cursor, removed.at[i], &same);
        if (rdz_is_fatal(status))
            return status;
        if (same)
            return rdz_report(&visit->listener->monitor, RIDGEZ_OK,
                              "stays, and has the same pixels as %s, which is removed",
                              removed.at[i]->name);
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_warn_of_remaining_copies(ridgez_archive_writer *writer)
{
    const rdz_members *all = &writer->members.all;
    ridgez_status status = RIDGEZ_OK;
    rdz_members removed = {0};
    for (size_t i = 0; i < all->count && !status; i++) {
        rdz_member *member = all->at[i];
        if (member->presence == RDZ_MEMBER_REMOVED && rdz_is_carried(member) &&
            !rdz_is_folder_name(member->name))
            status = rdz_members_add(&removed, member);
    }
    rdz_members_sort_by_hash(&removed);

    /* Only the entries that share a hash with a removed one are decoded. */
    rdz_members suspects = {0};
    for (size_t i = 0; i < all->count && !status; i++) {
        rdz_member *member = all->at[i];
        if (rdz_is_present(member) && rdz_is_carried(member) &&
            rdz_members_with_hash(&removed, member->stored.entry.hash).count)
            status = rdz_members_add(&suspects, member);
    }
    if (!status)
        status =
            rdz_visit_members(&writer->task, "finding copies", &suspects, warn_if_copy, &removed);
    rdz_members_free(&removed);
    rdz_members_free(&suspects);
    return status;
}
