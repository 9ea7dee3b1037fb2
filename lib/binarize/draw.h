/* The binarizer draws the print of a grey or colour page: a bitmap with ink on the ridges of its
 * fingers. These calls take a valid page that is not bi-level; binarize.c has the public ones,
 * which check that. */
#ifndef RDZ_BINARIZE_DRAW_H
#define RDZ_BINARIZE_DRAW_H

#include <ridgez_binarize.h>

/* Whether the method is known, and the scale is 0 or within its range. */
bool rdz_binarizer_valid(const ridgez_binarizer *binarizer);

/* Sets the binarizer's scale. A plausible resolution that the caller states is always believed. If
 * the caller states none, the page's own is believed, unless the ridges show it to be wrong. */
ridgez_status rdz_choose_scale(const ridgez_image *page, const ridgez_resolution *stated,
                               ridgez_binarizer *binarizer);

/* Gives the binarizer that the options ask for, with its scale chosen. */
ridgez_status rdz_choose_binarizer(const ridgez_image *page, const ridgez_binarize_options *options,
                                   ridgez_binarizer *binarizer);

/* RIDGEZ_ERROR_NO_FINGER if the print would be blank. After a failure there is nothing to free. */
ridgez_status rdz_draw_print(const ridgez_image *page, const ridgez_binarizer *binarizer,
                             const ridgez_monitor *monitor, ridgez_bitmap *print);

/* Chooses the binarizer, and draws with it. */
ridgez_status rdz_binarize_page(const ridgez_image *page, const ridgez_binarize_options *options,
                                ridgez_bitmap *print);

#endif
