/* Finding the new images whose pixels another member has. Members are sorted by the hash of their
 * pixels, and those of one hash are decoded and compared. */
#include "codec/archive/source.h"
#include "codec/archive/write/writer.h"

#include <stdlib.h>

enum {
    /* More different images than this share a hash only by design. The rest are stored in full. */
    MAX_ORIGINALS = 4
};

typedef struct {
    uint32_t hash;
    bool may_be_copy;
    size_t index; /* of the member */
} key;

typedef struct {
    ridgez_archive_writer *writer;
    key *keys;
    size_t count;
} search;

/* The different images of one hash. */
typedef struct {
    size_t count;
    rdz_content contents[MAX_ORIGINALS];
    rdz_member *members[MAX_ORIGINALS];
} originals;

/* The index does not tell a copy, which is no reference, from the image that it repeats. */
static ridgez_status check_original(const rdz_member *member)
{
    rdz_chain chain;
    ridgez_entry entry = rdz_member_origin(member);
    ridgez_status status = rdz_chain_read(member->from, &entry, &chain);
    return status || chain.links[0]->stored.type != RDZ_RECORD_COPY ? status : RIDGEZ_ERROR_FORMAT;
}

static ridgez_status compare_member(ridgez_archive_writer *writer, const key *k, originals *found)
{
    rdz_member *member = writer->members.at[k->index];
    if (!k->may_be_copy && found->count == MAX_ORIGINALS)
        return RIDGEZ_OK;
    rdz_content content = {0};
    ridgez_status status = member->from ? check_original(member) : RIDGEZ_OK;
    if (!status)
        status = rdz_member_content(writer, member, &content);
    size_t i = 0;
    while (!status && i < found->count &&
           !rdz_same_page_pixels(&content.image, &found->contents[i].image))
        i++;
    if (!status && i == found->count && i < MAX_ORIGINALS) {
        found->members[i] = member;
        found->contents[found->count++] = content;
        return RIDGEZ_OK;
    }
    if (!status && i < found->count && k->may_be_copy)
        status = rdz_member_code_copy(writer, member, found->members[i], &content);
    rdz_content_free(&content);
    /* An old entry that cannot be read is of no use here, and no reason to stop. */
    return member->from && !rdz_is_fatal(status) ? RIDGEZ_OK : status;
}

/* The first key of each hash does the work for all. */
static ridgez_status compare_hash(void *context, size_t first)
{
    const search *s = context;
    if (first && s->keys[first - 1].hash == s->keys[first].hash)
        return RIDGEZ_OK;
    size_t last = first;
    while (last + 1 < s->count && s->keys[last + 1].hash == s->keys[first].hash)
        last++;
    if (last == first || !s->keys[last].may_be_copy)
        return RIDGEZ_OK;
    originals found = {0};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = first; i <= last && !status; i++)
        if (!(status = compare_member(s->writer, &s->keys[i], &found)))
            status = rdz_task_advance(&s->writer->task, 0);
    while (found.count)
        rdz_content_free(&found.contents[--found.count]);
    return status;
}

static int by_hash(const void *first, const void *second)
{
    const key *a = first, *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (a->may_be_copy != b->may_be_copy)
        return a->may_be_copy - b->may_be_copy;
    return (a->index > b->index) - (a->index < b->index);
}

ridgez_status rdz_find_copies(ridgez_archive_writer *writer)
{
    search s = {writer, calloc(writer->members.count + 1, sizeof *s.keys), 0};
    if (!s.keys)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < writer->members.count; i++) {
        const rdz_member *member = writer->members.at[i];
        /* No reference may be a copy, so one that has dependants cannot become one. */
        if (member->present && rdz_holds_image(member->stored.type))
            s.keys[s.count++] =
                (key){member->stored.entry.hash, !member->from && !member->has_dependants, i};
    }
    qsort(s.keys, s.count, sizeof *s.keys, by_hash);
    ridgez_status status = rdz_task_run(&writer->task, "finding copies", s.count, compare_hash, &s);
    free(s.keys);
    return status;
}
