/* What a model looks at, and the terms that this folder uses.
 *
 * A plain model codes a print alone, and a channel model codes it given another. Warped to lie over
 * the first, the given print is called the reference.
 *
 * The network runs once for each step of a few pixels in a row, which is called a forecast. It
 * reads the context: the pixels already coded around the step, a line of bits for each row. It also
 * reads features, which are numbers: from the orientation map, from texture.h and from match.h. Its
 * head has one output, or node, for each prefix of the step, so every pixel is predicted from all
 * those before it. row.h is the place to start reading. The format fixes the numbers here. */
#ifndef RDZ_SHAPE_H
#define RDZ_SHAPE_H

#include "codec/bilevel/net/net.h"
#include "lib/print/omap.h"

enum {
    RDZ_MAX_STEP = 4,
    RDZ_MAX_RADIUS = 11,
    RDZ_MAX_WINDOW_RADIUS = 7,
    RDZ_MAP_FEATURES = 8,
    RDZ_PAGE_FEATURES = 8,
    RDZ_LOCAL_FEATURES = 8,
    RDZ_MATCH_FEATURES = 12,
    RDZ_GATES = 64,
    RDZ_TABLE_SIZE = 1 << 14
};

enum {
    /* As in the paper: nothing but the context, the orientation at the step and the window. */
    RDZ_SHAPE_BARE = 1,
    RDZ_SHAPE_NO_MAP = 2,
    RDZ_SHAPE_TABLE = 4,    /* the corrections by near context start from trained values */
    RDZ_SHAPE_LOCAL = 8,    /* it is told the texture around the step */
    RDZ_SHAPE_GATED = 16,   /* the nearest pixels pick one of RDZ_GATES heads */
    RDZ_SHAPE_OVERLAP = 32, /* the network runs at every pixel, and its forecasts are averaged */
    RDZ_SHAPE_FLAGS = 63
};

typedef struct {
    unsigned step;   /* 1, 2 or 4 */
    unsigned rows;   /* above the step */
    unsigned radius; /* columns on each side of it */
    /* The window of the given print, around the step. A plain model has none. */
    unsigned window_above, window_below, window_side;
    /* The deformation search matches the causal context of this radius, as in the paper. With 0 it
     * matches 128 pixels and prefers short shifts. */
    unsigned match_radius;
    unsigned flags;
} rdz_shape;

RDZ_INLINE bool rdz_shape_is_channel(const rdz_shape *shape)
{
    return shape->window_side > 0;
}

RDZ_INLINE unsigned rdz_shape_lines(const rdz_shape *shape)
{
    return shape->rows + 1;
}

RDZ_INLINE unsigned rdz_shape_window_width(const rdz_shape *shape)
{
    return 2 * shape->window_side + shape->step;
}

RDZ_INLINE unsigned rdz_shape_window_height(const rdz_shape *shape)
{
    return shape->window_above + 1 + shape->window_below;
}

RDZ_INLINE unsigned rdz_shape_line_bits(const rdz_shape *shape)
{
    return 2 * shape->radius + shape->step;
}

/* A channel model's features begin with these too, so that it can start from a plain model. */
RDZ_INLINE unsigned rdz_shape_plain_features(const rdz_shape *shape)
{
    return RDZ_MAP_FEATURES + (shape->flags & RDZ_SHAPE_BARE ? 0U : RDZ_PAGE_FEATURES) +
           (shape->flags & RDZ_SHAPE_LOCAL ? RDZ_LOCAL_FEATURES : 0U);
}

RDZ_INLINE unsigned rdz_shape_features(const rdz_shape *shape)
{
    unsigned window = rdz_shape_window_width(shape) * rdz_shape_window_height(shape);
    return rdz_shape_plain_features(shape) +
           (rdz_shape_is_channel(shape) ? RDZ_MATCH_FEATURES + window : 0);
}

RDZ_INLINE unsigned rdz_shape_inputs(const rdz_shape *shape)
{
    return rdz_shape_lines(shape) * RDZ_LINE_BITS + rdz_shape_features(shape);
}

RDZ_INLINE unsigned rdz_shape_nodes(const rdz_shape *shape)
{
    return (1U << shape->step) - 1;
}

RDZ_INLINE unsigned rdz_shape_gates(const rdz_shape *shape)
{
    return shape->flags & RDZ_SHAPE_GATED ? RDZ_GATES : 1;
}

RDZ_INLINE size_t rdz_shape_table_size(const rdz_shape *shape)
{
    return shape->flags & RDZ_SHAPE_TABLE ? RDZ_TABLE_SIZE : 0;
}

/* The map that a model learns with. Told the local texture, it has little use for a fine one. */
RDZ_INLINE unsigned rdz_shape_cell_bits(const rdz_shape *shape)
{
    return shape->flags & RDZ_SHAPE_LOCAL ? RDZ_OMAP_COARSEST : RDZ_OMAP_COARSEST - 1;
}

RDZ_INLINE bool rdz_shape_valid(const rdz_shape *shape)
{
    return (shape->step == 1 || shape->step == 2 || shape->step == RDZ_MAX_STEP) &&
           shape->rows >= 1 && shape->rows < RDZ_MAX_LINES && shape->radius >= 1 &&
           shape->radius <= (RDZ_LINE_BITS - shape->step) / 2 &&
           shape->window_above <= RDZ_MAX_WINDOW_RADIUS &&
           shape->window_below <= RDZ_MAX_WINDOW_RADIUS &&
           shape->window_side <= RDZ_MAX_WINDOW_RADIUS &&
           shape->match_radius <= RDZ_MAX_WINDOW_RADIUS && shape->flags <= RDZ_SHAPE_FLAGS &&
           !(shape->flags & RDZ_SHAPE_BARE && shape->flags & RDZ_SHAPE_LOCAL);
}

#endif
