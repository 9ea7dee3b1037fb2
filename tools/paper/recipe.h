/* The paper's models. */
#ifndef PAPER_RECIPE_H
#define PAPER_RECIPE_H

#include "codec/model/shape.h"

enum {
    KIND_LUT,
    KIND_LR,
    KIND_NN
};

enum {
    PAPER_UNITS = 50,
    PAPER_RADIUS = 4, /* of its best context: 40 pixels */
    PAPER_MAX_RADIUS = 7,
    PAPER_MAX_LUT_RADIUS = 2,
    PAPER_WINDOW_RADIUS = 4,
    PAPER_DEFORM = 3,
    PAPER_MAX_DEFORM = 5 /* a model with a search meets every reach from 1 to this alike */
};

/* All are ints, so that two recipes compare as memory. */
typedef struct {
    int kind, radius;
    int map, channel;
    int match_radius; /* of a channel's deformation search; 0 for none */
    int strangers;    /* the control: a channel that learns from pairs of different fingers */
} recipe;

static inline int context_pixels(int radius)
{
    return 2 * radius * (radius + 1);
}

static inline rdz_shape recipe_shape(const recipe *model)
{
    unsigned radius = (unsigned)model->radius, window = model->channel ? PAPER_WINDOW_RADIUS : 0;
    unsigned flags = RDZ_SHAPE_BARE | (model->map ? 0 : RDZ_SHAPE_NO_MAP) |
                     (model->kind == KIND_LUT ? RDZ_SHAPE_TABLE : 0);
    return (rdz_shape){1,    radius, radius, window, window, window, (unsigned)model->match_radius,
                       flags};
}

#endif
