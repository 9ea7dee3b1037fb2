/* What the measures of entropy and of mutual information share. */
#ifndef RDZ_ENTROPY_H
#define RDZ_ENTROPY_H

#include "codec/ridgez.h"
#include "lib/warp/warp.h"

/* Codes the image, given the other print if there is a warp, and proves that the stream decodes.
 * Free the stream even if that fails. */
ridgez_status rdz_account_for(const ridgez_image *image, const ridgez_options *options,
                              const rdz_warp *warp, ridgez_buffer *stream, ridgez_cost *cost,
                              float *pixel_costs);

/* ridgez_finger_area for a page of any kind. A grey one that shows no finger has none. */
ridgez_status rdz_page_area(const ridgez_image *page, ridgez_bitmap *area);

#endif
