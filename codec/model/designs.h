/* The shape and size of each level's plain model. The trainer takes them as presets, and the
 * vector kernels have a loop of their own for the two that race JBIG. */
#ifndef RDZ_DESIGNS_H
#define RDZ_DESIGNS_H

#include "codec/model/shape.h"

typedef struct {
    rdz_shape shape;
    unsigned layer_count, units[RDZ_MAX_LAYERS];
    unsigned near_rate, wide_rate, head_rate; /* of learning: the two corrections, and learner.h */
} rdz_design;

enum {
    RDZ_SHAPE_USUAL = RDZ_SHAPE_TABLE | RDZ_SHAPE_GATED
};

static const rdz_design rdz_fast_design = {
    .shape = {.step = 4, .rows = 5, .radius = 6, .flags = RDZ_SHAPE_USUAL},
    .layer_count = 1,
    .units = {32},
    .near_rate = 112,
};

static const rdz_design rdz_default_design = {
    .shape = {.step = 4, .rows = 8, .radius = 10, .flags = RDZ_SHAPE_USUAL | RDZ_SHAPE_LOCAL},
    .layer_count = 2,
    .units = {64, 32},
    .near_rate = 48,
    .wide_rate = 112,
};

static const rdz_design rdz_best_design = {
    .shape = {.step = 4,
              .rows = 10,
              .radius = 10,
              .flags = RDZ_SHAPE_USUAL | RDZ_SHAPE_LOCAL | RDZ_SHAPE_OVERLAP},
    .layer_count = 3,
    .units = {256, 128, 64},
    .near_rate = 32,
    .wide_rate = 64,
    .head_rate = 32,
};

RDZ_INLINE rdz_net_plan rdz_design_plan(const rdz_design *design)
{
    const rdz_shape *shape = &design->shape;
    rdz_net_plan plan = {rdz_shape_lines(shape),    rdz_shape_line_bits(shape), shape->radius,
                         rdz_shape_features(shape), design->layer_count,        {0}};
    RDZ_UNROLLED
    for (unsigned i = 0; i < RDZ_MAX_LAYERS; i++)
        plan.blocks[i] = rdz_blocks(design->units[i]);
    return plan;
}

/* What the head weighs, rounded up for the kernels. */
RDZ_INLINE unsigned rdz_design_head_inputs(const rdz_design *design)
{
    unsigned layers = design->layer_count;
    return RDZ_UNIT_BLOCK *
           rdz_blocks(layers ? design->units[layers - 1] : rdz_shape_inputs(&design->shape));
}

#endif
