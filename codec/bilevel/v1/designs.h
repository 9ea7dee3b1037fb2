/* The built-in models as format version 1 ran them. They are decoded, and no longer written.
 *
 * Version 1 had today's weights, but no learner, mixer or short sums, and no choice of the page's
 * own statistics. It adapted by the stages of stages.h instead, and payload.c has its syntax.
 *
 * Its flags for blank areas were simpler too. They start from no counts, they ignore the
 * reference's pixels within the step, and the steps of a broken run have no flags of their own. */
#ifndef RDZ_V1_DESIGNS_H
#define RDZ_V1_DESIGNS_H

#include "codec/bilevel/model/designs.h"

/* The three ways in which its models adapted. */
#define RDZ_V1_NEAR_TABLE_ONLY .near_rate = 112, .v1 = {.simple_blanks = true}
#define RDZ_V1_BOTH_TABLES                                                                         \
    .near_rate = 48, .v1 = {.simple_blanks = true, .wide_table = true, .wide_rate = 112}
#define RDZ_V1_TABLES_AND_HEAD                                                                     \
    .near_rate = 32, .v1 = {.simple_blanks = true,                                                 \
                            .wide_table = true,                                                    \
                            .wide_rate = 64,                                                       \
                            .second_head = true,                                                   \
                            .head_rate = 32}

static const rdz_design rdz_v1_fast_plain = {
    .shape = {RDZ_SMALL_CONTEXT, .flags = RDZ_USUAL_FLAGS},
    RDZ_SMALL_LAYERS,
    RDZ_V1_NEAR_TABLE_ONLY,
};

static const rdz_design rdz_v1_default_plain = {
    .shape = {RDZ_MEDIUM_CONTEXT, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL},
    RDZ_MEDIUM_LAYERS,
    RDZ_V1_BOTH_TABLES,
};

static const rdz_design rdz_v1_best_plain = {
    .shape = {RDZ_LARGE_CONTEXT, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL | RDZ_SHAPE_OVERLAP},
    RDZ_LARGE_LAYERS,
    RDZ_V1_TABLES_AND_HEAD,
};

static const rdz_design rdz_v1_fast_channel = {
    .shape = {RDZ_MEDIUM_CONTEXT, RDZ_USUAL_WINDOW, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL},
    RDZ_MEDIUM_LAYERS,
    RDZ_V1_BOTH_TABLES,
};

static const rdz_design rdz_v1_default_channel = {
    .shape = {RDZ_LARGE_CONTEXT, RDZ_USUAL_WINDOW, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL},
    RDZ_LARGE_LAYERS,
    RDZ_V1_BOTH_TABLES,
};

static const rdz_design rdz_v1_best_channel = {
    .shape = {RDZ_LARGE_CONTEXT, RDZ_USUAL_WINDOW,
              .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL | RDZ_SHAPE_OVERLAP},
    RDZ_LARGE_LAYERS,
    RDZ_V1_TABLES_AND_HEAD,
};

#endif
