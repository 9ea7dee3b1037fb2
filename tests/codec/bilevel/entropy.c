/* Sources whose entropy is known, which a tool for checking entropy bounds must find. */
#include "codec/bilevel/bilevel.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>
#include <math.h>

enum {
    SIDE = 512,
    HEADER_BYTES = 19 /* of a conditional page, the longer kind */
};

/* The bytes of a stream, whose payload is decoded and compared. The warp may be NULL. */
static double bytes_of(const ridgez_bitmap *bitmap, ridgez_level level, const ridgez_bitmap *mate,
                       const rdz_warp *warp)
{
    const ridgez_image page = {.bitmap = *bitmap};
    const ridgez_image reference = {.bitmap = mate ? *mate : (ridgez_bitmap){0}};
    const rdz_page_job job = {
        .options = &(ridgez_options){.level = level}, .reference = &reference, .warp = warp};
    rdz_coding coding;
    ridgez_buffer payload;
    ridgez_image decoded = {.bitmap = {bitmap->width, bitmap->height, NULL}};
    cr_assert(!rdz_payload_encode(&rdz_bilevel_codec, &page, &job, &coding, &payload));
    cr_assert(!rdz_payload_decode(&coding, &job, &decoded));
    cr_assert(ridgez_same_pixels(&page, &decoded));
    ridgez_buffer_free(&payload);
    ridgez_image_free(&decoded);
    return (double)coding.payload_size + HEADER_BYTES;
}

/* In bytes, of independent pixels with this sample's share of ink. */
static double entropy_of(const ridgez_bitmap *noise)
{
    double pixels = (double)rdz_bitmap_pixels(noise);
    double p = (double)ridgez_bitmap_count_ink(noise) / pixels;
    return -(p * log2(p) + (1 - p) * log2(1 - p)) * pixels / 8;
}

/* No code can beat the entropy by much, so a size well under it would be a fault too. */
static void expect_near(double bytes, double entropy, size_t which)
{
    cr_expect(bytes <= 1.03 * entropy + 60 && bytes >= entropy - 20,
              "case %zu: %.0f bytes for %.0f", which, bytes, entropy);
}

/* Each pixel becomes a flip of the one `left` and `up` from it. */
static void make_markov(ridgez_bitmap *bitmap, uint32_t left, uint32_t up)
{
    for (uint32_t y = up; left + up && y < bitmap->height; y++)
        for (uint32_t x = left; x < bitmap->width; x++)
            rdz_bitmap_set(bitmap, x, y,
                           ridgez_bitmap_get(bitmap, x, y) !=
                               ridgez_bitmap_get(bitmap, x - left, y - up));
}

Test(known_entropy, of_independent_and_markov_pixels)
{
    static const struct {
        float flips;
        uint32_t left, up;
        ridgez_level level;
    } sources[] = {{0.01F, 0, 0},
                   {0.1F, 0, 0},
                   {0.5F, 0, 0},
                   {0.01F, 1, 0},
                   {0.3F, 1, 0},
                   {0.01F, 0, 1},
                   {0.05F, 0, 1},
                   {0.01F, 0, 0, RIDGEZ_LEVEL_BEST},
                   {0.2F, 1, 0, RIDGEZ_LEVEL_BEST}};
    for (size_t i = 0; i < RDZ_COUNT(sources); i++) {
        ridgez_bitmap bitmap = noise_bitmap(SIDE, SIDE, sources[i].flips, i);
        double entropy = entropy_of(&bitmap);
        make_markov(&bitmap, sources[i].left, sources[i].up);
        expect_near(bytes_of(&bitmap, sources[i].level, NULL, NULL), entropy, i);
        ridgez_bitmap_free(&bitmap);
    }
}

/* Ridges, with blank paper on the left. */
static ridgez_bitmap print_with_margin(uint32_t side)
{
    ridgez_bitmap print = ridge_bitmap(side, side, 1);
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < 40 + y / 4; x++)
            rdz_bitmap_set(&print, x, y, false);
    return print;
}

Test(known_entropy, of_a_noisy_copy_given_its_print)
{
    static const struct {
        float flips;
        ridgez_level level;
    } copies[] = {{0.01F}, {0.1F}, {0.05F, RIDGEZ_LEVEL_BEST}};
    ridgez_bitmap print = print_with_margin(320);
    for (size_t i = 0; i < RDZ_COUNT(copies); i++) {
        ridgez_bitmap copy = noise_bitmap(print.width, print.height, copies[i].flips, i);
        double entropy = entropy_of(&copy);
        for (size_t at = 0; at < rdz_bitmap_stride(&copy) * copy.height; at++)
            copy.bits[at] ^= print.bits[at];
        expect_near(bytes_of(&copy, copies[i].level, &print, &RDZ_IDENTITY_WARP), entropy, i);
        ridgez_bitmap_free(&copy);
    }
    ridgez_bitmap_free(&print);
}

Test(known_entropy, of_a_turned_negative_given_its_print_is_none)
{
    const uint32_t side = 301;
    const int32_t one = 1 << RDZ_WARP_LINEAR_BITS;
    ridgez_bitmap print = print_with_margin(side), turned = blank_bitmap(side, side);
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++)
            rdz_bitmap_set(&turned, y, side - 1 - x, !ridgez_bitmap_get(&print, x, y));
    const rdz_warp warp = {.linear = {0, one, -one, 0}, .negated = 1};
    for (ridgez_level level = 0; level <= RIDGEZ_LEVEL_BEST; level++) {
        double bits = 8 * bytes_of(&print, level, &turned, &warp);
        cr_expect_lt(bits, 0.01 * side * side, "level %d: %.0f bits", level, bits);
    }
    ridgez_bitmap_free(&print);
    ridgez_bitmap_free(&turned);
}

/* The fast level cannot mix, but must not fall far behind plain counts. */
Test(known_entropy, is_nearly_found_at_the_fast_level)
{
    ridgez_bitmap bitmap = noise_bitmap(SIDE, SIDE, 0.1F, 1);
    double entropy = entropy_of(&bitmap);
    make_markov(&bitmap, 0, 1);
    cr_expect_lt(bytes_of(&bitmap, RIDGEZ_LEVEL_FAST, NULL, NULL), 1.08 * entropy);
    ridgez_bitmap_free(&bitmap);
}
