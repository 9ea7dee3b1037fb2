/* The mutual information of a random square of X and a whole reference Y.
 *
 * The square stands for what a small sensor would see. The whole prints serve only to place it
 * where Y shows the same skin. It is then measured as a print of its own, so the aligner must find
 * it again, and it pays for a whole pose. */
#include "codec/measure/baseline.h"
#include "codec/stream/reference.h"
#include "lib/align/print.h"
#include "lib/base/monitor.h"
#include "lib/print/crop.h"

#include <stdlib.h>
#include <string.h>

/* Gives RIDGEZ_ERROR_NO_FINGER if no square fits. */
static ridgez_status choose_without_mask(const ridgez_image *page, const ridgez_options *options,
                                         uint64_t seed, ridgez_square *square)
{
    rdz_warp warp;
    bool aligned = false;
    ridgez_status status = rdz_find_warp(page, options, &warp, &aligned);
    if (status)
        return status;
    if (!aligned)
        return rdz_choose_square(&options->print->map.finger, options->region.crop, seed, square);
    ridgez_bitmap overlap;
    status = rdz_overlap_of(options->print, options->given_print, &warp, &overlap);
    if (!status)
        status = rdz_choose_square(&overlap, options->region.crop, seed, square);
    ridgez_bitmap_free(&overlap);
    return status;
}

static ridgez_status choose_square(const ridgez_image *page, const ridgez_options *options,
                                   ridgez_square *square)
{
    /* Each reference gets a square of its own. */
    const ridgez_region *region = &options->region;
    uint64_t seed = rdz_page_seed(page, region->seed) + rdz_page_seed(options->given_page, 0);
    if (region->mask)
        return rdz_choose_square(region->mask, region->crop, seed, square);
    return choose_without_mask(page, options, seed, square);
}

/* Restates the caller's alignment for the crop, whose analysis the options hold. An elastic fit
 * holds only for the whole print, so it is fitted again from its pose. */
static ridgez_status align_crop(ridgez_square square, const ridgez_options *options,
                                ridgez_alignment *alignment)
{
    const ridgez_alignment *whole = options->alignment;
    double matrix[6];
    memcpy(matrix, whole->matrix, sizeof matrix);
    matrix[2] -= square.left;
    matrix[5] -= square.top;
    ridgez_status status = ridgez_alignment_from_matrix(matrix, alignment);
    alignment->aligned = whole->aligned;
    alignment->negated = whole->negated;
    if (status || whole->rigid)
        return status;
    return ridgez_alignment_refine(options->print, options->given_print, alignment);
}

/* The costs of the crop lie at the start of the page's array. This moves them to their place, from
 * the last on, so that none is overwritten before it has moved. */
static void spread_costs(const ridgez_image *page, ridgez_square square, float *costs)
{
    if (!costs)
        return;
    size_t width = ridgez_image_width(page);
    for (size_t i = width * ridgez_image_height(page); i-- > 0;) {
        size_t row = i / width - square.top;
        size_t column = i % width - square.left;
        bool inside = row < square.side && column < square.side;
        costs[i] = inside ? costs[row * square.side + column] : NAN;
    }
}

static ridgez_status measure_square(const ridgez_image *page, ridgez_square square,
                                    const ridgez_options *options, ridgez_mi *mi,
                                    const ridgez_mi_details *details)
{
    ridgez_options of_crop = *options;
    of_crop.print = NULL;
    ridgez_image crop;
    ridgez_image mask = {0};
    ridgez_alignment alignment;
    ridgez_baseline *baseline = NULL;
    ridgez_status status = rdz_cut_square(page, square, &crop);
    if (!status)
        status = ridgez_baseline_create(&crop, &of_crop, &baseline);
    if (!status)
        of_crop.print = baseline->print;
    if (!status && options->region.mask) {
        status = rdz_cut_square(&(ridgez_image){.bitmap = *options->region.mask}, square, &mask);
        of_crop.region.mask = &mask.bitmap;
    }
    if (!status && options->alignment) {
        status = align_crop(square, &of_crop, &alignment);
        of_crop.alignment = &alignment;
    }
    if (!status)
        status = rdz_measure_page(baseline, &of_crop, mi, details);
    ridgez_baseline_free(baseline);
    ridgez_image_free(&crop);
    ridgez_image_free(&mask);
    return status;
}

ridgez_status rdz_measure_crop(const ridgez_image *page, const ridgez_options *options,
                               ridgez_mi *mi, const ridgez_mi_details *details)
{
    ridgez_square square = {0};
    ridgez_status status = choose_square(page, options, &square);
    if (status == RIDGEZ_ERROR_NO_FINGER)
        status = rdz_report(options->monitor, RIDGEZ_OK,
                            "no square of %u pixels fits on the %s, so nothing is measured",
                            (unsigned)options->region.crop,
                            options->region.mask ? "mask" : "finger where both prints show it");
    else if (!status)
        status = measure_square(page, square, options, mi, details);
    if (status)
        return status;
    mi->crop = square;
    spread_costs(page, square, details->costs_alone);
    spread_costs(page, square, details->costs_given);
    return RIDGEZ_OK;
}
