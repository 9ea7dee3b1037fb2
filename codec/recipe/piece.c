/* Takes one piece through its stages. */
#include "codec/recipe/piece.h"

#include <stdlib.h>
#include <zlib.h>

enum {
    CHUNK_HEADER = 8, /* a PNG chunk's length and type */
    CHUNK_OVERHEAD = 12
};

static ridgez_status unpack_raw(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    if (size < rows->size)
        return RIDGEZ_ERROR_DAMAGED;
    memcpy(rows->data, packed, rows->size);
    return RIDGEZ_OK;
}

static ridgez_status pack_raw(rdz_packer *packer, const rdz_rows *rows, void *model)
{
    (void)model;
    rdz_emit_bytes(packer, rows->data, rows->size);
    return RIDGEZ_OK;
}

static const rdz_packing raw_packing = {unpack_raw, pack_raw, 1, 1};

static const rdz_packing *const packings[RDZ_PACKINGS] = {
    &raw_packing,     &rdz_decimal_packing, &rdz_packbits_packing, &rdz_rle8_packing,
    &rdz_lzw_packing, &rdz_deflate_packing, &rdz_fax_packing,      &rdz_fax_packing,
    &rdz_fax_packing, &rdz_fax_packing};

static bool spend(rdz_rebuild *rebuild, uint64_t samples)
{
    if (samples > rebuild->samples_left)
        return false;
    rebuild->samples_left -= samples;
    return true;
}

static ridgez_status code_layout(rdz_rebuild *rebuild, rdz_piece_layout next)
{
    rdz_coder *coder = &rebuild->coder;
    rdz_piece_layout *layout = &rebuild->layout;
    if (rebuild->has_layout &&
        rdz_code_flag(coder, &rebuild->same_layout, memcmp(layout, &next, sizeof next) == 0))
        return RIDGEZ_OK;
    layout->page =
        rdz_correct(coder, &rebuild->same_page, next.page, layout->page + rebuild->has_layout, 0);
    layout->packing = rdz_code_bits(coder, next.packing, 4);
    layout->filter = rdz_code_bits(coder, next.filter, 2);
    layout->depth = 1 + rdz_code_bits(coder, next.depth - 1, 4);
    layout->channels = 1 + rdz_code_bits(coder, next.channels - 1, 2);
    layout->word_aligned = rdz_code_bits(coder, next.word_aligned, 1);
    layout->little_endian = rdz_code_bits(coder, next.little_endian, 1);
    layout->low_bit_first = rdz_code_bits(coder, next.low_bit_first, 1);
    layout->transposed = rdz_code_bits(coder, next.transposed, 1);
    layout->mirrored = rdz_code_bits(coder, next.mirrored, 1);
    layout->upside_down = rdz_code_bits(coder, next.upside_down, 1);
    layout->tile_width = rdz_code_number(coder, next.tile_width);
    layout->tile_height = rdz_code_number(coder, next.tile_height);
    rebuild->has_layout = true;
    rebuild->next_index = 0;

    bool whole_bytes = layout->depth % 8 == 0;
    if (layout->page >= rebuild->page_count || layout->packing >= RDZ_PACKINGS ||
        layout->tile_width > RIDGEZ_MAX_SIDE || layout->tile_height > RIDGEZ_MAX_SIDE ||
        (layout->little_endian && layout->depth != RDZ_MAX_DEPTH) ||
        (layout->filter == RDZ_FILTER_DIFFERENCE && !whole_bytes) ||
        (rdz_is_png_layout(layout) &&
         (layout->packing != RDZ_PACKING_DEFLATE || layout->little_endian)))
        return RIDGEZ_ERROR_DAMAGED;
    const ridgez_image *page = rebuild->pages[layout->page];
    if (!spend(rebuild, rdz_page_maxval(page) + 1))
        return RIDGEZ_ERROR_DAMAGED;
    return rdz_row_model_start(&rebuild->row_model, page, layout);
}

static uint32_t divide_up(uint32_t a, uint32_t b)
{
    return (a + b - 1) / b;
}

/* Makes zeroed rows for a piece that takes `packed_size` bytes at most. */
static ridgez_status start_region(rdz_rebuild *rebuild, uint32_t index, size_t packed_size,
                                  rdz_region *region)
{
    /* Each pass's first column and row, and its steps. The first entry is for no interlace. */
    static const uint8_t grids[1 + RDZ_MAX_PASSES][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8},
                                                         {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4},
                                                         {1, 0, 2, 2}, {0, 1, 1, 2}};
    const rdz_piece_layout *layout = &rebuild->layout;
    const ridgez_image *page = region->page = rebuild->pages[layout->page];
    region->width = layout->transposed ? ridgez_image_height(page) : ridgez_image_width(page);
    region->height = layout->transposed ? ridgez_image_width(page) : ridgez_image_height(page);
    uint32_t width = layout->tile_width ? layout->tile_width : region->width;
    uint32_t height = layout->tile_height ? layout->tile_height : region->height;
    uint32_t across = divide_up(region->width, width);
    if (index / across >= divide_up(region->height, height))
        return RIDGEZ_ERROR_DAMAGED;
    uint32_t left = index % across * width, top = index / across * height;
    if (!layout->tile_width && height > region->height - top)
        height = region->height - top;

    bool interlaced = layout->filter == RDZ_FILTER_ADAM7, typed = rdz_is_png_layout(layout);
    uint32_t pixel_bits = layout->depth * layout->channels, unit = layout->word_aligned ? 4 : 1;
    uint64_t size = 0;
    for (unsigned i = interlaced; i <= (interlaced ? RDZ_MAX_PASSES : 0); i++) {
        const uint8_t *grid = grids[i];
        if (grid[0] >= width || grid[1] >= height)
            continue;
        rdz_row_pass pass = {.x = left + grid[0],
                             .y = top + grid[1],
                             .x_step = grid[2],
                             .y_step = grid[3],
                             .columns = divide_up(width - grid[0], grid[2]),
                             .rows = divide_up(height - grid[1], grid[3])};
        pass.stride = typed + divide_up(pass.columns * pixel_bits, 8 * unit) * unit;
        size += (uint64_t)pass.stride * pass.rows;
        region->passes[region->pass_count++] = pass;
    }
    if (!spend(rebuild, (uint64_t)width * height * layout->channels) || size > INT32_MAX ||
        size > (uint64_t)packed_size * packings[layout->packing]->max_ratio)
        return RIDGEZ_ERROR_DAMAGED;
    uint8_t *data = calloc(1, (size_t)size + 1);
    if (!data)
        return RIDGEZ_ERROR_MEMORY;
    region->rows =
        (rdz_rows){data,          (size_t)size,   region->passes[0].stride, width * pixel_bits,
                   layout->depth, layout->packing};
    for (rdz_row_pass *pass = region->passes; pass < region->passes + region->pass_count; pass++) {
        pass->first_row = data + typed;
        data += pass->stride * pass->rows;
    }
    return RIDGEZ_OK;
}

/* All that comes before the pixels. A decoder ignores `piece`. */
static ridgez_status code_head(rdz_rebuild *rebuild, const rdz_piece *piece, size_t packed_size,
                               rdz_region *region)
{
    ridgez_status status = code_layout(rebuild, piece->layout);
    if (status)
        return status;
    uint32_t index =
        rdz_correct(&rebuild->coder, &rebuild->same_index, piece->index, rebuild->next_index, 0);
    rebuild->next_index = index + 1;
    return start_region(rebuild, index, packed_size, region);
}

static ridgez_status code_body(rdz_rebuild *rebuild, const rdz_region *region, rdz_packer *packer)
{
    const rdz_packing *packing = packings[rebuild->layout.packing];
    void **model = &rebuild->packing_models[rebuild->layout.packing];
    if (!*model)
        *model = calloc(1, packing->model_size);
    ridgez_status status = *model ? rdz_code_rows(rebuild, region) : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = rdz_code_filter(rebuild, region);
    if (!status)
        status = packing->pack(packer, &region->rows, *model);
    return !status && rdz_packer_overflows(packer) ? RIDGEZ_ERROR_DAMAGED : status;
}

static void reverse_bits(uint8_t *bytes, size_t size)
{
    static const uint8_t nibbles[] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(nibbles[bytes[i] & 15] << 4 | nibbles[bytes[i] >> 4]);
}

/* Cuts packed bytes into IDAT chunks. Most writers make all but the last of one size. */
static ridgez_status code_chunks(rdz_rebuild *rebuild, rdz_packer *packer, const uint8_t *packed,
                                 size_t size)
{
    while (size) {
        uint32_t usual = rebuild->chunk_size;
        rdz_reader actual = {packer->actual, packer->actual_size, (size_t)packer->size, false};
        uint32_t length = rdz_packer_encodes(packer) ? (uint32_t)rdz_get_uint(&actual, 4) : 0;
        length = rdz_correct(&rebuild->coder, &rebuild->same_chunk, length,
                             usual && usual < size ? usual : (uint32_t)size, 0);
        if (length > size)
            return RIDGEZ_ERROR_DAMAGED;
        if (length < size)
            rebuild->chunk_size = length;
        const uint8_t type[] = {'I', 'D', 'A', 'T'};
        rdz_emit_bits(packer, length, 32);
        rdz_emit_bytes(packer, type, sizeof type);
        rdz_emit_bytes(packer, packed, length);
        rdz_emit_bits(packer, (uint32_t)crc32(crc32(0, type, sizeof type), packed, length), 32);
        if (rdz_packer_overflows(packer))
            return RIDGEZ_ERROR_DAMAGED;
        packed += length;
        size -= length;
    }
    return RIDGEZ_OK;
}

/* A copy of the bytes as the packing wrote them: out of their chunks, and high bit first. */
static ridgez_status unwrap(const rdz_piece *piece, const uint8_t *file, ridgez_buffer *packed)
{
    rdz_writer copy = {0};
    rdz_reader in = {.data = file + piece->offset, .size = piece->size};
    if (!rdz_is_png_layout(&piece->layout))
        rdz_put_bytes(&copy, in.data, in.size);
    while (rdz_is_png_layout(&piece->layout) && !in.failed) {
        size_t length = (size_t)rdz_get_uint(&in, 4);
        const uint8_t *rest = rdz_get_bytes(&in, (uint64_t)length + CHUNK_OVERHEAD - 4);
        if (rest)
            rdz_put_bytes(&copy, rest + CHUNK_HEADER - 4, length);
    }
    if (piece->layout.low_bit_first)
        reverse_bits(copy.data, copy.size);
    return rdz_writer_finish(&copy, packed);
}

ridgez_status rdz_piece_encode(rdz_rebuild *rebuild, const rdz_piece *piece, const uint8_t *file,
                               size_t *size)
{
    const rdz_piece_layout *layout = &piece->layout;
    rdz_packer whole = {.coder = &rebuild->coder,
                        .actual = file + piece->offset,
                        .actual_size = piece->size,
                        .hopeful = rebuild->hopeful};
    rdz_packer packer = whole;
    rdz_region region = {0};
    ridgez_buffer copy = {0};
    ridgez_status status = code_head(rebuild, piece, piece->size, &region);
    if (!status && (rdz_is_png_layout(layout) || layout->low_bit_first)) {
        status = unwrap(piece, file, &copy);
        packer.actual = copy.data;
        packer.actual_size = copy.size;
    }
    if (!status)
        status = packings[layout->packing]->unpack(packer.actual, packer.actual_size, &region.rows);
    if (!status)
        status = rdz_unfilter(layout, &region);
    if (!status)
        status = code_body(rebuild, &region, &packer);
    if (!status && rdz_is_png_layout(layout))
        status = code_chunks(rebuild, &whole, copy.data, (size_t)packer.size);
    *size = (size_t)(rdz_is_png_layout(layout) ? whole.size : packer.size);
    free(region.rows.data);
    free(copy.data);
    return status;
}

ridgez_status rdz_piece_decode(rdz_rebuild *rebuild, uint8_t *bytes, size_t room, size_t *size)
{
    const rdz_piece_layout *layout = &rebuild->layout;
    rdz_packer whole = {.coder = &rebuild->coder, .bytes = bytes, .room = room}, packer = whole;
    rdz_region region = {0};
    ridgez_status status = code_head(rebuild, &(rdz_piece){0}, room, &region);
    if (!status)
        status = code_body(rebuild, &region, &packer);
    free(region.rows.data);
    if (status)
        return status;
    *size = (size_t)packer.size;
    if (layout->low_bit_first)
        reverse_bits(bytes, *size);
    if (!rdz_is_png_layout(layout))
        return RIDGEZ_OK;
    uint8_t *copy = malloc(*size);
    if (!copy)
        return RIDGEZ_ERROR_MEMORY;
    status = code_chunks(rebuild, &whole, memcpy(copy, bytes, *size), *size);
    *size = (size_t)whole.size;
    free(copy);
    return status;
}

void rdz_rebuild_free(rdz_rebuild *rebuild)
{
    rdz_row_model_free(&rebuild->row_model);
    for (size_t i = 0; i < RDZ_PACKINGS; i++)
        free(rebuild->packing_models[i]);
    free((void *)rebuild->pages);
}
