/* What the files of this folder share. ridgez_entropy.h declares their public functions.
 *
 *   entropy.c   the size of one print's stream
 *   mutual.c    the bits that a reference saves: the mutual information (MI) of one pair
 *   pairs.c     which pairs of a collection to measure, with the controls
 *   pool.c      the MI of many pairs together
 *   interval.c  confidence intervals over fingers */
#ifndef RDZ_MEASURE_H
#define RDZ_MEASURE_H

#include "lib/align/warp.h"
#include <ridgez.h>

#include <math.h>

#define RDZ_NOT_MEASURED ((ridgez_interval){.value = NAN, .low = NAN, .high = NAN})

/* Codes the image, decodes the stream and compares the two. With a warp, the image is coded given
 * the options' reference. Free the stream even after a failure. */
ridgez_status rdz_round_trip(const ridgez_image *image, const ridgez_options *options,
                             const rdz_warp *warp, ridgez_buffer *stream, ridgez_cost *cost,
                             float *pixel_costs);

/* Sets the cost of each pixel to NaN. Any argument may be null. If the page's size is invalid or
 * over the limit, nothing is written: the caller may not have allocated that much. */
void rdz_clear_costs(const ridgez_image *page, const ridgez_options *options, float *pixel_costs);

/* ridgez_finger_area for a page of any kind. If a grey page shows no finger, its area is blank. */
ridgez_status rdz_page_area(const ridgez_image *page, ridgez_bitmap *area);

/* Applies the encoder's rules to figures that were measured with `force`: the reference is not used
 * if it does not align, and the stream given it counts only if it is smaller. The MI of a pair that
 * aligns may still be below 0. */
ridgez_mi rdz_mi_with_fallback(ridgez_mi forced);

#endif
