/* The paper's models, and the variants that test its protocol. */
#ifndef PAPER_RECIPE_H
#define PAPER_RECIPE_H

#include "codec/bilevel/context/shape.h"

enum {
    KIND_LUT,
    KIND_LR,
    KIND_NN
};

/* How a model is told the ridge direction. */
enum {
    MAP_NONE,
    MAP_AT_PIXEL,  /* once, for the pixel being predicted */
    MAP_IN_CONTEXT /* in degrees at every pixel of the context, as in the paper */
};

/* Which pixels of X the deformation search compares with Y. Only the first suits a decoder. */
enum {
    MATCH_CAUSAL,
    MATCH_WITH_PIXEL, /* the causal context, and the pixel being predicted */
    MATCH_CENTRED     /* a square around that pixel */
};

/* The pairs that a channel learns from. */
enum {
    PAIRS_WHOLE,    /* mates, aligned as whole prints */
    PAIRS_CROPPED,  /* mates, both cropped and then aligned, as in the paper */
    PAIRS_STRANGERS /* the control: different fingers, at the best pose found however poor */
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
    int kind, radius, map;
    int turned; /* each crop is turned until its ridges lie level, as for the paper's table */
    int channel, pairs;
    int match_radius, match; /* of a channel's deformation search; a radius of 0 for none */
} recipe;

static inline int context_pixels(int radius)
{
    return 2 * radius * (radius + 1);
}

/* Whether a model file can hold it, so that it can code streams. */
static inline bool recipe_has_file(const recipe *model)
{
    return model->map != MAP_IN_CONTEXT && model->match == MATCH_CAUSAL;
}

static inline rdz_shape recipe_shape(const recipe *model)
{
    unsigned radius = (unsigned)model->radius, window = model->channel ? PAPER_WINDOW_RADIUS : 0;
    unsigned flags = RDZ_SHAPE_BARE | (model->map == MAP_AT_PIXEL ? 0 : RDZ_SHAPE_NO_MAP) |
                     (model->kind == KIND_LUT ? RDZ_SHAPE_TABLE : 0);
    return (rdz_shape){1,    radius, radius, window, window, window, (unsigned)model->match_radius,
                       flags};
}

/* The inputs that it has beyond those of its shape. */
static inline unsigned recipe_extra_inputs(const recipe *model)
{
    return model->map == MAP_IN_CONTEXT ? (unsigned)context_pixels(model->radius) : 0;
}

#endif
