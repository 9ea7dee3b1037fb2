/* The model's integer transform agrees with the tests' plain one, and with its own inverse. */
#include "codec/wsq/model/transform.h"
#include "tests/support/wsq.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 75,
    HEIGHT = 102,
    ONE = 1 << WSQ_VALUE_BITS
};

static const rdz_wsq_region whole = {.width = WIDTH, .height = HEIGHT};
/* The 5/3 pair is left out, since its tap above 1 does not fit. */
static const int pairs[] = {0, 2, 3};

static wsq_filter in_decimals(const rdz_wsq_filter *filter)
{
    wsq_filter result = {.length = (unsigned)filter->length};
    for (int i = 0; i < (filter->length + 1) / 2; i++)
        result.half[i] =
            (wsq_decimal){lround(fabsf(filter->half[i]) * 1e8), 8, filter->half[i] < 0};
    return result;
}

static wsq_transform transform_for(const rdz_wsq_filter *pair)
{
    const wsq_frame frame = {.width = WIDTH,
                             .height = HEIGHT,
                             .lowpass = in_decimals(&pair[0]),
                             .highpass = in_decimals(&pair[1])};
    wsq_transform transform;
    cr_assert(!rdz_wsq_transform_create(&transform, &frame));
    return transform;
}

static int16_t sample_value(int x, int y)
{
    return (int16_t)((sample_grey(x, y) - SAMPLE_MEAN) * ONE);
}

static void draw_sample_row(const void *context, int y, int16_t *row)
{
    (void)context;
    for (int x = 0; x < WIDTH; x++)
        row[x] = sample_value(x, y);
}

Test(transform, the_analysis_is_that_of_the_definition)
{
    int16_t *room = malloc(wsq_plane_size(whole));
    for (size_t p = 0; p < RDZ_COUNT(pairs); p++) {
        const rdz_wsq_filter *pair = wavelet_pairs[pairs[p]];
        float *exact = sample_subbands(&(sample_wsq){WIDTH, HEIGHT, .filters = pair});
        wsq_transform transform = transform_for(pair);
        for (int k = 0; k < RDZ_WSQ_SUBBANDS; k++) {
            const rdz_wsq_node *node = &transform.tree.subbands[k];
            const wsq_plane values = wsq_plane_for(node->region, room);
            rdz_wsq_analyse(&transform, draw_sample_row, NULL, 0, node, &values);
            for (int y = 0; y < values.height; y++)
                for (int x = 0; x < values.width; x++) {
                    const float wanted = exact[(node->region.y + y) * WIDTH + node->region.x + x];
                    const float found = (float)wsq_row(&values, y)[x] / ONE;
                    cr_assert(fabsf(found - wanted) < 4, "pair %zu, subband %d: %f, not %f", p, k,
                              found, wanted);
                }
        }
        rdz_wsq_transform_free(&transform);
        free(exact);
    }
    free(room);
}

Test(transform, all_subbands_add_up_to_the_picture)
{
    int16_t *room = malloc(wsq_plane_size(whole));
    for (size_t p = 0; p < RDZ_COUNT(pairs); p++) {
        wsq_transform transform = transform_for(wavelet_pairs[pairs[p]]);
        const wsq_plane picture = wsq_plane_for(whole, calloc(wsq_plane_size(whole), 1));
        for (int k = 0; k < RDZ_WSQ_SUBBANDS; k++) {
            const rdz_wsq_node *node = &transform.tree.subbands[k];
            const wsq_plane values = wsq_plane_for(node->region, room);
            rdz_wsq_analyse(&transform, draw_sample_row, NULL, 0, node, &values);
            rdz_wsq_add_synthesis(&transform, &picture, 0, node, &values);
        }
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                cr_assert_lt(abs(wsq_row(&picture, y)[x] - sample_value(x, y)), 4 * ONE,
                             "pair %zu at %d, %d", p, x, y);
        rdz_wsq_transform_free(&transform);
        free(picture.values);
    }
    free(room);
}

Test(transform, a_decimal_is_rounded_and_limited)
{
    cr_expect_eq(rdz_wsq_fixed((wsq_decimal){25, 1, false}, 0), 3);
    cr_expect_eq(rdz_wsq_fixed((wsq_decimal){24999, 4, false}, 0), 2);
    cr_expect_eq(rdz_wsq_fixed((wsq_decimal){5, 1, true}, 15), -16384);
    cr_expect_eq(rdz_wsq_fixed((wsq_decimal){UINT32_MAX, 0, false}, 15), INT32_MAX);
    cr_expect_eq(rdz_wsq_fixed((wsq_decimal){UINT32_MAX, 255, false}, 15), 0);
}
