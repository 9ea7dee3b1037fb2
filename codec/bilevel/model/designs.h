/* A design is all of a model but its weights: its shape, its layers and how it adapts to a page.
 * The trainer takes the plain ones here as presets, and the vector kernels compile a loop for each
 * design whose speed matters. */
#ifndef RDZ_DESIGNS_H
#define RDZ_DESIGNS_H

#include "codec/bilevel/context/shape.h"

/* All members are unsigned, so that memcmp can compare two. */
typedef struct {
    /* These are in the model's file. */
    rdz_shape shape;
    unsigned layer_count, units[RDZ_MAX_LAYERS];
    unsigned near_rate, wide_rate, head_rate; /* of learning: corrections.h and second_head.h */
    /* These follow from the number by which a page names the model. */
    unsigned short_sums; /* see codec/bilevel/net/net.h */
    unsigned revised;    /* format version 2's flags for blank areas, and its syntax of a payload */
    unsigned banks;      /* of the learner; 0 for none */
    unsigned deep;       /* the learner reads all the layers, and the tracker runs; needs overlap */
    unsigned mixed, eager; /* see mixer.h; a page that chooses its own statistics sets both */
} rdz_design;

enum {
    RDZ_SHAPE_USUAL = RDZ_SHAPE_TABLE | RDZ_SHAPE_GATED,
    RDZ_SEVERAL_BANKS = 4,
    RDZ_MAX_BANKS = 6
};

#define RDZ_FAST_NETWORK                                                                           \
    .shape = {.step = 4, .rows = 5, .radius = 6, .flags = RDZ_SHAPE_USUAL}, .layer_count = 1,      \
    .units = {32}, .near_rate = 112
#define RDZ_DEFAULT_NETWORK                                                                        \
    .shape = {.step = 4, .rows = 8, .radius = 10, .flags = RDZ_SHAPE_USUAL | RDZ_SHAPE_LOCAL},     \
    .layer_count = 2, .units = {64, 32}, .near_rate = 48
#define RDZ_BEST_NETWORK                                                                           \
    .shape = {.step = 4,                                                                           \
              .rows = 10,                                                                          \
              .radius = 10,                                                                        \
              .flags = RDZ_SHAPE_USUAL | RDZ_SHAPE_LOCAL | RDZ_SHAPE_OVERLAP},                     \
    .layer_count = 3, .units = {256, 128, 64}

static const rdz_design rdz_fast_design = {RDZ_FAST_NETWORK};
static const rdz_design rdz_default_design = {RDZ_DEFAULT_NETWORK, .wide_rate = 112};

static const rdz_design rdz_best_design = {RDZ_BEST_NETWORK, .near_rate = 32, .wide_rate = 64,
                                           .head_rate = 32};

/* What pages make of four built-in models in format version 2, as constants for the tuned loops. */
static const rdz_design rdz_revised_fast = {RDZ_FAST_NETWORK, .revised = true};
static const rdz_design rdz_revised_default = {RDZ_DEFAULT_NETWORK, .revised = true, .banks = 1};
static const rdz_design rdz_revised_best = {RDZ_BEST_NETWORK,           .near_rate = 16,
                                            .short_sums = true,         .revised = true,
                                            .banks = RDZ_SEVERAL_BANKS, .mixed = true};

static const rdz_design rdz_revised_default_channel = {
    .shape = {.step = 4,
              .rows = 10,
              .radius = 10,
              .window_above = 5,
              .window_below = 4,
              .window_side = 4,
              .flags = RDZ_SHAPE_USUAL | RDZ_SHAPE_LOCAL},
    .layer_count = 3,
    .units = {256, 128, 64},
    .near_rate = 24,
    .short_sums = true,
    .revised = true,
    .banks = RDZ_SEVERAL_BANKS,
};

/* Whether the model may turn to the page's own statistics. The paper's models and frozen ones do
 * not, since they exist to measure a network alone. */
RDZ_INLINE bool rdz_design_adapts(const rdz_design *design)
{
    return design->near_rate && design->layer_count && !(design->shape.flags & RDZ_SHAPE_BARE);
}

/* A file's design as format version 2 runs it. Where the file asks for the wide corrections, the
 * learner replaces them and the second head. A slower network gets more of the learner's banks,
 * which then take over half the work of the near corrections. The format fixes these numbers. */
RDZ_INLINE rdz_design rdz_revised_design(rdz_design design)
{
    bool channel = rdz_shape_is_channel(&design.shape),
         overlap = design.shape.flags & RDZ_SHAPE_OVERLAP;
    design.revised = true;
    if (!rdz_design_adapts(&design) || !design.wide_rate)
        return design;
    design.mixed = overlap; /* beside a network that runs at every pixel, its time is small */
    design.deep = channel && overlap;
    design.banks = design.deep ? RDZ_MAX_BANKS : channel || overlap ? RDZ_SEVERAL_BANKS : 1;
    if (design.banks > 1)
        design.near_rate /= 2;
    design.wide_rate = design.head_rate = 0;
    return design;
}

RDZ_INLINE rdz_net_plan rdz_design_plan(const rdz_design *design)
{
    const rdz_shape *shape = &design->shape;
    unsigned features = rdz_shape_features(shape);
    unsigned exact = design->short_sums ? rdz_shape_plain_features(shape) : features;
    rdz_net_plan plan = {.lines = rdz_shape_lines(shape),
                         .line_bits = rdz_shape_line_bits(shape),
                         .late_bits = shape->radius,
                         .features = exact,
                         .layer_count = design->layer_count,
                         .short_sums = design->short_sums,
                         .short_features = features - exact};
    RDZ_UNROLLED
    for (unsigned i = 0; i < RDZ_MAX_LAYERS; i++)
        plan.blocks[i] = rdz_blocks(design->units[i]);
    return plan;
}

/* The learner's inputs, in blocks. */
RDZ_INLINE size_t rdz_design_learner_blocks(const rdz_design *design)
{
    size_t blocks = rdz_blocks(design->units[0]);
    for (unsigned layer = 1; design->deep && layer < design->layer_count; layer++)
        blocks += rdz_blocks(design->units[layer]);
    return blocks;
}

/* How many values the head weighs, rounded up for the kernels. */
RDZ_INLINE unsigned rdz_design_head_inputs(const rdz_design *design)
{
    unsigned layers = design->layer_count;
    return RDZ_UNIT_BLOCK *
           rdz_blocks(layers ? design->units[layers - 1] : rdz_shape_inputs(&design->shape));
}

#endif
