/* The mutual information of Gaussian pairs, which is known: -log2(1 - correlation^2) / 2 bit for
 * each pixel. To blur both pages alike, or to brighten one, does not change it. */
#include "lib/base/integer.h"
#include "tests/codec/grey/pages.h"

#include <math.h>
#include <string.h>

enum {
    SIDE = 256,
    PIXELS = SIDE * SIDE,
    MAXVAL = 255,
    MEAN = 128,
    DEVIATION = 25
};

/* Shares of the truth. The fast level's network learns from few pixels, and so finds less. */
#define LEAST_SHARE 0.87
#define LEAST_FAST_SHARE 0.82
#define MOST_SHARE 1.03
#define BLUR 0.36 /* a neighbour's weight over the pixel's own, in a Gaussian of 0.7 pixels */

typedef struct {
    double correlation;
    double blur;
    double offset; /* by which the reference is lighter */
} pair_design;

/* Noise of variance 1, blurred over 3x3 pixels. The caller frees it. */
static double *random_field(rdz_random *random, double blur)
{
    const double weights[] = {blur, 1, blur};
    const double deviation = 1 + 2 * blur * blur;
    double *field = calloc(PIXELS, sizeof *field);
    cr_assert(field);
    for (size_t i = 0; i < PIXELS; i++) {
        const double noise = gaussian(random) / deviation;
        for (size_t down = 0; down < RDZ_COUNT(weights); down++)
            for (size_t right = 0; right < RDZ_COUNT(weights); right++)
                field[(i + down * SIDE + right) % PIXELS] += weights[down] * weights[right] * noise;
    }
    return field;
}

static uint16_t sample_of(double value)
{
    return (uint16_t)rdz_clamp((int32_t)lround(value), 0, MAXVAL);
}

static void draw_pair(pair_design design, ridgez_image *page, ridgez_image *reference)
{
    rdz_random random = {1};
    double *shared = random_field(&random, design.blur);
    double *own = random_field(&random, design.blur);
    const double own_weight = sqrt(1 - design.correlation * design.correlation);
    for (size_t i = 0; i < PIXELS; i++) {
        const double mixed = design.correlation * shared[i] + own_weight * own[i];
        page->raster.samples[i] = sample_of(MEAN + DEVIATION * mixed);
        reference->raster.samples[i] = sample_of(MEAN + design.offset + DEVIATION * shared[i]);
    }
    free(shared);
    free(own);
}

/* In bits for each pixel, as `ridgez mi --force --mask all --pose identity` measures it. */
static double measure(pair_design design, ridgez_level level)
{
    static uint8_t all_ink[PIXELS / 8];
    memset(all_ink, UINT8_MAX, sizeof all_ink);
    const ridgez_bitmap mask = {.width = SIDE, .height = SIDE, .bits = all_ink};
    ridgez_alignment identity;
    cr_assert(!ridgez_alignment_from_matrix((const double[]){1, 0, 0, 0, 1, 0}, &identity));

    ridgez_image page = blank_page(SIDE, SIDE, MAXVAL);
    ridgez_image reference = blank_page(SIDE, SIDE, MAXVAL);
    draw_pair(design, &page, &reference);
    const ridgez_options options = {.level = level,
                                    .given_page = &reference,
                                    .alignment = &identity,
                                    .force = true,
                                    .region = {.mask = &mask}};
    ridgez_mi mi;
    cr_assert_eq(ridgez_measure_mi(&page, &options, &mi, NULL), RIDGEZ_OK);
    cr_assert_eq(mi.overlap_pixels, PIXELS);
    ridgez_image_free(&page);
    ridgez_image_free(&reference);
    return (mi.bits_alone - mi.bits_given) / PIXELS;
}

static void is_near_truth(pair_design design, ridgez_level level)
{
    const double truth = -log2(1 - design.correlation * design.correlation) / 2;
    const double share = measure(design, level) / truth;
    const double least = level == RIDGEZ_LEVEL_FAST ? LEAST_FAST_SHARE : LEAST_SHARE;
    cr_expect(share >= least && share <= MOST_SHARE, "level %d finds %.3f of the truth", level,
              share);
}

Test(grey_mutual, a_weak_correlation_is_found_at_every_level)
{
    for (size_t l = 0; l < RDZ_COUNT(all_levels); l++)
        is_near_truth((pair_design){.correlation = 0.5}, all_levels[l]);
}

Test(grey_mutual, a_strong_correlation_is_found)
{
    is_near_truth((pair_design){.correlation = 0.95}, RIDGEZ_LEVEL_FAST);
    is_near_truth((pair_design){.correlation = 0.95}, RIDGEZ_LEVEL_DEFAULT);
}

Test(grey_mutual, a_blur_does_not_hide_it)
{
    is_near_truth((pair_design){.correlation = 0.5, .blur = BLUR}, RIDGEZ_LEVEL_DEFAULT);
}

Test(grey_mutual, a_lighter_reference_does_not_hide_it)
{
    is_near_truth((pair_design){.correlation = 0.5, .offset = DEVIATION}, RIDGEZ_LEVEL_DEFAULT);
}

/* A channel model that is simply better at coding the page must not pass for information. */
Test(grey_mutual, independent_pages_share_nothing)
{
    const double chance_bits = 0.002;
    cr_expect_lt(measure((pair_design){0}, RIDGEZ_LEVEL_FAST), chance_bits);
    cr_expect_lt(measure((pair_design){.blur = BLUR}, RIDGEZ_LEVEL_DEFAULT), chance_bits);
}
