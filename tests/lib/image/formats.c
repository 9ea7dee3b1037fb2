/* What survives writing and reading, in every format of this build. */
#include "tests/lib/image/files.h"

#include <math.h>
#include <stdlib.h>

enum {
    PAGES = 1,
    TEXT = 2,
    RESOLUTION = 4,
    GREY = 8,
    COLOUR = 16,
    DEEP = 32,
    ALPHA = 64
};

static const struct {
    ridgez_format format;
    int holds;
} formats[] = {
    {RIDGEZ_FORMAT_PBM, PAGES | TEXT},
    {RIDGEZ_FORMAT_PLAIN_PBM, PAGES | TEXT},
    {RIDGEZ_FORMAT_PGM, PAGES | TEXT | GREY | DEEP},
    {RIDGEZ_FORMAT_PLAIN_PGM, PAGES | TEXT | GREY | DEEP},
    {RIDGEZ_FORMAT_PPM, ~(RESOLUTION | ALPHA)},
    {RIDGEZ_FORMAT_PLAIN_PPM, ~(RESOLUTION | ALPHA)},
    {RIDGEZ_FORMAT_PAM, ~RESOLUTION},
    {RIDGEZ_FORMAT_PNG, ~PAGES},
#ifdef HAVE_TIFF
    {RIDGEZ_FORMAT_TIFF, ~0},
#endif
    {RIDGEZ_FORMAT_BMP, RESOLUTION | GREY | COLOUR | ALPHA},
};

/* Each format gives the image back whole, or else says what it cannot hold. */
static void expect_round_trips(ridgez_image *image, int needs, const char *words)
{
    for (size_t i = 0; i < RDZ_COUNT(formats); i++) {
        for (ridgez_image *page = image; page; page = page->next)
            page->format = formats[i].format;
        const char *name = ridgez_format_name(image->format);
        ridgez_buffer file;
        bool fits = !(needs & ~formats[i].holds);
        cr_assert_eq(try_write(image, image->format, &file),
                     fits ? RIDGEZ_OK : RIDGEZ_ERROR_UNSUPPORTED, "%s", name);
        cr_assert(fits ? !told[0] : strstr(told, words) != NULL, "%s: %s", name, told);
        if (fits) {
            ridgez_image back = read_file(file);
            cr_assert(ridgez_image_equal(image, &back), "%s", name);
            ridgez_image_free(&back);
        }
        ridgez_buffer_free(&file);
    }
}

Test(formats, odd_widths)
{
    for (uint32_t width = 1; width <= 41; width++) {
        ridgez_image image = {.bitmap = noise_bitmap(width, 1 + width % 5, 0.5F, width)};
        image.bitmap.bits[(width - 1) / 8] |= (uint8_t)~rdz_bitmap_tail_mask(&image.bitmap);
        expect_round_trips(&image, 0, "");
        ridgez_image_free(&image);
    }
}

Test(formats, colours_come_back_or_are_refused)
{
    const struct {
        ridgez_palette palette;
        int needs;
    } cases[] = {
        {{255, {1, 1, 1, 255}, {0, 0, 0, 255}}, GREY},
        {{65535, {4095, 4095, 4095, 65535}, {258, 258, 258, 65535}}, GREY | DEEP},
        {{255, {250, 240, 230, 255}, {0, 10, 128, 255}}, COLOUR},
        {{255, {0, 0, 0, 0}, {9, 9, 9, 255}}, ALPHA},
        {{65535, {1, 2, 3, 4}, {5, 6, 7, 60000}}, COLOUR | DEEP | ALPHA},
    };
    for (size_t i = 0; i < RDZ_COUNT(cases); i++) {
        ridgez_image image = {.bitmap = noise_bitmap(19, 5, 0.5F, i), .palette = cases[i].palette};
        expect_round_trips(&image, cases[i].needs, "colours");
        ridgez_image_free(&image);
    }
}

static ridgez_image noise_page(ridgez_kind kind, uint16_t maxval, bool alpha)
{
    enum {
        WIDTH = 19,
        HEIGHT = 5
    };
    size_t count = (size_t)WIDTH * HEIGHT * (kind == RIDGEZ_KIND_GREY ? 1 : 4);
    ridgez_image page = {.kind = kind, .raster = {WIDTH, HEIGHT, maxval, malloc(2 * count)}};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t noise = i * i * 2654435761U >> 9;
        bool opaque_alpha = kind == RIDGEZ_KIND_COLOUR && i % 4 == 3 && !alpha;
        page.raster.samples[i] = opaque_alpha ? maxval : (uint16_t)(noise % (maxval + 1U));
    }
    return page;
}

Test(formats, grey_and_colour_pages_come_back_or_are_refused)
{
    for (int deep = 0; deep <= DEEP; deep += DEEP) {
        uint16_t maxval = deep ? 65535 : 255;
        ridgez_image pages[] = {noise_page(RIDGEZ_KIND_GREY, maxval, false),
                                noise_page(RIDGEZ_KIND_COLOUR, maxval, false),
                                noise_page(RIDGEZ_KIND_COLOUR, maxval, true)};
        const int needs[] = {GREY, COLOUR, COLOUR | ALPHA};
        for (size_t i = 0; i < RDZ_COUNT(pages); i++) {
            expect_round_trips(&pages[i], needs[i] | deep, "greys or colours");
            ridgez_image_free(&pages[i]);
        }
    }
}

Test(formats, every_depth_of_grey_is_kept_or_its_scaling_is_told)
{
    for (unsigned depth = 2; depth <= 16; depth++)
        for (size_t i = 0; i < RDZ_COUNT(formats); i++) {
            if (!(formats[i].holds & (depth > 8 ? DEEP : GREY)))
                continue;
            ridgez_image page = noise_page(RIDGEZ_KIND_GREY, (uint16_t)((1U << depth) - 1), false);
            ridgez_buffer file = write_file(&page, formats[i].format);
            bool warned = strstr(told, "scaled");
            ridgez_image back = read_file(file);
            uint32_t from = page.raster.maxval, to = back.raster.maxval;
            cr_assert(back.kind == RIDGEZ_KIND_GREY && warned == (to % from != 0));
            cr_assert(from == to || back.format == RIDGEZ_FORMAT_PNG ||
                      back.format == RIDGEZ_FORMAT_BMP);
            for (size_t at = 0; at < (size_t)page.raster.width * page.raster.height; at++)
                cr_assert_eq((back.raster.samples[at] * from + to / 2) / to,
                             page.raster.samples[at]);
            ridgez_image_free(&page);
            ridgez_image_free(&back);
            ridgez_buffer_free(&file);
        }
}

Test(formats, a_page_is_of_the_narrowest_kind_that_holds_it)
{
    ridgez_image grey = read_file(FILE_OF("P3 2 2 9 1 1 1 7 7 7 7 7 7 4 4 4"));
    cr_assert(grey.kind == RIDGEZ_KIND_GREY && grey.raster.maxval == 9 && !grey.bitmap.bits);
    cr_assert_arr_eq(grey.raster.samples, ((uint16_t[]){1, 7, 7, 4}), 8);
    ridgez_buffer file = FILE_OF("P3 2 2 9 1 1 1 7 7 7 4 4 4 4 4 5");
    ridgez_image colour = read_file(file), none;
    cr_assert_eq(colour.kind, RIDGEZ_KIND_COLOUR);
    cr_assert_arr_eq(colour.raster.samples,
                     ((uint16_t[]){1, 1, 1, 9, 7, 7, 7, 9, 4, 4, 4, 9, 4, 4, 5, 9}), 32);
    cr_assert_eq(try_read(file, (ridgez_read_options){.bilevel_only = true}, &none),
                 RIDGEZ_ERROR_NOT_BILEVEL);
    cr_assert_eq(try_read(file, (ridgez_read_options){.no_colour = true}, &none),
                 RIDGEZ_ERROR_NOT_BILEVEL);
    ridgez_image_free(&grey);
    ridgez_image_free(&colour);
}

Test(formats, raw_pixels_are_known_by_their_number_whatever_they_begin_with)
{
    const ridgez_read_options options = {.raw_width = 4, .raw_height = 2};
    const ridgez_buffer dumps[] = {FILE_OF("\1\2\3\4\5\6\7\x08"), FILE_OF("P5 \xff\xfe\xfd\7\x08"),
                                   FILE_OF("\xff\xd8\xff\xe0\xff\xfe\7\x08")};
    ridgez_image image;
    for (size_t i = 0; i < RDZ_COUNT(dumps); i++) {
        cr_assert_eq(try_read(dumps[i], options, &image), RIDGEZ_OK, "%s", told);
        cr_assert(image.format == RIDGEZ_FORMAT_RAW && image.raster.width == 4 &&
                  image.raster.samples[7] == 8 && !*told);
        ridgez_image_free(&image);
    }
    cr_assert(!try_read(FILE_OF("P1 1 1 1"), options, &image) && image.bitmap.width == 1);
    ridgez_image_free(&image);
    cr_assert_eq(try_read(FILE_OF("1234567"), options, &image), RIDGEZ_ERROR_FORMAT);
    cr_assert(strstr(told, "has 7 bytes"), "%s", told);
}

static bool stop(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context;
    (void)stage;
    return done == 0 && total > 0;
}

Test(formats, calls_can_be_cancelled_and_check_their_arguments)
{
    const ridgez_monitor monitor = {.progress = stop};
    ridgez_image image = {.bitmap = noise_bitmap(3, 600, 0.5F, 1)}, back;
    ridgez_buffer none;
    for (size_t i = 0; i < RDZ_COUNT(formats); i++) {
        cr_assert_eq(ridgez_image_write(&image, formats[i].format, &monitor, &none),
                     RIDGEZ_ERROR_CANCELLED);
        ridgez_buffer file = write_file(&image, formats[i].format);
        cr_assert_eq(ridgez_format_detect(file.data, RIDGEZ_SIGNATURE_SIZE), formats[i].format);
        cr_assert_eq(ridgez_image_read(file.data, file.size,
                                       &(ridgez_read_options){.monitor = &monitor}, &back),
                     RIDGEZ_ERROR_CANCELLED);
        ridgez_buffer_free(&file);
    }
    ridgez_image too_light = {.kind = RIDGEZ_KIND_GREY, .raster = {1, 1, 9, (uint16_t[]){10}}};
    cr_assert_eq(try_write(&too_light, RIDGEZ_FORMAT_PGM, &none), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(try_write(NULL, RIDGEZ_FORMAT_PGM, &none), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(try_write(&image, RIDGEZ_FORMAT_WSQ, &none), RIDGEZ_ERROR_UNSUPPORTED);
    cr_assert_eq(ridgez_image_read(NULL, 0, NULL, &back), RIDGEZ_ERROR_ARGUMENT);
    ridgez_image_free(&image);
}

Test(formats, pages_come_back_or_are_refused)
{
    ridgez_image third = {.bitmap = {1, 1, (uint8_t[]){0x80}}};
    ridgez_image second = {.bitmap = {9, 1, (uint8_t[]){0x20, 0x80}}, .next = &third};
    ridgez_image first = {.bitmap = {3, 2, (uint8_t[]){0x20, 0xa0}}, .next = &second};
    expect_round_trips(&first, PAGES, "pages");
}

/* The image after it has been written in one format, and then in a last one. `told` keeps what was
 * said about the first. */
static ridgez_image by_way_of(const ridgez_image *image, ridgez_format first, ridgez_format last)
{
    ridgez_buffer file;
    cr_assert_eq(try_write(image, first, &file), RIDGEZ_OK);
    char said[sizeof told];
    memcpy(said, told, sizeof told);
    ridgez_image there = read_file(file);
    ridgez_image back = round_trip(&there, last);
    memcpy(told, said, sizeof told);
    ridgez_buffer_free(&file);
    ridgez_image_free(&there);
    return back;
}

Test(formats, text_comes_back_or_its_loss_is_told)
{
    ridgez_image image = {.bitmap = {1, 1, (uint8_t[]){0}},
                          .text = FILE_OF("Comment\0Zo\xc3\xab\n1 1\0")};
    for (size_t i = 0; i < RDZ_COUNT(formats); i++) {
        ridgez_image back = by_way_of(&image, formats[i].format, RIDGEZ_FORMAT_PBM);
        if (formats[i].holds & TEXT)
            expect_text(&back, image.text);
        else
            cr_assert(strstr(told, "cannot hold the text"));
        ridgez_image_free(&back);
    }
}

static void expect_no_drift(uint32_t x, uint32_t y)
{
    ridgez_resolution first = {x ? RIDGEZ_UNIT_INCH : RIDGEZ_UNIT_UNKNOWN, {x, 1}, {y, 1}};
    ridgez_image image = {.bitmap = noise_bitmap(3, 3, 0.5F, 1), .resolution = first};
    for (size_t i = 0; i < 10 * RDZ_COUNT(formats); i++) {
        if (!(formats[i % RDZ_COUNT(formats)].holds & RESOLUTION))
            continue;
        ridgez_image next = round_trip(&image, formats[i % RDZ_COUNT(formats)].format);
        ridgez_image_free(&image);
        image = next;
        double across = 0, down = 0;
        cr_assert_eq(ridgez_resolution_ppi(&image.resolution, &across, &down), x != 0);
        double tolerance = image.format == RIDGEZ_FORMAT_TIFF ? 0 : 0.0127;
        cr_assert(fabs(across - x) <= tolerance && fabs(down - y) <= tolerance, "%g %g", across,
                  down);
    }
    ridgez_image_free(&image);
}

Test(formats, resolution_does_not_drift)
{
    const uint32_t ppi[][2] = {{500, 500}, {512, 512}, {569, 569}, {1000, 1000}, {204, 98}, {0, 0}};
    for (size_t i = 0; i < RDZ_COUNT(ppi); i++)
        expect_no_drift(ppi[i][0], ppi[i][1]);
}

Test(formats, a_metric_resolution_stays_exact_or_its_loss_is_told)
{
    ridgez_resolution metric = {RIDGEZ_UNIT_METRE, {19686, 1}, {22401, 1}};
    ridgez_image image = {.bitmap = {1, 1, (uint8_t[]){0}}, .resolution = metric};
    for (size_t i = 0; i < RDZ_COUNT(formats); i++) {
        ridgez_image back = by_way_of(&image, formats[i].format, RIDGEZ_FORMAT_PNG);
        if (formats[i].holds & RESOLUTION)
            cr_assert_arr_eq(&back.resolution, &metric, sizeof metric);
        else
            cr_assert(strstr(told, "cannot hold the resolution"));
        ridgez_image_free(&back);
    }
}

Test(formats, a_cut_file_is_never_misread)
{
    ridgez_image image = {.bitmap = ridge_bitmap(21, 9, 1)};
    for (size_t i = 0; i < RDZ_COUNT(formats); i++) {
        if (formats[i].format == RIDGEZ_FORMAT_PLAIN_PGM ||
            formats[i].format == RIDGEZ_FORMAT_PLAIN_PPM)
            continue; /* its last number can lose digits unseen */
        image.format = formats[i].format;
        ridgez_buffer file = write_file(&image, image.format);
        for (size_t size = 0; size < file.size; size++) {
            ridgez_image back;
            bool refused =
                try_read((ridgez_buffer){file.data, size}, (ridgez_read_options){0}, &back) &&
                told[0];
            cr_assert(refused || ridgez_image_equal(&image, &back), "%s cut to %zu",
                      ridgez_format_name(image.format), size);
            ridgez_image_free(&back);
        }
        ridgez_buffer_free(&file);
    }
    ridgez_image_free(&image);
}

Test(formats, joined_files_of_any_two_formats_are_pages)
{
    ridgez_image one = {.bitmap = ridge_bitmap(21, 9, 1)}, two = {.bitmap = ridge_bitmap(9, 11, 2)};
    for (size_t i = 0; i < RDZ_COUNT(formats) * RDZ_COUNT(formats); i++) {
        ridgez_buffer first = write_file(&one, formats[i / RDZ_COUNT(formats)].format);
        ridgez_buffer second = write_file(&two, formats[i % RDZ_COUNT(formats)].format);
        uint8_t both[4096];
        memcpy(both, first.data, first.size);
        memcpy(both + first.size, second.data, second.size);
        ridgez_image image = read_file((ridgez_buffer){both, first.size + second.size});
        cr_assert(ridgez_same_pixels(&image, &one) && ridgez_same_pixels(image.next, &two) &&
                      !image.next->next,
                  "pair %zu", i);
        expect_refusal((ridgez_buffer){both, first.size + second.size / 2}, RIDGEZ_ERROR_DAMAGED,
                       "damaged");
        ridgez_image_free(&image);
        ridgez_buffer_free(&first);
        ridgez_buffer_free(&second);
    }
    ridgez_image_free(&one);
    ridgez_image_free(&two);
}

Test(formats, other_files_are_named)
{
    expect_refusal(FILE_OF(""), RIDGEZ_ERROR_FORMAT, "empty");
    expect_refusal(FILE_OF("1.01: the first rule"), RIDGEZ_ERROR_FORMAT, "not an image");
    expect_refusal(FILE_OF("FMR\0 20\0"), RIDGEZ_ERROR_FORMAT, "minutiae");
    expect_refusal(FILE_OF("BMI of the subjects, by age"), RIDGEZ_ERROR_FORMAT, "not an image");
}

Test(formats, names_and_extensions_parse)
{
    for (size_t i = 0; i < RDZ_COUNT(formats); i++)
        cr_assert_eq(ridgez_format_parse(ridgez_format_name(formats[i].format)), formats[i].format);
    cr_assert_eq(ridgez_format_parse("TIF"), RIDGEZ_FORMAT_TIFF);
    cr_assert_eq(ridgez_format_parse("gif"), RIDGEZ_FORMAT_UNKNOWN);
}
