/* Telling of the entries that stay in an archive and have the pixels of one that is removed. A
 * keeper who erases a print wants it gone under every name. */
#include "codec/archive/source.h"
#include "codec/archive/write/writer.h"
#include "lib/base/monitor.h"

#include <stdlib.h>

enum {
    MAX_TRIES = 8 /* more different images than this share a hash only by design */
};

typedef struct {
    rdz_members erased;   /* by hash */
    rdz_members suspects; /* those that stay, and have one of their hashes */
} search;

static bool is_erased_file(const rdz_member *member)
{
    return member->removed && member->from && !rdz_is_folder_name(member->name);
}

static bool note_signature(void *is_image, const uint8_t *data, size_t size)
{
    *(bool *)is_image = ridgez_format_detect(data, size) != RIDGEZ_FORMAT_UNKNOWN;
    return false; /* the first piece is enough */
}

/* A file that is kept as bytes, such as a WSQ, may be a print too. */
static ridgez_status check_for_image(rdz_cursor *cursor, bool *is_image)
{
    *is_image = rdz_cursor_content(cursor) != NULL;
    if (*is_image || cursor->chain.links[0]->stored.is_link)
        return RIDGEZ_OK;
    ridgez_status status = rdz_cursor_read_file(cursor, note_signature, is_image);
    return status == RIDGEZ_ERROR_CANCELLED ? RIDGEZ_OK : status;
}

static ridgez_status compare_with_erased(rdz_cursor *staying, const rdz_member *erased, bool *same)
{
    rdz_cursor cursor;
    ridgez_entry entry = rdz_member_origin(erased);
    rdz_cursor_init(&cursor, erased->from, &staying->options);
    ridgez_status status = rdz_cursor_seek(&cursor, &entry);
    if (!status) {
        const rdz_content *a = rdz_cursor_content(staying), *b = rdz_cursor_content(&cursor);
        if (a && b)
            *same = rdz_same_page_pixels(&a->image, &b->image);
        else
            status = rdz_compare_entries(staying, &cursor, same);
    }
    rdz_cursor_free(&cursor);
    return status;
}

/* An entry that cannot be read is no reason to stop here. */
static ridgez_status examine_suspect(void *context, const rdz_visit *visit)
{
    const search *s = context;
    bool is_image = false, same = false;
    ridgez_status status = visit->status;
    if (!status)
        status = check_for_image(visit->cursor, &is_image);
    size_t count;
    rdz_member **erased = rdz_members_of_hash(&s->erased, visit->entry->hash, &count);
    for (size_t i = 0; is_image && i < count && i < MAX_TRIES && !rdz_is_fatal(status); i++) {
        status = compare_with_erased(visit->cursor, erased[i], &same);
        if (same)
            return rdz_report(&visit->listener->monitor, RIDGEZ_OK,
                              "stays, and has the same pixels as %s, which is removed",
                              erased[i]->name);
    }
    return rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

ridgez_status rdz_tell_of_remaining_copies(ridgez_archive_writer *writer)
{
    search s = {{0}, {0}};
    ridgez_status status = rdz_members_by_hash(writer, is_erased_file, &s.erased);
    for (size_t i = 0; i < writer->members.count && !status; i++) {
        rdz_member *member = writer->members.at[i];
        size_t count;
        rdz_members_of_hash(&s.erased, member->stored.entry.hash, &count);
        if (count && member->present && member->from)
            status = rdz_members_add(&s.suspects, member);
    }
    if (!status)
        status = rdz_visit_members(writer, "finding copies", &s.suspects, examine_suspect, &s);
    free((void *)s.erased.at);
    free((void *)s.suspects.at);
    return status;
}
