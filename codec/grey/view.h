/* The view of the reference from one pixel, and its places in the side fit's example (sides.h). */
#ifndef RDZ_GREY_VIEW_H
#define RDZ_GREY_VIEW_H

#include "codec/grey/predict.h"
#include "codec/grey/v2/patterned.h"

enum {
    GREY_SIDE_REACH = GREY_NN + 1 /* the features show so many neighbours, before and ahead */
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
    int32_t neighbours[GREY_MAX_TAPS];
    learn_vector shape[LEARN_VECTORS(GREY_MAX_TAPS)];
    int32_t ahead[GREY_SIDE_REACH]; /* its shape opposite each neighbour: right, below and so on */
    learn_unit contrast;
    int32_t value; /* at the pixel itself */
    int32_t here;  /* that, as a ratio like the shape */
    int32_t error; /* how far the page's first fit would miss `here`; it may miss the page alike */
} grey_reference_view;

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

/* Where neighbour i lies from its pixel, in a plane. */
RDZ_INLINE ptrdiff_t grey_neighbour(unsigned i, ptrdiff_t stride)
{
    return grey_window[i].right - grey_window[i].up * stride;
}

RDZ_INLINE void grey_read_reference(const grey_walk *walk, const grey_design *design, uint32_t x,
                                    grey_reference_view *restrict view)
{
    const ptrdiff_t stride = walk->sides.reference_stride;
    const uint16_t *rank = grey_reference_row(&walk->sides, walk->y) + x;
    const unsigned count = (unsigned)rdz_max((int32_t)design->fit[0].taps, GREY_INNER_WINDOW);
    GREY_UNROLLED_WINDOW
    for (unsigned i = 0; i < count; i++)
        view->neighbours[i] = learn_value_of(rank[grey_neighbour(i, stride)]);

    const int32_t base = grey_base(view->neighbours);
    view->contrast = grey_find_shape(&walk->curves, view->neighbours, base, count, view->shape);
    view->value = learn_value_of(*rank);
    view->here = learn_over(view->value - base, view->contrast);
    const int32_t predicted = grey_fit_predict(&walk->fits[0], design->fit[0], view->shape);
    view->error = learn_limit(view->here - predicted, LEARN_MAX_RATIO);
    RDZ_UNROLLED
    for (unsigned i = 0; i < GREY_SIDE_REACH; i++) {
        int32_t opposite = learn_value_of(rank[-grey_neighbour(i, stride)]);
        view->ahead[i] = learn_over(opposite - base, view->contrast);
    }
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
