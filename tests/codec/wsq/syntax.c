/* The syntax of one WSQ image: every choice of an encoder comes back, and costs little. */
#include "codec/wsq/image.h"
#include "codec/wsq/wsq.h"
#include "lib/base/random.h"
#include "tests/codec/wsq/round_trip.h"

#include <stdlib.h>
#include <string.h>

TestSuite(syntax, .fini = free_file_and_stream);

/* The size of the stream, in which the image must be recompressed. */
static size_t recompressed_size(sample_wsq shape)
{
    file.size = 0;
    put_sample_wsq(&file, shape);
    cr_assert_eq(round_trip().wsq_images, 1);
    return stream.size;
}

static size_t size_with(sample_wsq quirks)
{
    quirks.width = 96;
    quirks.height = 81;
    return recompressed_size(quirks);
}

Test(syntax, every_quirk_is_recompressed)
{
    for (const wsq_quirk *quirk = wsq_quirks; quirk < wsq_quirks + WSQ_QUIRKS; quirk++) {
        sample_wsq shape = quirk->shape;
        shape.width = 45;
        shape.height = 38;
        file.size = 0;
        put_sample_wsq(&file, shape);
        cr_expect_eq(round_trip().wsq_images, 1, "%s", quirk->name);
    }
}

/* None of these changes a coefficient, so the stream grows only by the corrections. */
Test(syntax, a_quirk_costs_few_bytes)
{
    const struct {
        sample_wsq shape;
        size_t most_bytes;
    } quirks[] = {{{.tables = TABLES_BY_COUNT}, 12},
                  {{.tables = TABLES_OF_8_BITS}, 50},
                  {{.joins_tables = true}, 10},
                  {{.ends_blocks_anywhere = true}, 8},
                  {{.longest_run = 50}, 30},
                  {{.escapes_needlessly = true}, 100},
                  {{.fill = 1}, 14},
                  {{.comments_everywhere = true}, 24}};
    const size_t usual = size_with((sample_wsq){0});
    for (size_t i = 0; i < RDZ_COUNT(quirks); i++) {
        const size_t size = size_with(quirks[i].shape);
        cr_expect(size > usual && size <= usual + quirks[i].most_bytes, "quirk %zu: %zu, not %zu",
                  i, size, usual);
    }
}

Test(syntax, nists_comment_costs_no_more_than_an_empty_one)
{
    cr_assert_leq(size_with((sample_wsq){0}), size_with((sample_wsq){.comment = ""}));
}

Test(syntax, every_small_size_is_recompressed)
{
    for (int side = 1; side <= 33; side++)
        recompressed_size((sample_wsq){side, 34 - side, .has_all_subbands = side % 2});
}

Test(syntax, a_run_may_be_longer_than_a_token)
{
    enum {
        SIDE = 370 /* the last block has half as many coefficients as there are pixels */
    };
    static uint8_t greys[SIDE * SIDE];
    memset(greys, SAMPLE_MEAN, sizeof greys);
    greys[0] = 0;
    const size_t usual = recompressed_size((sample_wsq){SIDE, SIDE, .greys = greys});
    cr_assert_gt(recompressed_size((sample_wsq){SIDE, SIDE, greys, .longest_run = 60000}), usual);
}

static void expect_standard_table(const uint32_t counts[RDZ_WSQ_SYMBOLS])
{
    const sample_table expected = make_sample_table(TABLES_AS_NBIS, counts);
    const rdz_wsq_table table = rdz_wsq_usual_table(counts);
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++)
        cr_assert_eq(table.counts[length], expected.counts[length]);
    cr_assert_arr_eq(table.symbols, expected.symbols, sizeof table.symbols);
}

/* Small counts make ties, and a wide range of counts makes codes that must be shortened. */
Test(syntax, the_usual_table_is_that_of_the_standard)
{
    rdz_random random = {24};
    for (unsigned round = 0; round < 200; round++) {
        uint32_t counts[RDZ_WSQ_SYMBOLS] = {0};
        for (unsigned i = 0; i < 3 * round; i++) {
            const uint32_t bits = rdz_random_below(&random, round % 22 + 1);
            counts[1 + rdz_random_below(&random, RDZ_WSQ_LAST_SYMBOL)] =
                1 + rdz_random_below(&random, 1U << bits);
        }
        expect_standard_table(counts);
    }
}

Test(syntax, a_file_gives_its_frame_and_coefficients)
{
    /* With these filters a flat picture has only its lowest subband, which doubles at each split.
     */
    uint8_t greys[32 * 64];
    memset(greys, SAMPLE_MEAN - 50, sizeof greys);
    put_sample_wsq(&file, (sample_wsq){32, 64, greys, .bin_width = 2, .has_even_bins = true});
    wsq_frame frame;
    int32_t *coefficients;
    cr_assert_eq(rdz_wsq_read_coefficients(file.data, file.size, &frame, &coefficients), RIDGEZ_OK);
    cr_assert(frame.width == 32 && frame.height == 64 && frame.lowpass.length == 9);
    cr_assert(frame.bin_widths[0].digits == 20000 && frame.bin_widths[0].places == 4);
    cr_assert_eq(rdz_wsq_coefficient_count(&frame), sizeof greys * 3 / 4);
    for (size_t i = 0; i < rdz_wsq_coefficient_count(&frame); i++)
        cr_assert_eq(coefficients[i], i < 2 ? -50 * 32 / 2 : 0);
    free(coefficients);
    cr_assert_eq(rdz_wsq_read_coefficients(file.data, file.size - 1, &frame, &coefficients),
                 RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(rdz_wsq_read_coefficients(file.data + 1, 20, &frame, &coefficients),
                 RIDGEZ_ERROR_FORMAT);
}
