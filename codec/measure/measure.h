/* What the files of this folder share. ridgez_entropy.h declares their public functions.
 *
 *   entropy.c   the size of one print's stream
 *   baseline.c  the bits of one print without a reference, for all its pairs
 *   mutual.c    the bits that a reference saves: the mutual information (MI) of one pair
 *   cropped.c   the same for a random square of the print
 *   pairs.c     which pairs of a collection to measure, with the controls
 *   pool.c      the MI of many pairs together
 *   interval.c  confidence intervals over fingers
 *   gallery.c   the prints among which a probe is sought, and the likeliest of them
 *   identify.c  the bits that each of those saves on the probe, and whether that is a match */
#ifndef RDZ_MEASURE_H
#define RDZ_MEASURE_H

#include "lib/align/warp.h"
#include <ridgez.h>

#include <math.h>

#define RDZ_NOT_MEASURED ((ridgez_interval){.value = NAN, .low = NAN, .high = NAN})

/* Codes the image, decodes the stream and compares the two. With a warp, the image is coded given
 * the options' reference. The request must have been checked, as for rdz_encode_pages. Free the
 * stream even after a failure. */
ridgez_status rdz_round_trip(const ridgez_image *image, const ridgez_options *options,
                             const rdz_warp *warp, ridgez_buffer *stream, ridgez_cost *cost,
                             float *pixel_costs);

/* Options whose reference is one white pixel of the page's kind, which tells nothing of the page.
 * Coding by it shows how much a channel model saves merely by being a better model of prints. It
 * points to itself. */
typedef struct {
    ridgez_options options;
    ridgez_image page;
    uint8_t paper;
    uint16_t white;
} rdz_blank;

void rdz_blank_create(rdz_blank *blank, const ridgez_image *page, const ridgez_options *options);

/* Sets the cost of each pixel to NaN. Any argument may be null. If the page's size is invalid or
 * over the limit, nothing is written: the caller may not have allocated that much. */
void rdz_clear_costs(const ridgez_image *page, const ridgez_options *options, float *pixel_costs);

/* Creates the part of X's finger that the warp lays on Y's finger. */
ridgez_status rdz_overlap_of(const ridgez_print *x, const ridgez_print *y, const rdz_warp *warp,
                             ridgez_bitmap *overlap);

/* ridgez_measure_mi, for options that are checked and resolved: their `given_page` is of X's kind,
 * and they hold both analyses. The first measures all of X, and the second the region's crop. */
ridgez_status rdz_measure_page(ridgez_baseline *x, const ridgez_options *options, ridgez_mi *mi,
                               const ridgez_mi_details *details);
ridgez_status rdz_measure_crop(const ridgez_image *page, const ridgez_options *options,
                               ridgez_mi *mi, const ridgez_mi_details *details);

/* Applies the encoder's rules to figures that were measured with `force`: the reference is not used
 * if it does not align, and the stream given it counts only if it is smaller. The MI of a pair that
 * aligns may still be below 0. */
ridgez_mi rdz_mi_with_fallback(ridgez_mi forced);

#endif
