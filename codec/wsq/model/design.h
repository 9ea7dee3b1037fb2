/* The designs of the WSQ models: the sizes and rates of all their parts. The format fixes every
 * number here. They stand in a header so that each kernel can compile them in as constants. */
#ifndef RDZ_WSQ_DESIGN_H
#define RDZ_WSQ_DESIGN_H

#include "lib/learn/mixture.h"

/* No design exceeds these. */
enum {
    WSQ_MAX_REGRESSORS = 16,
    WSQ_MAX_MAGNITUDES = 16,
    WSQ_MAX_SCALARS = 16,
    WSQ_CELL_FEATURES = 6,
    WSQ_MAX_OUTPUTS = 24
};

/* The first regressors are a coefficient's neighbours. The others come from the partial picture. */
enum {
    WSQ_NEIGHBOURS = 6
};

typedef struct {
    /* Of each kind of input, a design takes the first so many. */
    unsigned regressors, magnitudes, scalars;
    bool has_cells;
    bool has_full_picture; /* without it, the finest subbands have only their neighbours */

    /* A coefficient whose activity is below its limit skips the network. */
    int32_t quiet_limit, fine_quiet_limit;

    /* The inputs are 2 * regressors + magnitudes + scalars, and any cell's features. */
    learn_design network;
    unsigned interval; /* it learns from one coefficient in so many of those that it predicts */
    learn_mixture_design mixture;
} wsq_design;

/* A new design also needs a case in wsq_code_row_by_design. */
typedef enum {
    WSQ_DESIGN_SMALL,
    WSQ_DESIGN_MEDIUM
} wsq_design_id;

static const wsq_design wsq_designs[] = {
    [WSQ_DESIGN_SMALL] =
        {
            .regressors = 8,
            .magnitudes = 8,
            .scalars = 8,
            .has_cells = false,
            .has_full_picture = false,
            .quiet_limit = 512,
            .fine_quiet_limit = 1448,
            .network = {.inputs = 2 * 8 + 8 + 8,
                        .layers = 2,
                        .units = {16, 16},
                        .batch = 32,
                        .rate = {.base = 500}},
            .interval = 8,
            .mixture = {.components = 1, .free_components = 1},
        },
    [WSQ_DESIGN_MEDIUM] =
        {
            .regressors = 16,
            .magnitudes = 16,
            .scalars = 16,
            .has_cells = true,
            .has_full_picture = true,
            .quiet_limit = 26,
            .fine_quiet_limit = 26,
            .network = {.inputs = 2 * 16 + 16 + 16 + WSQ_CELL_FEATURES,
                        .layers = 3,
                        .units = {64, 32, 24},
                        .batch = 64,
                        .rate = {.base = 500}},
            .interval = 1,
            .mixture = {.components = 2, .free_components = 2},
        },
};

#endif
