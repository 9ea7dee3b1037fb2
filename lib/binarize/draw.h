/* The binarizer: from a grey or colour page to its print, all in integers. */
#ifndef RDZ_BINARIZE_DRAW_H
#define RDZ_BINARIZE_DRAW_H

#include "lib/ridgez_binarize.h"

/* The print is blank if there is no finger. Free it even if this fails. */
ridgez_status rdz_draw_print(const ridgez_image *page, const ridgez_binarize_options *options,
                             ridgez_bitmap *print);

#endif
