/* Streams coded given a grey page, and the checks on a caller's rasters. */
#include "tests/codec/stream/streams.h"

static ridgez_image golden_print(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/golden/binarize/%s", SOURCE_DIR, name);
    ridgez_image image;
    cr_assert(load_print(path, &(image_settings){.greys = true}, &image));
    return image;
}

static ridgez_image x, y; /* bi-level and grey, of one finger */

static void load_prints(void)
{
    x = golden_print("x.pbm");
    y = golden_print("y.pgm");
}

static void free_prints(void)
{
    ridgez_image_free(&x);
    ridgez_image_free(&y);
}

TestSuite(grey_reference, .init = load_prints, .fini = free_prints);

static ridgez_resolution per_inch(uint32_t ppi)
{
    return (ridgez_resolution){RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
}

/* Frees the stream. */
static void assert_opens_under_any_tag(ridgez_buffer stream)
{
    const ridgez_resolution tags[] = {{0}, per_inch(420), per_inch(569)};
    cr_assert_eq(decoding(stream, NULL, &x), RIDGEZ_ERROR_NEED_REFERENCE);
    for (size_t i = 0; i < sizeof tags / sizeof *tags; i++) {
        y.resolution = tags[i];
        cr_assert_eq(decoding(stream, &(ridgez_options){.given_page = &y}, &x), RIDGEZ_OK);
    }
    ridgez_buffer_free(&stream);
}

Test(grey_reference, its_tag_does_not_matter_to_the_decoder)
{
    y.resolution = per_inch(569);
    assert_opens_under_any_tag(compressed(&x, &(ridgez_options){.given_page = &y}));
}

Test(grey_reference, nor_does_that_of_an_analysed_print)
{
    ridgez_print *print;
    y.resolution = per_inch(569);
    cr_assert_eq(ridgez_print_create(&y, &print), RIDGEZ_OK);
    assert_opens_under_any_tag(compressed(&x, &(ridgez_options){.given_print = print}));
    ridgez_print_free(print);
}

Test(grey_reference, nor_does_it_for_the_stream_of_a_measurement)
{
    ridgez_mi mi;
    ridgez_buffer stream;
    y.resolution = per_inch(569);
    cr_assert_eq(ridgez_measure_mi(&x, &(ridgez_options){.given_page = &y}, &mi,
                                   &(ridgez_mi_details){.stream_given = &stream}),
                 RIDGEZ_OK);
    assert_opens_under_any_tag(stream);
}

Test(grey_reference, samples_over_the_maxval_are_refused_everywhere)
{
    ridgez_image grey = golden_print("y.pgm"), made;
    const ridgez_options options = {.given_page = &y, .level = RIDGEZ_LEVEL_FAST, .force = true};
    ridgez_buffer of_bits = compressed(&x, &options), of_greys = compressed(&grey, &options), out;
    ridgez_buffer file;
    cr_assert_eq(ridgez_image_write(&grey, RIDGEZ_FORMAT_PGM, NULL, &file), RIDGEZ_OK);
    ridgez_mi mi;
    ridgez_cost cost;
    ridgez_print *print;
    ridgez_bitmap bitmap;
    uint64_t count;
    const uint16_t maxvals[] = {100, 0};
    for (size_t i = 0; i < 2; i++) {
        y.raster.maxval = maxvals[i];
        const ridgez_status statuses[] = {
            ridgez_compress(&grey, &options, &out),
            ridgez_compress(&x, &options, &out),
            ridgez_compress_file(file.data, file.size, &options, &out),
            ridgez_compress(&y, NULL, &out),
            ridgez_measure_mi(&grey, &options, &mi, NULL),
            ridgez_measure_mi(&x, &options, &mi, NULL),
            ridgez_measure_entropy(&y, NULL, &cost, NULL),
            decoding(of_bits, &options, &x),
            decoding(of_greys, &options, &grey),
            ridgez_binarize(&y, NULL, &made),
            ridgez_binarize_reference(&y, NULL, 0, &bitmap),
            ridgez_print_create(&y, &print),
            ridgez_finger_pixels(&y, &count),
            ridgez_image_write(&y, RIDGEZ_FORMAT_PNG, NULL, &out)};
        for (size_t call = 0; call < sizeof statuses / sizeof *statuses; call++)
            cr_expect_eq(statuses[call], RIDGEZ_ERROR_ARGUMENT, "call %zu", call);
    }
    ridgez_buffer_free(&file);
    ridgez_buffer_free(&of_bits);
    ridgez_buffer_free(&of_greys);
    ridgez_image_free(&grey);
}

Test(grey_reference, a_lossy_page_is_no_reference_once_binarized_or_analysed)
{
    ridgez_image bilevel;
    ridgez_print *print;
    ridgez_buffer stream;
    y.lossy = true;
    cr_assert_eq(ridgez_binarize(&y, NULL, &bilevel), RIDGEZ_OK);
    cr_assert_eq(ridgez_print_create(&y, &print), RIDGEZ_OK);
    cr_expect(bilevel.lossy);
    cr_expect_eq(ridgez_compress(&x, &(ridgez_options){.given_page = &bilevel}, &stream),
                 RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_compress(&x, &(ridgez_options){.given_print = print}, &stream),
                 RIDGEZ_ERROR_ARGUMENT);
    ridgez_print_free(print);
    ridgez_image_free(&bilevel);
}

Test(grey_reference, the_stream_holds_the_callers_binarizer)
{
    const ridgez_binarize_options choices = {
        .method = RIDGEZ_BINARIZE_RIDGE, .no_mask = true, .resolution = per_inch(640)};
    ridgez_options options = {.given_page = &y};
    cr_assert_eq(ridgez_binarizer_choose(&y, &choices, &options.binarizer), RIDGEZ_OK);
    ridgez_buffer stream = compressed(&x, &options);
    ridgez_info info;
    cr_assert_eq(ridgez_inspect(stream.data, stream.size, &info), RIDGEZ_OK);
    cr_assert(info.binarizer.method == RIDGEZ_BINARIZE_RIDGE && info.binarizer.no_mask &&
              !info.binarizer.invert && info.binarizer.scale == 82);
    assert_opens_under_any_tag(stream);
    options.binarizer.scale = RIDGEZ_MAX_SCALE + 1;
    cr_assert_eq(ridgez_compress(&x, &options, &stream), RIDGEZ_ERROR_ARGUMENT);
}

Test(grey_reference, an_analysis_that_is_out_of_date_only_costs_bytes)
{
    ridgez_print *print;
    cr_assert_eq(ridgez_print_create(&y, &print), RIDGEZ_OK);
    memset(y.raster.samples, 0, y.raster.width * (y.raster.height / 2) * sizeof *y.raster.samples);
    const ridgez_options options = {.given_page = &y, .given_print = print, .force = true};
    ridgez_buffer stream = compressed(&x, &options);
    cr_expect_eq(decoding(stream, &(ridgez_options){.given_page = &y}, &x), RIDGEZ_OK);
    ridgez_buffer_free(&stream);
    ridgez_print_free(print);
}
