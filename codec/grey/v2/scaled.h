/* How models 16 to 18 give the reference to the side fit. Only ridgez 0.2.0 coded a page by a
 * reference with those models.
 *
 * They scale the reference to the page: a share of its local contrast counts as the same share of
 * the page's. */
#ifndef RDZ_GREY_SCALED_H
#define RDZ_GREY_SCALED_H

#include "codec/grey/view.h"

/* Takes the place of grey_tap_reference (sides.h). */
RDZ_INLINE int32_t grey_tap_scaled_reference(const grey_reference_view *view,
                                             const grey_pixel *pixel, int32_t *taps)
{
    taps[SIDE_TAP_REF_ERROR] = view->error;
    taps[SIDE_TAP_REF_HERE] = view->here;
    taps[SIDE_TAP_REF_RIGHT] = view->ahead[GREY_W];
    taps[SIDE_TAP_REF_BELOW] = view->ahead[GREY_N];
    return learn_times(view->error, pixel->contrast);
}

#endif
