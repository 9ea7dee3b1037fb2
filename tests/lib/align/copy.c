/* Copies get exact warps, and pictures that are merely alike do not. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/lib/align/fingers.h"
#include "tests/support/patterns.h"
#include "tools/lab/match/known_pose.h"

#include <criterion/criterion.h>

/* Frees the picture, or returns it. */
static ridgez_bitmap turned(ridgez_bitmap picture, int quarters)
{
    if (!quarters)
        return picture;
    ridgez_bitmap result = blank_bitmap(picture.height, picture.width);
    for (uint32_t y = 0; y < picture.height; y++)
        for (uint32_t x = 0; x < picture.width; x++)
            rdz_bitmap_set(&result, picture.height - 1 - y, x, ridgez_bitmap_get(&picture, x, y));
    ridgez_bitmap_free(&picture);
    return turned(result, quarters - 1);
}

/* X is `clean` with a share of its pixels flipped, and the warp must turn y into `clean` itself. */
static void expect_exact(const ridgez_bitmap *clean, float flips, const ridgez_bitmap *y, int trial)
{
    ridgez_bitmap x = noise_bitmap(clean->width, clean->height, flips, 99);
    for (size_t i = 0; i < rdz_bitmap_size(&x); i++)
        x.bits[i] ^= clean->bits[i];
    rdz_warp warp;
    ridgez_alignment found = align_bitmaps(&x, y, &warp);
    uint8_t *greys = malloc(rdz_bitmap_pixels(&x));
    cr_assert(greys && !rdz_warp_apply(&warp, y, x.width, x.height, greys, x.width));
    int wrong = 0;
    for (uint32_t i = 0; i < rdz_bitmap_pixels(&x); i++)
        wrong += greys[i] != RDZ_WARP_INK * ridgez_bitmap_get(clean, i % x.width, i / x.width);
    cr_expect(found.aligned && found.rigid && !wrong, "trial %d, flips %g: score %g, %d wrong",
              trial, flips, found.score, wrong);
    cr_expect(align_bitmaps(y, &x, NULL).rigid, "trial %d, flips %g, the other way", trial, flips);
    free(greys);
    ridgez_bitmap_free(&x);
}

Test(copy, of_a_whole_frame_is_exact_whatever_it_shows)
{
    ridgez_bitmap pictures[] = {impression_of(1, 1), noise_bitmap(131, 90, 0.5F, 1),
                                noise_bitmap(256, 256, 0.01F, 2), noise_bitmap(64, 64, 0.3F, 3)};
    for (int trial = 0; trial < 8 * (int)RDZ_COUNT(pictures); trial++) {
        const ridgez_bitmap *picture = &pictures[trial / 8];
        ridgez_bitmap y =
            turned(crop_of(picture, 0, 0, picture->width, picture->height), trial % 4);
        if (trial / 4 % 2)
            rdz_bitmap_invert(&y);
        expect_exact(picture, (float[]){0, 0.1F, 0.25F}[trial % 3], &y, trial);
        ridgez_bitmap_free(&y);
    }
    for (size_t i = 0; i < RDZ_COUNT(pictures); i++)
        ridgez_bitmap_free(&pictures[i]);
}

Test(copy, of_part_of_a_print_is_exact)
{
    ridgez_bitmap print = impression_of(2, 1), part = crop_of(&print, 41, 63, 201, 250);
    for (int trial = 0; trial < 8; trial++) {
        ridgez_bitmap y = turned(crop_of(&print, 3, 2, 280, 377), trial % 4);
        if (trial / 4)
            rdz_bitmap_invert(&y);
        expect_exact(&part, (float[]){0, 0.1F, 0.03F}[trial % 3], &y, trial);
        ridgez_bitmap_free(&y);
    }
    ridgez_bitmap_free(&print);
    ridgez_bitmap_free(&part);
}

Test(copy, is_not_a_print_turned_by_half_a_degree)
{
    ridgez_bitmap x = impression_of(1, 1), drawn;
    cr_assert_not(known_pose_draw(&x, &(ridgez_pose){0.009, 1, 1}, &drawn));
    ridgez_bitmap y = crop_of(&drawn, 2, 1, x.width, x.height);
    ridgez_alignment found = align_bitmaps(&x, &y, NULL);
    cr_expect(found.aligned && !found.rigid);
    ridgez_bitmap_free(&x);
    ridgez_bitmap_free(&y);
    ridgez_bitmap_free(&drawn);
}

Test(copy, is_not_another_finger_on_the_same_form)
{
    ridgez_bitmap forms[2], heading = noise_bitmap(288, 60, 0.5F, 1);
    for (uint32_t i = 0; i < 2; i++) {
        ridgez_bitmap print = impression_of(1 + i, 1);
        forms[i] = blank_bitmap(288, 460);
        paste(&forms[i], &heading, 0, 0);
        paste(&forms[i], &print, 0, 76);
        ridgez_bitmap_free(&print);
    }
    cr_expect_not(align_bitmaps(&forms[0], &forms[1], NULL).rigid);
    ridgez_bitmap_free(&forms[0]);
    ridgez_bitmap_free(&forms[1]);
    ridgez_bitmap_free(&heading);
}
