/* A piece is a stretch of a file that holds pixels: a raster, a strip, a tile, or PNG chunks.
 *
 * Once its layout and its place are coded (layout.c), a piece is rebuilt in four stages:
 *
 *     1. rows      rows.c      the page's pixels become the file's samples, with padding
 *     2. filter    filter.c    PNG's filters, or TIFF's predictor and byte order
 *     3. packing   packings/   the rows are compressed
 *     4. wrapping  piece.c     the bits of each byte are reversed, or the bytes cut into chunks
 *
 * Wherever the writer had a choice, a stage predicts it and codes a correction (correct.h). Encoder
 * and decoder run the same stages. The encoder first takes the piece backwards through them, from
 * the file's bytes to the unfiltered rows, so that it knows the actual value of every choice. */
#ifndef RDZ_PIECE_H
#define RDZ_PIECE_H

#include "codec/recipe/stages.h"

typedef struct {
    size_t offset, size; /* in the file; the size may include bytes that follow the pixels */
    rdz_piece_layout layout;
    uint32_t index; /* of its strip or tile */
} rdz_piece;

/* What either direction carries from one piece to the next. */
typedef struct {
    rdz_coder *coder;
    bool trusts_predictions; /* as in rdz_packer */
    const ridgez_image **pages;
    size_t page_count;
    uint64_t samples_left; /* bounds the work that a hostile recipe can ask for */

    /* A piece is predicted to have the layout of the one before it, and the next index. */
    bool has_layout;
    rdz_piece_layout layout;
    uint32_t next_index;
    rdz_flag same_layout, is_next_page, is_next_index;

    /* The models of the four stages. */
    rdz_row_model row_model;
    rdz_filter_model filter_model;
    void *packing_models[RDZ_PACKINGS]; /* each is made when it is first needed */
    uint32_t chunk_size;
    rdz_flag chunk_size_holds;
} rdz_piece_coder;

/* Free it even if this fails. */
ridgez_status rdz_piece_coder_start(rdz_piece_coder *pieces, rdz_coder *coder,
                                    const ridgez_image *image);
void rdz_piece_coder_free(rdz_piece_coder *pieces);

/* Codes a piece of `file`, and tells how many of its bytes the code rebuilds. RIDGEZ_ERROR_DAMAGED
 * if the piece is not what its layout says. */
ridgez_status rdz_piece_encode(rdz_piece_coder *pieces, const rdz_piece *piece, const uint8_t *file,
                               size_t *size);

/* Rebuilds the next piece in `bytes`, and tells its size. */
ridgez_status rdz_piece_decode(rdz_piece_coder *pieces, uint8_t *bytes, size_t room, size_t *size);

#endif
