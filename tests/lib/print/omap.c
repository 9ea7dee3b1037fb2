/* The orientation map of stripes. */
#include "lib/print/omap.h"
#include "lib/base/bitmap.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>
#include <math.h>

Test(omap, follows_stripes_and_leaves_paper_flat)
{
    for (unsigned angle = 0; angle < RDZ_OMAP_ANGLES; angle++) {
        double turn = angle * M_PI / RDZ_OMAP_ANGLES;
        ridgez_bitmap bitmap = blank_bitmap(131, 70);
        for (uint32_t y = 0; y < bitmap.height; y++)
            for (uint32_t x = 0; x < 70; x++)
                rdz_bitmap_set(&bitmap, x, y, sin(0.6 * (y * cos(turn) - x * sin(turn))) > 0);
        rdz_omap map;
        cr_assert_eq(rdz_omap_estimate(&map, &bitmap, 5), RIDGEZ_OK);
        cr_assert(map.columns == 5 && map.rows == 3);
        cr_assert_eq(map.angles[map.columns + 1], angle);
        cr_assert_eq(map.angles[3], RDZ_OMAP_FLAT);
        rdz_omap_free(&map);
        ridgez_bitmap_free(&bitmap);
    }
}
