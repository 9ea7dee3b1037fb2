/* The figures of a pair, and how those of many pairs are pooled. */
#include "tools/ridgez/mi_sums.h"

#include "tools/common/message.h"

#include <math.h>
#include <stdlib.h>

enum {
    MI_RATE = 2,
    RATES_PER_AREA = 3
};

static const rate_column columns[] = {
    {"h_x", 7, 4},         {"h_x_given_y", 11, 4},         {"mi", 7, 4},
    {"h_x_per_mm2", 7, 1}, {"h_x_given_y_per_mm2", 11, 1}, {"mi_per_mm2", 7, 2}};

static ratio_part part_of(const void *of, size_t rate)
{
    const mi_sums *sums = of;
    const double bits[] = {sums->bits_alone, sums->bits_given, sums->bits_alone - sums->bits_given};
    return (ratio_part){bits[rate % RATES_PER_AREA],
                        rate < RATES_PER_AREA ? (double)sums->overlap_pixels : sums->overlap_mm2};
}

const rate_table mi_rates = {columns, sizeof columns / sizeof *columns, sizeof(mi_sums), part_of};

static void add(mi_sums *total, const mi_sums *part)
{
    total->pairs += part->pairs;
    total->aligned += part->aligned;
    total->negated += part->negated;
    total->grey += part->grey;
    total->seen += part->seen;
    total->recognition = recognition_of_both(total->recognition, part->recognition);
    total->whole += part->whole;
    total->whole_aligned += part->whole_aligned;
    total->assumed += part->assumed;
    total->bytes_alone += part->bytes_alone;
    total->bytes_given += part->bytes_given;
    total->overlap_pixels += part->overlap_pixels;
    total->bits_alone += part->bits_alone;
    total->bits_given += part->bits_given;
    total->warp_bits += part->warp_bits;
    total->overlap_mm2 += part->overlap_mm2;
}

double mi_per_pixel(const mi_sums *sums)
{
    return rate_of(&mi_rates, sums, MI_RATE);
}

mi_sums mi_with_fallback(mi_sums pair)
{
    if (!pair.aligned || pair.bytes_given > pair.bytes_alone)
        pair.bytes_given = pair.bytes_alone;
    if (!pair.aligned) {
        pair.overlap_pixels = 0;
        pair.bits_alone = pair.bits_given = pair.warp_bits = pair.overlap_mm2 = 0;
    }
    return pair;
}

mi_sums mi_clamped(mi_sums pair)
{
    if (pair.bits_given >= pair.bits_alone) {
        pair.bits_given = pair.bits_alone;
        pair.warp_bits = 0;
    }
    return pair;
}

static void add_to_pool(pooled_sums *pool, size_t finger, const mi_sums *pair)
{
    add(&pool->total, pair);
    add(&pool->fingers[finger], pair);
}

static bool make_pool(pooled_sums *pool, size_t fingers)
{
    pool->fingers = calloc(fingers, sizeof *pool->fingers);
    return pool->fingers || fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

bool mi_pool(const pair_plan *plan, const mi_sums *results, const collection *set, bool force,
             mi_pools *pools)
{
    size_t fingers = set ? set->finger_count : 1;
    *pools = (mi_pools){0};
    if (!make_pool(&pools->mates, fingers) || !make_pool(&pools->all_mates, fingers) ||
        !make_pool(&pools->control, fingers) || !make_pool(&pools->control_at_identity, fingers))
        return false;
    for (size_t i = 0; i < plan->count; i++) {
        const planned_pair *pair = &plan->pairs[i];
        size_t finger = set ? set->entries[pair->x].finger_index : 0;
        if (pair->kind == PAIR_CONTROL) {
            add_to_pool(&pools->control, finger, &results[i]);
        } else if (pair->kind == PAIR_CONTROL_AT_IDENTITY) {
            add_to_pool(&pools->control_at_identity, finger, &results[i]);
        } else {
            const mi_sums usual = force ? results[i] : mi_with_fallback(results[i]);
            add_to_pool(&pools->mates, finger, &usual);
            add_to_pool(&pools->all_mates, finger, &results[i]);
        }
    }
    return true;
}

void mi_pools_free(mi_pools *pools)
{
    free(pools->mates.fingers);
    free(pools->all_mates.fingers);
    free(pools->control.fingers);
    free(pools->control_at_identity.fingers);
    *pools = (mi_pools){0};
}

/* What a sensor leaves on every print is no information about the finger, so the higher control is
 * taken off. A control below 0 shows only what a useless Y costs. Taking that off would raise the
 * figure by bits that the mates never saved. */
double mi_above_control(const pooled_sums *mates, const mi_pools *pools)
{
    double at_best_pose = mi_per_pixel(&pools->control.total);
    double at_identity = mi_per_pixel(&pools->control_at_identity.total);
    double shared = fmax(at_best_pose, at_identity);
    if (isnan(shared))
        return NAN;
    return mi_per_pixel(&mates->total) - fmax(shared, 0);
}
