/* The walk over the pixels of a grey page, a row at a time, and all that it remembers of them.
 *
 * Encoding, decoding and training all use this one walk, so they cannot drift apart. It keeps only
 * the last few rows, so its memory grows with the page's width alone. row.h has its loop. */
#ifndef RDZ_GREY_WALK_H
#define RDZ_GREY_WALK_H

#include "codec/coder/symbols.h"
#include "codec/grey/cells.h"
#include "codec/grey/refine.h"

/* The side information: what is known besides the pixels so far. Either kind may be NULL. */
typedef struct {
    /* The reference, warped onto the page and in its ranks. This points at the first pixel, and can
     * be read GREY_MARGIN pixels beyond every edge. */
    const uint16_t *reference;
    ptrdiff_t reference_stride;
    const struct rdz_pattern *pattern; /* of the page's size; see v2/pattern.h */
} grey_sides;

static inline const uint16_t *grey_reference_row(const grey_sides *sides, uint32_t y)
{
    return sides->reference + (ptrdiff_t)y * sides->reference_stride;
}

/* Running means along one column or row, which show a line that the sensor reads differently. They
 * are of RESIDUALS: what the linear prediction missed, over the unit of error. */
typedef struct {
    int32_t bias;   /* the mean residual */
    int32_t spread; /* the mean size of a residual, less 1 */
} grey_trend;

enum {
    /* Each running mean forgets one part in 2^bits with each pixel. */
    GREY_COLUMN_MEMORY_BITS = 5,
    GREY_ROW_MEMORY_BITS = 4,
    GREY_RECENT_BITS = 6,
    GREY_GAP_MEMORY_BITS = 8,

    GREY_ROWS = GREY_MARGIN + 1, /* that the walk keeps */
    GREY_FLAT_CONTEXTS = 8,
    GREY_COPIED_CONTEXTS = 16
};

typedef struct grey_walk grey_walk;

/* The loop over a row, compiled for one instruction set. */
typedef void grey_kernel(grey_walk *walk, rdz_coder *coder, uint16_t *ranks);

grey_kernel rdz_grey_kernel_c, rdz_grey_kernel_avx2, rdz_grey_kernel_neon;

struct grey_walk {
    /* The caller sets these, and zeroes the rest. */
    grey_design_id design;
    learn_network *network; /* of that design; in training, many walks share one */
    uint32_t width;
    int32_t top;   /* the highest rank, at least 1 */
    int32_t first; /* the rank that stands in for the neighbours that the first pixels lack */
    bool may_refine;
    grey_sides sides;
    bool scales_reference; /* as ridgez 0.2.0 did; see v2/scaled.h */
    bool is_near_copy;     /* see near_copy.h */

    /* For the caller. */
    /* So many low bits of each rank are coded by refine.h, if it may refine. The others are coded
     * in a single step. It may change between rows. */
    unsigned refined_bits;
    float *costs; /* if set, gets the bits of each pixel of a row; the coder must count them */
    int64_t loss; /* gathers the nats, with LEARN_ONE_BITS, of the pixels that the network learns */
    uint32_t y;   /* the next row */

    /* Fixed at the start. */
    grey_kernel *kernel;
    learn_curves curves;
    learn_unit range; /* its size is the value of the highest rank */
    bool has_sides;
    void *memory;

    /* This row, and then each one further up, with GREY_MARGIN more columns on either side. An
     * error is the pixel's value less the mean of its mixture. */
    int32_t *values[GREY_ROWS], *errors[GREY_ROWS];

    /* By column: whether the pixel of this row, and of the one above, is copied. */
    uint8_t *copied, *copied_above;
    rdz_flag copied_flags[GREY_COPIED_CONTEXTS];

    /* Flat areas. */
    uint8_t *uniform; /* by column: whether the ten nearest pixels in the rows above are equal */
    rdz_flag flat_flags[GREY_FLAT_CONTEXTS];
    int32_t flat_value; /* of the last pixel that a flag settled */

    /* The linear predictors, and running means of what was missed. */
    grey_fit fits[GREY_MAX_FITS], row_fit, side_fit;
    grey_trend *columns, row;
    int32_t *column_errors; /* by column: the mean size of the errors nearby */
    int32_t recent_errors;  /* the mean size of the latest errors, times 2^GREY_RECENT_BITS */
    int64_t recent_gaps; /* the mean of the latest gaps (sides.h), times 2^GREY_GAP_MEMORY_BITS */

    unsigned phase; /* the pixels that the network has predicted, modulo the design's interval */
    grey_refiner refiner;
};

/* A walk may be freed even if this fails, or was never called. */
ridgez_status rdz_grey_walk_start(grey_walk *walk);

/* Takes the next row. An encoder reads the ranks, and a decoder writes them. With no coder, the
 * walk reads them only to train the network. */
void rdz_grey_walk_row(grey_walk *walk, rdz_coder *coder, uint16_t *ranks);

void rdz_grey_walk_free(grey_walk *walk);

#endif
