/* Pools the MI of many pairs, as their total bits over their total overlap.
 *
 * On its own, a pair that does not align is not measured, and one whose reference costs more than
 * it saves has an MI of 0. Both rules keep the lucky pairs and drop the unlucky ones, so they would
 * inflate a sum. The pools are therefore made of the forced figures, and no pair is clamped. One
 * pool does leave out the mates that do not align, and another beside it has them all. */
#include "codec/measure/measure.h"

#include <stdlib.h>

/* Which pairs a pool takes. */
typedef struct {
    ridgez_pair_kind kind;
    bool only_aligned; /* the others still count as pairs, but add no bits */
} pool_rule;

/* One pool's sums for each finger, as the columns that the intervals take. */
typedef struct {
    size_t count;
    double *bits_alone, *bits_given, *bits_saved;
    double *overlap_pixels, *overlap_mm2;
} finger_sums;

enum {
    FINGER_COLUMNS = 5
};

static ridgez_mi_pool empty_pool(void)
{
    const ridgez_mi_rates none = {RDZ_NOT_MEASURED, RDZ_NOT_MEASURED, RDZ_NOT_MEASURED};
    return (ridgez_mi_pool){.per_pixel = none, .per_mm2 = none, .mi_above_control = NAN};
}

static ridgez_mi_pools empty_pools(void)
{
    const ridgez_mi_pool empty = empty_pool();
    return (ridgez_mi_pools){
        .aligned_mates = empty, .all_mates = empty, .control = empty, .control_at_identity = empty};
}

static bool begins_finger(const ridgez_pair *pairs, size_t index)
{
    return index == 0 || pairs[index].finger != pairs[index - 1].finger;
}

static bool pairs_are_valid(const ridgez_pair *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const ridgez_pair *pair = &pairs[i];
        if (i > 0 && pair->finger < pairs[i - 1].finger)
            return false;
        if ((unsigned)pair->kind > RIDGEZ_PAIR_CONTROL_AT_IDENTITY)
            return false;
        if (!isfinite(pair->pixels_per_mm2) || pair->pixels_per_mm2 < 0)
            return false;
    }
    return true;
}

static double area_in_mm2(uint64_t pixels, double pixels_per_mm2)
{
    if (!pixels)
        return 0;
    return pixels_per_mm2 > 0 ? (double)pixels / pixels_per_mm2 : NAN;
}

static void add_to_pool(ridgez_mi_pool *pool, const ridgez_mi *mi, double overlap_mm2)
{
    pool->pairs++;
    pool->aligned_pairs += mi->aligned;
    pool->bytes_alone += mi->bytes_alone;
    pool->bytes_given += mi->bytes_given;
    pool->overlap_pixels += mi->overlap_pixels;
    pool->overlap_mm2 += overlap_mm2;
    pool->bits_alone += mi->bits_alone;
    pool->bits_given += mi->bits_given;
    pool->warp_bits += mi->warp_bits;
}

static void add_to_finger(finger_sums *sums, size_t finger, const ridgez_mi *mi, double overlap_mm2)
{
    sums->bits_alone[finger] += mi->bits_alone;
    sums->bits_given[finger] += mi->bits_given;
    sums->bits_saved[finger] = sums->bits_alone[finger] - sums->bits_given[finger];
    sums->overlap_pixels[finger] += (double)mi->overlap_pixels;
    sums->overlap_mm2[finger] += overlap_mm2;
}

static void add_pairs(const ridgez_pair *pairs, size_t count, pool_rule rule, ridgez_mi_pool *pool,
                      finger_sums *sums)
{
    size_t finger = 0;
    for (size_t i = 0; i < count; i++) {
        const ridgez_pair *pair = &pairs[i];
        if (i > 0 && begins_finger(pairs, i))
            finger++;
        if (!pair->measured || pair->kind != rule.kind)
            continue;
        const ridgez_mi mi = rule.only_aligned ? rdz_mi_with_fallback(pair->forced) : pair->forced;
        double overlap_mm2 = area_in_mm2(mi.overlap_pixels, pair->pixels_per_mm2);
        add_to_pool(pool, &mi, overlap_mm2);
        add_to_finger(sums, finger, &mi, overlap_mm2);
    }
}

static ridgez_status find_rates(const finger_sums *sums, const double *overlaps,
                                ridgez_mi_rates *rates)
{
    size_t count = sums->count;
    ridgez_status status = ridgez_interval_of_ratio(sums->bits_alone, overlaps, count, &rates->h_x);
    if (!status)
        status = ridgez_interval_of_ratio(sums->bits_given, overlaps, count, &rates->h_x_given_y);
    if (!status)
        status = ridgez_interval_of_ratio(sums->bits_saved, overlaps, count, &rates->mi);
    return status;
}

/* There is at least one pair, and the pool is empty. */
static ridgez_status fill_pool(const ridgez_pair *pairs, size_t count, pool_rule rule,
                               ridgez_mi_pool *pool)
{
    size_t fingers = 0;
    for (size_t i = 0; i < count; i++)
        fingers += begins_finger(pairs, i);
    double *columns = calloc(fingers, FINGER_COLUMNS * sizeof *columns);
    if (!columns)
        return RIDGEZ_ERROR_MEMORY;
    finger_sums sums = {.count = fingers,
                        .bits_alone = columns,
                        .bits_given = columns + fingers,
                        .bits_saved = columns + 2 * fingers,
                        .overlap_pixels = columns + 3 * fingers,
                        .overlap_mm2 = columns + 4 * fingers};
    add_pairs(pairs, count, rule, pool, &sums);
    ridgez_status status = find_rates(&sums, sums.overlap_pixels, &pool->per_pixel);
    if (!status && !isnan(pool->overlap_mm2))
        status = find_rates(&sums, sums.overlap_mm2, &pool->per_mm2);
    free(columns);
    return status;
}

/* What a sensor leaves on every print is no information about the finger, so the higher control is
 * subtracted. A control below 0 shows only what a useless reference costs. Subtracting that would
 * raise the figure by bits that the mates never saved. */
static double mi_above_control(const ridgez_mi_pool *mates, const ridgez_mi_pools *pools)
{
    double at_best_pose = pools->control.per_pixel.mi.value;
    double at_identity = pools->control_at_identity.per_pixel.mi.value;
    double control = fmax(at_best_pose, at_identity); /* NaN only if both are */
    if (isnan(control))
        return NAN;
    return mates->per_pixel.mi.value - fmax(control, 0);
}

static ridgez_status fill_pools(const ridgez_pair *pairs, size_t count, ridgez_mi_pools *pools)
{
    const pool_rule aligned_mates = {.kind = RIDGEZ_PAIR_MATES, .only_aligned = true};
    const pool_rule all_mates = {.kind = RIDGEZ_PAIR_MATES};
    const pool_rule control = {.kind = RIDGEZ_PAIR_CONTROL};
    const pool_rule at_identity = {.kind = RIDGEZ_PAIR_CONTROL_AT_IDENTITY};
    ridgez_status status = fill_pool(pairs, count, aligned_mates, &pools->aligned_mates);
    if (!status)
        status = fill_pool(pairs, count, all_mates, &pools->all_mates);
    if (!status)
        status = fill_pool(pairs, count, control, &pools->control);
    if (!status)
        status = fill_pool(pairs, count, at_identity, &pools->control_at_identity);
    pools->aligned_mates.mi_above_control = mi_above_control(&pools->aligned_mates, pools);
    pools->all_mates.mi_above_control = mi_above_control(&pools->all_mates, pools);
    return status;
}

ridgez_status ridgez_pool_mi(const ridgez_pair *pairs, size_t count, ridgez_mi_pools *pools)
{
    if (!pools)
        return RIDGEZ_ERROR_ARGUMENT;
    *pools = empty_pools();
    if (!count)
        return RIDGEZ_OK;
    if (!pairs || !pairs_are_valid(pairs, count))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = fill_pools(pairs, count, pools);
    if (status)
        *pools = empty_pools();
    return status;
}
