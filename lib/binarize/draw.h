/* The binarizer: from a grey or colour page to its print, all in integers. */
#ifndef RDZ_BINARIZE_DRAW_H
#define RDZ_BINARIZE_DRAW_H

#include <ridgez_binarize.h>

/* Whether the method is known, and the scale is 0 or within its range. */
bool rdz_binarizer_valid(const ridgez_binarizer *binarizer);

/* Sets the binarizer's scale. A resolution that the caller states is believed, if it has a unit.
 * Otherwise the page's own counts, unless the ridges show it to be wrong. */
ridgez_status rdz_choose_scale(const ridgez_image *page, const ridgez_resolution *stated,
                               ridgez_binarizer *binarizer);

/* The print is blank if there is no finger. Free it even if this fails. */
ridgez_status rdz_draw_print(const ridgez_image *page, const ridgez_binarizer *binarizer,
                             const ridgez_monitor *monitor, ridgez_bitmap *print);

#endif
