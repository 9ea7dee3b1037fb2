/* Runs the network for a step: a forecast. A kernel includes its blocks_*.h first. */
#ifndef RDZ_FORECAST_H
#define RDZ_FORECAST_H

#include "codec/bilevel/adapt/learner.h"

/* The first layer's sums over all its inputs but the pixels to the left. In a plain model they need
 * nothing of the current row, and so can be worked out a step ahead. */
typedef struct {
    uint32_t x;            /* the step that they are ready for */
    uint32_t features_end; /* the x up to which the plain features hold */
    uint64_t above;        /* rdz_above for that step */
    _Alignas(RDZ_CACHE_LINE) uint8_t features[RDZ_MAX_FEATURES + RDZ_UNIT_BLOCK];
    rdz_block of_features[RDZ_MAX_BLOCKS], sums[RDZ_MAX_BLOCKS];
} rdz_partial_sums;

/* What a forecast gives beside its logits. */
typedef struct {
    rdz_block learner_inputs[RDZ_MAX_LEARNER_INPUTS / RDZ_UNIT_BLOCK];
    _Alignas(RDZ_CACHE_LINE) uint8_t head_inputs[RDZ_MAX_UNITS];
} rdz_activations;

RDZ_INLINE void rdz_partial_sums_start(rdz_partial_sums *partial, const rdz_shape *shape)
{
    partial->x = UINT32_MAX;
    partial->features_end = 0;
    partial->above = 0;
    memset(partial->features, 0, rdz_shape_features(shape) + RDZ_UNIT_BLOCK);
}

RDZ_INLINE void rdz_partial_sums_at(rdz_partial_sums *partial, const rdz_pass *pass,
                                    const rdz_design *design, uint32_t x)
{
    const rdz_net *net = &pass->engine->net;
    const rdz_net_plan plan = rdz_design_plan(design);
    const rdz_shape *shape = &design->shape;
    uint8_t *channel_features = partial->features + rdz_shape_plain_features(shape);
    bool stale = x >= partial->features_end, channel = rdz_shape_is_channel(shape);
    if (stale)
        partial->features_end = rdz_walk_plain_features(&pass->walk, shape, x, partial->features);
    if (channel)
        rdz_walk_channel_features(&pass->walk, shape, x, channel_features);
    if (design->layer_count && (stale || (channel && !plan.short_features))) {
        uint32_t line = rdz_walk_line(&pass->walk, shape, (rdz_cursor){x, 0}, 0);
        if (rdz_has_row_biases(pass, design))
            rdz_weigh_features(net, &plan, pass->row_biases, RDZ_ROW_FEATURES, partial->features,
                               line, partial->of_features);
        else
            rdz_weigh_features(net, &plan, net->layers[0].biases, 0, partial->features, line,
                               partial->of_features);
    }
    uint32_t lines[RDZ_MAX_LINES];
    rdz_walk_lines(&pass->walk, shape, (rdz_cursor){x, 0}, lines);
    if (design->layer_count)
        rdz_weigh_lines(net, &plan, partial->of_features, lines, partial->sums);
    if (plan.short_features)
        rdz_weigh_short_features(net, &plan, channel_features, partial->sums);
    partial->above = rdz_above(shape, lines);
    partial->x = x;
}

/* Without hidden layers the head weighs the inputs, each over half its range. */
static void rdz_raw_head_inputs(const rdz_walk *walk, rdz_cursor at, const uint8_t *features,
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

/* Gives a logit for each node of the step at the cursor, and returns rdz_above for it. */
RDZ_INLINE uint64_t rdz_forecast(rdz_partial_sums *partial, rdz_pass *pass,
                                 const rdz_design *design, rdz_cursor at,
                                 rdz_activations *activations, int32_t *logits)
{
    const rdz_engine *engine = pass->engine;
    const rdz_shape *shape = &design->shape;
    const rdz_net_plan plan = rdz_design_plan(design);
    if (__builtin_expect(partial->x != at.x, 0))
        rdz_partial_sums_at(partial, pass, design, at.x);
    size_t count = rdz_design_head_inputs(design),
           gate = rdz_gate(shape, partial->above, at.recent);
    if (design->layer_count) {
        rdz_forward(&engine->net, &plan, partial->sums, (size_t)at.recent % (1U << shape->radius),
                    design->deep ? design->layer_count : 1, activations->learner_inputs,
                    activations->head_inputs);
    } else {
        memset(activations->head_inputs, 0, count);
        rdz_raw_head_inputs(&pass->walk, at, partial->features, activations->head_inputs);
    }
    rdz_head_logits(engine->heads + gate * count * RDZ_NODE_SLOTS, engine->head_biases,
                    activations->head_inputs, count / RDZ_QUAD, logits);
    if (design->banks) {
        rdz_learner_centre(pass, design, activations->learner_inputs);
        if (rdz_learns_confidence(design))
            rdz_learner_rescale(pass, logits);
    }
    return partial->above;
}

#endif
