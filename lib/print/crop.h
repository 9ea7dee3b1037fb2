/* Random squares of a print, which stand for what a small sensor would see. These are the steps of
 * ridgez_crop. */
#ifndef RDZ_CROP_H
#define RDZ_CROP_H

#include <ridgez_print.h>

/* Whether a caller's bitmap is valid, and has the size of the page. */
bool rdz_is_area_of(const ridgez_bitmap *area, const ridgez_image *page);

/* Mixes a caller's seed with the pixels, so that one seed picks unrelated squares of two pages. */
uint64_t rdz_page_seed(const ridgez_image *page, uint32_t seed);

/* Picks one of the squares that hold only the area's ink, each with the same chance. Gives
 * RIDGEZ_ERROR_NO_FINGER if there is none. */
ridgez_status rdz_choose_square(const ridgez_bitmap *area, uint32_t side, uint64_t seed,
                                ridgez_square *square);

/* The page is bi-level or grey, and holds the square. */
ridgez_status rdz_cut_square(const ridgez_image *page, ridgez_square square, ridgez_image *crop);

#endif
