/* The residual of a given map: how far the rows that are coded are from explaining it.
 *
 * A cell's direction is the mean of the gradients around it, in the rows to come as well as in
 * those above. So if the gradients above lean to one side of that direction, those to come must
 * lean to the other. That tells of the very next edges, which the direction alone does not. The
 * gradients are summed here much as lib/print/flow.c sums them, but in integers and only over
 * finished rows. A smoother map from another tool leaves less to be learned in this way.
 *
 * The format fixes the arithmetic. */
#ifndef RDZ_RESIDUAL_H
#define RDZ_RESIDUAL_H

#include "codec/bilevel/context/shape.h"

#include <string.h>

enum {
    /* A step is told of so many cells in its column: two above its own, that one, and one below. */
    RDZ_RESIDUAL_CELLS = 4,
    RDZ_GRADIENT_REACH = 3, /* pixels on each side of a gradient that it depends on */
    /* These rings have a power of two for their length. */
    RDZ_FILTERED_ROWS = 8,
    RDZ_UNSETTLED_ROWS = RDZ_GRADIENT_REACH + 1,
    RDZ_BANDS = 8
};

/* The features of a column of cells. The lean is the angle from a cell's direction to that of the
 * gradients so far, and the pull is the same as a vector. */
typedef struct {
    uint8_t lean[RDZ_RESIDUAL_CELLS];
    uint8_t support[RDZ_RESIDUAL_CELLS]; /* how much of the gradients agrees with the direction */
    uint8_t pull_x[RDZ_RESIDUAL_CELLS], pull_y[RDZ_RESIDUAL_CELLS];
} rdz_residual_column;

/* Sums of squared gradients, with one for each column of cells. Like an rdz_direction, such a sum
 * is a vector at twice the ridges' angle. */
typedef struct {
    int32_t *x, *y;
} rdz_gradient_sums;

/* A zeroed struct stands for no given map. */
typedef struct {
    const rdz_omap *map;
    /* The last rows of pixels, each filtered across in two ways. */
    int16_t *smoothed[RDZ_FILTERED_ROWS], *sloped[RDZ_FILTERED_ROWS];
    /* What each of the last rows of pixels has added to its band. That changes until all the rows
     * that its gradients depend on are finished. */
    rdz_gradient_sums unsettled[RDZ_UNSETTLED_ROWS];
    rdz_gradient_sums bands[RDZ_BANDS]; /* for each of the last rows of cells */
    rdz_gradient_sums scratch;          /* with a margin of zeros */
    int16_t *pixels;                    /* a row, unpacked, with a margin */
    rdz_residual_column *columns;       /* for the current row, with a neutral one on each side */
    void *memory;
} rdz_residual;

/* The map must outlast the residual. */
ridgez_status rdz_residual_create(rdz_residual *residual, const rdz_omap *map);
void rdz_residual_free(rdz_residual *residual);

/* Takes each finished row in turn, packed and with margins, and works out the features of the next.
 */
void rdz_residual_add_row(rdz_residual *residual, const uint8_t *row, uint32_t y);

/* Writes those of a column of cells, and then the leans of the columns to its left and right. */
RDZ_INLINE void rdz_residual_features(const rdz_residual *residual, size_t column,
                                      uint8_t *features)
{
    const rdz_residual_column *own = residual->columns + column;
    memcpy(features, own, sizeof *own);
    features += sizeof *own;
    memcpy(features, own[-1].lean, RDZ_RESIDUAL_CELLS);
    memcpy(features + RDZ_RESIDUAL_CELLS, own[1].lean, RDZ_RESIDUAL_CELLS);
}

#endif
