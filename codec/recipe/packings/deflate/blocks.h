/* Codes the blocks of one Deflate stream, as corrections to the predictions for one writer. */
#ifndef RDZ_DEFLATE_BLOCKS_H
#define RDZ_DEFLATE_BLOCKS_H

#include "codec/recipe/packings/deflate/predict.h"

enum {
    RDZ_TOKEN_CLASSES = 4 /* a prediction is a literal, a match of 3 bytes, of 4, or of more */
};

/* What is learnt from stream to stream. An encoder restores it when it gives up on a writer. */
typedef struct {
    /* Each of these is predicted to be what it last was. */
    uint32_t writer_id, block_type, block_tokens;
    rdz_flag same_writer, same_type;

    rdz_flag stored_length_holds, is_final;
    rdz_flag block_ends[2]; /* by whether the block has reached block_tokens */
    rdz_flag token_holds[RDZ_TOKEN_CLASSES];

    /* These describe the actual token after a miss, which is a prediction that did not hold. */
    rdz_flag is_literal, same_length, is_nearest;
    rdz_flag length_tree[RDZ_MAX_MATCH - RDZ_MIN_MATCH + 1];

    rdz_block_header_model header;
} rdz_blocks_model;

/* One stream, in either direction. */
typedef struct {
    rdz_packer *packer;
    const rdz_rows *rows;
    uint32_t window; /* the size that the zlib header states */
    rdz_blocks_model *model;
    rdz_matcher *matcher;
} rdz_deflate_stream;

/* Writes the blocks to the packer. */
ridgez_status rdz_decode_blocks(const rdz_deflate_stream *stream);

/* How well a writer predicted the actual stream. */
typedef struct {
    bool gave_up;         /* it had too many misses, and the code is unfinished */
    uint32_t bytes_coded; /* of the uncompressed data */
    uint64_t bits_read;   /* of the actual stream, with its header */
} rdz_writer_fit;

/* Codes the packer's actual blocks by the predictions for a writer. It gives up as soon as the
 * misses exceed `allowed_misses`, plus one for each KiB of the stream that it has read. */
ridgez_status rdz_encode_blocks(const rdz_deflate_stream *stream, uint32_t writer_id,
                                uint32_t allowed_misses, rdz_writer_fit *fit);

#endif
