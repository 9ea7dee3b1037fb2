/* What the measures of entropy and of mutual information share. */
#ifndef RDZ_ENTROPY_H
#define RDZ_ENTROPY_H

#include "lib/align/warp.h"
#include <ridgez.h>

/* Codes the image, given the other print if there is a warp, and proves that the stream decodes.
 * Free the stream even if that fails. */
ridgez_status rdz_account_for(const ridgez_image *image, const ridgez_options *options,
                              const rdz_warp *warp, ridgez_buffer *stream, ridgez_cost *cost,
                              float *pixel_costs);

/* Marks the cost of each pixel as not measured. Any argument may be null. A page that is refused
 * for its size is left alone: the caller may have no such room, and filling it would take long. */
void rdz_clear_costs(const ridgez_image *page, const ridgez_options *options, float *pixel_costs);

/* ridgez_finger_area for a page of any kind. A grey one that shows no finger has none. */
ridgez_status rdz_page_area(const ridgez_image *page, ridgez_bitmap *area);

#endif
