/* WSQ's wavelet transform in 16-bit integers, for one subband at a time.
 *
 * The model only predicts by it, so it need not be as exact as a reader's. But it is part of the
 * format, and gives the same numbers on every CPU: each product is rounded, and sums wrap. */
#ifndef RDZ_WSQ_TRANSFORM_H
#define RDZ_WSQ_TRANSFORM_H

#include "lib/base/integer.h"
#include "lib/image/wsq/frame.h"
#include "lib/image/wsq/tree.h"

enum {
    WSQ_VALUE_BITS = 3,   /* fraction bits of a pixel or a coefficient, as the file scales them */
    WSQ_FILTER_BITS = 15, /* of a filter's weight */
    WSQ_USED_TAPS = 16,   /* of a filter's half; any further ones are ignored */
    WSQ_PHASES = 2,       /* the even samples and the odd ones */

    WSQ_LANES = 32,                   /* loops take so many values at once, even past a row's end */
    WSQ_ROW_MARGIN = WSQ_LANES,       /* values on each side of a row, for a filter to reach into */
    WSQ_RING_ROWS = 2 * WSQ_USED_TAPS /* as many as a filter spans */
};

typedef struct {
    int width, height;
    ptrdiff_t stride; /* at least the width, rounded up to a multiple of WSQ_LANES */
    int16_t *values;
} wsq_plane;

static inline int16_t *wsq_row(const wsq_plane *plane, int y)
{
    return plane->values + y * plane->stride;
}

/* A plane of a region's size that lies in `values`. */
static inline wsq_plane wsq_plane_for(rdz_wsq_region region, int16_t *values)
{
    const ptrdiff_t stride = (ptrdiff_t)rdz_round_up((unsigned)region.width, WSQ_LANES);
    return (wsq_plane){region.width, region.height, stride, values};
}

/* The bytes that such a plane takes. */
static inline size_t wsq_plane_size(rdz_wsq_region region)
{
    return rdz_round_up((unsigned)region.width, WSQ_LANES) * sizeof(int16_t) *
           (size_t)region.height;
}

/* A filter's weights, and where each applies. */
typedef struct {
    int count;
    int offsets[2 * WSQ_USED_TAPS];
    int16_t weights[2 * WSQ_USED_TAPS];
} wsq_taps;

typedef struct {
    rdz_wsq_tree tree;
    bool odd_filters;
    /* Coefficient k of a band is a sum over the samples 2k + offset. */
    wsq_taps analysis[RDZ_WSQ_BANDS];
    /* A band adds to sample 2k + phase a sum over its coefficients k + offset. */
    wsq_taps synthesis[RDZ_WSQ_BANDS][WSQ_PHASES];

    int16_t *between[RDZ_WSQ_MAX_DEPTH]; /* room for a region of each depth but 0 */
    int16_t *ring;                       /* room for the latest rows that a column filter reads */
    int16_t *line, *phases[WSQ_PHASES];  /* room for one row, and for its even and odd samples */
    void *memory;
} wsq_transform;

/* The region of lowest frequencies at a depth below RDZ_WSQ_MAX_DEPTH. No other there is larger. */
static inline rdz_wsq_region wsq_lowest_region(const wsq_transform *transform, int depth)
{
    return transform->tree.splits[depth].region;
}

/* filters.c */

/* Gives a decimal with so many fraction bits, up to 16, rounded and at most INT32_MAX. */
int32_t rdz_wsq_fixed(wsq_decimal number, int bits);

/* A failed transform may be freed too. */
ridgez_status rdz_wsq_transform_create(wsq_transform *transform, const wsq_frame *frame);
void rdz_wsq_transform_free(wsq_transform *transform);

/* transform.c */

/* Writes row y of a picture. It may write on to the next multiple of WSQ_LANES. */
typedef void wsq_row_maker(const void *context, int y, int16_t *row);

/* In both, the picture is the region of lowest frequencies at some depth, and the node lies below
 * it in the tree. The node must not be empty. */

/* Filters a picture down to the node's values. It asks for each of the picture's rows once, when it
 * needs it, so that a large picture need never be in memory. */
void rdz_wsq_analyse(const wsq_transform *transform, wsq_row_maker *make_row, const void *context,
                     int depth, const rdz_wsq_node *node, const wsq_plane *values);

/* Adds to the picture what the node's values make. */
void rdz_wsq_add_synthesis(const wsq_transform *transform, const wsq_plane *picture, int depth,
                           const rdz_wsq_node *node, const wsq_plane *values);

#endif
