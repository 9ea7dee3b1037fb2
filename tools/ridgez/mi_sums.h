/* The figures of a pair, and how those of many pairs are pooled.
 *
 * On its own, a pair that does not align is not measured, and one where Y costs more than it saves
 * has an MI of 0. Both rules keep the lucky pairs and drop the unlucky ones, so they would inflate
 * a sum. The pairs of a list are therefore all measured as under --force, and the rules are applied
 * afterwards, only where they belong. */
#ifndef TOOLS_RIDGEZ_MI_SUMS_H
#define TOOLS_RIDGEZ_MI_SUMS_H

#include "tools/ridgez/mi_pairs.h"
#include "tools/ridgez/rates.h"

/* The figures of a pair, or of many. Zero is the empty sum. */
typedef struct {
    uint64_t pairs, aligned, negated, grey;
    uint64_t seen; /* with a print that a model was trained on */
    ridgez_recognition recognition;
    uint64_t assumed;              /* whose resolution is a guess */
    uint64_t whole, whole_aligned; /* of prints that are large enough to be expected to align */
    uint64_t bytes_alone, bytes_given, overlap_pixels;
    double bits_alone, bits_given, warp_bits, overlap_mm2;
    bool identical; /* of one pair, which is then left out */
} mi_sums;

extern const rate_table mi_rates;

/* In bits for each pixel of the overlap; NaN if there is none. */
double mi_per_pixel(const mi_sums *sums);

/* Makes a forced pair what it would be without --force, but does not clamp its MI. */
mi_sums mi_with_fallback(mi_sums pair);
/* Makes a pair's MI 0 if it is below. */
mi_sums mi_clamped(mi_sums pair);

/* Pairs of one kind: all together, and by the finger of X. */
typedef struct {
    mi_sums total, *fingers;
} pooled_sums;

typedef struct {
    pooled_sums mates;     /* the bits are of those that aligned, unless all were forced */
    pooled_sums all_mates; /* each at its best pose, however poor */
    pooled_sums control, control_at_identity;
} mi_pools;

/* `results` are by planned pair. Without a collection they all count as one finger. Free the pools
 * even after a failure. */
bool mi_pool(const pair_plan *plan, const mi_sums *results, const collection *set, bool force,
             mi_pools *pools);
void mi_pools_free(mi_pools *pools);

/* The MI of mates, less what different fingers share; NaN if nothing was measured. */
double mi_above_control(const pooled_sums *mates, const mi_pools *pools);

#endif
