/* Synthetic prints for the tests of alignment. */
#include "tests/lib/align/fingers.h"

#include "tools/synth/synth.h"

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

ridgez_alignment align_bitmaps(const ridgez_bitmap *x, const ridgez_bitmap *y, rdz_warp *warp)
{
    ridgez_print *of_x, *of_y;
    ridgez_alignment alignment;
    cr_assert_not(ridgez_print_create(&(ridgez_image){.bitmap = *x}, &of_x));
    cr_assert_not(ridgez_print_create(&(ridgez_image){.bitmap = *y}, &of_y));
    cr_assert_not(ridgez_align(of_x, of_y, NULL, &alignment));
    if (warp) {
        cr_assert_not(rdz_alignment_warp(of_x, of_y, &alignment, warp));
        cr_assert(rdz_warp_valid(warp));
    }
    ridgez_print_free(of_x);
    ridgez_print_free(of_y);
    return alignment;
}
