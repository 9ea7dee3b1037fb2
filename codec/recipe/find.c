/* Finds the pieces of PNM, BMP and PNG files, records and raw dumps. The file has been read, so its
 * pages give the sizes. */
#include "codec/recipe/find.h"

#include "lib/image/record/places.h"
#include "lib/sys/array.h"
#include <ridgez_image.h>

void rdz_add_piece(rdz_finder *finder, uint64_t offset, uint64_t size, rdz_piece_layout layout,
                   uint32_t index)
{
    if (offset >= finder->size || !size || layout.depth - 1 >= RDZ_MAX_DEPTH ||
        layout.channels - 1 >= RDZ_MAX_CHANNELS)
        return;
    layout.page = finder->page_number;
    size = size < finder->size - offset ? size : finder->size - offset;
    if (!ARRAY_APPEND(finder->pieces, finder->count, finder->capacity,
                      (rdz_piece){(size_t)offset, (size_t)size, layout, index}))
        finder->out_of_memory = true;
}

void rdz_next_page(rdz_finder *finder)
{
    finder->page = finder->page->next;
    finder->page_number++;
}

/* 0 if it lies outside the file. */
static uint64_t number_at(const rdz_finder *finder, uint64_t offset, unsigned size,
                          bool little_endian)
{
    uint64_t number = 0;
    for (unsigned i = 0; offset <= finder->size && size <= finder->size - offset && i < size; i++)
        number = number << 8 | finder->file[offset + (little_endian ? size - 1 - i : i)];
    return number;
}

static bool text_at(const rdz_finder *finder, uint64_t at, const char *text)
{
    size_t length = strlen(text);
    return at + length <= finder->size && memcmp(finder->file + at, text, length) == 0;
}

static uint64_t raster_size(const rdz_finder *finder, const rdz_piece_layout *layout)
{
    uint64_t bits = (uint64_t)ridgez_image_width(finder->page) * layout->channels * layout->depth;
    return (layout->word_aligned ? (bits + 31) / 32 * 4 : (bits + 7) / 8) *
           ridgez_image_height(finder->page);
}

/* The next byte in `low`..`high` that is not in a comment, or the end. */
static size_t pnm_skip_to(const rdz_finder *finder, size_t at, uint8_t low, uint8_t high)
{
    for (bool comment = false; at < finder->size; at++) {
        uint8_t byte = finder->file[at];
        comment = byte == '#' || (comment && byte != '\n' && byte != '\r');
        if (!comment && byte >= low && byte <= high)
            break;
    }
    return at;
}

static uint32_t pnm_number(const rdz_finder *finder, size_t *at)
{
    uint32_t number = 0;
    for (*at = pnm_skip_to(finder, *at, '0', '9');
         *at < finder->size && finder->file[*at] >= '0' && finder->file[*at] <= '9'; ++*at)
        number = 10 * number + finder->file[*at] - '0';
    return number;
}

/* Gives the maxval, and stops before the blank that ends the header. */
static uint32_t pam_header(const rdz_finder *finder, size_t *at, uint32_t *channels)
{
    uint32_t maxval = 0;
    for (; *at < finder->size && !text_at(finder, *at, "ENDHDR");
         *at = pnm_skip_to(finder, *at + 1, 'A', 'Z'))
        if (text_at(finder, *at, "DEPTH"))
            *channels = pnm_number(finder, at);
        else if (text_at(finder, *at, "MAXVAL"))
            maxval = pnm_number(finder, at);
    *at += strlen("ENDHDR");
    return maxval;
}

/* One blank ends a raw header, but some writers put more before the line feed. */
static size_t pnm_raster(const rdz_finder *finder, size_t at, uint64_t size, bool crlf)
{
    uint64_t end = at + 1 + size;
    bool fits = end >= finder->size || text_at(finder, end, "P") || text_at(finder, end, "\n");
    size_t feed = at;
    while (text_at(finder, feed, " ") || text_at(finder, feed, "\t"))
        feed++;
    feed = pnm_skip_to(finder, feed, 0, UINT8_MAX); /* past a comment */
    feed += text_at(finder, feed, "\r");
    if ((crlf || !fits || text_at(finder, at, "#")) && text_at(finder, feed, "\n") &&
        feed + size < finder->size)
        at = feed;
    return at + 1;
}

static uint64_t find_in_pnm(rdz_finder *finder, size_t at)
{
    at = pnm_skip_to(finder, at, 'P', 'P') + 2;
    uint64_t kind = number_at(finder, at - 1, 1, false) - '0';
    bool bits = kind == 1 || kind == 4, crlf = text_at(finder, at, "\r\n");
    rdz_piece_layout layout = {.packing = kind < 4 ? RDZ_PACKING_DECIMAL : RDZ_PACKING_RAW,
                               .channels = kind % 3 ? 1 : 3};
    uint32_t maxval = kind == 7 ? pam_header(finder, &at, &layout.channels) : 0;
    for (int numbers = kind == 7 ? 0 : bits ? 2 : 3; numbers--;)
        maxval = pnm_number(finder, &at);
    layout.depth = bits ? 1 : maxval > 255 ? 16 : 8;
    uint64_t size =
        kind < 4 ? pnm_skip_to(finder, at, 'P', 'P') - at : raster_size(finder, &layout);
    at = kind < 4 ? at : pnm_raster(finder, at, size, crlf);
    rdz_add_piece(finder, at, size, layout, 0);
    rdz_next_page(finder);
    return at + size;
}

static uint64_t find_in_bmp(rdz_finder *finder, uint64_t at)
{
    /* Where the header has them. That of OS/2 has shorter sides, and no compression. */
    enum {
        FILE_SIZE = 2,
        RASTER = 10,
        HEADER_SIZE = 14,
        HEIGHT = 22,
        DEPTH = 28,
        COMPRESSION = 30,
        OS2_HEADER_SIZE = 12,
        OS2_DEPTH = 24,
        RLE8 = 1,
        RLE4 = 2
    };

    bool os2 = number_at(finder, at + HEADER_SIZE, 4, true) == OS2_HEADER_SIZE;
    uint32_t depth = (uint32_t)number_at(finder, at + (os2 ? OS2_DEPTH : DEPTH), 2, true);
    uint64_t compression = os2 ? 0 : number_at(finder, at + COMPRESSION, 4, true);
    rdz_piece_layout layout = {.packing = compression == RLE8 ? RDZ_PACKING_RLE8 : RDZ_PACKING_RAW,
                               .depth = depth > RDZ_MAX_DEPTH ? 8 : depth,
                               .channels = depth > RDZ_MAX_DEPTH ? depth / 8 : 1,
                               .word_aligned = true,
                               .little_endian = depth == RDZ_MAX_DEPTH,
                               .upside_down =
                                   os2 || number_at(finder, at + HEIGHT, 4, true) <= INT32_MAX};
    if (compression != RLE4)
        rdz_add_piece(finder, at + number_at(finder, at + RASTER, 4, true), finder->size, layout,
                      0);
    rdz_next_page(finder);
    return at + number_at(finder, at + FILE_SIZE, 4, true);
}

/* The piece is the run of IDAT chunks. */
static uint64_t find_in_png(rdz_finder *finder, uint64_t start)
{
    enum {
        FIRST_CHUNK = 8,
        DEPTH = 24,
        COLOUR_TYPE = 25,
        INTERLACE = 28,
        CHUNK_OVERHEAD = 12
    };
    static const uint8_t channels[8] = {1, 0, 3, 1, 2, 0, 4};
    uint64_t at = start + FIRST_CHUNK, first = 0, end = 0;
    for (bool ended = false; !ended && at < finder->size;) {
        uint64_t next = at + CHUNK_OVERHEAD + number_at(finder, at, 4, false);
        if (text_at(finder, at + 4, "IDAT")) {
            first = first ? first : at;
            end = next;
        }
        ended = text_at(finder, at + 4, "IEND");
        at = next;
    }
    rdz_piece_layout layout = {
        .packing = RDZ_PACKING_DEFLATE,
        .filter =
            number_at(finder, start + INTERLACE, 1, false) ? RDZ_FILTER_ADAM7 : RDZ_FILTER_PNG,
        .depth = (uint32_t)number_at(finder, start + DEPTH, 1, false),
        .channels = channels[number_at(finder, start + COLOUR_TYPE, 1, false) % 8]};
    rdz_add_piece(finder, first, end - first, layout, 0);
    rdz_next_page(finder);
    return at;
}

static void add_raw(rdz_finder *finder, uint64_t at, uint32_t pixel_bits)
{
    uint32_t channels = pixel_bits > RDZ_MAX_DEPTH ? 3 : 1;
    rdz_piece_layout layout = {.depth = pixel_bits / channels, .channels = channels};
    rdz_add_piece(finder, at, raster_size(finder, &layout), layout, 0);
    rdz_next_page(finder);
}

static uint64_t find_in_file(rdz_finder *finder, size_t at);

/* NOLINTNEXTLINE(misc-no-recursion): the images of a record are never records */
static uint64_t find_in_record(rdz_finder *finder, size_t start)
{
    rdz_place *places;
    size_t count, first_page = finder->page_number;
    /* An image with more pixels than the pages have was not read, and is not decoded now. */
    uint64_t pixels = 0;
    for (const ridgez_image *page = finder->page; page; page = page->next)
        pixels += (uint64_t)ridgez_image_width(page) * ridgez_image_height(page);
    if (rdz_image_places(finder->file + start, finder->size - start, pixels, &places, &count) ==
        RIDGEZ_ERROR_MEMORY)
        finder->out_of_memory = true;
    for (size_t i = 0; i < count; i++) {
        while (finder->page && finder->page_number < first_page + places[i].page)
            rdz_next_page(finder);
        uint64_t at = start + places[i].offset;
        if (!finder->page)
            break;
        if (places[i].raw)
            add_raw(finder, at, places[i].depth);
        else
            find_in_file(finder, (size_t)at);
    }
    free(places);
    return finder->size;
}

/* Each finder passes the pages of the file at `at`, and gives where that ends. */
/* NOLINTNEXTLINE(misc-no-recursion): see find_in_record */
static uint64_t find_in_file(rdz_finder *finder, size_t at)
{
    if (finder->page->format == RIDGEZ_FORMAT_RAW) {
        add_raw(finder, at, 8);
        return finder->size;
    }
    switch (ridgez_format_detect(finder->file + at, finder->size - at)) {
    case RIDGEZ_FORMAT_PBM:
    case RIDGEZ_FORMAT_PGM:
    case RIDGEZ_FORMAT_PPM:
    case RIDGEZ_FORMAT_PLAIN_PBM:
    case RIDGEZ_FORMAT_PLAIN_PGM:
    case RIDGEZ_FORMAT_PLAIN_PPM:
    case RIDGEZ_FORMAT_PAM:
        return find_in_pnm(finder, at);
    case RIDGEZ_FORMAT_BMP:
        return find_in_bmp(finder, at);
    case RIDGEZ_FORMAT_PNG:
        return find_in_png(finder, at);
#if HAVE_TIFF
    case RIDGEZ_FORMAT_TIFF:
        return rdz_find_in_tiff(finder, at);
#endif
    case RIDGEZ_FORMAT_ANSI_NIST:
    case RIDGEZ_FORMAT_ISO_19794:
        return find_in_record(finder, at);
    default:
        return finder->size;
    }
}

static int by_offset(const void *a, const void *b)
{
    const rdz_piece *x = a, *y = b;
    /* Ties are broken too, so that the recipe is the same with any qsort. */
    if (x->offset != y->offset)
        return x->offset < y->offset ? -1 : 1;
    if (x->layout.page != y->layout.page)
        return x->layout.page < y->layout.page ? -1 : 1;
    return (x->index > y->index) - (x->index < y->index);
}

ridgez_status rdz_find_pieces(const uint8_t *file, size_t size, const ridgez_image *image,
                              rdz_finder *finder)
{
    *finder = (rdz_finder){.file = file, .size = size, .page = image};
    for (uint64_t at = 0; finder->page && at < size;) { /* files may have been joined */
        uint64_t end = find_in_file(finder, (size_t)at);
        at = end > at ? end : size;
    }
    if (finder->count)
        qsort(finder->pieces, finder->count, sizeof *finder->pieces, by_offset);
    /* A false size must not make every piece as long as the file. So each ends where the next
     * begins that has another offset. */
    size_t end = size;
    for (size_t i = finder->count; i-- > 0;) {
        rdz_piece *piece = &finder->pieces[i];
        if (i + 1 < finder->count && piece[1].offset > piece->offset)
            end = piece[1].offset;
        if (piece->size > end - piece->offset)
            piece->size = end - piece->offset;
    }
    return finder->out_of_memory ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}
