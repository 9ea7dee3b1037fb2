/* The sizes of the three grey models. The format fixes every number here. */
#ifndef RDZ_GREY_DESIGN_H
#define RDZ_GREY_DESIGN_H

#include "lib/base/inline.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    RDZ_GREY_FAST,
    RDZ_GREY_DEFAULT,
    RDZ_GREY_BEST,
    RDZ_GREY_DESIGNS
};

enum {
    GREY_UNIT_BITS = 10, /* fraction bits of a feature, an activation and a logarithm */
    GREY_ONE = 1 << GREY_UNIT_BITS,
    GREY_VALUE_BITS = 4, /* fraction bits of a pixel's value and of its error */
    GREY_PATTERN_FEATURES = 8,
    GREY_MATE_FEATURES = 16,
    GREY_MAX_WINDOW = 48,
    GREY_MAX_UNITS = 192,
    GREY_MAX_LAYERS = 4,
    GREY_MAX_FITS = 3,
    GREY_MAX_TAPS = 32,
    GREY_MAX_COMPONENTS = 5,
    GREY_MAX_CONTEXTS = 12
};

/* A least-squares predictor. block << memory_bits is at most 256, which bounds its sums. */
typedef struct {
    unsigned taps;
    unsigned block;       /* so many pixels of a row share their weights */
    unsigned memory_bits; /* it forgets one part in 2^memory_bits with each block */
} grey_fit_design;

typedef struct {
    unsigned hints, window, errors; /* the features of each kind */
    unsigned layers, units[GREY_MAX_LAYERS];
    unsigned free_components; /* logistics whose mean the network gives */
    unsigned components;      /* the others sit on the pixel above, and on that to the left */
    unsigned fits;
    grey_fit_design fit[GREY_MAX_FITS];
    bool row_fit;                  /* whether a fit along each row corrects them */
    unsigned batch;                /* pixels to a step of learning */
    unsigned learn_every;          /* one pixel in so many joins the batch */
    int32_t last_rate, extra_rate; /* of learning; the extra part fades */
    unsigned contexts, slot_bits;  /* of exact values */
} grey_design;

static const grey_design grey_designs[RDZ_GREY_DESIGNS] = {
    [RDZ_GREY_FAST] = {.hints = 16,
                       .window = 12,
                       .errors = 8,
                       .layers = 2,
                       .units = {32, 8},
                       .free_components = 1,
                       .components = 2,
                       .fits = 1,
                       .fit = {{8, 8, 3}},
                       .learn_every = 8,
                       .last_rate = 800,
                       .extra_rate = 2400,
                       .batch = 32,
                       .contexts = 1,
                       .slot_bits = 17},
    [RDZ_GREY_DEFAULT] = {.hints = 32,
                          .window = 32,
                          .errors = 16,
                          .layers = 3,
                          .units = {64, 32, 8},
                          .free_components = 2,
                          .components = 3,
                          .fits = 1,
                          .fit = {{16, 4, 4}},
                          .row_fit = true,
                          .batch = 64,
                          .learn_every = 1,
                          .last_rate = 300,
                          .extra_rate = 1200,
                          .contexts = 3,
                          .slot_bits = 17},
    [RDZ_GREY_BEST] = {.hints = 32,
                       .window = 48,
                       .errors = 24,
                       .layers = 4,
                       .units = {192, 96, 48, 16},
                       .free_components = 3,
                       .components = 5,
                       .fits = 3,
                       .fit = {{32, 4, 6}, {16, 2, 4}, {8, 1, 3}},
                       .row_fit = true,
                       .batch = 64,
                       .learn_every = 1,
                       .last_rate = 200,
                       .extra_rate = 800,
                       .contexts = 12,
                       .slot_bits = 21},
};

/* The features that come from the image alone. Those of a pattern follow, then those of a mate. */
RDZ_INLINE unsigned grey_own_features(const grey_design *design)
{
    return design->hints + design->window + design->errors;
}

RDZ_INLINE unsigned grey_layer_inputs(const grey_design *design, unsigned layer)
{
    return layer ? design->units[layer - 1]
                 : grey_own_features(design) + GREY_PATTERN_FEATURES + GREY_MATE_FEATURES;
}

#endif
