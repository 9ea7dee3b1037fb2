/* The Deflate packing: the zlib streams of PNG and TIFF, RFC 1950 and 1951.
 *
 * The same rows can be deflated in countless ways, and storing which way was taken would cost about
 * as much as the stream itself. But nearly all streams come from a few libraries, and those are
 * deterministic. So the recipe names a writer, both directions imitate it, and only the places
 * where the stream differs are coded. A stream of a known writer costs a few bytes. Any other valid
 * stream comes back too, at the price of its corrections.
 *
 *     stream.c    the zlib header and checksum; the encoder's search for the writer
 *     guess.c     which writers the encoder tries first
 *     blocks.c    codes each block's tokens as predicted, or with a correction
 *     matcher.c   predicts the tokens, from the table of writers
 *     search.c    finds the matches that a writer would find
 *     chains.c    builds the hash chains for that
 *     run_index.c indexes runs of equal bytes, for a quicker search among those
 *     huffman.c   predicts and corrects a block's Huffman codes
 *     syntax.c    reads and writes Deflate's bits */
#include "codec/recipe/packings/deflate/blocks.h"
#include "lib/base/bytes.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    DEFAULT_ZLIB_HEADER = 0x789c,
    CINFO_SHIFT = 12, /* the header's top four bits give the window, as a power of two */
    MIN_WINDOW = 256,
    ADLER_BYTES = 4
};

/* How many misses the encoder allows a writer before it tries the next. */
enum {
    CLOSE_FIT = 4,
    LOOSE_FIT = 100
};

typedef struct {
    bool has_stream; /* whether an earlier piece had this packing */
    uint32_t zlib_header;
    rdz_flag same_zlib_header;
    rdz_blocks_model blocks;
    rdz_matcher matcher;
} deflate_model;

/* The encoder's search for the writer of a stream. */
typedef struct {
    const rdz_deflate_stream *stream;
    bool found; /* a writer has fitted, and the blocks are coded */
    rdz_writer_fit last_fit;
    uint32_t best_id, best_bytes; /* of the writer that got furthest before it was given up */
} writer_search;

/* Codes the blocks by each writer in turn, until one fits. A wrong writer soon misses, so it costs
 * little time, and what was coded by it is taken back. */
static ridgez_status try_writers(writer_search *search, const uint32_t *ids, size_t count,
                                 uint32_t allowed_misses)
{
    const rdz_deflate_stream *stream = search->stream;
    rdz_coder *coder = stream->packer->coder;
    rdz_writer_fit *fit = &search->last_fit;
    for (size_t i = 0; i < count && !search->found; i++) {
        const rdz_blocks_model model_before = *stream->model;
        const rdz_coder_mark mark = rdz_mark_encoder(coder);
        ridgez_status status = rdz_encode_blocks(stream, ids[i], allowed_misses, fit);
        search->found = !fit->gave_up;
        if (status || search->found)
            return status;
        *stream->model = model_before;
        rdz_rewind_encoder(coder, &mark);
        if (fit->bytes_coded > search->best_bytes) {
            search->best_bytes = fit->bytes_coded;
            search->best_id = ids[i];
        }
    }
    return RIDGEZ_OK;
}

/* The encoder tries the writer of the previous piece, then the likely writers, and then all writers
 * with more patience. If none fits, it takes the one that got furthest, however often
 * that misses. */
static ridgez_status encode_stream(const rdz_deflate_stream *stream, bool has_previous)
{
    rdz_packer *packer = stream->packer;
    rdz_writer_guesses guesses;
    rdz_guess_writers(packer->actual, packer->actual_size, &guesses);
    const uint32_t previous_id = stream->model->writer_id;

    writer_search search = {.stream = stream};
    ridgez_status status = RIDGEZ_OK;
    if (has_previous)
        status = try_writers(&search, &previous_id, 1, CLOSE_FIT);
    if (!status)
        status = try_writers(&search, guesses.likely, guesses.likely_count, CLOSE_FIT);
    if (!status)
        status = try_writers(&search, guesses.all, RDZ_DEFLATE_WRITERS, LOOSE_FIT);
    if (!status && !search.found)
        status = rdz_encode_blocks(stream, search.best_id, UINT32_MAX, &search.last_fit);
    packer->size = (search.last_fit.bits_read + 7) / 8 + ADLER_BYTES;
    return status;
}

static ridgez_status decode_stream(const rdz_deflate_stream *stream)
{
    rdz_packer *packer = stream->packer;
    ridgez_status status = rdz_decode_blocks(stream);
    rdz_emit_low_bits(packer, 0, rdz_bits_to_byte(packer->bit_count));
    uLong checksum = adler32(1, stream->rows->data, (uInt)stream->rows->size);
    rdz_emit_bits(packer, (uint32_t)checksum, 8 * ADLER_BYTES);
    return status;
}

static ridgez_status pack(rdz_packer *packer, const rdz_rows *rows, void *state)
{
    deflate_model *model = state;
    bool has_previous = model->has_stream;
    model->has_stream = true;
    if (!has_previous) {
        model->zlib_header = DEFAULT_ZLIB_HEADER;
        model->blocks.block_type = RDZ_BLOCK_DYNAMIC;
    }
    uint32_t actual = rdz_actual_bits(packer, RDZ_ZLIB_HEADER_BITS);
    model->zlib_header = rdz_correct(packer->coder, &model->same_zlib_header, actual,
                                     model->zlib_header, RDZ_ZLIB_HEADER_BITS);
    rdz_emit_byte(packer, model->zlib_header >> 8);
    rdz_emit_byte(packer, model->zlib_header);
    if (rdz_packer_overflows(packer))
        return RIDGEZ_ERROR_DAMAGED;

    const rdz_deflate_stream stream = {.packer = packer,
                                       .rows = rows,
                                       .window = (uint32_t)MIN_WINDOW
                                                 << (model->zlib_header >> CINFO_SHIFT),
                                       .model = &model->blocks,
                                       .matcher = &model->matcher};
    if (rdz_coder_encodes(packer->coder))
        return encode_stream(&stream, has_previous);
    return decode_stream(&stream);
}

static ridgez_status unpack(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    z_stream inflater = {.next_in = packed,
                         .avail_in = (uInt)size,
                         .next_out = rows->data,
                         .avail_out = (uInt)rows->size};
    int result = inflateInit(&inflater);
    inflateValidate(&inflater, false); /* the recipe's proof compares the checksum */
    if (result == Z_OK)
        result = inflate(&inflater, Z_FINISH);
    inflateEnd(&inflater);
    if (result == Z_MEM_ERROR)
        return RIDGEZ_ERROR_MEMORY;
    bool filled_exactly = result == Z_STREAM_END && !inflater.avail_out;
    return filled_exactly ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

const rdz_packing rdz_deflate_packing = {.unpack = unpack,
                                         .pack = pack,
                                         .model_size = sizeof(deflate_model),
                                         .max_ratio = RDZ_DEFLATE_MAX_RATIO};
