/* TIFF files built directory by directory: where images hide, and damage that libtiff lets pass. */
#include "codec/recipe/find.h"
#include "lib/base/bytes.h"
#include "tests/lib/image/files.h"

#include <tiff.h>
#include <zlib.h>

static rdz_writer file;

static void begin(void)
{
    file.size = 0;
    rdz_put_bytes(&file, "MM\0*\0\0\0\0", 8);
}

static void free_file(void)
{
    rdz_writer_free(&file);
}

TestSuite(tiff_directories, .init = begin, .fini = free_file);

/* Without a count it is one number. With one, the value is the offset of that many. */
typedef struct {
    uint32_t tag, value, count, type;
} entry;

#define TAGS(...) ((const entry[]){__VA_ARGS__, {0}})

static uint32_t put(ridgez_buffer bytes)
{
    rdz_put_bytes(&file, bytes.data, bytes.size);
    return (uint32_t)(file.size - bytes.size);
}

/* A page of 2x2 greys in one strip, unless the tags say otherwise. Returns its offset. */
static uint32_t put_page(ridgez_buffer strip, uint32_t next, const entry *tags)
{
    entry all[16] = {{TIFFTAG_IMAGEWIDTH, 2},
                     {TIFFTAG_IMAGELENGTH, 2},
                     {TIFFTAG_BITSPERSAMPLE, 8},
                     {TIFFTAG_PHOTOMETRIC, 1},
                     {TIFFTAG_STRIPOFFSETS, put(strip)},
                     {TIFFTAG_STRIPBYTECOUNTS, (uint32_t)strip.size}};
    size_t count = 6;
    for (; tags && tags->tag; tags++) {
        size_t at = 0;
        while (at < count && all[at].tag != tags->tag)
            at++;
        all[at] = *tags;
        count += at == count;
    }
    uint32_t offset = (uint32_t)file.size;
    rdz_put_uint(&file, count, 2);
    for (const entry *field = all; field < all + count; field++) {
        rdz_put_uint(&file, field->tag << 16 | (field->type ? field->type : TIFF_LONG), 4);
        rdz_put_uint(&file, field->count ? field->count : 1, 4);
        rdz_put_uint(&file, field->value, 4);
    }
    rdz_put_uint(&file, next, 4);
    return offset;
}

static ridgez_buffer starting_at(uint32_t directory)
{
    file.data[6] = (uint8_t)(directory >> 8);
    file.data[7] = (uint8_t)directory;
    return (ridgez_buffer){file.data, file.size};
}

#define PRINT FILE_OF("\0\xff\xff\0")
#define GREYS FILE_OF("\1\2\3\4")

Test(tiff_directories, a_thumbnail_is_passed_over_wherever_it_stands)
{
    uint32_t print = put_page(PRINT, 0, NULL);
    expect_pixels(
        starting_at(put_page(GREYS, 0, TAGS({TIFFTAG_SUBFILETYPE, 1}, {TIFFTAG_SUBIFD, print}))),
        "#./.#");
    cr_assert(strstr(told, "thumbnail"));
    expect_pixels(starting_at(put_page(GREYS, print, TAGS({TIFFTAG_SUBFILETYPE, 3}))), "#./.#");
    expect_pixels(starting_at(put_page(GREYS, print, TAGS({TIFFTAG_OSUBFILETYPE, 2}))), "#./.#");
    expect_pixels(starting_at(put_page(PRINT, 0, TAGS({TIFFTAG_SUBFILETYPE, 1}))), "#./.#");
}

Test(tiff_directories, every_image_in_a_subifd_is_read_once_and_in_order)
{
    uint32_t fifth = put_page(FILE_OF("\5\6\7\0"), 0, NULL),
             fourth = put_page(FILE_OF("\4\6\7\0"), 0, NULL);
    uint32_t third = put_page(FILE_OF("\3\6\7\0"), 0, NULL);
    uint32_t second = put_page(FILE_OF("\2\6\7\0"), fourth, TAGS({TIFFTAG_SUBIFD, third}));
    uint32_t children = (uint32_t)file.size;
    rdz_put_uint(&file, (uint64_t)second << 32 | fourth, 8);
    ridgez_image image =
        read_file(starting_at(put_page(GREYS, fifth, TAGS({TIFFTAG_SUBIFD, children, 2}))));
    int number = 0;
    for (const ridgez_image *page = &image; page; page = page->next)
        cr_assert_eq(page->raster.samples[0], ++number);
    cr_assert_eq(number, 5);
    ridgez_image_free(&image);
    expect_refusal(starting_at(put_page(GREYS, 0, TAGS({TIFFTAG_SUBIFD, 9999}))),
                   RIDGEZ_ERROR_DAMAGED, "directory");
}

Test(tiff_directories, a_stack_in_one_page_is_refused_by_name)
{
    expect_refusal(starting_at(put_page(PRINT, 0, TAGS({TIFFTAG_IMAGEDEPTH, 3}))),
                   RIDGEZ_ERROR_UNSUPPORTED, "stack");
    static uint8_t frames[3][400];
    const ridgez_buffer claims[] = {FILE_OF("ImageJ=1.11a\nimages=3\n\0"),
                                    FILE_OF("{\"shape\": [3, 200, 2], \"truncated\": true}\0")};
    for (size_t i = 0; i < 2 * RDZ_COUNT(claims); i++) {
        begin();
        entry claim = {TIFFTAG_IMAGEDESCRIPTION, put(claims[i / 2]), (uint32_t)claims[i / 2].size,
                       TIFF_ASCII};
        starting_at(put_page((ridgez_buffer){frames[0], sizeof *frames}, 0,
                             TAGS(claim, {TIFFTAG_IMAGELENGTH, 200})));
        put((ridgez_buffer){frames[1], i % 2 ? 2 * sizeof *frames : 0});
        ridgez_image image;
        cr_assert_eq(
            try_read((ridgez_buffer){file.data, file.size}, (ridgez_read_options){0}, &image),
            i % 2 ? RIDGEZ_ERROR_UNSUPPORTED : RIDGEZ_OK);
        ridgez_image_free(&image);
    }
}

Test(tiff_directories, an_extra_sample_is_alpha_only_if_it_says_so)
{
    const ridgez_buffer strip = FILE_OF("\0\0\xff\xff\xff\xff\0\0");
    expect_pixels(starting_at(put_page(
                      strip, 0, TAGS({TIFFTAG_SAMPLESPERPIXEL, 2}, {TIFFTAG_EXTRASAMPLES, 0}))),
                  "#./.#");
    expect_pixels(starting_at(put_page(strip, 0, TAGS({TIFFTAG_SAMPLESPERPIXEL, 2}))), "#./.#");
    ridgez_image image = read_file(starting_at(
        put_page(strip, 0, TAGS({TIFFTAG_SAMPLESPERPIXEL, 2}, {TIFFTAG_EXTRASAMPLES, 2}))));
    cr_assert(image.palette.maxval && image.palette.ink[3] + image.palette.paper[3] == 255);
    ridgez_image_free(&image);
}

Test(tiff_directories, every_string_of_a_tag_is_kept)
{
    entry notice = {TIFFTAG_COPYRIGHT, put(FILE_OF("One\0Two\0\0")), 9, TIFF_ASCII};
    ridgez_image image = read_file(starting_at(put_page(PRINT, 0, TAGS(notice))));
    expect_text(&image, FILE_OF("Copyright\0One\nTwo\0"));
    ridgez_image_free(&image);
}

Test(tiff_directories, a_deflated_strip_is_checked_to_its_end)
{
    uint8_t packed[64];
    uLongf size = sizeof packed;
    cr_assert_eq(compress2(packed, &size, PRINT.data, PRINT.size, 0), Z_OK);
    const entry *deflated = TAGS({TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE});
    expect_pixels(starting_at(put_page((ridgez_buffer){packed, size}, 0, deflated)), "#./.#");
    expect_refusal(starting_at(put_page((ridgez_buffer){packed, size - 4}, 0, deflated)),
                   RIDGEZ_ERROR_DAMAGED, "damaged TIFF");
    expect_refusal(starting_at(put_page((ridgez_buffer){packed, size}, 0,
                                        TAGS(*deflated, {TIFFTAG_IMAGELENGTH, 1}))),
                   RIDGEZ_ERROR_DAMAGED, "more rows");
    packed[size - 5] = 0xff;
    expect_refusal(starting_at(put_page((ridgez_buffer){packed, size}, 0, deflated)),
                   RIDGEZ_ERROR_DAMAGED, "damaged TIFF");
}

Test(tiff_directories, strips_must_match_the_height)
{
    expect_refusal(starting_at(put_page(PRINT, 0, TAGS({TIFFTAG_IMAGELENGTH, 3}))),
                   RIDGEZ_ERROR_DAMAGED, "too short");
    uint32_t rows = put(PRINT), offsets = (uint32_t)file.size;
    rdz_put_uint(&file, (uint64_t)rows << 32 | (rows + 2), 8);
    entry sizes = {TIFFTAG_STRIPBYTECOUNTS, put(FILE_OF("\0\0\0\2\0\0\0\2")), 2};
    for (uint32_t height = 2; height >= 1; height--) {
        ridgez_buffer tiff =
            starting_at(put_page(PRINT, 0,
                                 TAGS({TIFFTAG_IMAGELENGTH, height}, {TIFFTAG_ROWSPERSTRIP, 1},
                                      {TIFFTAG_STRIPOFFSETS, offsets, 2}, sizes)));
        if (height == 2)
            expect_pixels(tiff, "#./.#");
        else
            expect_refusal(tiff, RIDGEZ_ERROR_DAMAGED, "more strips");
    }
}

Test(tiff_directories, a_tag_that_changes_the_pixels_is_not_dropped)
{
    expect_refusal(starting_at(put_page(PRINT, 0, TAGS({TIFFTAG_PHOTOMETRIC, 0, 1, TIFF_ASCII}))),
                   RIDGEZ_ERROR_DAMAGED, "Photometric");
}

Test(tiff_directories, a_bad_page_blocks_no_other)
{
    uint32_t last = put_page(GREYS, 0, NULL);
    uint32_t floats = put_page(GREYS, last, TAGS({TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}));
    uint32_t good = put_page(PRINT, floats, NULL);
    uint32_t corrupt = put_page(GREYS, good, TAGS({TIFFTAG_COMPRESSION, COMPRESSION_DEFLATE}));
    ridgez_buffer bytes = starting_at(corrupt);
    ridgez_image_list list = read_list(bytes, (ridgez_read_options){0}, "drur");
    cr_assert_eq(list.images[1].page.kind, RIDGEZ_KIND_BILEVEL);
    cr_assert_arr_eq(list.images[3].page.raster.samples, ((uint16_t[]){1, 2, 3, 4}), 8);
    ridgez_image_list_free(&list);
    expect_refusal(starting_at(good), RIDGEZ_ERROR_UNSUPPORTED, "image 2: a TIFF with signed");
}

Test(tiff_directories, a_lost_directory_blocks_no_page_that_can_be_reached)
{
    const uint32_t outside = 60000;
    uint32_t last = put_page(GREYS, outside, NULL);
    uint32_t first = put_page(PRINT, last, TAGS({TIFFTAG_SUBIFD, outside}));
    expect_list(starting_at(first), "rdrd");
}

enum {
    MANY = 100,
    PADDING = 20000
};

/* The two rows of GREYS in PackBits, after so many codes that do nothing. Returns its offset. */
static uint32_t put_padded_strip(uint32_t padding)
{
    uint32_t offset = (uint32_t)file.size;
    for (uint32_t i = 0; i < padding; i++)
        rdz_put_uint(&file, 0x80, 1);
    put(FILE_OF("\1\1\2\1\3\4"));
    return offset;
}

static ridgez_buffer pages_with(int count, const entry *tags)
{
    uint32_t next = 0;
    for (int i = 0; i < count; i++)
        next = put_page(GREYS, next, tags);
    return starting_at(next);
}

static ridgez_buffer pages_that_share_a_strip(int count, uint32_t padding, bool with_size)
{
    begin();
    uint32_t strip = put_padded_strip(padding);
    uint32_t size = with_size ? (uint32_t)file.size - strip : 0;
    return pages_with(count, TAGS({TIFFTAG_COMPRESSION, COMPRESSION_PACKBITS},
                                  {TIFFTAG_STRIPOFFSETS, strip}, {TIFFTAG_STRIPBYTECOUNTS, size}));
}

static void expect_page_count(ridgez_buffer tiff, int expected)
{
    ridgez_image image = read_file(tiff);
    int count = 0;
    for (const ridgez_image *page = &image; page; page = page->next)
        count++;
    cr_expect_eq(count, expected);
    ridgez_image_free(&image);
}

Test(tiff_directories, pages_may_share_a_strip_but_not_endless_padding)
{
    expect_page_count(pages_that_share_a_strip(MANY, 0, true), MANY);
    expect_page_count(pages_that_share_a_strip(3, PADDING, true), 3);
    expect_refusal(pages_that_share_a_strip(MANY, PADDING, true), RIDGEZ_ERROR_UNSUPPORTED,
                   "share");
    expect_refusal(pages_that_share_a_strip(MANY, PADDING, false), RIDGEZ_ERROR_UNSUPPORTED,
                   "share");
}

/* Returns the offset of so many copies of a number. */
static uint32_t put_copies(uint32_t number, int count)
{
    uint32_t offset = (uint32_t)file.size;
    for (int i = 0; i < count; i++)
        rdz_put_uint(&file, number, 4);
    return offset;
}

Test(tiff_directories, the_strips_of_one_page_may_not_share_endless_padding)
{
    uint32_t strip = put_padded_strip(PADDING), size = (uint32_t)file.size - strip;
    uint32_t offsets = put_copies(strip, MANY), sizes = put_copies(size, MANY);
    const entry *tags =
        TAGS({TIFFTAG_COMPRESSION, COMPRESSION_PACKBITS}, {TIFFTAG_IMAGELENGTH, 2 * MANY},
             {TIFFTAG_ROWSPERSTRIP, 2}, {TIFFTAG_STRIPOFFSETS, offsets, MANY},
             {TIFFTAG_STRIPBYTECOUNTS, sizes, MANY});
    expect_refusal(pages_with(1, tags), RIDGEZ_ERROR_UNSUPPORTED, "share");
}

Test(tiff_directories, pages_may_share_a_small_tag_but_not_a_huge_one)
{
    uint32_t profile = put_padded_strip(PADDING);
    size_t start = file.size;
    expect_page_count(pages_with(MANY, TAGS({TIFFTAG_ICCPROFILE, profile, 500, TIFF_UNDEFINED})),
                      MANY);
    file.size = start;
    expect_refusal(pages_with(MANY, TAGS({TIFFTAG_ICCPROFILE, profile, PADDING, TIFF_UNDEFINED})),
                   RIDGEZ_ERROR_UNSUPPORTED, "share");
}

/* The encoder may copy each piece whole, so their sizes bound its work. */
Test(tiff_directories, a_shared_strip_of_a_false_size_ends_at_the_next_strip)
{
    uint32_t first = put(GREYS), second = put(GREYS), next = 0;
    for (int i = 0; i < 4; i++)
        next = put_page(
            GREYS, next,
            TAGS({TIFFTAG_STRIPOFFSETS, i % 2 ? first : second}, {TIFFTAG_STRIPBYTECOUNTS, 100}));
    ridgez_buffer tiff = starting_at(next);
    ridgez_image image = read_file(tiff);
    rdz_finder finder;
    cr_assert_eq(rdz_find_pieces(tiff.data, tiff.size, &image, &finder), RIDGEZ_OK);
    cr_assert_eq(finder.count, 4);
    cr_expect(finder.pieces[0].size == GREYS.size && finder.pieces[1].size == GREYS.size);
    free(finder.pieces);
    ridgez_image_free(&image);
}
