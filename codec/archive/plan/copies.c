/* Step 2 of the plan: finding the new images whose pixels another member has.
 *
 * The index has a hash of every entry's pixels. So the members are sorted by that hash, and only
 * those that share one are decoded and compared. Of equal images, the first is the *original*, and
 * each later one that is new becomes a copy of it. */
#include "codec/archive/plan/steps.h"
#include "codec/archive/read/decode.h"
#include "codec/archive/write/code.h"
#include "codec/archive/write/images.h"

#include <stdlib.h>

enum {
    /* More different images than this share a hash only if they were crafted to. The rest are then
     * stored in full. */
    MAX_ORIGINALS = 4
};

typedef struct {
    uint32_t hash;
    bool may_be_copy;
    rdz_member *member;
} image_key;

typedef struct {
    ridgez_archive_writer *writer;
    image_key *keys; /* sorted */
    size_t count;
} searching;

/* The different images that have been seen with one hash. */
typedef struct {
    size_t count;
    rdz_content contents[MAX_ORIGINALS];
    rdz_member *members[MAX_ORIGINALS];
} originals;

/* Within a hash, the members that cannot become copies go first, so they are the originals. */
static int by_hash_originals_first(const void *first, const void *second)
{
    const image_key *a = first;
    const image_key *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (a->may_be_copy != b->may_be_copy)
        return a->may_be_copy ? 1 : -1;
    return (a->member->index > b->member->index) - (a->member->index < b->member->index);
}

/* Decodes a member, if it can be an original or a copy. A carried one is of no use if it is a copy
 * itself, holds no image, or cannot be read, and none of that is a reason to stop. */
static ridgez_status decode_if_usable(ridgez_archive_writer *writer, const rdz_member *member,
                                      rdz_content *content, bool *usable)
{
    *usable = false;
    bool is_carried = rdz_is_carried(member);
    if (is_carried) {
        rdz_chain chain;
        ridgez_status status = rdz_member_chain(member, &chain);
        if (status || rdz_chain_entry(&chain)->stored.type == RDZ_RECORD_COPY)
            return rdz_only_fatal(status);
    }
    ridgez_status status = rdz_member_content(writer, member, content);
    *usable = !status;
    return is_carried ? rdz_only_fatal(status) : status;
}

static rdz_member *find_original(const originals *seen, const ridgez_image *image)
{
    for (size_t i = 0; i < seen->count; i++)
        if (rdz_same_page_pixels(image, &seen->contents[i].image))
            return seen->members[i];
    return NULL;
}

/* Makes the member a copy of one of the originals, or else adds it to them. */
static ridgez_status classify(ridgez_archive_writer *writer, const image_key *key, originals *seen)
{
    if (!key->may_be_copy && seen->count == MAX_ORIGINALS)
        return RIDGEZ_OK;
    rdz_content content = {0};
    bool usable;
    ridgez_status status = decode_if_usable(writer, key->member, &content, &usable);
    rdz_member *original = usable ? find_original(seen, &content.image) : NULL;
    if (usable && !original && seen->count < MAX_ORIGINALS) {
        seen->members[seen->count] = key->member;
        seen->contents[seen->count] = content;
        seen->count++;
        return RIDGEZ_OK;
    }
    if (original && key->may_be_copy)
        status = rdz_code_as_copy(writer, key->member, original, &content);
    rdz_content_free(&content);
    return status;
}

/* There is a job for each key, and the first key of a hash does the work for all of that hash. */
static ridgez_status compare_within_hash(void *context, size_t first)
{
    const searching *search = context;
    const image_key *keys = search->keys;
    if (first && keys[first - 1].hash == keys[first].hash)
        return RIDGEZ_OK;
    size_t last = first;
    while (last + 1 < search->count && keys[last + 1].hash == keys[first].hash)
        last++;
    if (last == first || !keys[last].may_be_copy)
        return RIDGEZ_OK;

    originals seen = {0};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = first; i <= last && !status; i++) {
        status = classify(search->writer, &keys[i], &seen);
        if (!status)
            status = rdz_task_advance(&search->writer->task, 0);
    }
    for (size_t i = 0; i < seen.count; i++)
        rdz_content_free(&seen.contents[i]);
    return status;
}

/* The record of a member that stays in place has not been read, so its type is not known. */
static bool may_hold_image(const ridgez_archive_writer *writer, const rdz_member *member)
{
    return rdz_stays_in_place(writer, member) || rdz_holds_image(member->stored.type);
}

ridgez_status rdz_plan_copies(rdz_plan *plan)
{
    ridgez_archive_writer *writer = plan->writer;
    const rdz_members *all = &writer->members.all;
    searching search = {.writer = writer, .keys = calloc(all->count + 1, sizeof *search.keys)};
    if (!search.keys)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < all->count; i++) {
        rdz_member *member = all->at[i];
        if (!rdz_is_present(member) || !may_hold_image(writer, member))
            continue;
        /* The format lets no entry depend on a copy. */
        bool may_be_copy = !rdz_is_carried(member) && !rdz_note_of(plan, member)->has_dependants;
        search.keys[search.count++] = (image_key){member->stored.entry.hash, may_be_copy, member};
    }
    qsort(search.keys, search.count, sizeof *search.keys, by_hash_originals_first);
    ridgez_status status =
        rdz_task_run(&writer->task, "finding copies", search.count, compare_within_hash, &search);
    free(search.keys);
    return status;
}
