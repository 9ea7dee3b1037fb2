/* A piece is a stretch of a file that holds pixels: a raster, a strip, a tile, the data of a PNG.
 *
 * To rebuild one, rows.c lays a page's pixels out as the file has them, filter.c filters the rows,
 * and a packing compresses them. Wherever a writer has a choice, each stage predicts what the usual
 * writer does, and codes a correction. Encoder and decoder run the same stages. The encoder first
 * unpacks the piece, so it knows the actual value of every choice. */
#ifndef RDZ_PIECE_H
#define RDZ_PIECE_H

#include "codec/recipe/packing.h"

/* The numbers are part of the format. */
typedef enum {
    RDZ_FILTER_NONE,
    RDZ_FILTER_DIFFERENCE, /* TIFF's predictor 2 */
    RDZ_FILTER_PNG,        /* these two also cut the packed bytes into IDAT chunks */
    RDZ_FILTER_ADAM7
} rdz_filter_number;

enum {
    RDZ_MAX_DEPTH = 16,
    RDZ_MAX_CHANNELS = 4,
    RDZ_MAX_PASSES = 7,
    RDZ_PNG_FILTERS = 5
};

/* How a file holds a page, or one plane of it. */
typedef struct {
    uint32_t page, packing, filter;
    uint32_t depth, channels;
    uint32_t word_aligned;                      /* rows are padded to four bytes */
    uint32_t little_endian;                     /* of 16-bit samples */
    uint32_t low_bit_first;                     /* of the packed bytes */
    uint32_t transposed, mirrored, upside_down; /* from the file to the page, in this order */
    uint32_t tile_width;                        /* 0 for strips */
    uint32_t tile_height;                       /* 0 for the page's */
} rdz_piece_layout;

typedef struct {
    size_t offset, size; /* the size may include bytes that follow the pixels */
    rdz_piece_layout layout;
    uint32_t index; /* of its strip or tile */
} rdz_piece;

/* Evenly spaced pixels, in the file's orientation. Only an interlaced piece has several passes. */
typedef struct {
    uint32_t x, y, x_step, y_step, columns, rows;
    size_t stride;
    uint8_t *first_row; /* under a PNG filter, each row has its filter type at index -1 */
} rdz_row_pass;

/* The unpacked bytes of a piece. */
typedef struct {
    const ridgez_image *page;
    uint32_t width, height; /* the page's, in the file's orientation */
    rdz_row_pass passes[RDZ_MAX_PASSES];
    unsigned pass_count;
    rdz_rows rows;
} rdz_region;

typedef struct {
    bool stale; /* it repeats the last tile, whose buffer the writer did not clear */
    uint8_t byte;
    rdz_flag as_predicted;
} rdz_padding_model;

/* What is known of the samples that stand for a page's values, and of the padding. */
typedef struct {
    uint8_t *known;    /* by value */
    uint16_t *samples; /* by value and channel */
    int32_t first_value, first_level, slopes[RDZ_MAX_CHANNELS];
    uint8_t *last_tile;
    rdz_padding_model padding[2]; /* in the byte that ends the pixels; in those after it */
    rdz_flag on_line, row_exact, byte_exact[RDZ_MAX_CHANNELS];
} rdz_row_model;

typedef struct {
    rdz_flag chosen[RDZ_PNG_FILTERS][2];
} rdz_filter_model;

/* What encoder and decoder carry from piece to piece. It starts zeroed but for the first group. */
typedef struct {
    rdz_coder coder;
    bool hopeful; /* as in rdz_packer */
    const ridgez_image **pages;
    size_t page_count;
    uint64_t samples_left; /* bounds the work that a hostile recipe can ask for */

    bool has_layout;
    rdz_piece_layout layout;
    uint32_t next_index, chunk_size;
    rdz_flag same_layout, same_page, same_index, same_chunk;
    rdz_row_model row_model;
    rdz_filter_model filter_model;
    void *packing_models[RDZ_PACKINGS];
} rdz_rebuild;

static inline bool rdz_is_png_layout(const rdz_piece_layout *layout)
{
    return layout->filter >= RDZ_FILTER_PNG;
}

/* Codes the corrections of a piece of `file`, and gives the number of its bytes that they rebuild.
 * RIDGEZ_ERROR_DAMAGED if it does not unpack. */
ridgez_status rdz_piece_encode(rdz_rebuild *rebuild, const rdz_piece *piece, const uint8_t *file,
                               size_t *size);
ridgez_status rdz_piece_decode(rdz_rebuild *rebuild, uint8_t *bytes, size_t room, size_t *size);
void rdz_rebuild_free(rdz_rebuild *rebuild);

/* rows.c */
ridgez_status rdz_row_model_start(rdz_row_model *model, const ridgez_image *page,
                                  const rdz_piece_layout *layout);
void rdz_row_model_free(rdz_row_model *model);
/* Fills the region's rows, which for an encoder hold the same bytes already. */
ridgez_status rdz_code_rows(rdz_rebuild *rebuild, const rdz_region *region);

/* filter.c; both work in place. */
ridgez_status rdz_unfilter(const rdz_piece_layout *layout, const rdz_region *region);
ridgez_status rdz_code_filter(rdz_rebuild *rebuild, const rdz_region *region);

/* How many degrees of transparency a recipe tells apart. Above 8 bits only full transparency
 * counts, which keeps the table of samples small. */
static inline uint32_t rdz_transparencies(const ridgez_image *page)
{
    if (!page->appearance.alpha)
        return 1;
    return page->raster.maxval <= UINT8_MAX ? page->raster.maxval + 1U : 2;
}

/* The highest value that a recipe sees. The value of a pixel with alpha is its sample, plus
 * maxval + 1 for each degree of transparency. */
static inline uint32_t rdz_page_maxval(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return 1;
    return (page->raster.maxval + 1U) * rdz_transparencies(page) - 1;
}

#endif
