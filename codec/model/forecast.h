/* Runs the network for a step. A kernel includes its blocks_*.h first. */
#ifndef RDZ_FORECAST_H
#define RDZ_FORECAST_H

#include "codec/model/pass.h"
#include "lib/net/forward.h"

/* The part of the work that needs no pixel of the current row, and so can be done a step ahead. */
typedef struct {
    uint32_t x;          /* the step that it is ready for */
    uint32_t levels_end; /* the x up to which the levels and their share hold */
    uint64_t above;
    uint8_t levels[RDZ_MAX_LEVELS];
    rdz_block base[RDZ_MAX_BLOCKS], sums[RDZ_MAX_BLOCKS];
} rdz_groundwork;

RDZ_INLINE void rdz_groundwork_start(rdz_groundwork *ground, const rdz_shape *shape)
{
    ground->x = UINT32_MAX;
    ground->levels_end = 0;
    ground->above = 0;
    memset(ground->levels, 0, (size_t)rdz_quads(rdz_shape_levels(shape)) * RDZ_QUAD);
}

/* A channel's levels depend on the current row, so it cannot do this ahead. */
RDZ_INLINE void rdz_prepare(rdz_groundwork *ground, const rdz_pass *pass, const rdz_design *design,
                            uint32_t x)
{
    const rdz_net *net = &pass->engine->net;
    const rdz_net_plan plan = rdz_design_plan(design);
    if (x >= ground->levels_end) {
        ground->levels_end = rdz_walk_levels(&pass->walk, x, ground->levels);
        rdz_weigh_levels(net, &plan, ground->levels,
                         rdz_walk_line(&pass->walk, &design->shape, (rdz_cursor){x, 0}, 0),
                         ground->base);
    }
    uint32_t lines[RDZ_MAX_LINES];
    rdz_walk_lines(&pass->walk, &design->shape, (rdz_cursor){x, 0}, lines);
    rdz_weigh_lines(net, &plan, ground->base, lines, ground->sums);
    ground->above = rdz_above(&design->shape, lines);
    ground->x = x;
}

/* Without hidden layers the head weighs the inputs, each over half its range. */
static void rdz_raw_features(const rdz_walk *walk, rdz_cursor at, const uint8_t *levels,
                             uint8_t *features)
{
    const rdz_shape *shape = &walk->shape;
    size_t next = 0;
    for (size_t line = 0; line < rdz_shape_lines(shape); line++)
        for (uint32_t bits = rdz_walk_line(walk, shape, at, line), i = 0; i < RDZ_LINE_BITS; i++)
            features[rdz_feature_place(next++)] = bits >> i & 1 ? RDZ_MID_LEVEL : 0;
    for (size_t i = 0, count = rdz_shape_levels(shape); i < count; i++)
        features[rdz_feature_place(next++)] = levels[i] / 2;
}

/* Gives the features and a logit for each node, and returns rdz_above. */
RDZ_INLINE uint64_t rdz_forecast(rdz_groundwork *ground, const rdz_pass *pass,
                                 const rdz_design *design, rdz_cursor at, uint8_t *features,
                                 int32_t *logits)
{
    const rdz_engine *engine = pass->engine;
    const rdz_shape *shape = &design->shape;
    const rdz_net_plan plan = rdz_design_plan(design);
    if (__builtin_expect(ground->x != at.x, 0))
        rdz_prepare(ground, pass, design, at.x);
    size_t count = rdz_design_features(design), gate = rdz_gate(shape, ground->above, at.recent);
    if (design->layer_count) {
        rdz_forward(&engine->net, &plan, ground->sums, (size_t)at.recent % (1U << shape->radius),
                    features);
    } else {
        memset(features, 0, count);
        rdz_raw_features(&pass->walk, at, ground->levels, features);
    }
    rdz_head_logits(engine->heads + gate * count * RDZ_NODE_SLOTS, engine->head_biases, features,
                    count / RDZ_QUAD, logits);
    return ground->above;
}

#endif
