/* Codes the blocks of a Deflate stream: for each its type, its tokens, and then its header.
 *
 * The header comes after the tokens, unlike in the stream, because it is predicted from their
 * counts. So a decoder holds a block's tokens until it knows the codes to write them with.
 *
 * Both directions run the same functions. The encoder reads each actual value from the stream and
 * writes no bytes. The decoder has no stream to read, and its "actual" values are ignored zeros. */
#include "codec/recipe/packings/deflate/blocks.h"

#include "lib/base/integer.h"
#include "lib/sys/array.h"

enum {
    MATCH_LENGTH_BITS = 8, /* less RDZ_MIN_MATCH */
    STORED_LENGTH_BITS = 16,
    MAX_STORED_LENGTH = UINT16_MAX
};

/* These steer only the encoder. */
enum {
    BITS_PER_FREE_MISS = 8 * 1024,
    CHECKED_PART = 16 /* an encoder that trusts its predictions checks the first sixteenth */
};

typedef struct {
    rdz_packer *packer;
    rdz_coder *coder;
    rdz_blocks_model *model;
    rdz_matcher *matcher;

    /* The current block. */
    rdz_block_codes codes;
    rdz_symbol_counts counts;
    uint32_t length; /* in tokens; or in bytes, if it is stored */

    /* Only the encoder uses these. */
    rdz_bit_reader in;
    uint32_t misses, allowed_misses;
    bool gave_up;

    /* Only the decoder keeps the block's tokens. */
    rdz_token *tokens;
    size_t token_capacity;
} blocks_job;

/* Codes the bits of a length from the highest, each with a flag that depends on those before it. */
static uint32_t code_match_length(blocks_job *job, uint32_t actual)
{
    uint32_t node = 1;
    for (unsigned place = MATCH_LENGTH_BITS; place-- > 0;) {
        bool bit = (actual - RDZ_MIN_MATCH) >> place & 1;
        bit = rdz_code_flag(job->coder, &job->model->length_tree[node], bit);
        node = 2 * node + bit;
    }
    return RDZ_MIN_MATCH + node - (1U << MATCH_LENGTH_BITS);
}

/* Codes a token that is not the predicted one. A distance is expensive, so that is still predicted:
 * even an unknown writer tends to take the nearest match of the length that it chose. */
static rdz_token code_miss(blocks_job *job, rdz_token actual, rdz_token predicted)
{
    rdz_coder *coder = job->coder;
    rdz_blocks_model *model = job->model;
    job->misses++;
    bool same_length = false;
    if (rdz_is_match(predicted)) {
        if (rdz_code_flag(coder, &model->is_literal, !rdz_is_match(actual)))
            return RDZ_LITERAL;
        same_length = rdz_code_flag(coder, &model->same_length, actual.length == predicted.length);
    }
    uint32_t length = same_length ? predicted.length : code_match_length(job, actual.length);

    uint32_t distance = rdz_matcher_nearest(job->matcher, length);
    bool is_nearest = false;
    if (distance)
        is_nearest = rdz_code_flag(coder, &model->is_nearest, actual.distance == distance);
    if (!is_nearest)
        distance = 1 + rdz_code_bits(coder, actual.distance - 1U, RDZ_DISTANCE_BITS);
    return (rdz_token){(uint16_t)length, (uint16_t)distance};
}

/* Searching for matches takes most of the time, and the proof of the recipe will search again. So
 * once a writer has had no miss for a while, the encoder may assume that it will have none. */
static bool can_skip_prediction(const blocks_job *job)
{
    return job->packer->trusts_predictions && !job->misses &&
           job->in.bit / 8 > job->in.size / CHECKED_PART;
}

/* Codes the block's next token, which may be its end. */
static rdz_token code_token(blocks_job *job)
{
    rdz_blocks_model *model = job->model;
    rdz_matcher *matcher = job->matcher;
    rdz_token actual = RDZ_END_TOKEN;
    if (rdz_coder_encodes(job->coder))
        actual = rdz_read_token(&job->in, &job->codes);
    if (matcher->at == matcher->size)
        return RDZ_END_TOKEN;
    /* Writers end a block when their buffer is full, so most blocks have as many tokens. */
    bool full = job->length == model->block_tokens;
    if (rdz_code_flag(job->coder, &model->block_ends[full], rdz_is_end(actual)))
        return RDZ_END_TOKEN;

    rdz_token predicted = actual;
    if (!can_skip_prediction(job))
        predicted = rdz_matcher_predict(matcher, job->counts.literals);
    int token_class = rdz_clamp(predicted.length - RDZ_MIN_MATCH + 1, 0, RDZ_TOKEN_CLASSES - 1);
    if (rdz_code_flag(job->coder, &model->token_holds[token_class],
                      rdz_same_token(actual, predicted)))
        return predicted;
    return code_miss(job, actual, predicted);
}

static void count_symbols(blocks_job *job, rdz_token token)
{
    if (rdz_is_match(token)) {
        job->counts.literals[rdz_split_length(token.length).symbol]++;
        job->counts.distances[rdz_split_distance(token.distance).symbol]++;
    } else {
        job->counts.literals[job->matcher->data[job->matcher->at]]++;
    }
}

/* Codes tokens until the block ends, or the encoder gives up. */
static ridgez_status code_tokens(blocks_job *job)
{
    rdz_matcher *matcher = job->matcher;
    uint64_t max_tokens = 8 * rdz_packer_bytes_left(job->packer); /* each takes a bit at least */
    job->counts = (rdz_symbol_counts){.literals[RDZ_END_OF_BLOCK] = 1};
    rdz_matcher_start_block(matcher);
    for (job->length = 0;; job->length++) {
        rdz_token token = code_token(job);
        if (rdz_is_end(token))
            return RIDGEZ_OK;
        if (token.length > matcher->size - matcher->at || job->length == max_tokens)
            return RIDGEZ_ERROR_DAMAGED;
        if (rdz_coder_encodes(job->coder)) {
            if (job->misses > job->allowed_misses + job->in.bit / BITS_PER_FREE_MISS) {
                job->gave_up = true;
                return RIDGEZ_OK;
            }
        } else {
            if (!ARRAY_RESERVE(job->tokens, job->token_capacity, job->length + 1))
                return RIDGEZ_ERROR_MEMORY;
            job->tokens[job->length] = token;
        }
        count_symbols(job, token);
        rdz_matcher_take(matcher, token);
    }
}

static ridgez_status code_compressed_block(blocks_job *job, uint32_t type)
{
    rdz_matcher *matcher = job->matcher;
    if (type == RDZ_BLOCK_FIXED)
        rdz_fixed_codes(&job->codes);
    else if (rdz_coder_encodes(job->coder))
        rdz_read_block_header(&job->in, &job->codes);
    ridgez_status status = code_tokens(job);
    if (status || job->gave_up)
        return status;
    if (matcher->at < matcher->size) /* the last block says nothing about the writer's buffer */
        job->model->block_tokens = job->length;
    if (type == RDZ_BLOCK_FIXED)
        return RIDGEZ_OK;
    bool valid = rdz_code_block_header(job->coder, &job->model->header, matcher->libdeflate,
                                       &job->counts, &job->codes);
    return valid ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

/* A stored block is predicted to be as long as it can be. */
static ridgez_status code_stored_block(blocks_job *job)
{
    uint32_t left = job->matcher->size - job->matcher->at;
    uint32_t predicted = left < MAX_STORED_LENGTH ? left : MAX_STORED_LENGTH;
    job->in.bit += rdz_bits_to_byte(job->in.bit);
    uint32_t actual = rdz_read_low_bits(&job->in, STORED_LENGTH_BITS);
    job->length = rdz_correct(job->coder, &job->model->stored_length_holds, actual, predicted,
                              STORED_LENGTH_BITS);
    job->in.bit += STORED_LENGTH_BITS + 8 * (uint64_t)job->length; /* NLEN, and the bytes */
    if (job->length > left)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_matcher_skip(job->matcher, job->length);
    return RIDGEZ_OK;
}

/* Writes the block that was just decoded, which stands for `bytes`. */
static void emit_block(blocks_job *job, uint32_t type, bool final, const uint8_t *bytes)
{
    rdz_packer *packer = job->packer;
    rdz_emit_low_bits(packer, final, 1);
    rdz_emit_low_bits(packer, type, RDZ_BLOCK_TYPE_BITS);
    if (type == RDZ_BLOCK_STORED) {
        rdz_emit_low_bits(packer, 0, rdz_bits_to_byte(packer->bit_count));
        rdz_emit_low_bits(packer, job->length, STORED_LENGTH_BITS);
        rdz_emit_low_bits(packer, (uint16_t)~job->length, STORED_LENGTH_BITS);
        rdz_emit_bytes(packer, bytes, job->length);
        return;
    }
    if (type == RDZ_BLOCK_DYNAMIC)
        rdz_emit_block_header(packer, &job->codes);
    rdz_emit_tokens(packer, &job->codes, job->tokens, job->length, bytes);
}

static ridgez_status code_block(blocks_job *job, bool *final)
{
    rdz_blocks_model *model = job->model;
    const rdz_matcher *matcher = job->matcher;
    const uint8_t *bytes = matcher->data + matcher->at;
    bool actual_final = rdz_read_low_bits(&job->in, 1);
    uint32_t actual_type = rdz_read_low_bits(&job->in, RDZ_BLOCK_TYPE_BITS);
    uint32_t type = rdz_correct(job->coder, &model->same_type, actual_type, model->block_type,
                                RDZ_BLOCK_TYPE_BITS);
    model->block_type = type;
    if (type > RDZ_BLOCK_DYNAMIC)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status status =
        type == RDZ_BLOCK_STORED ? code_stored_block(job) : code_compressed_block(job, type);
    if (status || job->gave_up)
        return status;

    /* Empty blocks may follow the last byte, as they do after a flush. */
    if (matcher->at == matcher->size)
        *final = rdz_code_flag(job->coder, &model->is_final, actual_final);
    if (rdz_coder_encodes(job->coder))
        return job->in.bit / 8 > job->in.size ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
    emit_block(job, type, *final, bytes);
    return rdz_packer_overflows(job->packer) ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}

static ridgez_status code_blocks(blocks_job *job, const rdz_deflate_stream *stream,
                                 uint32_t writer_id)
{
    rdz_packer *packer = stream->packer;
    rdz_blocks_model *model = stream->model;
    job->packer = packer;
    job->coder = packer->coder;
    job->model = model;
    job->matcher = stream->matcher;
    job->in = (rdz_bit_reader){packer->actual, packer->actual_size, RDZ_ZLIB_HEADER_BITS};

    model->writer_id = rdz_correct(job->coder, &model->same_writer, writer_id, model->writer_id,
                                   RDZ_WRITER_ID_BITS);
    if ((model->writer_id & RDZ_WRITER_ROW_MASK) >= RDZ_DEFLATE_WRITERS)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_matcher_start(job->matcher, model->writer_id, stream->window, stream->rows);
    ridgez_status status = RIDGEZ_OK;
    bool final = false;
    while (!status && !final && !job->gave_up)
        status = code_block(job, &final);
    return status;
}

ridgez_status rdz_decode_blocks(const rdz_deflate_stream *stream)
{
    blocks_job job = {0};
    ridgez_status status = code_blocks(&job, stream, 0);
    free(job.tokens);
    return status;
}

ridgez_status rdz_encode_blocks(const rdz_deflate_stream *stream, uint32_t writer_id,
                                uint32_t allowed_misses, rdz_writer_fit *fit)
{
    blocks_job job = {.allowed_misses = allowed_misses};
    ridgez_status status = code_blocks(&job, stream, writer_id);
    *fit = (rdz_writer_fit){
        .gave_up = job.gave_up, .bytes_coded = stream->matcher->at, .bits_read = job.in.bit};
    free(job.tokens);
    return status;
}
