/* A layout says how a file holds the pixels of a page. A region is the part of the page that one
 * piece holds, with the rows that the stages of that piece work on. */
#ifndef RDZ_RECIPE_LAYOUT_H
#define RDZ_RECIPE_LAYOUT_H

#include "codec/recipe/packings/packing.h"

/* The numbers are part of the format. Both PNG filters also cut the packed bytes into chunks. */
typedef enum {
    RDZ_FILTER_NONE,
    RDZ_FILTER_DIFFERENCE, /* TIFF's predictor 2 */
    RDZ_FILTER_PNG,
    RDZ_FILTER_ADAM7 /* that of an interlaced PNG */
} rdz_filter_number;

enum {
    RDZ_MAX_SAMPLE_BITS = 16,
    RDZ_MAX_CHANNELS = 4,
    RDZ_MAX_PASSES = 7
};

/* Even the yes-or-no members are 32 bits wide, so that layouts can be compared by memcmp. */
typedef struct {
    uint32_t page;          /* its index among the image's pages */
    uint32_t packing;       /* an rdz_packing_number */
    uint32_t filter;        /* an rdz_filter_number */
    uint32_t depth;         /* the bits in a sample */
    uint32_t channels;      /* the samples in a pixel; 1 if each channel is a plane of its own */
    uint32_t word_aligned;  /* rows are padded to four bytes */
    uint32_t little_endian; /* 16-bit samples have their low byte first */
    uint32_t low_bit_first; /* the packed bytes have their bits reversed */
    /* These lead from a pixel's place in the file to its place in the page, in this order. */
    uint32_t transposed, mirrored, upside_down;
    uint32_t tile_width;  /* 0 for strips, which are as wide as the page */
    uint32_t tile_height; /* of a tile or a strip; 0 for the page's height */
} rdz_piece_layout;

static inline bool rdz_is_png_layout(const rdz_piece_layout *layout)
{
    return layout->filter >= RDZ_FILTER_PNG;
}

/* Codes all of a layout but its page. An encoder passes the actual layout, and a decoder gets it.
 * Returns false if the format does not allow it. */
bool rdz_code_layout(rdz_coder *coder, rdz_piece_layout *layout);

/* A grid of evenly spaced pixels, and the rows that hold them. An interlaced PNG has up to seven
 * passes. Any other piece has one, with all of its pixels. */
typedef struct {
    uint32_t x, y; /* of the first pixel, in the file's orientation */
    uint32_t x_step, y_step;
    uint32_t columns, rows;
    size_t row_size; /* in bytes, with padding */
    size_t stride;   /* one more in a PNG, whose rows have their filter type at index -1 */
    uint8_t *first_row;
} rdz_row_pass;

typedef struct {
    const ridgez_image *page;
    const rdz_piece_layout *layout;
    uint32_t page_width,
        page_height;  /* in the file's orientation; a tile may stick out past them */
    uint64_t samples; /* how many the rows hold */
    rdz_row_pass passes[RDZ_MAX_PASSES];
    unsigned pass_count;
    size_t max_row_size; /* of any pass */
    rdz_rows rows;       /* those of all the passes, one after another */
} rdz_region;

static inline uint8_t *rdz_pass_row(const rdz_row_pass *pass, uint32_t index)
{
    return pass->first_row + index * pass->stride;
}

/* Works out the region of a page's strip or tile, without making its rows. Returns false if the
 * page has no such strip or tile, or if its rows would take 2 GiB or more. */
bool rdz_locate_region(rdz_region *region, const ridgez_image *page, const rdz_piece_layout *layout,
                       uint32_t index);

/* Makes zeroed rows. The caller frees rows.data. */
ridgez_status rdz_allocate_rows(rdz_region *region);

#endif
