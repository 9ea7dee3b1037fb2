/* Predicts what a known Deflate writer does with given data: matcher.c the tokens that it chooses,
 * and huffman.c the codes that it builds for a block of those tokens. */
#ifndef RDZ_DEFLATE_PREDICT_H
#define RDZ_DEFLATE_PREDICT_H

#include "codec/recipe/packings/deflate/chains.h"
#include "codec/recipe/packings/deflate/writers.h"

/* A match that the writer found while looking ahead. It writes literals up to `at`, and then takes
 * up the match. When zeroed, this holds none. */
typedef struct {
    uint32_t at;
    rdz_token match;
} rdz_deferral;

/* A model of a writer, which moves through the data one token at a time. It starts zeroed. */
typedef struct {
    const rdz_deflate_writer *writer;
    bool libdeflate; /* whether that is the writer's library */
    const uint8_t *data;
    uint32_t size;
    uint32_t at;         /* where the next token starts */
    uint32_t min_length; /* of the matches that the writer takes */

    rdz_deferral deferred;
    rdz_token predicted;
    rdz_deferral proposed; /* what will be deferred if that prediction holds */

    /* libdeflate revises min_length as a block grows. */
    uint32_t block_start, next_review;

    /* The choices of zlib-ng depend on how its input arrived. */
    uint32_t feed_size; /* the bytes that it was given at a time */
    uint32_t last_at;   /* where the previous token started */

    rdz_chains chains; /* this large member comes last, since it clears itself more cheaply */
} rdz_matcher;

/* `window` is the size that the zlib header states. */
void rdz_matcher_start(rdz_matcher *matcher, uint32_t writer_id, uint32_t window,
                       const rdz_rows *rows);
void rdz_matcher_start_block(rdz_matcher *matcher);
/* Predicts the next token. The counts are those of the block's literals so far. */
rdz_token rdz_matcher_predict(rdz_matcher *matcher, const uint32_t literal_counts[RDZ_BYTE_VALUES]);
/* After a prediction: gives the distance of the nearest match of this length, or 0. */
uint32_t rdz_matcher_nearest(rdz_matcher *matcher, uint32_t length);
/* After a prediction: moves past the token that was actually written. */
void rdz_matcher_take(rdz_matcher *matcher, rdz_token token);
/* Moves past the bytes of a stored block. */
void rdz_matcher_skip(rdz_matcher *matcher, uint32_t count);

/* How often a block uses each symbol. */
typedef struct {
    uint32_t literals[RDZ_LITERAL_SYMBOLS];
    uint32_t distances[RDZ_DISTANCE_SYMBOLS];
} rdz_symbol_counts;

/* Each flag says whether a prediction about a block's header holds. */
typedef struct {
    rdz_flag length_holds[2]; /* by whether the symbol is predicted to have a word */
    rdz_flag listed_holds, run_holds, extra_holds;
} rdz_block_header_model;

/* Codes the header of a dynamic block, as corrections to what the writer would build from the
 * counts. An encoder passes the actual header in `codes`, and a decoder gets it there. Returns
 * false if a symbol that the block uses has no word. */
bool rdz_code_block_header(rdz_coder *coder, rdz_block_header_model *model, bool libdeflate,
                           const rdz_symbol_counts *counts, rdz_block_codes *codes);

#endif
