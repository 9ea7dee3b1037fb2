/* The generator of synthetic prints. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/lab/synth/steps.h"
#include "tools/lab/synth/synth.h"

#include <criterion/criterion.h>
#include <math.h>

static ridgez_bitmap make_print(synth_options options, uint32_t finger_number, uint32_t impression)
{
    synth_finger finger;
    ridgez_bitmap print;
    cr_assert_eq(synth_finger_create(&finger, &options, finger_number), RIDGEZ_OK);
    cr_assert_eq(synth_impression(&finger, impression, &print), RIDGEZ_OK);
    synth_finger_free(&finger);
    return print;
}

static bool equals_print(const ridgez_bitmap *print, uint64_t seed, uint32_t finger,
                         uint32_t impression)
{
    ridgez_bitmap other = make_print((synth_options){seed, 64, 48, 0.4F}, finger, impression);
    bool equal = rdz_bitmap_equal(print, &other);
    ridgez_bitmap_free(&other);
    return equal;
}

/* The share of a clean print's pixels that noise flips. */
static double flipped_share(float noise)
{
    ridgez_bitmap clean = make_print((synth_options){4, 120, 120, 0}, 101, 1);
    ridgez_bitmap noisy = make_print((synth_options){4, 120, 120, noise}, 101, 1);
    for (size_t i = 0; i < rdz_bitmap_size(&clean); i++)
        noisy.bits[i] ^= clean.bits[i];
    double share = (double)ridgez_bitmap_count_ink(&noisy) / (120 * 120);
    ridgez_bitmap_free(&clean);
    ridgez_bitmap_free(&noisy);
    return share;
}

/* How many half turns the flow makes on a small circle about a point. */
static long poincare_index(const synth_pattern *pattern, float complex centre)
{
    float total = 0, last = synth_pattern_angle(pattern, centre + 2);
    for (int step = 1; step <= 32; step++) {
        float complex on_circle = centre + 2 * cexpf((float)step * (float)M_PI / 16 * I);
        float angle = synth_pattern_angle(pattern, on_circle);
        total += remainderf(angle - last, (float)M_PI);
        last = angle;
    }
    return lroundf(total / (float)M_PI);
}

Test(synth, a_print_depends_on_seed_finger_and_impression_alone)
{
    ridgez_bitmap print = make_print((synth_options){1, 64, 48, 0.4F}, 2, 3);
    cr_expect(equals_print(&print, 1, 2, 3));
    cr_expect_not(equals_print(&print, 0, 2, 3));
    cr_expect_not(equals_print(&print, 1, 3, 3));
    cr_expect_not(equals_print(&print, 1, 2, 2));
    cr_expect_not(equals_print(&print, 2, 1, 3));
    ridgez_bitmap_free(&print);
}

Test(synth, every_class_has_its_cores_and_deltas)
{
    int seen[3] = {0};
    rdz_random random = {1};
    for (int i = 0; i < 100; i++) {
        synth_pattern pattern;
        synth_pattern_draw(&pattern, &random);
        seen[pattern.singular_pairs]++;
        for (int pair = 0; pair < pattern.singular_pairs; pair++) {
            cr_assert_eq(poincare_index(&pattern, pattern.cores[pair]), 1);
            cr_assert_eq(poincare_index(&pattern, pattern.deltas[pair]), -1);
        }
    }
    cr_expect(seen[0] && seen[1] > seen[2] && seen[2] > seen[0]);
}

Test(synth, ridges_follow_the_flow_at_its_period)
{
    rdz_random random = {3};
    synth_pattern pattern;
    rdz_plane relief;
    synth_pattern_draw(&pattern, &random);
    cr_assert_eq(synth_grow_ridges(&relief, 160, 160, &pattern, &random), RIDGEZ_OK);
    float complex centre = ((float)relief.width + (float)relief.height * I) / 2;
    float energy = 0, along = 0, across = 0;
    for (int i = 0; i < 2000; i++) {
        float complex z = rdz_random_between(&random, -70, 70);
        z += rdz_random_between(&random, -70, 70) * I;
        float complex step =
            cexpf(synth_pattern_angle(&pattern, z) * I) * synth_pattern_period(&pattern, z) / 2;
        float complex at = centre + z, ahead = at + step, beside = at + step * I;
        float here = rdz_plane_sample(&relief, crealf(at), cimagf(at));
        energy += here * here;
        along += here * rdz_plane_sample(&relief, crealf(ahead), cimagf(ahead));
        across += here * rdz_plane_sample(&relief, crealf(beside), cimagf(beside));
    }
    cr_expect_gt(energy / 2000, 0.4F);
    cr_expect_gt(along / energy, 0.85F);
    cr_expect_lt(across / energy, -0.85F);
    rdz_plane_free(&relief);
}

Test(synth, a_finger_keeps_its_size_on_a_large_sensor)
{
    ridgez_bitmap print = make_print((synth_options){5, 801, 750, 1}, 101, 1);
    uint64_t ink = ridgez_bitmap_count_ink(&print), near_centre = 0;
    for (uint32_t y = 125; y < 625; y++)
        for (uint32_t x = 200; x < 600; x++)
            near_centre += ridgez_bitmap_get(&print, x, y);
    cr_expect_eq(near_centre, ink);
    cr_expect(ink > 15000 && ink < 50000);
    ridgez_bitmap_free(&print);
}

Test(synth, a_small_sensor_is_full_of_ridges)
{
    static const uint32_t sizes[][2] = {{52, 52}, {1, 150}, {131, 3}, {80, 81}};
    for (uint32_t i = 0; i < RDZ_COUNT(sizes); i++) {
        ridgez_bitmap print = make_print((synth_options){i, sizes[i][0], sizes[i][1], 0}, 101, 1);
        cr_expect(print.width == sizes[i][0] && print.height == sizes[i][1]);
        double ink = (double)ridgez_bitmap_count_ink(&print) / (double)rdz_bitmap_pixels(&print);
        cr_expect_float_eq(ink, 0.5, 0.2);
        ridgez_bitmap_free(&print);
    }
}

Test(synth, noise_flips_more_pixels_but_leaves_the_ridges)
{
    double mild = flipped_share(0.3F), heavy = flipped_share(1);
    cr_expect(mild > 0.01 && heavy > 2 * mild && heavy < 0.3, "%g and %g", mild, heavy);
}

Test(synth, illegal_sizes_are_refused)
{
    synth_finger finger;
    cr_expect_neq(synth_finger_create(&finger, &(synth_options){1, 0, 9, 0}, 1), RIDGEZ_OK);
    cr_expect_eq(synth_finger_create(&finger, &(synth_options){1, 65535, 65535, 0}, 1),
                 RIDGEZ_ERROR_LIMIT);
}
