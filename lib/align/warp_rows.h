/* Evaluates a warp, one row of X at a time: where in Y does each pixel of the row lie?
 *
 * The field is costly, so a position is computed only at every fourth column, a knot. Between the
 * knots, the positions are interpolated. All of this arithmetic is part of the stream format. */
#ifndef RDZ_WARP_ROWS_H
#define RDZ_WARP_ROWS_H

#include "lib/align/warp.h"

enum {
    RDZ_WARP_POSITION_BITS = 8, /* fraction bits of a position in Y */
    RDZ_WARP_KNOT_BITS = 2,
    RDZ_WARP_KNOT = 1 << RDZ_WARP_KNOT_BITS, /* the columns from one knot to the next */
    /* A run is so many pixels of a row, which are warped together in vector code. A row is rounded
     * up to whole runs. The format does not depend on this number. */
    RDZ_WARP_RUN = 64
};

typedef struct {
    const rdz_warp *warp;
    uint32_t x_size[2], y_size[2]; /* each a width and a height */
    size_t knots;                  /* in a row */
    int32_t *cosines;              /* for each x frequency, its cosine at each knot */
    int64_t *field;                /* room for the field along one axis, at each knot */
    int32_t *positions[2];         /* of each knot of the current row, by axis */
} rdz_warp_rows;

/* Free the rows even if this fails. */
ridgez_status rdz_warp_rows_create(rdz_warp_rows *rows, const rdz_warp *warp, uint32_t x_width,
                                   uint32_t x_height, uint32_t y_width, uint32_t y_height);
void rdz_warp_rows_free(rdz_warp_rows *rows);

/* Makes a row the current one, by computing the positions of its knots. */
void rdz_warp_rows_select(const rdz_warp_rows *rows, uint32_t row);

/* Writes one coordinate of the positions of a run. The run is in the current row, and starts at the
 * column `first`, which is a multiple of RDZ_WARP_RUN. */
static inline void rdz_warp_run(const rdz_warp_rows *rows, int axis, uint32_t first,
                                int32_t *restrict positions)
{
    const int32_t *knots = rows->positions[axis] + first / RDZ_WARP_KNOT;
    for (int knot = 0; knot < RDZ_WARP_RUN / RDZ_WARP_KNOT; knot++) {
        int32_t gap = knots[knot + 1] - knots[knot];
#pragma GCC unroll 4
        for (int i = 0; i < RDZ_WARP_KNOT; i++)
            positions[knot * RDZ_WARP_KNOT + i] = knots[knot] + (gap * i >> RDZ_WARP_KNOT_BITS);
    }
}

#endif
