/* Finding the images whose pixels are stored already. */
#include "codec/archive/members.h"

#include "lib/base/bitmap.h"

#include <stdlib.h>

/* More different images than this share a hash only by design. The rest are then stored in full. */
enum {
    MAX_ORIGINALS = 4
};

typedef struct {
    uint32_t hash;
    size_t index; /* the old entries come first, then the members */
} key;

typedef struct {
    rdz_packer *packer;
    key *keys;
    size_t count;
} search;

/* The different images of one hash. */
typedef struct {
    size_t count;
    ridgez_image images[MAX_ORIGINALS];
    rdz_member *members[MAX_ORIGINALS]; /* NULL for an old entry, which has a position */
    uint64_t positions[MAX_ORIGINALS];
} originals;

static bool same_pixels(const ridgez_image *a, const ridgez_image *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (!rdz_bitmap_equal(&a->bitmap, &b->bitmap))
            return false;
    return !a && !b;
}

static ridgez_status add_old_entry(const rdz_packer *packer, const ridgez_entry *entry,
                                   originals *found)
{
    if (found->count == MAX_ORIGINALS)
        return RIDGEZ_OK;
    rdz_member holder;
    ridgez_status status = rdz_member_from_entry(packer, entry, &holder);
    for (size_t i = 0; i < found->count && !status; i++)
        if (found->positions[i] == holder.stored.entry.position)
            return RIDGEZ_OK;
    if (!status)
        status = rdz_member_image(packer, &holder, &found->images[found->count]);
    if (!status)
        found->positions[found->count++] = holder.stored.entry.position;
    return rdz_if_fatal(status);
}

/* Shrinks each page to a pixel, so that the stream keeps all else. */
static ridgez_status make_copy(rdz_packer *packer, rdz_member *member, ridgez_image *image)
{
    for (ridgez_image *page = image; page; page = page->next) {
        page->bitmap.width = page->bitmap.height = 1;
        page->bitmap.bits[0] = 0;
    }
    member->stored.kind = RDZ_COPY;
    free(member->descriptor);
    member->descriptor = NULL;
    return rdz_spool_plain(packer, image, &member->stream);
}

static ridgez_status add_member(rdz_packer *packer, rdz_member *member, originals *found)
{
    ridgez_image image;
    ridgez_status status = rdz_member_image(packer, member, &image);
    if (status)
        return status;
    size_t i = 0;
    while (i < found->count && !same_pixels(&image, &found->images[i]))
        i++;
    if (i < found->count) {
        member->parent = found->members[i];
        member->stored.reference = found->positions[i];
        status = make_copy(packer, member, &image);
    } else if (i < MAX_ORIGINALS) {
        found->members[i] = member;
        found->images[found->count++] = image;
        return RIDGEZ_OK;
    }
    ridgez_image_free(&image);
    return status;
}

/* The first key of each hash does the work for all. */
static ridgez_status compare_group(void *context, size_t first)
{
    const search *s = context;
    rdz_packer *packer = s->packer;
    if (first && s->keys[first - 1].hash == s->keys[first].hash)
        return RIDGEZ_OK;
    size_t last = first;
    while (last + 1 < s->count && s->keys[last + 1].hash == s->keys[first].hash)
        last++;
    if (last == first || s->keys[last].index < packer->old_count)
        return RIDGEZ_OK;
    originals found = {0};
    ridgez_status status = RIDGEZ_OK;
    for (const key *k = s->keys + first; k <= s->keys + last && !status; k++)
        status = k->index < packer->old_count
                     ? add_old_entry(packer, &packer->old_entries[k->index], &found)
                     : add_member(packer, &packer->members[k->index - packer->old_count], &found);
    while (found.count)
        ridgez_image_free(&found.images[--found.count]);
    return status;
}

static int by_hash(const void *first, const void *second)
{
    const key *a = first, *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

ridgez_status rdz_find_copies(rdz_packer *packer)
{
    search s = {packer, calloc(packer->old_count + packer->listed + 1, sizeof *s.keys), 0};
    if (!s.keys)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < packer->old_count; i++)
        s.keys[s.count++] = (key){packer->old_entries[i].hash, i};
    for (size_t i = 0; i < packer->listed; i++)
        if (packer->members[i].stored.entry.name)
            s.keys[s.count++] = (key){packer->members[i].stored.entry.hash, packer->old_count + i};
    qsort(s.keys, s.count, sizeof *s.keys, by_hash);
    ridgez_status status = rdz_packer_run(packer, "comparing", s.count, compare_group, &s);
    free(s.keys);
    return status;
}
