/* What a model looks at.
 *
 * The network runs once for each step of a few pixels in a row. Its head then has one output for
 * each prefix of the step, so every pixel is predicted from all those before it. */
#ifndef RDZ_SHAPE_H
#define RDZ_SHAPE_H

#include "lib/net/net.h"

#include <stdbool.h>

enum {
    RDZ_MAX_STEP = 4,
    RDZ_MAX_NODES = (1 << RDZ_MAX_STEP) - 1,
    RDZ_MAX_RADIUS = 11,
    RDZ_MAX_WINDOW_RADIUS = 7,
    RDZ_MAP_LEVELS = 8,
    RDZ_MATCH_LEVELS = 12,
    RDZ_MAX_TABLE_BITS = 12
};

enum {
    /* As in the paper: nothing but the context, the orientation at the step and the window. */
    RDZ_SHAPE_BARE = 1,
    RDZ_SHAPE_NO_MAP = 2,
    RDZ_SHAPE_TABLE = 4, /* a logit for each value of the whole context adds to the head's */
    RDZ_SHAPE_FLAGS = 7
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

static inline bool rdz_shape_is_channel(const rdz_shape *shape)
{
    return shape->window_side > 0;
}

static inline unsigned rdz_shape_lines(const rdz_shape *shape)
{
    return shape->rows + 1;
}

static inline unsigned rdz_shape_window_width(const rdz_shape *shape)
{
    return 2 * shape->window_side + shape->step;
}

static inline unsigned rdz_shape_window_height(const rdz_shape *shape)
{
    return shape->window_above + 1 + shape->window_below;
}

static inline unsigned rdz_shape_levels(const rdz_shape *shape)
{
    unsigned window = rdz_shape_window_width(shape) * rdz_shape_window_height(shape);
    return RDZ_MAP_LEVELS + (rdz_shape_is_channel(shape) ? RDZ_MATCH_LEVELS + window : 0);
}

static inline unsigned rdz_shape_inputs(const rdz_shape *shape)
{
    return rdz_shape_lines(shape) * RDZ_LINE_BITS + rdz_shape_levels(shape);
}

static inline unsigned rdz_shape_nodes(const rdz_shape *shape)
{
    return (1U << shape->step) - 1;
}

static inline unsigned rdz_shape_context_pixels(const rdz_shape *shape)
{
    return shape->rows * (2 * shape->radius + shape->step) + shape->radius;
}

static inline size_t rdz_shape_table_size(const rdz_shape *shape)
{
    return shape->flags & RDZ_SHAPE_TABLE ? (size_t)1 << rdz_shape_context_pixels(shape) : 0;
}

/* The whole context as one number, for a shape with a table. */
static inline unsigned rdz_shape_table_index(const rdz_shape *shape, const uint32_t *lines)
{
    unsigned index = 0;
    for (unsigned row = shape->rows; row > 0; row--)
        index = index << (2 * shape->radius + shape->step) | lines[row];
    return index << shape->radius | (lines[0] & ((1U << shape->radius) - 1));
}

static inline bool rdz_shape_valid(const rdz_shape *shape)
{
    return (shape->step == 1 || shape->step == 2 || shape->step == RDZ_MAX_STEP) &&
           shape->rows >= 1 && shape->rows < RDZ_MAX_LINES && shape->radius >= 1 &&
           shape->radius <= (RDZ_LINE_BITS - shape->step) / 2 &&
           shape->window_above <= RDZ_MAX_WINDOW_RADIUS &&
           shape->window_below <= RDZ_MAX_WINDOW_RADIUS &&
           shape->window_side <= RDZ_MAX_WINDOW_RADIUS &&
           shape->match_radius <= RDZ_MAX_WINDOW_RADIUS && shape->flags <= RDZ_SHAPE_FLAGS &&
           (!(shape->flags & RDZ_SHAPE_TABLE) ||
            (shape->step == 1 && rdz_shape_context_pixels(shape) <= RDZ_MAX_TABLE_BITS));
}

#endif
