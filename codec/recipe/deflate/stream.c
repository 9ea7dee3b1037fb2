/* The zlib streams of PNG and TIFF: RFC 1950 and 1951.
 *
 * matcher.c predicts each token and huffman.c each block's codes, given which writer made the
 * stream. The encoder tries the writers in turn, and drops a wrong one at its first few misses. */
#include "codec/recipe/deflate/guess.h"
#include "codec/recipe/deflate/huffman.h"
#include "lib/base/checksum.h"
#include "lib/base/deflate.h"
#include "lib/base/integer.h"
#include "lib/sys/array.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    LENGTH_CLASSES = 4, /* of the format: predictions of a literal, of 3 bytes, 4, and more */
    CLOSE_FIT = 4,      /* misses that a writer may have, beside one in each KiB of the stream */
    LOOSE_FIT = 100,    /* misses over which the writers are compared if none fits closely */
    TRIAL_SHARE = 4     /* a hopeful encoder checks only one part in so many of a stream */
};

typedef struct {
    uint32_t header, writer, block_type, block_tokens; /* the last of each */
    rdz_flag same_header, same_writer, same_type, stored_length, last;
    rdz_flag end[2], hit[LENGTH_CLASSES], literal, same_length, nearest;
    rdz_flag length_tree[256];
    rdz_header_model header_model;
} stream_model;

typedef struct {
    stream_model model;
    rdz_matcher matcher;
} deflate_state;

typedef struct {
    rdz_packer *packer;
    rdz_coder *coder;
    stream_model *model;
    rdz_matcher *matcher;
    rdz_block_codes codes;
    uint32_t literal_counts[RDZ_LITERAL_SYMBOLS], distance_counts[RDZ_DISTANCE_SYMBOLS];

    rdz_bit_reader in; /* the encoder's */
    uint32_t misses, allowed_misses;
    rdz_token *tokens; /* the decoder's, of one block */
    size_t token_capacity;
} stream_job;

static rdz_token code_miss(stream_job *job, rdz_token actual, rdz_token predicted)
{
    rdz_coder *coder = job->coder;
    stream_model *model = job->model;
    job->misses++;
    if (predicted.distance && rdz_code_flag(coder, &model->literal, !actual.distance))
        return RDZ_LITERAL;
    uint32_t length = predicted.length;
    if (!predicted.distance ||
        !rdz_code_flag(coder, &model->same_length, actual.length == predicted.length)) {
        uint32_t node = 1;
        for (unsigned bit = 8; bit--;)
            node = 2 * node + rdz_code_flag(coder, &model->length_tree[node],
                                            (actual.length - (unsigned)RDZ_MIN_MATCH) >> bit & 1);
        length = node - 256 + RDZ_MIN_MATCH;
    }
    uint32_t distance = rdz_matcher_nearest(job->matcher, length);
    if (!distance || !rdz_code_flag(coder, &model->nearest, actual.distance == distance))
        distance = 1 + rdz_code_bits(coder, actual.distance - 1U, RDZ_DISTANCE_BITS);
    return (rdz_token){(uint16_t)length, (uint16_t)distance};
}

/* The token after `count` others in its block. */
static rdz_token code_token(stream_job *job, uint32_t count)
{
    stream_model *model = job->model;
    rdz_token actual = job->coder->writer ? rdz_read_token(&job->in, &job->codes) : (rdz_token){0};
    if (job->matcher->at == job->matcher->size ||
        rdz_code_flag(job->coder, &model->end[count == model->block_tokens], !actual.length))
        return (rdz_token){0};
    /* Searching takes most of the time, and the proof will search again. So once a writer has
     * fitted for a while, a hopeful encoder takes the rest of its predictions to hold. */
    bool trusted =
        job->packer->hopeful && !job->misses && job->in.bit / 8 > job->in.size / TRIAL_SHARE;
    rdz_token predicted = trusted ? actual : rdz_matcher_predict(job->matcher, job->literal_counts);
    int class = rdz_clamp(predicted.length - (RDZ_MIN_MATCH - 1), 0, LENGTH_CLASSES - 1);
    if (rdz_code_flag(job->coder, &model->hit[class], !memcmp(&actual, &predicted, sizeof actual)))
        return predicted;
    return code_miss(job, actual, predicted);
}

/* RIDGEZ_ERROR_UNSUPPORTED as soon as an encoder has too many misses. */
static ridgez_status code_tokens(stream_job *job, uint32_t *count)
{
    rdz_matcher *matcher = job->matcher;
    const rdz_packer *packer = job->packer;
    uint64_t most = 8 * (packer->room + packer->actual_size - packer->size); /* one bit each */
    memset(job->literal_counts, 0, sizeof job->literal_counts);
    memset(job->distance_counts, 0, sizeof job->distance_counts);
    job->literal_counts[RDZ_END_OF_BLOCK] = 1;
    rdz_matcher_start_block(matcher);
    for (*count = 0;; ++*count) {
        rdz_token token = code_token(job, *count);
        if (!token.length)
            return RIDGEZ_OK;
        if (token.length > matcher->size - matcher->at || *count == most)
            return RIDGEZ_ERROR_DAMAGED;
        if (job->coder->writer) {
            if (job->misses > job->allowed_misses + job->in.bit / 8 / 1024)
                return RIDGEZ_ERROR_UNSUPPORTED;
        } else if (ARRAY_RESERVE(job->tokens, job->token_capacity, *count + 1)) {
            job->tokens[*count] = token;
        } else {
            return RIDGEZ_ERROR_MEMORY;
        }
        if (token.distance) {
            job->literal_counts[rdz_split_length(token.length).symbol]++;
            job->distance_counts[rdz_split_distance(token.distance).symbol]++;
        } else {
            job->literal_counts[matcher->data[matcher->at]]++;
        }
        rdz_matcher_take(matcher, token);
    }
}

static ridgez_status code_stored(stream_job *job, uint32_t *length)
{
    uint32_t left = job->matcher->size - job->matcher->at;
    job->in.bit += -job->in.bit & 7;
    *length = rdz_correct(job->coder, &job->model->stored_length, rdz_read_low_bits(&job->in, 16),
                          left < UINT16_MAX ? left : UINT16_MAX, 16);
    job->in.bit += 16 + 8 * (uint64_t)*length;
    if (*length > left)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_matcher_skip(job->matcher, *length);
    return RIDGEZ_OK;
}

static ridgez_status code_compressed(stream_job *job, unsigned type, uint32_t *count)
{
    if (type == RDZ_BLOCK_FIXED)
        rdz_fixed_codes(&job->codes);
    else if (job->coder->writer)
        rdz_read_header(&job->in, &job->codes);
    ridgez_status status = code_tokens(job, count);
    if (!status && type == RDZ_BLOCK_DYNAMIC &&
        !rdz_code_header(job->coder, &job->model->header_model, job->matcher->libdeflate,
                         job->literal_counts, job->distance_counts, &job->codes))
        return RIDGEZ_ERROR_DAMAGED;
    if (job->matcher->at < job->matcher->size)
        job->model->block_tokens = *count;
    return status;
}

static ridgez_status code_block(stream_job *job, bool *last)
{
    stream_model *model = job->model;
    rdz_packer *packer = job->packer;
    const uint8_t *bytes = job->matcher->data + job->matcher->at;
    *last = rdz_read_low_bits(&job->in, 1);
    uint32_t count, type = model->block_type =
                        rdz_correct(job->coder, &model->same_type, rdz_read_low_bits(&job->in, 2),
                                    model->block_type, 2);
    ridgez_status status = type > RDZ_BLOCK_DYNAMIC   ? RIDGEZ_ERROR_DAMAGED
                           : type == RDZ_BLOCK_STORED ? code_stored(job, &count)
                                                      : code_compressed(job, type, &count);
    if (status)
        return status;
    *last =
        job->matcher->at == job->matcher->size && rdz_code_flag(job->coder, &model->last, *last);
    if (job->coder->writer)
        return job->in.bit / 8 > job->in.size ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
    rdz_emit_low_bits(packer, *last | type << 1, 3);
    if (type == RDZ_BLOCK_STORED) {
        rdz_emit_low_bits(packer, 0, -packer->bit_count & 7);
        rdz_emit_low_bits(packer, count | ~count << 16, 32);
        rdz_emit_bytes(packer, bytes, count);
    }
    if (type == RDZ_BLOCK_DYNAMIC)
        rdz_emit_header(packer, &job->codes);
    if (type != RDZ_BLOCK_STORED)
        rdz_emit_tokens(packer, &job->codes, job->tokens, count, bytes);
    return rdz_packer_overflows(packer) ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}

static ridgez_status code_blocks(stream_job *job, const rdz_rows *rows, uint32_t writer)
{
    stream_model *model = job->model;
    model->writer =
        rdz_correct(job->coder, &model->same_writer, writer, model->writer, RDZ_WRITER_BITS);
    if (model->writer % RDZ_WRITER_FILTERED >= RDZ_DEFLATE_WRITERS)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_matcher_start(job->matcher, model->writer, 256U << (model->header >> 12), rows);
    job->in.bit = RDZ_ZLIB_HEADER_BITS;
    job->misses = 0;
    ridgez_status status = RIDGEZ_OK;
    for (bool last = false; !last && !status;)
        status = code_block(job, &last);
    return status;
}

/* Codes the stream by one writer, or takes that back if it misses too often. A carry may have run
 * into the code's earlier bytes, as far as the last that was not FF. */
static ridgez_status try_writer(stream_job *job, const rdz_rows *rows, uint32_t writer)
{
    const stream_model model = *job->model;
    const rdz_coder coder = *job->coder;
    rdz_writer *code = coder.writer;
    size_t size = code->size, settled = size;
    while (settled && code->data[settled - 1] == 0xff)
        settled--;
    uint8_t last_settled = settled ? code->data[settled - 1] : 0;
    ridgez_status status = code_blocks(job, rows, writer);
    if (status != RIDGEZ_ERROR_UNSUPPORTED)
        return status;
    *job->model = model;
    *job->coder = coder;
    code->size = size;
    if (settled)
        code->data[settled - 1] = last_settled;
    while (settled < size)
        code->data[settled++] = 0xff;
    return status;
}

static ridgez_status encode_blocks(stream_job *job, const rdz_rows *rows)
{
    /* The last piece's writer comes first. */
    uint32_t writers[1 + RDZ_MAX_GUESSES] = {job->model->writer}, best = 0, furthest = 0;
    size_t known = job->matcher->writer != NULL, likely;
    size_t count = known + rdz_guess_writers(job->in.data, job->in.size, writers + known, &likely);
    for (size_t i = 0; i < count; i++) {
        job->allowed_misses = i < known + likely ? CLOSE_FIT : LOOSE_FIT;
        ridgez_status status = try_writer(job, rows, writers[i]);
        if (status != RIDGEZ_ERROR_UNSUPPORTED)
            return status;
        if (job->matcher->at > furthest) {
            furthest = job->matcher->at;
            best = writers[i];
        }
    }
    job->allowed_misses = UINT32_MAX;
    return code_blocks(job, rows, best);
}

static ridgez_status pack(rdz_packer *packer, const rdz_rows *rows, void *context)
{
    deflate_state *state = context;
    stream_model *model = &state->model;
    stream_job job = {.packer = packer,
                      .coder = packer->coder,
                      .model = model,
                      .matcher = &state->matcher,
                      .in = {packer->actual, packer->actual_size, 0}};
    if (!state->matcher.writer) {
        model->header = 0x789c; /* zlib's default */
        model->block_type = RDZ_BLOCK_DYNAMIC;
    }
    model->header =
        rdz_correct(job.coder, &model->same_header, rdz_actual_bits(packer, 16), model->header, 16);
    rdz_emit_byte(packer, model->header >> 8);
    rdz_emit_byte(packer, model->header);
    if (rdz_packer_overflows(packer))
        return RIDGEZ_ERROR_DAMAGED;
    if (job.coder->writer) {
        ridgez_status status = encode_blocks(&job, rows);
        packer->size = (job.in.bit + 7) / 8 + sizeof(uint32_t);
        return status;
    }
    ridgez_status status = code_blocks(&job, rows, 0);
    free(job.tokens);
    rdz_emit_low_bits(packer, 0, -packer->bit_count & 7);
    rdz_emit_bits(packer, (uint32_t)adler32(1, rows->data, (uInt)rows->size), 32);
    return status;
}

static ridgez_status unpack(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    z_stream z = {.next_in = packed,
                  .avail_in = (uInt)size,
                  .next_out = rows->data,
                  .avail_out = (uInt)rows->size};
    int result = inflateInit(&z);
    inflateValidate(&z, !RDZ_IGNORE_CHECKSUMS);
    if (result == Z_OK)
        result = inflate(&z, Z_FINISH);
    inflateEnd(&z);
    return result == Z_MEM_ERROR                    ? RIDGEZ_ERROR_MEMORY
           : result == Z_STREAM_END && !z.avail_out ? RIDGEZ_OK
                                                    : RIDGEZ_ERROR_DAMAGED;
}

const rdz_packing rdz_deflate_packing = {unpack, pack, sizeof(deflate_state),
                                         RDZ_DEFLATE_MAX_RATIO};
