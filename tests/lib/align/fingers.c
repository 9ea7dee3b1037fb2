/* Synthetic prints for the tests of alignment. */
#include "tests/lib/align/fingers.h"

#include "lib/base/bitmap.h"
#include "tools/lab/synth/synth.h"

#include <criterion/criterion.h>

ridgez_bitmap impression_of(uint32_t finger, uint32_t impression)
{
    synth_finger made;
    ridgez_bitmap print;
    cr_assert_not(synth_finger_create(&made, &(synth_options){7, 288, 384, 0.3F}, finger));
    cr_assert_not(synth_impression(&made, impression, &print));
    synth_finger_free(&made);
    return print;
}

ridgez_print *print_of(const ridgez_bitmap *bitmap)
{
    ridgez_print *print;
    cr_assert_not(ridgez_print_create(&(ridgez_image){.bitmap = *bitmap}, &print));
    return print;
}

void paste(ridgez_bitmap *page, const ridgez_bitmap *picture, uint32_t left, uint32_t top)
{
    for (uint32_t y = 0; y < picture->height; y++)
        for (uint32_t x = 0; x < picture->width; x++)
            rdz_bitmap_set(page, left + x, top + y, ridgez_bitmap_get(picture, x, y));
}

ridgez_alignment align_bitmaps(const ridgez_bitmap *x, const ridgez_bitmap *y, rdz_warp *warp)
{
    ridgez_print *of_x = print_of(x), *of_y = print_of(y);
    ridgez_alignment alignment;
    cr_assert_not(ridgez_align(of_x, of_y, NULL, &alignment));
    if (warp) {
        cr_assert_not(rdz_alignment_warp(of_x, of_y, &alignment, warp));
        cr_assert(rdz_warp_valid(warp));
    }
    ridgez_print_free(of_x);
    ridgez_print_free(of_y);
    return alignment;
}
