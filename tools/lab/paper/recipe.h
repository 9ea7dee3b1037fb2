/* Describes the paper's models, and the variants that test its protocol. The paper is that of
 * Yankov et al., whose entropy study `ridgez-lab study` repeats.
 *
 * Each model predicts one pixel from a causal context: the rows above it and the pixels to its
 * left, out to a radius. As in the paper, X is the print being predicted and Y is its reference. A
 * channel model also sees a window of Y, which a deformation search may first shift to where Y best
 * matches X. */
#ifndef PAPER_RECIPE_H
#define PAPER_RECIPE_H

#include "codec/bilevel/context/shape.h"

enum {
    KIND_LUT, /* a look-up table */
    KIND_LR,  /* a logistic regression */
    KIND_NN   /* a network with one hidden layer */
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
    PAPER_MAX_DEFORM = 5 /* a model with a search trains on every reach from 1 to this */
};

/* All members are ints, so that memcmp can compare two recipes. */
typedef struct {
    int kind;         /* a KIND_ value */
    int radius;       /* of the context */
    int map;          /* a MAP_ value */
    int turned;       /* each crop is turned until its ridges lie level, as for the paper's table */
    int channel;      /* it sees a reference */
    int pairs;        /* a PAIRS_ value */
    int match_radius; /* of the area that a channel's deformation search compares; 0 for none */
    int match;        /* a MATCH_ value */
} recipe;

static inline int context_pixels(int radius)
{
    return 2 * radius * (radius + 1);
}

/* Whether a model file can hold the model, so that it can code streams. */
static inline bool recipe_has_file(const recipe *model)
{
    return model->map != MAP_IN_CONTEXT && model->match == MATCH_CAUSAL;
}

static inline rdz_shape recipe_shape(const recipe *model)
{
    unsigned window = model->channel ? PAPER_WINDOW_RADIUS : 0;
    rdz_shape shape = {.step = 1,
                       .rows = (unsigned)model->radius,
                       .radius = (unsigned)model->radius,
                       .window_above = window,
                       .window_below = window,
                       .window_side = window,
                       .match_radius = (unsigned)model->match_radius,
                       .flags = RDZ_SHAPE_BARE};
    if (model->map != MAP_AT_PIXEL)
        shape.flags |= RDZ_SHAPE_NO_MAP;
    if (model->kind == KIND_LUT)
        shape.flags |= RDZ_SHAPE_TABLE;
    return shape;
}

/* The inputs that a model has beyond those of its shape. */
static inline unsigned recipe_extra_inputs(const recipe *model)
{
    return model->map == MAP_IN_CONTEXT ? (unsigned)context_pixels(model->radius) : 0;
}

#endif
