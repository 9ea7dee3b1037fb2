/* What side information tells of a pixel. That is the page's reference or, in an archive of ridgez
 * 0.2.0, its sensor's pattern (v2/patterned.h).
 *
 * The decoder has the whole reference, so it can look at the reference all around the pixel, even
 * where the page is not decoded yet. That is used twice. The side fit, a linear predictor, learns
 * how much of it to believe in this part of the page, and moves the pixel's `centre`. The network
 * gets it as features, with measures of how well the two prints have agreed nearby. */
#ifndef RDZ_GREY_SIDES_H
#define RDZ_GREY_SIDES_H

#include "codec/grey/v2/patterned.h"
#include "codec/grey/v2/scaled.h"
#include "codec/grey/view.h"

#include <string.h>

/* The features of the reference, from GREY_FIRST_REFERENCE_FEATURE on. */
enum {
    FEATURE_REF_AHEAD,                                       /* its `ahead`, one for each */
    FEATURE_REF_SHAPE = FEATURE_REF_AHEAD + GREY_SIDE_REACH, /* its shape, from N to NN */
    FEATURE_REF_HERE = FEATURE_REF_SHAPE + GREY_SIDE_REACH - GREY_N,
    FEATURE_REF_ERROR,
    FEATURE_REF_MISMATCH,     /* between its shape and the page's */
    FEATURE_REF_CONTRAST,     /* against the page's */
    FEATURE_REF_ERROR_ON_PAGE /* its error again, in the page's unit of error */
};

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

/* Whether the page matches the reference exactly at the pixel's inner neighbours. That two flat
 * areas are equal proves nothing. */
RDZ_INLINE bool grey_matches_exactly(const grey_reference_view *view, const grey_pixel *pixel)
{
    int32_t differences = 0;
    RDZ_UNROLLED
    for (unsigned i = 0; i < GREY_INNER_WINDOW; i++)
        differences |= view->neighbours[i] ^ pixel->neighbours[i];
    return view->contrast.size > GREY_LEAST_CONTRAST && !differences;
}

/* Three quarters of the mean difference between the two shapes. */
RDZ_INLINE int32_t grey_mismatch(const grey_reference_view *view, const grey_pixel *pixel)
{
    learn_vector sums = {0};
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(GREY_INNER_WINDOW); v++) {
        const learn_vector differences = learn_vector_abs(view->shape[v] - pixel->shape[v]);
        sums += differences & learn_first_lanes(v, GREY_INNER_WINDOW);
    }
    return learn_vector_total(sums) >> 4;
}

/* Returns how far the reference lies above the page's prediction, less the running mean of that.
 * The mean takes out any difference in brightness between the two prints. */
RDZ_INLINE int32_t grey_follow_gap(grey_walk *walk, int32_t reference, int32_t prediction)
{
    const int32_t usual_gap = (int32_t)(walk->recent_gaps >> GREY_GAP_MEMORY_BITS);
    const int32_t excess = reference - prediction - usual_gap;
    walk->recent_gaps += excess;
    return excess;
}

/* Writes the reference's part of the side fit's example, and returns its error as a value.
 *
 * The taps are over the page's contrast, as the fit's target is, so the fit itself learns the gain
 * between the two prints. The ratio of their local contrasts would be a noisy estimate of that.
 *
 * The error and the shape are the same for a light area of the reference as for a dark one. Only
 * the gap tells how much of the brightness of the pixel's neighbours the two prints share. */
RDZ_INLINE int32_t grey_tap_reference(grey_walk *walk, const grey_reference_view *view,
                                      const grey_pixel *pixel, int32_t *taps)
{
    const int32_t error = learn_times(view->error, view->contrast);
    const int32_t gap = grey_follow_gap(walk, view->value, pixel->linear);
    const int32_t right = learn_times(view->ahead[GREY_W], view->contrast);
    const int32_t below = learn_times(view->ahead[GREY_N], view->contrast);
    taps[SIDE_TAP_REF_ERROR] = learn_over(error, pixel->contrast);
    taps[SIDE_TAP_REF_HERE] = learn_over(gap, pixel->contrast);
    taps[SIDE_TAP_REF_RIGHT] = learn_over(right, pixel->contrast);
    taps[SIDE_TAP_REF_BELOW] = learn_over(below, pixel->contrast);
    return error;
}

/* Writes the reference's features, and its part of the side fit's example. */
RDZ_INLINE void grey_use_reference(grey_walk *walk, const grey_design *design, uint32_t x,
                                   grey_pixel *pixel, int16_t *features, int32_t *taps)
{
    const int32_t mark_of_exact_match = -2 * LEARN_ONE; /* far from any true mismatch */
    grey_reference_view view;
    grey_read_reference(walk, design, x, &view);
    int32_t mismatch = grey_mismatch(&view, pixel);
    if (grey_matches_exactly(&view, pixel)) {
        pixel->anchor = view.value;
        mismatch = mark_of_exact_match;
    }
    const int32_t error = walk->scales_reference ? grey_tap_scaled_reference(&view, pixel, taps)
                                                 : grey_tap_reference(walk, &view, pixel, taps);
    const int32_t error_on_page = learn_over(error, pixel->error);

    RDZ_UNROLLED
    for (unsigned i = 0; i < GREY_SIDE_REACH; i++)
        features[FEATURE_REF_AHEAD + i] = (int16_t)(view.ahead[i] >> 1);
    RDZ_UNROLLED
    for (unsigned i = GREY_N; i < GREY_SIDE_REACH; i++)
        features[FEATURE_REF_SHAPE + i - GREY_N] = (int16_t)(learn_element(view.shape, i) >> 1);
    features[FEATURE_REF_HERE] = (int16_t)(view.here >> 1);
    features[FEATURE_REF_ERROR] = (int16_t)view.error;
    features[FEATURE_REF_MISMATCH] = (int16_t)mismatch;
    features[FEATURE_REF_CONTRAST] = (int16_t)((view.contrast.log - pixel->contrast.log) >> 2);
    features[FEATURE_REF_ERROR_ON_PAGE] = (int16_t)(error_on_page >> 1);
}

/* Completes the pixel's prediction, and writes the side features. It leaves alone the features of
 * a kind of side information that the page lacks, which must be 0 already. */
RDZ_INLINE void grey_use_sides(grey_walk *walk, const grey_design *design, uint32_t x,
                               grey_pixel *pixel, int16_t *features)
{
    int32_t taps[GREY_SIDE_TAPS] = {0};
    if (walk->sides.pattern)
        grey_use_pattern(walk->sides.pattern, x, walk->y, pixel->error, pixel->contrast,
                         features + GREY_FIRST_PATTERN_FEATURE, taps + SIDE_TAP_PATTERN);
    int16_t *reference_features = features + GREY_FIRST_REFERENCE_FEATURE;
    const size_t count = GREY_SIDE_FEATURES - GREY_FIRST_REFERENCE_FEATURE;
    if (walk->copied[x])
        memset(reference_features, 0, count * sizeof *features);
    else if (walk->sides.reference)
        grey_use_reference(walk, design, x, pixel, reference_features, taps);
    learn_make_list(pixel->side_example, taps, GREY_SIDE_TAPS);

    grey_fit_move(&walk->side_fit, grey_side_fit, x);
    const int32_t ratio = grey_fit_predict(&walk->side_fit, grey_side_fit, pixel->side_example);
    const int32_t correction = learn_times(ratio, pixel->contrast);
    pixel->centre += correction;
    features[GREY_SIDE_FIT_FEATURE] = (int16_t)learn_over(correction, pixel->error);
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
