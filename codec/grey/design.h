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
    GREY_MAX_CONTEXTS = 12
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

/* The row fit (predict.h) and the side fit (sides.h) are the same in every design. */
static const grey_fit_design grey_row_fit = {.taps = GREY_ROW_TAPS, .block = 4, .memory_bits = 6};
static const grey_fit_design grey_side_fit = {.taps = GREY_SIDE_TAPS, .block = 4, .memory_bits = 6};

typedef struct {
    /* The linear prediction (predict.h). */
    unsigned fits;
    grey_fit_design fit[GREY_MAX_FITS];
    bool has_row_fit;

    /* How many features there are of each kind (features.h). */
    unsigned window, errors, scalars;

    learn_design network; /* its inputs are window + errors + scalars + GREY_SIDE_FEATURES */
    unsigned interval;    /* it learns from one pixel in so many of those that it predicts */

    /* A fixed component is for sensors that repeat pixels. The first sits exactly on the pixel
     * above, or on the reference's pixel where the page has matched the reference exactly
     * (sides.h). A second sits on the pixel to the left. */
    learn_mixture_design mixture;

    /* Refining (refine.h). */
    unsigned contexts;
    unsigned slot_bits; /* there are 2^slot_bits slots */
} grey_design;

/* A new design also needs a case in grey_code_row_by_design. */
typedef enum {
    GREY_DESIGN_SMALL,
    GREY_DESIGN_MEDIUM,
    GREY_DESIGN_LARGE
} grey_design_id;

static const grey_design grey_designs[] = {
    [GREY_DESIGN_SMALL] =
        {
            .fits = 1,
            .fit = {{.taps = 8, .block = 8, .memory_bits = 3}},
            .has_row_fit = false,
            .window = 12,
            .errors = 8,
            .scalars = 16,
            .network = {.inputs = 12 + 8 + 16 + GREY_SIDE_FEATURES,
                        .optional_inputs = GREY_SIDE_FEATURES,
                        .layers = 2,
                        .units = {32, 8},
                        .batch = 32,
                        .rate = {.base = 800, .boost = 2400}},
            .interval = 8,
            .mixture = {.components = 2, .free_components = 1},
            .contexts = 1,
            .slot_bits = 17,
        },
    [GREY_DESIGN_MEDIUM] =
        {
            .fits = 1,
            .fit = {{.taps = 16, .block = 4, .memory_bits = 4}},
            .has_row_fit = true,
            .window = 32,
            .errors = 16,
            .scalars = 32,
            .network = {.inputs = 32 + 16 + 32 + GREY_SIDE_FEATURES,
                        .optional_inputs = GREY_SIDE_FEATURES,
                        .layers = 3,
                        .units = {64, 32, 8},
                        .batch = 64,
                        .rate = {.base = 300, .boost = 1200}},
            .interval = 1,
            .mixture = {.components = 3, .free_components = 2},
            .contexts = 3,
            .slot_bits = 17,
        },
    [GREY_DESIGN_LARGE] =
        {
            .fits = 3,
            .fit = {{.taps = 32, .block = 4, .memory_bits = 6},
                    {.taps = 16, .block = 2, .memory_bits = 4},
                    {.taps = 8, .block = 1, .memory_bits = 3}},
            .has_row_fit = true,
            .window = 48,
            .errors = 24,
            .scalars = 32,
            .network = {.inputs = 48 + 24 + 32 + GREY_SIDE_FEATURES,
                        .optional_inputs = GREY_SIDE_FEATURES,
                        .layers = 4,
                        .units = {192, 96, 48, 16},
                        .batch = 64,
                        .rate = {.base = 200, .boost = 800}},
            .interval = 1,
            .mixture = {.components = 5, .free_components = 3},
            .contexts = 12,
            .slot_bits = 21,
        },
};

/* How many features come from the page alone. The side features follow them. */
RDZ_INLINE unsigned grey_own_features(const grey_design *design)
{
    return design->window + design->errors + design->scalars;
}

#endif
