/* Crops, turning, the bootstrap and manifests. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/paper/view.h"
#include "tools/study/figures.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Straight ridges at an angle, all finger from the column `first` on. */
static paper_print stripes(double angle, uint32_t first)
{
    paper_print print = {0};
    cr_assert(!rdz_bitmap_create(&print.bitmap, 240, 200));
    cr_assert(!rdz_bitmap_create(&print.area, 240, 200));
    for (uint32_t y = 0; y < 200; y++)
        for (uint32_t x = first; x < 240; x++) {
            rdz_bitmap_set(&print.bitmap, x, y, sin(0.7 * (y * cos(angle) - x * sin(angle))) > 0);
            rdz_bitmap_set(&print.area, x, y, true);
        }
    return print;
}

static void free_print(paper_print *print)
{
    ridgez_bitmap_free(&print->bitmap);
    ridgez_bitmap_free(&print->area);
}

Test(crops, lie_on_the_finger)
{
    paper_print print = stripes(0, 100);
    const paper_set set = {&print, 1, NULL, 0};
    rdz_random random = {1};
    int32_t leftmost = 240, rightmost = 0;
    for (int i = 0; i < 200; i++) {
        crop cut = crop_of_print(0, 120);
        cr_assert(!crop_place(&set, &cut, &random));
        cr_expect(cut.top >= 0 && cut.top <= 80);
        leftmost = cut.left < leftmost ? cut.left : leftmost;
        rightmost = cut.left > rightmost ? cut.left : rightmost;
    }
    cr_expect(leftmost == 100 && rightmost == 120);
    cr_expect(crop_place(&set, &(crop){.side = 160}, &random) == RIDGEZ_ERROR_NOT_FOUND);
    free_print(&print);
}

static unsigned middle_angle(const rdz_omap *map)
{
    return map->angles[map->rows / 2 * map->columns + map->columns / 2];
}

Test(crops, free_and_paid_maps_agree_and_a_table_sees_level_ridges)
{
    const rdz_shape network = recipe_shape(&BEST_MODEL);
    const rdz_shape table = recipe_shape(&(recipe){.kind = KIND_LUT, .radius = 2});
    for (unsigned angle = 0; angle < RDZ_OMAP_ANGLES; angle += 2) {
        paper_print print = stripes(angle * M_PI / RDZ_OMAP_ANGLES, 0);
        const paper_set set = {&print, 1, NULL, 0};
        const crop cut = {.left = 80, .top = 60, .side = 80};
        crop_view view;
        for (int map = FREE_MAP; map <= RDZ_OMAP_FINEST; map += RDZ_OMAP_FINEST - FREE_MAP) {
            cr_assert(!view_create(&view, &set, &cut, &network, map, 0));
            cr_expect_eq(middle_angle(&view.map), angle);
            cr_expect_eq(ridgez_bitmap_count_ink(&view.counted), 80 * 80);
            view_free(&view);
        }
        rdz_omap turned;
        cr_assert(!view_create(&view, &set, &cut, &table, FREE_MAP, 0));
        cr_assert(!rdz_omap_estimate(&turned, &view.pixels, RDZ_OMAP_COARSEST));
        cr_expect_eq(middle_angle(&turned), 0);
        rdz_omap_free(&turned);
        view_free(&view);
        free_print(&print);
    }
}

Test(bootstrap, resamples_fingers_and_pairs_the_terms)
{
    enum {
        FINGERS = 100,
        COUNT = 4 * FINGERS
    };
    sample first[COUNT], second[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        first[i] = (sample){i / 4, 10, .sums = {i / 4 % 2 ? 10 : 0}};
        second[i] = first[i];
        second[i].sums[BITS] += 2;
    }
    quantity a = mean_of(&(measurement){.count = COUNT, .samples = first}, BITS);
    quantity b = mean_of(&(measurement){.count = COUNT, .samples = second}, BITS);
    interval mean = quantity_interval(a, 1), gap = quantity_interval(quantity_add(b, -1, a), 1);
    cr_expect(mean.value == 0.5 && mean.pixels == 10 * COUNT);
    /* Resampling the crops would give half this width. */
    cr_expect_float_eq(mean.high - mean.low, 2 * 1.96 * 0.5 / sqrt(FINGERS), 0.025);
    cr_expect_float_eq(gap.low, 0.2, 1e-12);
    cr_expect_float_eq(gap.high, 0.2, 1e-12);
    a.terms[0].count = 4;
    cr_expect(isnan(quantity_interval(a, 1).value));
}

static bool read_text(const char *text, listing *list)
{
    char path[] = "manifest-XXXXXX";
    int file = mkstemp(path);
    cr_assert(file >= 0 && dprintf(file, "%s", text) >= 0);
    close(file);
    bool good = listing_read(path, list);
    unlink(path);
    return good;
}

Test(manifest, reads_the_same_however_it_was_saved)
{
    static const char *const forms[] = {
        "path,finger,impression,resolution\n\"d/a,b.png\",9,1,569\nd/c.png,10,1,\n",
        "\"d/a,b.png\",9,1,569\nd/c.png,1.0E+01,1",
        "#notes\n# left, right\nd/c.png\t10\t1\nd/a,b.png\t9\t1\t569\n",
        "\xef\xbb\xbfsep=;\r\nMy prints;;;\r\n Finger ID ;File;Notes;Resolution "
        "(ppi);Impression\r\n"
        "10.0;d\\c.png;\"a \"\";\"\" b\";;1\r\n;;;;\r\n009;d/a,b.png;;569,0;1\r\n",
        "# prints\npath\tfinger\timpression\tdpi\nd/a,b.png\t9\t1\t569 dpi\n# "
        "more\nd/c.png\t10\t1\n"};
    for (size_t i = 0; i < RDZ_COUNT(forms); i++) {
        listing list;
        cr_assert(read_text(forms[i], &list) && list.count == 2, "form %zu", i);
        cr_expect_str_eq(list.prints[0].path, "d/a,b.png");
        cr_expect_str_eq(list.prints[0].finger, "9");
        cr_expect_str_eq(list.prints[1].path, "d/c.png");
        cr_expect_str_eq(list.prints[1].finger, "10");
        cr_expect(list.prints[0].ppi == 569 && list.prints[1].ppi == 0);
        listing_free(&list);
    }
}

Test(manifest, refuses_what_is_ambiguous)
{
    static const char *const forms[] = {"",
                                        "a.png,1,1,\"1,000\"\n",
                                        "a.png,1,1,1.000\n",
                                        "a.png,,1,500\n",
                                        "a,1,1\nb,1,2\nc,n/a,1\nd,2,1\ne,2,2\n",
                                        "a,b.png,1,1,500\n",
                                        "a.png,1,1\nb.png,01,1\n",
                                        "path,finger,finger,impression\na.png,1,2,1\n"};
    for (size_t i = 0; i < RDZ_COUNT(forms); i++) {
        listing list;
        cr_expect(!read_text(forms[i], &list), "form %zu", i);
        listing_free(&list);
    }
}
