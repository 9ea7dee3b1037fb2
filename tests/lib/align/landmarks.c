/* Landmarks tell near copies from other pictures, and find their shift. */
#include "lib/align/landmarks.h"

#include "lib/base/bitmap.h"
#include "tests/lib/align/fingers.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>

static ridgez_image page_of(ridgez_bitmap bitmap)
{
    return (ridgez_image){.kind = RIDGEZ_KIND_BILEVEL, .bitmap = bitmap};
}

static unsigned count_matches(const ridgez_image *x, const ridgez_image *y, rdz_shift *shift)
{
    rdz_landmarks of_x, of_y;
    cr_assert_eq(rdz_find_landmarks(x, &of_x), RIDGEZ_OK);
    cr_assert_eq(rdz_find_landmarks(y, &of_y), RIDGEZ_OK);
    return rdz_match_landmarks(&of_x, &of_y, shift);
}

Test(landmarks, a_crop_is_found_at_its_place)
{
    ridgez_image whole = page_of(impression_of(1, 1));
    ridgez_image crop = page_of(crop_of(&whole.bitmap, 37, 50, 220, 280));
    rdz_shift shift;
    cr_assert_geq(count_matches(&whole, &crop, &shift), RDZ_LANDMARKS / 3);
    cr_expect(shift.columns == 37 && shift.rows == 50);
    cr_expect_lt(rdz_repeated_share(&whole, &crop, shift), 0.95 * RDZ_WHOLE_SHARE);

    cr_assert_geq(count_matches(&crop, &whole, &shift), RDZ_LANDMARKS / 3);
    cr_expect(shift.columns == -37 && shift.rows == -50);
    cr_expect_gt(rdz_repeated_share(&crop, &whole, shift), 0.95 * RDZ_WHOLE_SHARE);
    ridgez_image_free(&whole);
    ridgez_image_free(&crop);
}

Test(landmarks, a_mate_is_no_near_copy)
{
    ridgez_image x = page_of(impression_of(1, 1));
    ridgez_image y = page_of(impression_of(1, 2));
    rdz_shift shift = {0};
    cr_expect_leq(count_matches(&x, &y, &shift), 2);
    cr_expect_lt(rdz_repeated_share(&x, &y, shift), 0.1 * RDZ_WHOLE_SHARE);
    ridgez_image_free(&x);
    ridgez_image_free(&y);
}

Test(landmarks, blank_pages_share_nothing)
{
    ridgez_image blank = page_of(blank_bitmap(64, 64));
    rdz_shift shift = {0};
    cr_expect_eq(count_matches(&blank, &blank, &shift), 0);
    cr_expect_eq(rdz_repeated_share(&blank, &blank, shift), 0);
    ridgez_image_free(&blank);
}
