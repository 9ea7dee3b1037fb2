/* The references of each training print, for a channel model. */
#ifndef TRAIN_PAIRS_H
#define TRAIN_PAIRS_H

#include "codec/bilevel/context/warped.h"
#include "lib/align/warp.h"
#include "lib/base/random.h"
#include "tools/common/collection.h"

typedef struct {
    size_t reference;
    rdz_warp warp;
} print_pair;

typedef struct {
    const collection *prints;
    size_t per_print;
    print_pair *pairs;
} pair_set;

/* Aligns each print to `per_print` others. Most are its mates, whether or not they align; a few
 * are of other fingers, so that the model learns when to ignore what it is given. */
bool pairs_align(pair_set *set, const collection *prints, size_t per_print, uint64_t seed,
                 int threads, const char *checkpoint_path);
void pairs_free(pair_set *set);

/* One of a print's references, warped onto it; now and then a blank. */
ridgez_status pairs_pick_reference(const pair_set *set, size_t print, rdz_random *random,
                                   rdz_warped *reference);

#endif
