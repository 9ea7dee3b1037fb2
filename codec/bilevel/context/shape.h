/* The shape of a model: what its network looks at. This folder gathers those inputs.
 *
 * The network runs once for each step of a few pixels in a row. Its inputs are of two kinds:
 *
 * - The context is the coded pixels around the step, as a line of bits for each row (walk.h).
 * - Features are numbers. They come in groups, in this order: the ridge direction from the
 *   coded orientation map (map.h), the texture of the page and near the step (texture.h), and
 *   then what else the decoder has. For a given map, that is its flow (given.h) and its residual
 *   (residual.h). In a channel model, it is the match with the reference and a window on it
 *   (match.h).
 *
 * The network's head has one output, or node, for each way in which the step can begin. So one run
 * predicts every pixel of the step from all those before it. The format fixes the numbers here. */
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
    RDZ_FLOW_FEATURES = 24,
    RDZ_RESIDUAL_FEATURES = 24,
    RDZ_GIVEN_FEATURES = RDZ_FLOW_FEATURES + RDZ_RESIDUAL_FEATURES,
    RDZ_MATCH_FEATURES = 12,
    RDZ_GATES = 64,
    RDZ_TABLE_SIZE = 1 << 14 /* of the near table; see adapt/corrections.h */
};

/* The flags of a shape. */
enum {
    /* The network sees only what the paper's models see: the context, the ridge direction and the
     * window. */
    RDZ_SHAPE_BARE = 1,
    RDZ_SHAPE_NO_MAP = 2,     /* the network ignores the orientation map */
    RDZ_SHAPE_TABLE = 4,      /* the near table starts from trained values */
    RDZ_SHAPE_LOCAL = 8,      /* the network is told the texture around the step */
    RDZ_SHAPE_GATED = 16,     /* the nearest pixels pick one of RDZ_GATES heads */
    RDZ_SHAPE_OVERLAP = 32,   /* the network runs at every pixel, and its forecasts are averaged */
    RDZ_SHAPE_GIVEN_MAP = 64, /* the network reads a given map, and cannot run without one */
    RDZ_SHAPE_FLAGS = 127     /* all of them */
};

typedef struct {
    unsigned step;   /* 1, 2 or 4 pixels */
    unsigned rows;   /* of context above the step */
    unsigned radius; /* columns of context on each side of the step */
    /* How far the window on the reference reaches beyond the step. A plain model has no window. */
    unsigned window_above, window_below, window_side;
    /* The paper's deformation search compares the coded pixels within this radius. With 0, the
     * search compares 128 pixels and prefers short shifts. */
    unsigned match_radius;
    unsigned flags;
} rdz_shape;

/* A channel model codes a page by a reference, and a plain model codes it alone. */
RDZ_INLINE bool rdz_shape_is_channel(const rdz_shape *shape)
{
    return shape->window_side > 0;
}

RDZ_INLINE bool rdz_shape_needs_map(const rdz_shape *shape)
{
    return shape->flags & RDZ_SHAPE_GIVEN_MAP;
}

/* The context has a line for the current row, and one for each row above. */
RDZ_INLINE unsigned rdz_shape_lines(const rdz_shape *shape)
{
    return shape->rows + 1;
}

RDZ_INLINE unsigned rdz_shape_line_bits(const rdz_shape *shape)
{
    return 2 * shape->radius + shape->step;
}

RDZ_INLINE unsigned rdz_shape_window_width(const rdz_shape *shape)
{
    return 2 * shape->window_side + shape->step;
}

RDZ_INLINE unsigned rdz_shape_window_height(const rdz_shape *shape)
{
    return shape->window_above + 1 + shape->window_below;
}

/* The features that need no reference. A channel model has them first, so that its training can
 * start from a plain model's weights. */
RDZ_INLINE unsigned rdz_shape_plain_features(const rdz_shape *shape)
{
    unsigned page = shape->flags & RDZ_SHAPE_BARE ? 0U : RDZ_PAGE_FEATURES;
    unsigned local = shape->flags & RDZ_SHAPE_LOCAL ? RDZ_LOCAL_FEATURES : 0U;
    unsigned given = rdz_shape_needs_map(shape) ? RDZ_GIVEN_FEATURES : 0U;
    return RDZ_MAP_FEATURES + page + local + given;
}

RDZ_INLINE unsigned rdz_shape_features(const rdz_shape *shape)
{
    unsigned window = rdz_shape_window_width(shape) * rdz_shape_window_height(shape);
    unsigned channel = rdz_shape_is_channel(shape) ? RDZ_MATCH_FEATURES + window : 0;
    return rdz_shape_plain_features(shape) + channel;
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

/* The number of trained values that a model file has for the near table. */
RDZ_INLINE size_t rdz_shape_table_size(const rdz_shape *shape)
{
    return shape->flags & RDZ_SHAPE_TABLE ? RDZ_TABLE_SIZE : 0;
}

/* The cell size of the map that a model is trained with. A model that is told the local texture has
 * little use for a fine map. */
RDZ_INLINE unsigned rdz_shape_cell_bits(const rdz_shape *shape)
{
    return shape->flags & RDZ_SHAPE_LOCAL ? RDZ_OMAP_COARSEST : RDZ_OMAP_COARSEST - 1;
}

static inline bool rdz_shape_valid(const rdz_shape *shape)
{
    if (shape->step != 1 && shape->step != 2 && shape->step != RDZ_MAX_STEP)
        return false;
    if (shape->rows < 1 || shape->rows >= RDZ_MAX_LINES)
        return false;
    if (shape->radius < 1 || shape->radius > (RDZ_LINE_BITS - shape->step) / 2)
        return false;
    if (shape->window_above > RDZ_MAX_WINDOW_RADIUS ||
        shape->window_below > RDZ_MAX_WINDOW_RADIUS || shape->window_side > RDZ_MAX_WINDOW_RADIUS ||
        shape->match_radius > RDZ_MAX_WINDOW_RADIUS)
        return false;
    if (rdz_shape_needs_map(shape) &&
        (rdz_shape_is_channel(shape) || shape->flags & RDZ_SHAPE_BARE))
        return false;
    const unsigned exclusive = RDZ_SHAPE_BARE | RDZ_SHAPE_LOCAL;
    return shape->flags <= RDZ_SHAPE_FLAGS && (shape->flags & exclusive) != exclusive;
}

#endif
