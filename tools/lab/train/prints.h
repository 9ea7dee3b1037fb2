/* The prints that a model learns from.
 *
 *     split.c  loads them, and splits them into those that train and those that validate
 *     pairs.c  gives each its references, for a channel model */
#ifndef TRAIN_PRINTS_H
#define TRAIN_PRINTS_H

#include "codec/bilevel/context/warped.h"
#include "lib/align/warp.h"
#include "lib/base/random.h"
#include "tools/common/collection.h"

/* ---- split.c. The split is by finger. Impressions of one finger are alike, so a model that had
 * trained on a validation print's mate would seem better than it is. */

/* Holds out the fingers of a comma-separated list or, for NULL, a tenth of them by the seed.
 * A name is held out in every folder, so no other copy of such a print is trained on. */
bool prints_hold_out(collection *set, const char *fingers, uint64_t seed);

/* Lists the prints at the paths, loads them as bi-level images, and holds out fingers as above.
 * Free the set even after a failure. */
bool prints_gather(collection *set, operands paths, const image_settings *settings,
                   const char *fingers, uint64_t seed);

/* A checksum of the pixels and the split, by which a checkpoint knows its run. */
uint32_t prints_checksum(const collection *set);

/* ---- pairs.c */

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
