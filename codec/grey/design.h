/* The designs of the grey models: the sizes and rates of all their parts. The format fixes every
 * number here. They stand in a header so that each kernel can compile them in as constants. */
#ifndef RDZ_GREY_DESIGN_H
#define RDZ_GREY_DESIGN_H

#include "lib/learn/mixture.h"

/* No design exceeds these. */
enum {
    GREY_MARGIN = 5, /* how far a neighbour lies from its pixel, along either axis */
    GREY_MAX_WINDOW = 48,
    GREY_MAX_FITS = 3,
    GREY_MAX_TAPS = 32,
    GREY_MAX_BLOCK = 16,
    GREY_MAX_OUTPUTS = 16,
    GREY_MAX_CONTEXTS = 12,
    GREY_MAX_SPLITS = 16 /* of the bisection of a rank, which has up to so many bits */
};

/* In every design, the network's last inputs describe the side information (sides.h). These are
 * their places within that group. */
enum {
    GREY_SIDE_FIT_FEATURE = 0,
    GREY_FIRST_PATTERN_FEATURE = 1,
    GREY_FIRST_REFERENCE_FEATURE = 8,
    GREY_SIDE_FEATURES = 24
};

/* A least-squares predictor (fit.h). block << memory_bits is at most 256, which bounds its sums. */
typedef struct {
    unsigned taps;
    unsigned block;       /* so many pixels of a row share their weights */
    unsigned memory_bits; /* with each block it forgets one part in 2^memory_bits */
} grey_fit_design;

enum {
    GREY_ROW_TAPS = 16,
    GREY_SIDE_TAPS = 8
};

/* The side fit (sides.h) is the same in every design. */
static const grey_fit_design grey_side_fit = {.taps = GREY_SIDE_TAPS, .block = 4, .memory_bits = 6};

typedef struct {
    /* The linear prediction (predict.h). */
    unsigned fits;
    grey_fit_design fit[GREY_MAX_FITS];
    grey_fit_design row_fit; /* it has GREY_ROW_TAPS, or none if the design lacks it */

    /* How many features there are of each kind (features.h). */
    unsigned window, errors, scalars;

    learn_design network; /* its inputs are window + errors + scalars + GREY_SIDE_FEATURES */
    /* Of each `interval` pixels that it predicts, it learns from the last `run`. An interval that
     * is even would show it only some of the columns of a page that was enlarged. */
    unsigned interval, run;

    /* A fixed component is for sensors that repeat pixels. The first sits exactly on the pixel
     * above, or on the reference's pixel where the page has matched the reference exactly
     * (sides.h). A second sits on the pixel to the left. */
    learn_mixture_design mixture;

    /* Refining (refine.h). */
    unsigned contexts;
    unsigned slot_bits;   /* there are 2^slot_bits slots */
    int32_t max_evidence; /* of a slot; a lower one keeps it adapting faster */
} grey_design;

/* A new design also needs a loop in loops.h. */
typedef enum {
    GREY_DESIGN_SMALL,
    GREY_DESIGN_MEDIUM,
    GREY_DESIGN_LARGE,
    GREY_DESIGN_SMALL_V2,
    GREY_DESIGN_MEDIUM_V2
} grey_design_id;

/* The sizes that a file of weights needs. Every design that takes the file has them. */
#define GREY_SMALL_SIZES                                                                           \
    .fits = 1, .window = 12, .errors = 8, .scalars = 16,                                           \
    .network.inputs = 12 + 8 + 16 + GREY_SIDE_FEATURES, .network.layers = 2,                       \
    .network.units = {32, 8}, .mixture = {.components = 2, .free_components = 1}
#define GREY_MEDIUM_SIZES                                                                          \
    .fits = 1, .window = 32, .errors = 16, .scalars = 32,                                          \
    .network.inputs = 32 + 16 + 32 + GREY_SIDE_FEATURES, .network.layers = 3,                      \
    .network.units = {64, 32, 8}, .mixture = {.components = 3, .free_components = 2}

static const grey_design grey_designs[] = {
    [GREY_DESIGN_SMALL] =
        {
            GREY_SMALL_SIZES,
            .fit = {{.taps = 8, .block = 16, .memory_bits = 4}},
            .network.batch = 32,
            .network.rate = {.base = 1200, .boost = 2000},
            .interval = 9,
            .run = 1,
            .contexts = 2,
            .slot_bits = 17,
            .max_evidence = 12000,
        },
    [GREY_DESIGN_MEDIUM] =
        {
            GREY_MEDIUM_SIZES,
            .fit = {{.taps = 16, .block = 8, .memory_bits = 4}},
            .row_fit = {.taps = GREY_ROW_TAPS, .block = 8, .memory_bits = 5},
            .network.batch = 64,
            .network.rate = {.base = 1100, .boost = 0},
            .interval = 11,
            .run = 8,
            .contexts = 5,
            .slot_bits = 17,
            .max_evidence = 2500,
        },
    [GREY_DESIGN_LARGE] =
        {
            .fits = 3,
            .fit = {{.taps = 32, .block = 4, .memory_bits = 6},
                    {.taps = 16, .block = 2, .memory_bits = 4},
                    {.taps = 8, .block = 1, .memory_bits = 3}},
            .row_fit = {.taps = GREY_ROW_TAPS, .block = 4, .memory_bits = 6},
            .window = 48,
            .errors = 24,
            .scalars = 32,
            .network = {.inputs = 48 + 24 + 32 + GREY_SIDE_FEATURES,
                        .layers = 4,
                        .units = {192, 96, 48, 16},
                        .batch = 64,
                        .rate = {.base = 200, .boost = 800}},
            .interval = 1,
            .run = 1,
            .mixture = {.components = 5, .free_components = 3},
            .contexts = 12,
            .slot_bits = 21,
            .max_evidence = 12000,
        },
    /* Ridgez 0.2.0 had these two, which are slower. */
    [GREY_DESIGN_SMALL_V2] =
        {
            GREY_SMALL_SIZES,
            .fit = {{.taps = 8, .block = 8, .memory_bits = 3}},
            .network.batch = 32,
            .network.rate = {.base = 800, .boost = 2400},
            .interval = 8,
            .run = 1,
            .contexts = 1,
            .slot_bits = 17,
            .max_evidence = 12000,
        },
    [GREY_DESIGN_MEDIUM_V2] =
        {
            GREY_MEDIUM_SIZES,
            .fit = {{.taps = 16, .block = 4, .memory_bits = 4}},
            .row_fit = {.taps = GREY_ROW_TAPS, .block = 4, .memory_bits = 6},
            .network.batch = 64,
            .network.rate = {.base = 300, .boost = 1200},
            .interval = 1,
            .run = 1,
            .contexts = 3,
            .slot_bits = 17,
            .max_evidence = 12000,
        },
};

/* How many features come from the page alone. The side features follow them. */
RDZ_INLINE unsigned grey_own_features(const grey_design *design)
{
    return design->window + design->errors + design->scalars;
}

#endif
