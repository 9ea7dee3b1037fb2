/* The other print, which a caller may give as a bitmap, a page or an analysed print. */
#ifndef RDZ_GIVEN_H
#define RDZ_GIVEN_H

#include "lib/align/warp.h"
#include <ridgez.h>

/* Options as the coder of a kind of pixels wants them: `given_page` is the other print, if there
 * is one, and `given` is its bitmap, if it is bi-level. They point into the struct. */
typedef struct {
    ridgez_options options;
    ridgez_image page; /* borrows a bare bitmap */
    ridgez_image made; /* binarized from a page that is not bi-level */
} rdz_given;

ridgez_status rdz_given_open(rdz_given *given, const ridgez_options *options);
void rdz_given_close(rdz_given *given);

/* A bi-level page is coded by a bi-level print, so each of these binarizes one that is not.
 * The first checks the other print's pixels, and leaves the settings in the options' `binarizer`.
 */
ridgez_status rdz_given_for_encoding(rdz_given *given, const ridgez_image *page);
/* `binarizer` is the stream's. If its scale is 0, the default settings of each release are tried
 * until the print has this checksum. */
ridgez_status rdz_given_for_decoding(rdz_given *given, const ridgez_image *page,
                                     const ridgez_binarizer *binarizer, uint32_t checksum);

/* The best warp of the other print onto the page, however poor, and whether the two align. It uses
 * the analyses and the alignment that the options hold, and needs their `given_page`. */
ridgez_status rdz_find_warp(const ridgez_image *page, const ridgez_options *options, rdz_warp *warp,
                            bool *aligned);

#endif
