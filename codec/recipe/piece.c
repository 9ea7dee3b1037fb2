/* Takes one piece through the stages that piece.h lists, and does the last of them:
 * the wrapping. */
#include "codec/recipe/piece.h"

#include "lib/base/image.h"
#include "lib/sys/array.h"

#include <stdlib.h>
#include <zlib.h>

/* The pieces of a recipe may hold only so many samples. That allows for four channels, and for
 * tiles that are mostly padding. The format fixes both numbers. */
enum {
    SAMPLES_PER_PIXEL = 8,
    SPARE_SAMPLES = 1 << 22
};

/* A PNG chunk is its length, its type, its data and a CRC. All but the data take four bytes. */
enum {
    CHUNK_FIELD_SIZE = 4
};

ridgez_status rdz_piece_coder_start(rdz_piece_coder *pieces, rdz_coder *coder,
                                    const ridgez_image *image)
{
    *pieces = (rdz_piece_coder){.coder = coder, .samples_left = SPARE_SAMPLES};
    size_t capacity = 0;
    for (const ridgez_image *page = image; page; page = page->next) {
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
        if (!ARRAY_APPEND(pieces->pages, pieces->page_count, capacity, page))
            return RIDGEZ_ERROR_MEMORY;
        pieces->samples_left += SAMPLES_PER_PIXEL * rdz_page_pixels(page);
    }
    return RIDGEZ_OK;
}

void rdz_piece_coder_free(rdz_piece_coder *pieces)
{
    rdz_row_model_free(&pieces->row_model);
    for (size_t i = 0; i < RDZ_PACKINGS; i++)
        free(pieces->packing_models[i]);
    free((void *)pieces->pages);
}

static bool spend_samples(rdz_piece_coder *pieces, uint64_t samples)
{
    if (samples > pieces->samples_left)
        return false;
    pieces->samples_left -= samples;
    return true;
}

/* Sets pieces->layout. A new layout is predicted to be that of the next page. */
static ridgez_status choose_layout(rdz_piece_coder *pieces, const rdz_piece_layout *actual)
{
    rdz_coder *coder = pieces->coder;
    rdz_piece_layout *layout = &pieces->layout;
    uint32_t next_page = 0;
    if (pieces->has_layout) {
        if (rdz_code_flag(coder, &pieces->same_layout, memcmp(layout, actual, sizeof *layout) == 0))
            return RIDGEZ_OK;
        next_page = layout->page + 1;
    }
    pieces->has_layout = true;
    pieces->next_index = 0;
    *layout = *actual;
    layout->page = rdz_correct_number(coder, &pieces->is_next_page, actual->page, next_page);
    if (!rdz_code_layout(coder, layout) || layout->page >= pieces->page_count)
        return RIDGEZ_ERROR_DAMAGED;

    /* The table of a new layout is work too. */
    const ridgez_image *page = pieces->pages[layout->page];
    if (!spend_samples(pieces, rdz_count_values(page)))
        return RIDGEZ_ERROR_DAMAGED;
    return rdz_row_model_start(&pieces->row_model, page, layout);
}

/* Codes the layout and the place of a piece that takes at most `max_size` bytes of the file, and
 * makes zeroed rows for it. The caller frees those, unless this fails. */
static ridgez_status code_region(rdz_piece_coder *pieces, const rdz_piece *actual, size_t max_size,
                                 rdz_region *region)
{
    ridgez_status status = choose_layout(pieces, &actual->layout);
    if (status)
        return status;
    uint32_t index = rdz_correct_number(pieces->coder, &pieces->is_next_index, actual->index,
                                        pieces->next_index);
    pieces->next_index = index + 1;

    const rdz_piece_layout *layout = &pieces->layout;
    if (!rdz_locate_region(region, pieces->pages[layout->page], layout, index))
        return RIDGEZ_ERROR_DAMAGED;
    uint64_t max_unpacked = (uint64_t)max_size * rdz_packings[layout->packing]->max_ratio;
    if (!spend_samples(pieces, region->samples) || region->rows.size > max_unpacked)
        return RIDGEZ_ERROR_DAMAGED;
    return rdz_allocate_rows(region);
}

/* Runs the first three stages, which end with the packed bytes in the packer. */
static ridgez_status code_pixels(rdz_piece_coder *pieces, const rdz_region *region,
                                 rdz_packer *packer)
{
    const rdz_packing *packing = rdz_packings[region->layout->packing];
    void **packing_model = &pieces->packing_models[region->layout->packing];
    if (!*packing_model && packing->model_size) {
        *packing_model = calloc(1, packing->model_size);
        if (!*packing_model)
            return RIDGEZ_ERROR_MEMORY;
    }
    ridgez_status status = rdz_code_rows(pieces->coder, &pieces->row_model, region);
    if (!status)
        status = rdz_code_filter(pieces->coder, &pieces->filter_model, region);
    if (!status)
        status = packing->pack(packer, &region->rows, *packing_model);
    if (!status && rdz_packer_overflows(packer))
        status = RIDGEZ_ERROR_DAMAGED;
    return status;
}

static void reverse_bits(uint8_t *bytes, size_t size)
{
    static const uint8_t reversed[16] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(reversed[bytes[i] & 15] << 4 | reversed[bytes[i] >> 4]);
}

static void emit_chunk(rdz_packer *packer, const uint8_t *data, uint32_t length)
{
    static const uint8_t type[CHUNK_FIELD_SIZE] = {'I', 'D', 'A', 'T'};
    uLong crc = crc32(0, type, sizeof type);
    crc = crc32(crc, data, length);
    rdz_emit_bits(packer, length, 8 * CHUNK_FIELD_SIZE);
    rdz_emit_bytes(packer, type, sizeof type);
    rdz_emit_bytes(packer, data, length);
    rdz_emit_bits(packer, (uint32_t)crc, 8 * CHUNK_FIELD_SIZE);
}

static uint32_t actual_chunk_length(const rdz_packer *packer)
{
    if (!rdz_coder_encodes(packer->coder))
        return 0;
    rdz_reader in = {
        .data = packer->actual, .size = packer->actual_size, .position = (size_t)packer->size};
    return (uint32_t)rdz_get_uint(&in, CHUNK_FIELD_SIZE);
}

/* Cuts packed bytes into IDAT chunks. Most writers give all but the last chunk the same length. */
static ridgez_status code_chunks(rdz_piece_coder *pieces, const uint8_t *packed, size_t size,
                                 rdz_packer *chunks)
{
    while (size) {
        bool more_follow = pieces->chunk_size && pieces->chunk_size < size;
        uint32_t predicted = more_follow ? pieces->chunk_size : (uint32_t)size;
        uint32_t length = rdz_correct_number(pieces->coder, &pieces->chunk_size_holds,
                                             actual_chunk_length(chunks), predicted);
        if (length > size)
            return RIDGEZ_ERROR_DAMAGED;
        if (length < size)
            pieces->chunk_size = length;
        emit_chunk(chunks, packed, length);
        if (rdz_packer_overflows(chunks))
            return RIDGEZ_ERROR_DAMAGED;
        packed += length;
        size -= length;
    }
    return RIDGEZ_OK;
}

/* Copies the data of all the whole chunks. */
static void join_chunks(const uint8_t *chunks, size_t size, rdz_writer *joined)
{
    rdz_reader in = {.data = chunks, .size = size};
    while (!in.failed) {
        uint64_t length = rdz_get_uint(&in, CHUNK_FIELD_SIZE);
        const uint8_t *type = rdz_get_bytes(&in, CHUNK_FIELD_SIZE + length + CHUNK_FIELD_SIZE);
        if (type)
            rdz_put_bytes(joined, type + CHUNK_FIELD_SIZE, (size_t)length);
    }
}

/* Undoes the wrapping: makes a copy of a piece's bytes as its packing wrote them. */
static ridgez_status unwrap(const rdz_piece *piece, const uint8_t *file, ridgez_buffer *packed)
{
    rdz_writer copy = {0};
    if (rdz_is_png_layout(&piece->layout))
        join_chunks(file + piece->offset, piece->size, &copy);
    else
        rdz_put_bytes(&copy, file + piece->offset, piece->size);
    if (piece->layout.low_bit_first)
        reverse_bits(copy.data, copy.size);
    return rdz_writer_finish(&copy, packed);
}

ridgez_status rdz_piece_encode(rdz_piece_coder *pieces, const rdz_piece *piece, const uint8_t *file,
                               size_t *size)
{
    const rdz_piece_layout *layout = &piece->layout;
    rdz_region region;
    ridgez_status status = code_region(pieces, piece, piece->size, &region);
    if (status)
        return status;
    rdz_packer wrapped = {.coder = pieces->coder,
                          .actual = file + piece->offset,
                          .actual_size = piece->size,
                          .trusts_predictions = pieces->trusts_predictions};
    rdz_packer packer = wrapped;

    /* Backwards through the stages, to find what the writer did. */
    ridgez_buffer unwrapped = {0};
    if (rdz_is_png_layout(layout) || layout->low_bit_first) {
        status = unwrap(piece, file, &unwrapped);
        packer.actual = unwrapped.data;
        packer.actual_size = unwrapped.size;
    }
    if (!status)
        status =
            rdz_packings[layout->packing]->unpack(packer.actual, packer.actual_size, &region.rows);
    if (!status)
        status = rdz_unfilter(&region);

    /* Forwards again, as the decoder will go. */
    if (!status)
        status = code_pixels(pieces, &region, &packer);
    *size = (size_t)packer.size;
    if (!status && rdz_is_png_layout(layout)) {
        status = code_chunks(pieces, unwrapped.data, *size, &wrapped);
        *size = (size_t)wrapped.size;
    }
    free(region.rows.data);
    free(unwrapped.data);
    return status;
}

/* Replaces the `*size` packed bytes at the start of a decoder's room with their chunks. */
static ridgez_status decode_chunks(rdz_piece_coder *pieces, uint8_t *bytes, size_t room,
                                   size_t *size)
{
    ridgez_buffer packed;
    ridgez_status status = rdz_buffer_copy(&packed, bytes, *size);
    if (status)
        return status;
    rdz_packer chunks = {.coder = pieces->coder, .bytes = bytes, .room = room};
    status = code_chunks(pieces, packed.data, packed.size, &chunks);
    *size = (size_t)chunks.size;
    ridgez_buffer_free(&packed);
    return status;
}

ridgez_status rdz_piece_decode(rdz_piece_coder *pieces, uint8_t *bytes, size_t room, size_t *size)
{
    const rdz_piece unknown = {0};
    rdz_region region;
    ridgez_status status = code_region(pieces, &unknown, room, &region);
    if (status)
        return status;
    rdz_packer packer = {.coder = pieces->coder, .bytes = bytes, .room = room};
    status = code_pixels(pieces, &region, &packer);
    free(region.rows.data);
    if (status)
        return status;
    *size = (size_t)packer.size;
    if (pieces->layout.low_bit_first)
        reverse_bits(bytes, *size);
    if (rdz_is_png_layout(&pieces->layout))
        return decode_chunks(pieces, bytes, room, size);
    return RIDGEZ_OK;
}
