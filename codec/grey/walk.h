/* The one walk over the pixels of a grey page, a row at a time. Encoding, decoding and training
 * all use it.
 *
 * It sees levels: the ranks of the samples among those that the page uses. A value is a level with
 * GREY_VALUE_BITS fraction bits. */
#ifndef RDZ_GREY_WALK_H
#define RDZ_GREY_WALK_H

#include "codec/coder/symbols.h"
#include "codec/grey/fit.h"
#include "codec/grey/refine.h"

enum {
    GREY_MARGIN = 5, /* no neighbour lies further away along either axis */
    GREY_FLAT_FLAGS = 8
};

/* What a sensor adds to every print, at one pixel, in units of GREY_ONE. */
typedef struct {
    int16_t bias;   /* the mean residual */
    int16_t spread; /* how much larger than usual the residual is */
} grey_mark;

/* What the walk knows besides the pixels so far. Each plane may be NULL. It points at its first
 * pixel, and can be read GREY_MARGIN pixels beyond every edge. */
typedef struct {
    const uint16_t *mate; /* another print, warped, in levels */
    const grey_mark *pattern;
    ptrdiff_t mate_stride, pattern_stride;
} grey_sides;

/* Running means along a column or a row. */
typedef struct {
    int32_t bias, spread; /* of residuals, and of their sizes less GREY_ONE */
    int32_t error;        /* of the sizes of errors, in values */
} grey_trend;

typedef struct grey_walk grey_walk;

/* Codes the row's levels, or without a coder only learns from them. */
typedef void grey_kernel(grey_walk *walk, rdz_coder *coder, uint16_t *levels);

grey_kernel rdz_grey_kernel_c, rdz_grey_kernel_avx2, rdz_grey_kernel_neon;

struct grey_walk {
    /* The caller sets these. */
    grey_network *network;
    uint32_t width;
    int32_t top;   /* the highest level, at least 1 */
    int32_t first; /* the level of the first pixel */
    bool refining; /* in contexts of exact values */
    grey_sides sides;
    float *costs; /* if set, gets a row's bits by pixel; the coder must count ideal bits */
    int64_t loss; /* gathers the nats of the pixels that it learns from, times GREY_ONE */

    grey_kernel *kernel;
    grey_curves curves;
    uint32_t y;
    ptrdiff_t stride;
    int32_t *values, *errors; /* this row, with GREY_MARGIN rows above it */
    uint8_t *calm;            /* by column: whether the pixels above and nearby are all equal */
    grey_trend *columns, row;
    grey_fit fits[GREY_MAX_FITS], row_fit, side_fit;
    rdz_flag flat_flags[GREY_FLAT_FLAGS];
    int32_t flat_value;
    unsigned unlearnt; /* pixels since the last that joined a batch */
    uint32_t *uses;    /* by level, how many modelled pixels had it */
    int32_t rare_level, rare_x, other_level;
    grey_refiner refiner;
    void *memory;
};

/* Each is fitted to what the fits before it miss: one from the neighbours and their errors, and one
 * from the side inputs. */
static const grey_fit_design grey_row_fit = {16, 4, 6}, grey_side_fit = {8, 4, 6};

/* Takes a walk that is zeroed but for what the caller sets. */
ridgez_status rdz_grey_walk_start(grey_walk *walk);
/* A decoder's levels are written, and all others are read. The coder may be NULL. */
void rdz_grey_walk_row(grey_walk *walk, rdz_coder *coder, uint16_t *levels);
void rdz_grey_walk_free(grey_walk *walk);

#endif
