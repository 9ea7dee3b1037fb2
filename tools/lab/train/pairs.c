/* The references of each training print, for a channel model. */
#include "tools/lab/train/prints.h"

#include "codec/stream/reference.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/lab/train/checkpoint.h"

#include <stdlib.h>

enum {
    STRANGER_ODDS = 12, /* one pair in this many is of different fingers */
    /* Mutual information is measured against a blank reference, so a model that did poorly with one
     * would overstate it. */
    BLANK_ODDS = 5,
    RIGID_ODDS = 16 /* the field is dropped, as it is for a pose that a user gives */
};

/* Strangers come from the same side of the split, and mostly from the same sensor. */
static size_t pick_stranger(const collection *prints, size_t print, rdz_random *random)
{
    const print_entry *entries = prints->entries;
    size_t other = (print + rdz_random_below(random, 32)) % prints->count;
    for (size_t tries = 0; tries < prints->count; tries++, other = (other + 1) % prints->count)
        if (entries[other].held_out == entries[print].held_out &&
            !prints_are_mates(entries + other, entries + print))
            return other;
    return SIZE_MAX;
}

static void choose_given(const pair_set *set, size_t print, rdz_random *random)
{
    const print_entry *entries = set->prints->entries;
    size_t first = print, end = print + 1;
    while (first > 0 && prints_are_mates(entries + first - 1, entries + print))
        first--;
    while (end < set->prints->count && prints_are_mates(entries + end, entries + print))
        end++;
    size_t mates = end - first - 1, next = rdz_random_below(random, (uint32_t)mates);
    for (size_t i = 0; i < set->per_print; i++) {
        size_t reference = SIZE_MAX;
        if (!mates || rdz_random_below(random, STRANGER_ODDS) == 0) {
            reference = pick_stranger(set->prints, print, random);
        } else {
            reference = first + next++ % mates;
            reference += reference >= print;
        }
        set->pairs[print * set->per_print + i].reference = reference;
    }
}

static bool align_pair(void *context, size_t index, void *result)
{
    (void)result;
    const pair_set *set = context;
    print_pair *pair = set->pairs + index;
    if (pair->reference == SIZE_MAX)
        return true;
    const print_entry *x = set->prints->entries + index / set->per_print;
    const ridgez_image image = {.bitmap = x->image.bitmap};
    const ridgez_options options = {.given_page = &set->prints->entries[pair->reference].image};
    bool aligned;
    return check_status(x->path, rdz_find_warp(&image, &options, &pair->warp, &aligned));
}

bool pairs_align(pair_set *set, const collection *prints, size_t per_print, uint64_t seed,
                 int threads, const char *checkpoint_path)
{
    size_t count = prints->count * per_print;
    *set = (pair_set){prints, per_print, calloc(count, sizeof *set->pairs)};
    if (!set->pairs)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    bool done = false;
    checkpoint state = {checkpoint_path,
                        prints_checksum(prints) ^ (uint32_t)seed,
                        {{&done, sizeof done}, {set->pairs, count * sizeof *set->pairs}}};
    if (!checkpoint_load(&state) || done)
        return done;
    rdz_random random = {seed};
    for (size_t print = 0; print < prints->count; print++)
        choose_given(set, print, &random);
    done = jobs_run(&(job_list){.count = count,
                                .threads = threads,
                                .label = "aligning",
                                .context = set,
                                .work = align_pair});
    return done && checkpoint_save(&state);
}

void pairs_free(pair_set *set)
{
    free(set->pairs);
    *set = (pair_set){0};
}

ridgez_status pairs_pick_reference(const pair_set *set, size_t print, rdz_random *random,
                                   rdz_warped *reference)
{
    const print_entry *entries = set->prints->entries;
    const print_pair *pair =
        set->pairs + print * set->per_print + rdz_random_below(random, (uint32_t)set->per_print);
    uint32_t width = entries[print].image.bitmap.width, height = entries[print].image.bitmap.height;
    if (pair->reference == SIZE_MAX || rdz_random_below(random, BLANK_ODDS) == 0)
        return rdz_warped_create(reference, width, height);
    rdz_warp warp = pair->warp;
    if (rdz_random_below(random, RIGID_ODDS) == 0)
        warp.order[0] = warp.order[1] = 0;
    return rdz_warped_from_reference(reference, width, height, &warp,
                                     &entries[pair->reference].image.bitmap);
}
