/* Choosing the entries of the old archive that new prints are matched against.
 * Each must be decoded, so their number follows the size of the `add`, not that of the archive. */
#include "codec/archive/members.h"

#include <stdlib.h>

enum {
    NEIGHBOURS = 2, /* on each side of a new name */
    LATEST = 64
};

size_t rdz_old_entry_quota(size_t listed)
{
    return listed * 2 * NEIGHBOURS + LATEST;
}

static int by_latest(const void *first, const void *second)
{
    const ridgez_entry *a = first, *b = second;
    return (a->position < b->position) - (a->position > b->position);
}

/* Marks the neighbours of the new names, and gives the number of new prints. */
static size_t mark_neighbours(const rdz_packer *packer, bool *chosen)
{
    size_t prints = 0;
    for (const rdz_member *m = packer->members; m < packer->members + packer->listed; m++) {
        if (!m->descriptor)
            continue;
        size_t at =
            rdz_entries_before(packer->old_entries, packer->old_count, m->stored.entry.name);
        for (size_t i = at > NEIGHBOURS ? at - NEIGHBOURS : 0;
             i < at + NEIGHBOURS && i < packer->old_count; i++)
            chosen[i] = true;
        prints++;
    }
    return prints;
}

/* Puts the chosen entries first and the others after them, the latest first. */
static void rank(const rdz_packer *packer, const bool *chosen, ridgez_entry *ranked)
{
    size_t front = 0, back = packer->old_count;
    for (size_t i = 0; i < packer->old_count; i++)
        ranked[chosen[i] ? front++ : --back] = packer->old_entries[i];
    qsort(ranked + front, packer->old_count - front, sizeof *ranked, by_latest);
}

static ridgez_status describe(void *context, size_t index)
{
    const rdz_packer *packer = context;
    rdz_member *member = &packer->members[packer->listed + index];
    ridgez_image image = {0};
    ridgez_status status = rdz_member_from_entry(packer, &member->stored.entry, member);
    if (status || member->depth == RIDGEZ_MAX_DEPTH)
        return rdz_if_fatal(status);
    status = rdz_member_image(packer, member, &image);
    if (!status)
        status = rdz_member_describe(member, &image);
    ridgez_image_free(&image);
    return rdz_if_fatal(status);
}

ridgez_status rdz_enlist_old_entries(rdz_packer *packer)
{
    if (!packer->old_count)
        return RIDGEZ_OK;
    bool *chosen = calloc(packer->old_count, sizeof *chosen);
    ridgez_entry *ranked = calloc(packer->old_count, sizeof *ranked);
    ridgez_status status = chosen && ranked ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    size_t prints = status ? 0 : mark_neighbours(packer, chosen);
    if (prints) {
        size_t quota = rdz_old_entry_quota(prints);
        size_t count = quota < packer->old_count ? quota : packer->old_count;
        rank(packer, chosen, ranked);
        for (size_t i = 0; i < count; i++)
            packer->members[packer->count++].stored.entry = ranked[i];
        status = rdz_packer_run(packer, "reading the archive", count, describe, packer);
    }
    free(chosen);
    free(ranked);
    return status;
}
