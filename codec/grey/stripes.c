/* Finding the pages and the stripes that are worth refining. */
#include "codec/grey/stripes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* This is enough to judge a stripe by, and judging takes a step for each of up to 2^16 ranks.
     */
    STRIPE_PIXELS = 1 << 15
};

#define LOSS_BY_CHANCE 0.2 /* nats a rank, which the noise in the counts alone would show */

/* Whether pixels differ from the ones beside them almost as much as from distant ones. */
static bool is_noise(const ridgez_raster *raster)
{
    const uint16_t *samples = raster->samples;
    const size_t half = (size_t)raster->width * raster->height / 2;
    uint64_t from_beside = 0;
    uint64_t from_distant = 0;
    for (size_t i = 1; i < half; i++) {
        from_beside += (unsigned)abs(samples[i] - samples[i - 1]);
        from_distant += (unsigned)abs(samples[i] - samples[i + half]);
    }
    return 10 * from_beside > 9 * from_distant;
}

bool rdz_grey_refines_whole_page(const grey_refining_rule *rule, const grey_ranks *ranks,
                                 const ridgez_raster *raster)
{
    return rule->always || ranks->top < rule->few_ranks || is_noise(raster);
}

uint32_t rdz_grey_stripe_height(const ridgez_raster *raster)
{
    return STRIPE_PIXELS / raster->width + 1;
}

/* Counts the stripe's pixels by rank, and returns their total. It leaves out a pixel that equals
 * both of the two to its left, since flat areas are coded by flags. */
static uint32_t count_ranks(const grey_ranks *ranks, const ridgez_raster *raster, uint32_t y,
                            uint32_t *counts)
{
    const uint32_t rows_left = raster->height - y;
    const int32_t rows = rdz_min((int32_t)rdz_grey_stripe_height(raster), (int32_t)rows_left);
    const uint16_t *samples = raster->samples + (size_t)y * raster->width;
    uint32_t total = 0;
    memset(counts, 0, ((size_t)ranks->top + 1) * sizeof *counts);
    for (size_t i = 2; i < (size_t)rows * raster->width; i++) {
        const bool is_detail = (samples[i] != samples[i - 1]) | (samples[i] != samples[i - 2]);
        counts[ranks->rank_of[samples[i]]] += is_detail;
        total += is_detail;
    }
    return total;
}

/* Estimates what a smooth distribution would lose, by comparing each rank's count with a mean of
 * that count and those on either side. The lowest and the highest rank hold whatever was clipped,
 * so they are left out. */
static double estimate_loss(const uint32_t *counts, int32_t top)
{
    double loss = 0;
    for (int32_t rank = 2; rank + 1 < top; rank++) {
        /* Each of the three counts gets a half added, so that none is 0. */
        const double count = counts[rank] + 0.5;
        const double smooth = (counts[rank - 1] + 2 * count + counts[rank + 1] + 1) / 4;
        loss += count * log(count / smooth) - count + smooth - LOSS_BY_CHANCE;
    }
    return loss;
}

unsigned rdz_grey_bits_to_refine(const grey_refining_rule *rule, const grey_ranks *ranks,
                                 const ridgez_raster *raster, uint32_t y, uint32_t *counts)
{
    const uint32_t pixels = count_ranks(ranks, raster, y, counts);
    const bool is_uneven = estimate_loss(counts, ranks->top) > rule->uneven_loss * pixels;
    return is_uneven ? rule->uneven_bits : 0;
}
