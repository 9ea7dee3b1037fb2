/* The search for the best fit of two prints, which is steps 2 to 5 in align.c, and the test for a
 * copy that comes before it. */
#ifndef RDZ_ALIGN_SEARCH_H
#define RDZ_ALIGN_SEARCH_H

#include "lib/align/align.h"
#include "lib/align/print.h"
#include "lib/align/stretch/fit.h"

typedef struct {
    rdz_search_effort effort;
    double max_angle; /* by which a fit may turn either way, in radians; 0 for no limit */
    /* If this is not NULL, only fits near this pose between the windows are sought. */
    const ridgez_pose *start;
    const ridgez_monitor *monitor;
} rdz_search_options;

/* Both prints must be usable. If nothing fits at all, the fit's score is -INFINITY. */
ridgez_status rdz_search_fit(const ridgez_print *x, const ridgez_print *y,
                             const rdz_search_options *options, rdz_stretch_fit *fit);

/* Guesses the scales from Y's window to X's, either of which may be reduced. The first choice is
 * what the resolution tags say, and the second is equal resolutions, but only if the ridge periods
 * bear them out. The last resort is the ratio of the periods. `leeway` is how much further than for
 * whole prints the logarithm of that ratio may be off. */
rdz_scales rdz_expected_scales(const ridgez_print *x, const ridgez_print *y, double leeway);

/* search_small.c: any but the quick search, for an X that is small (see rdz_print_is_small). */
ridgez_status rdz_search_small(const ridgez_print *x, const ridgez_print *y,
                               const rdz_search_options *options, rdz_stretch_fit *fit);

/* copy.c: copies: two pictures with the same pixels, apart from a shift by whole pixels and quarter
 * turns. One may be a negative, or have some of its pixels flipped at random.
 *
 * A fitted warp would be off by a fraction of a pixel, and would blur a reference that could have
 * been exact. So a copy gets a rigid alignment with a matrix of whole numbers. */

/* Runs before the search, and finds copies that fill the same frame, whatever they show. If y is
 * one, this sets the alignment's `rigid`, `negated`, pose and matrix, and returns true. */
bool rdz_find_copy(const ridgez_bitmap *x, const ridgez_bitmap *y, double max_angle,
                   ridgez_alignment *alignment);

/* Runs after the search, and finds copies that are cropped or shifted. It makes an elastic
 * alignment rigid if that differs from a whole-pixel pose only by the errors of fitting. */
void rdz_snap_to_pixels(const ridgez_print *x, const ridgez_print *y, ridgez_alignment *alignment);

#endif
