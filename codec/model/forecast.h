/* Runs the network for a step. A kernel includes its blocks_*.h first. */
#ifndef RDZ_FORECAST_H
#define RDZ_FORECAST_H

#include "codec/model/pass.h"
#include "lib/net/forward.h"

/* The part of the work that needs no pixel of the current row, and so can be done a step ahead. */
typedef struct {
    uint32_t x;            /* the step that it is ready for */
    uint32_t features_end; /* the x up to which the features and their share hold */
    uint64_t above;
    uint8_t features[RDZ_MAX_FEATURES];
    rdz_block base[RDZ_MAX_BLOCKS], sums[RDZ_MAX_BLOCKS];
} rdz_groundwork;

RDZ_INLINE void rdz_groundwork_start(rdz_groundwork *ground, const rdz_shape *shape)
{
    ground->x = UINT32_MAX;
    ground->features_end = 0;
    ground->above = 0;
    memset(ground->features, 0, (size_t)rdz_quads(rdz_shape_features(shape)) * RDZ_QUAD);
}

/* A channel's features depend on the current row, so it cannot do this ahead. */
RDZ_INLINE void rdz_prepare(rdz_groundwork *ground, const rdz_pass *pass, const rdz_design *design,
                            uint32_t x)
{
    const rdz_net *net = &pass->engine->net;
    const rdz_net_plan plan = rdz_design_plan(design);
    if (x >= ground->features_end) {
        ground->features_end = rdz_walk_features(&pass->walk, x, ground->features);
        rdz_weigh_features(net, &plan, ground->features,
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
static void rdz_raw_features(const rdz_walk *walk, rdz_cursor at, const uint8_t *features,
                             uint8_t *head_inputs)
{
    const rdz_shape *shape = &walk->shape;
    size_t next = 0;
    for (size_t line = 0; line < rdz_shape_lines(shape); line++)
        for (uint32_t bits = rdz_walk_line(walk, shape, at, line), i = 0; i < RDZ_LINE_BITS; i++)
            head_inputs[rdz_head_place(next++)] = bits >> i & 1 ? RDZ_MID_INPUT : 0;
    for (size_t i = 0, count = rdz_shape_features(shape); i < count; i++)
        head_inputs[rdz_head_place(next++)] = features[i] / 2;
}

/* Gives the head_inputs and a logit for each node, and returns rdz_above. */
RDZ_INLINE uint64_t rdz_forecast(rdz_groundwork *ground, const rdz_pass *pass,
                                 const rdz_design *design, rdz_cursor at, uint8_t *head_inputs,
                                 int32_t *logits)
{
    const rdz_engine *engine = pass->engine;
    const rdz_shape *shape = &design->shape;
    const rdz_net_plan plan = rdz_design_plan(design);
    if (__builtin_expect(ground->x != at.x, 0))
        rdz_prepare(ground, pass, design, at.x);
    size_t count = rdz_design_head_inputs(design), gate = rdz_gate(shape, ground->above, at.recent);
    if (design->layer_count) {
        rdz_forward(&engine->net, &plan, ground->sums, (size_t)at.recent % (1U << shape->radius),
                    head_inputs);
    } else {
        memset(head_inputs, 0, count);
        rdz_raw_features(&pass->walk, at, ground->features, head_inputs);
    }
    rdz_head_logits(engine->heads + gate * count * RDZ_NODE_SLOTS, engine->head_biases, head_inputs,
                    count / RDZ_QUAD, logits);
    return ground->above;
}

#endif
