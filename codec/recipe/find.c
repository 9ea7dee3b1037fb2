/* Finds the pieces of PNM, BMP and PNG files, of records and of raw pixels. lib/image parses the
 * headers, and this file turns what they state into the layouts of pieces. */
#include "codec/recipe/find.h"

#include "lib/image/bmp/bmp.h"
#include "lib/image/formats.h"
#include "lib/image/png/png.h"
#include "lib/image/pnm/pnm.h"
#include "lib/image/record/record.h"

#include <stdlib.h>

/* For a page that is a single piece. */
static void add_page(rdz_finder *finder, uint64_t offset, uint64_t size, rdz_piece_layout layout)
{
    rdz_add_piece(finder, offset, size, layout, 0);
    rdz_next_page(finder);
}

/* A plain raster has no stated size. It is taken to run up to the P of the next image. */
static size_t plain_raster_size(rdz_text_span text)
{
    const uint8_t *start = text.at;
    while (text.at < text.end && *text.at != 'P') {
        if (*text.at == '#')
            rdz_take_line(&text);
        else
            text.at++;
    }
    return (size_t)(text.at - start);
}

/* Each further image of the file is found as if it were a joined file. */
static uint64_t find_in_pnm(rdz_finder *finder, size_t start)
{
    rdz_pnm_parser in = {.rest = {finder->file + start, finder->file + finder->size}};
    rdz_pnm_header header;
    if (!rdz_pnm_read_header(&in, &header))
        return finder->size;
    bool plain = header.variant->plain;
    rdz_piece_layout layout = {.packing = plain ? RDZ_PACKING_DECIMAL : RDZ_PACKING_RAW,
                               .depth = header.layout.depth,
                               .channels = header.layout.channels};
    uint64_t raster = (uint64_t)(in.rest.at - finder->file);
    uint64_t size = plain ? plain_raster_size(in.rest) : rdz_layout_size(&header.layout);
    add_page(finder, raster, size, layout);
    return raster + size;
}

static uint64_t find_in_bmp(rdz_finder *finder, size_t start)
{
    rdz_reader file = {.data = finder->file + start, .size = finder->size - start};
    rdz_bmp_header header = rdz_bmp_read_header(&file);
    bool runs = header.compression == RDZ_BMP_RLE8;
    rdz_piece_layout layout = {.packing = runs ? RDZ_PACKING_RLE8 : RDZ_PACKING_RAW,
                               .depth = header.depth,
                               .channels = 1,
                               .word_aligned = true,
                               .little_endian = header.depth == 16,
                               .upside_down = header.upside_down};
    if (header.depth > RDZ_MAX_SAMPLE_BITS) { /* each byte of a pixel counts as a channel */
        layout.depth = 8;
        layout.channels = header.depth / 8;
    }
    /* Unpacking shows where the raster ends. No packing exists for RLE4. */
    if (header.compression != RDZ_BMP_RLE4)
        rdz_add_piece(finder, (uint64_t)start + header.raster_offset, finder->size, layout, 0);
    rdz_next_page(finder);
    return (uint64_t)start + header.file_size;
}

/* The piece is the run of IDAT chunks. */
static uint64_t find_in_png(rdz_finder *finder, size_t start)
{
    rdz_png_outline png = rdz_png_outline_of(finder->file + start, finder->size - start);
    rdz_piece_layout layout = {.packing = RDZ_PACKING_DEFLATE,
                               .filter = png.interlaced ? RDZ_FILTER_ADAM7 : RDZ_FILTER_PNG,
                               .depth = png.depth,
                               .channels = png.channels};
    add_page(finder, start + png.pixels_start, png.pixels_end - png.pixels_start, layout);
    return png.end ? start + png.end : finder->size;
}

static void add_raw_page(rdz_finder *finder, uint64_t offset, uint64_t size, uint32_t pixel_bits)
{
    uint32_t channels = pixel_bits > RDZ_MAX_SAMPLE_BITS ? 3 : 1;
    rdz_piece_layout layout = {
        .packing = RDZ_PACKING_RAW, .depth = pixel_bits / channels, .channels = channels};
    add_page(finder, offset, size, layout);
}

/* For any file but a record. One in a format without pieces ends the search. */
static uint64_t find_in_image_file(rdz_finder *finder, size_t start)
{
    ridgez_format format = ridgez_format_detect(finder->file + start, finder->size - start);
    if (rdz_pnm_variant_of(format))
        return find_in_pnm(finder, start);
    switch (format) {
    case RIDGEZ_FORMAT_BMP:
        return find_in_bmp(finder, start);
    case RIDGEZ_FORMAT_PNG:
        return find_in_png(finder, start);
#ifdef HAVE_TIFF
    case RIDGEZ_FORMAT_TIFF:
        return rdz_find_in_tiff(finder, start);
#endif
    default:
        return finder->size;
    }
}

static uint64_t find_in_record(rdz_finder *finder, size_t start)
{
    /* An image with more pixels than the pages have was not read, and is not decoded now. */
    uint64_t pixels = 0;
    for (const ridgez_image *page = finder->page; page; page = page->next)
        pixels += rdz_page_pixels(page);
    rdz_record_location *images;
    size_t count;
    ridgez_status status = rdz_record_locate_images(finder->file + start, finder->size - start,
                                                    pixels, &images, &count);
    if (status == RIDGEZ_ERROR_MEMORY)
        finder->out_of_memory = true;

    size_t first_page = finder->page_number;
    for (size_t i = 0; i < count; i++) {
        const rdz_record_location *image = &images[i];
        while (finder->page && finder->page_number < first_page + image->page)
            rdz_next_page(finder);
        if (!finder->page)
            break;
        if (image->raw)
            add_raw_page(finder, start + image->offset, image->size, image->depth);
        else
            find_in_image_file(finder, start + image->offset);
    }
    free(images);
    return finder->size;
}

static uint64_t find_in_file(rdz_finder *finder, size_t start)
{
    if (finder->page->format == RIDGEZ_FORMAT_RAW) {
        add_raw_page(finder, start, rdz_page_pixels(finder->page), 8);
        return finder->size;
    }
    if (rdz_format_is_record(ridgez_format_detect(finder->file + start, finder->size - start)))
        return find_in_record(finder, start);
    return find_in_image_file(finder, start);
}

/* Ties are broken too, so that the recipe is the same with any qsort. */
static int by_offset(const void *first, const void *second)
{
    const rdz_piece *a = first;
    const rdz_piece *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->layout.page != b->layout.page)
        return a->layout.page < b->layout.page ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* A false size must not make every piece as long as the file, since the encoder may copy each one
 * whole. So a piece ends, at the latest, where the next begins that has another offset. */
static void shorten_overlaps(rdz_finder *finder)
{
    size_t end = finder->size;
    for (size_t i = finder->count; i-- > 0;) {
        rdz_piece *piece = &finder->pieces[i];
        if (i + 1 < finder->count && finder->pieces[i + 1].offset > piece->offset)
            end = finder->pieces[i + 1].offset;
        if (piece->size > end - piece->offset)
            piece->size = end - piece->offset;
    }
}

ridgez_status rdz_find_pieces(const uint8_t *file, size_t size, const ridgez_image *image,
                              rdz_finder *finder)
{
    *finder = (rdz_finder){.file = file, .size = size, .page = image};
    /* Several files may have been joined. */
    uint64_t start = 0;
    while (finder->page && start < size) {
        uint64_t end = find_in_file(finder, (size_t)start);
        if (end <= start)
            break;
        start = end;
    }
    if (finder->count)
        qsort(finder->pieces, finder->count, sizeof *finder->pieces, by_offset);
    shorten_overlaps(finder);
    return finder->out_of_memory ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

ridgez_status rdz_move_pieces_to_rest(rdz_finder *finder, const rdz_cuts *cuts, ridgez_buffer *rest)
{
    size_t kept = 0;
    size_t passed = 0;    /* the cuts that end before the piece */
    size_t cut_bytes = 0; /* in those */
    for (size_t i = 0; i < finder->count; i++) {
        rdz_piece piece = finder->pieces[i];
        for (; passed < cuts->count; passed++) {
            const rdz_cut *cut = &cuts->items[passed];
            if (cut->offset + cut->size > piece.offset)
                break;
            cut_bytes += cut->size;
        }
        const size_t end = passed < cuts->count ? cuts->items[passed].offset : finder->size;
        if (piece.offset >= end)
            continue;
        if (piece.size > end - piece.offset)
            piece.size = end - piece.offset;
        piece.offset -= cut_bytes;
        finder->pieces[kept++] = piece;
    }
    finder->count = kept;
    ridgez_status status = rdz_cuts_rest(cuts, finder->file, finder->size, rest);
    finder->file = rest->data;
    finder->size = rest->size;
    return status;
}
