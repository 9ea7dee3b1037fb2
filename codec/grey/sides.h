/* What side information tells of a pixel. That is the page's reference or, in an archive of ridgez
 * 0.2.0, its sensor's pattern (v2/patterned.h).
 *
 * The decoder has the whole reference, so it can look at the reference all around the pixel, even
 * where the page is not decoded yet. That is used twice. The side fit, a linear predictor, learns
 * how much of it to believe in this part of the page, and moves the pixel's `centre`. The network
 * gets it as features, with measures of how well the two prints have agreed nearby. */
#ifndef RDZ_GREY_SIDES_H
#define RDZ_GREY_SIDES_H

#include "codec/grey/predict.h"
#include "codec/grey/v2/patterned.h"

#include <string.h>

enum {
    GREY_SIDE_REACH = GREY_NN + 1 /* the features show so many neighbours, before and ahead */
};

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

/* The example of the side fit. */
enum {
    SIDE_TAP_PATTERN = GREY_TARGET_TAP + 1,
    SIDE_TAP_REF_ERROR = SIDE_TAP_PATTERN + GREY_PATTERN_TAPS,
    SIDE_TAP_REF_HERE,
    SIDE_TAP_REF_RIGHT,
    SIDE_TAP_REF_BELOW
};

/* The reference around a pixel. It has its own base and contrast, and its ratios are in those. */
typedef struct {
    _Alignas(32) int32_t neighbours[GREY_MAX_TAPS];
    _Alignas(32) int32_t shape[GREY_MAX_TAPS];
    int32_t ahead[GREY_SIDE_REACH]; /* its shape opposite each neighbour: right, below and so on */
    grey_unit contrast;
    int32_t value; /* at the pixel itself */
    int32_t here;  /* that, as a ratio like the shape */
    int32_t error; /* how far the page's first fit would miss `here`; it may miss the page alike */
} grey_reference_view;

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

RDZ_INLINE void grey_read_reference(const grey_walk *walk, const grey_design *design, uint32_t x,
                                    grey_reference_view *restrict view)
{
    const ptrdiff_t stride = walk->sides.reference_stride;
    const uint16_t *rank = walk->sides.reference + (ptrdiff_t)walk->y * stride + x;
    const unsigned count = (unsigned)rdz_max((int32_t)design->fit[0].taps, GREY_INNER_WINDOW);
    for (unsigned i = 0; i < count; i++)
        view->neighbours[i] = grey_value_of(rank[grey_neighbour(i, stride)]);

    const int32_t base = grey_base(view->neighbours);
    view->contrast = grey_find_shape(&walk->curves, view->neighbours, base, count, view->shape);
    view->value = grey_value_of(*rank);
    view->here = grey_over(view->value - base, view->contrast);
    const int32_t predicted = grey_fit_predict(&walk->fits[0], design->fit[0], view->shape);
    view->error = learn_limit(view->here - predicted, GREY_MAX_RATIO);
    for (unsigned i = 0; i < GREY_SIDE_REACH; i++) {
        int32_t opposite = grey_value_of(rank[-grey_neighbour(i, stride)]);
        view->ahead[i] = grey_over(opposite - base, view->contrast);
    }
}

/* Whether the page matches the reference exactly at the pixel's inner neighbours. That two flat
 * areas are equal proves nothing. */
RDZ_INLINE bool grey_matches_exactly(const grey_reference_view *view, const grey_pixel *pixel)
{
    const size_t size = GREY_INNER_WINDOW * sizeof *view->neighbours;
    return view->contrast.size > GREY_LEAST_CONTRAST &&
           memcmp(view->neighbours, pixel->neighbours, size) == 0;
}

/* Three quarters of the mean difference between the two shapes. */
RDZ_INLINE int32_t grey_mismatch(const grey_reference_view *view, const grey_pixel *pixel)
{
    int32_t sum = 0;
    for (unsigned i = 0; i < GREY_INNER_WINDOW; i++)
        sum += abs(view->shape[i] - pixel->shape[i]);
    return sum >> 4;
}

/* Writes the reference's features, and its part of the side fit's example. */
RDZ_INLINE void grey_use_reference(const grey_walk *walk, const grey_design *design, uint32_t x,
                                   grey_pixel *pixel, int16_t *features)
{
    const int32_t mark_of_exact_match = -2 * LEARN_ONE; /* far from any true mismatch */
    grey_reference_view view;
    grey_read_reference(walk, design, x, &view);
    int32_t mismatch = grey_mismatch(&view, pixel);
    if (grey_matches_exactly(&view, pixel)) {
        pixel->anchor = view.value;
        mismatch = mark_of_exact_match;
    }
    /* The two prints may differ in gain. So a share of the reference's contrast is taken as the
     * same share of the page's. */
    const int32_t error_on_page = grey_change_unit(view.error, pixel->contrast, pixel->error);

    for (unsigned i = 0; i < GREY_SIDE_REACH; i++)
        features[FEATURE_REF_AHEAD + i] = (int16_t)(view.ahead[i] >> 1);
    for (unsigned i = GREY_N; i < GREY_SIDE_REACH; i++)
        features[FEATURE_REF_SHAPE + i - GREY_N] = (int16_t)(view.shape[i] >> 1);
    features[FEATURE_REF_HERE] = (int16_t)(view.here >> 1);
    features[FEATURE_REF_ERROR] = (int16_t)view.error;
    features[FEATURE_REF_MISMATCH] = (int16_t)mismatch;
    features[FEATURE_REF_CONTRAST] = (int16_t)((view.contrast.log - pixel->contrast.log) >> 2);
    features[FEATURE_REF_ERROR_ON_PAGE] = (int16_t)(error_on_page >> 1);

    pixel->side_example[SIDE_TAP_REF_ERROR] = view.error;
    pixel->side_example[SIDE_TAP_REF_HERE] = view.here;
    pixel->side_example[SIDE_TAP_REF_RIGHT] = view.ahead[GREY_W];
    pixel->side_example[SIDE_TAP_REF_BELOW] = view.ahead[GREY_N];
}

/* Completes the pixel's prediction, and writes the side features. It leaves alone the features of
 * a kind of side information that the page lacks, which must be 0 already. */
RDZ_INLINE void grey_use_sides(grey_walk *walk, const grey_design *design, uint32_t x,
                               grey_pixel *pixel, int16_t *features)
{
    memset(pixel->side_example, 0, sizeof pixel->side_example);
    if (walk->sides.pattern)
        grey_use_pattern(walk->sides.pattern, x, walk->y, pixel->error, pixel->contrast,
                         features + GREY_FIRST_PATTERN_FEATURE,
                         pixel->side_example + SIDE_TAP_PATTERN);
    if (walk->sides.reference)
        grey_use_reference(walk, design, x, pixel, features + GREY_FIRST_REFERENCE_FEATURE);

    grey_fit_move(&walk->side_fit, grey_side_fit, x);
    const int32_t ratio = grey_fit_predict(&walk->side_fit, grey_side_fit, pixel->side_example);
    const int32_t correction = grey_times(ratio, pixel->contrast);
    pixel->centre += correction;
    features[GREY_SIDE_FIT_FEATURE] = (int16_t)grey_over(correction, pixel->error);
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
