/* The public list of minutiae, on a wave that has one vortex at a known place. */
#include "lib/base/bitmap.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>
#include <math.h>
#include <ridgez.h>

enum {
    SIDE = 260,
    MARGIN = 50, /* of paper on the left and above, so that the analysis has a window of its own */
    AT_X = 160,
    AT_Y = 140
};

/* The ridges run along `angle`, and the side that it points to has one more. That one is ink, or
 * else paper. */
static ridgez_minutia_list list_for(double angle, bool extra_is_ink)
{
    ridgez_image page = {.bitmap = blank_bitmap(SIDE, SIDE)};
    for (int y = MARGIN; y < SIDE; y++) {
        for (int x = MARGIN; x < SIDE; x++) {
            const double along = (x - AT_X) * cos(angle) - (y - AT_Y) * sin(angle);
            const double aside = (x - AT_X) * sin(angle) + (y - AT_Y) * cos(angle);
            const bool crest = cos(0.7 * aside + atan2(aside, along)) > 0;
            rdz_bitmap_set(&page.bitmap, (uint32_t)x, (uint32_t)y, crest == extra_is_ink);
        }
    }
    ridgez_print *print;
    ridgez_minutia_list list;
    cr_assert(!ridgez_print_create(&page, &print) && !ridgez_print_minutiae(print, &list));
    ridgez_print_free(print);
    ridgez_image_free(&page);
    return list;
}

Test(minutia_list, gives_the_place_the_angle_and_the_type)
{
    for (int trial = 0; trial < 10; trial++) {
        const double angle = 0.2 + 0.6 * trial;
        const bool ending = trial % 2;
        ridgez_minutia_list list = list_for(angle, ending);
        cr_assert_eq(list.count, 1, "trial %d has %zu", trial, list.count);
        const ridgez_minutia *found = list.minutiae;
        cr_expect_lt(hypot(found->x - AT_X, found->y - AT_Y), 4, "trial %d", trial);
        cr_expect_lt(fabs(found->angle - angle), 0.2, "trial %d gives %g", trial, found->angle);
        cr_expect_eq(found->bifurcation, !ending, "trial %d", trial);
        cr_expect(found->quality > 0 && found->quality <= 1);
        ridgez_minutia_list_free(&list);
    }
}

Test(minutia_list, is_empty_for_a_blank_page)
{
    ridgez_image page = {.bitmap = blank_bitmap(50, 50)};
    ridgez_print *print;
    ridgez_minutia_list list;
    cr_assert(!ridgez_print_create(&page, &print) && !ridgez_print_minutiae(print, &list));
    cr_expect(list.count == 0 && !list.minutiae);
    cr_expect_eq(ridgez_print_minutiae(NULL, &list), RIDGEZ_ERROR_ARGUMENT);
    ridgez_print_free(print);
    ridgez_image_free(&page);
}
