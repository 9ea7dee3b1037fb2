/* Decodes the pixels of one TIFF page.
 *
 * The usual page, in strips with its channels side by side, is decoded a row at a time. A page in
 * tiles, or with a separate plane for each channel, is decoded a block at a time. */
#include "lib/image/tiff/libtiff.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGE_TILE = 4096 /* a side up to this is believed even if the image is smaller */
};

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static ridgez_status read_rows(const rdz_tiff_page *page, rdz_sink *sink)
{
    size_t size = rdz_layout_stride(&page->layout);
    if (TIFFScanlineSize64(page->tiff) != size)
        return rdz_tiff_undecodable(sink->messages, page->file);
    uint8_t *row = calloc(1, size);
    ridgez_status status = row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < page->layout.height && !status; y++) {
        if (TIFFReadScanline(page->tiff, row, y, 0) != 1 || page->file->damaged) {
            status = rdz_tiff_undecodable(sink->messages, page->file);
        } else {
            rdz_tiff_order_bytes(row, size, page->layout.depth);
            status = rdz_sink_row(sink, row, y);
        }
    }
    free(row);
    return status;
}

/* Room for one tile or strip. It has one plane with all the channels, or a plane for each. */
typedef struct {
    uint32_t width, height;
    uint16_t planes;
    size_t stride, size; /* of one plane */
    uint8_t *samples;    /* the planes, one after another */
    uint8_t *row;        /* room to put the channels of one row side by side */
} block_buffer;

/* Decodes the first rows of the block whose corner is at (x, y). */
static bool decode_block(const rdz_tiff_page *page, const block_buffer *block, uint32_t x,
                         uint32_t y, uint32_t rows)
{
    TIFF *tiff = page->tiff;
    tmsize_t wanted = (tmsize_t)(rows * block->stride);
    for (uint16_t plane = 0; plane < block->planes; plane++) {
        uint8_t *samples = block->samples + plane * block->size;
        tmsize_t size;
        if (TIFFIsTiled(tiff))
            size =
                TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), samples, wanted);
        else
            size = TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), samples, wanted);
        if (size < 0 || page->file->damaged)
            return false;
        rdz_tiff_order_bytes(samples, (size_t)size, page->layout.depth);
    }
    return true;
}

static const uint8_t *block_row(const block_buffer *block, uint32_t y)
{
    const uint8_t *first_plane = block->samples + y * block->stride;
    if (block->planes == 1)
        return first_plane;
    size_t sample_size = block->stride / block->width;
    uint8_t *next = block->row;
    for (size_t x = 0; x < block->width; x++) {
        for (size_t plane = 0; plane < block->planes; plane++) {
            memcpy(next, first_plane + plane * block->size + x * sample_size, sample_size);
            next += sample_size;
        }
    }
    return block->row;
}

static ridgez_status read_block(const rdz_tiff_page *page, const block_buffer *block, uint32_t x,
                                uint32_t y, rdz_sink *sink)
{
    uint32_t x_end = smaller(x + block->width, page->layout.width);
    /* The rows of a tile that lie below the image would take time that no limit counts. */
    uint32_t rows = smaller(block->height, page->layout.height - y);
    if (!decode_block(page, block, x, y, rows))
        return rdz_tiff_undecodable(sink->messages, page->file);
    ridgez_status status = RIDGEZ_OK;
    for (uint32_t i = 0; i < rows && !status; i++)
        status = rdz_sink_span(sink, block_row(block, i), y + i, x, 1, x_end);
    return status;
}

static bool is_plausible_side(uint32_t of_block, uint32_t of_page)
{
    return of_block && (of_block <= LARGE_TILE || of_block / 2 <= of_page);
}

static ridgez_status read_blocks(const rdz_tiff_page *page, uint16_t planes, rdz_sink *sink)
{
    const rdz_layout *layout = &page->layout;
    block_buffer block = {.planes = planes};
    if (TIFFIsTiled(page->tiff)) {
        block.width = rdz_tiff_long(page, TIFFTAG_TILEWIDTH);
        block.height = rdz_tiff_long(page, TIFFTAG_TILELENGTH);
    } else {
        block.width = layout->width;
        block.height = smaller(rdz_tiff_long(page, TIFFTAG_ROWSPERSTRIP), layout->height);
    }
    if (!is_plausible_side(block.width, layout->width) ||
        !is_plausible_side(block.height, layout->height))
        return rdz_tiff_unsupported(sink->messages, "tiles far larger than the image");
    if (planes > 1 && layout->depth % 8)
        return rdz_tiff_unsupported(sink->messages, "separate planes of fewer than 8 bits");

    block.stride = ((size_t)block.width * (layout->channels / planes) * layout->depth + 7) / 8;
    block.size = block.stride * block.height;
    block.samples = calloc(planes, block.size + block.stride);
    if (!block.samples)
        return RIDGEZ_ERROR_MEMORY;
    block.row = block.samples + planes * block.size;
    ridgez_status status = RIDGEZ_OK;
    for (uint32_t y = 0; y < layout->height && !status; y += block.height)
        for (uint32_t x = 0; x < layout->width && !status; x += block.width)
            status = read_block(page, &block, x, y, sink);
    free(block.samples);
    return status;
}

ridgez_status rdz_tiff_read_pixels(const rdz_tiff_page *page, rdz_sink *sink)
{
    bool separate = rdz_tiff_short(page, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    uint16_t channels = (uint16_t)page->layout.channels;
    uint16_t planes = separate && channels > 1 ? channels : 1;
    /* The JBIG codec decodes only whole strips. */
    bool by_row = planes == 1 && !TIFFIsTiled(page->tiff) &&
                  rdz_tiff_short(page, TIFFTAG_COMPRESSION) != COMPRESSION_JBIG;
    page->file->complaint.cause[0] = 0;
    page->file->decoding = true;
    ridgez_status status = by_row ? read_rows(page, sink) : read_blocks(page, planes, sink);
    page->file->decoding = false;
    return status;
}
