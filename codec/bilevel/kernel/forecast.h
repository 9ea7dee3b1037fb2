/* A forecast is one run of the network: it takes a step's inputs from the walk, and gives a logit
 * for each node. A kernel includes its blocks_*.h first.
 *
 * A decoder cannot finish a forecast until it has the pixels just left of the step. So the work is
 * split, and the part that does not need them is done early. */
#ifndef RDZ_FORECAST_H
#define RDZ_FORECAST_H

#include "codec/bilevel/adapt/learner_sums.h"
#include "codec/bilevel/kernel/pass.h"

/* The early part: the first layer's sums over all its inputs but the pixels to the left. In a plain
 * model they need nothing of the current row, and so can be worked out a step ahead. */
typedef struct {
    uint32_t x;            /* the step that they are ready for */
    uint32_t features_end; /* the x up to which the plain features hold */
    uint64_t above;        /* rdz_above for that step */
    _Alignas(RDZ_CACHE_LINE) uint8_t features[RDZ_MAX_FEATURES + RDZ_UNIT_BLOCK];
    rdz_block feature_sums[RDZ_MAX_BLOCKS]; /* kept for as long as the features hold */
    rdz_block sums[RDZ_MAX_BLOCKS];
} rdz_partial_sums;

/* What a forecast gives beside its logits. */
typedef struct {
    rdz_block learner_inputs[RDZ_MAX_LEARNER_INPUTS / RDZ_UNIT_BLOCK];
    _Alignas(RDZ_CACHE_LINE) uint8_t head_inputs[RDZ_MAX_UNITS];
} rdz_activations;

/* Begins a row, with the sums ready for no step. */
RDZ_INLINE void rdz_partial_sums_start(rdz_partial_sums *partial, const rdz_shape *shape)
{
    partial->x = UINT32_MAX;
    partial->features_end = 0;
    partial->above = 0;
    /* The sums read whole quads and blocks of features, so zeros must follow the last one. */
    memset(partial->features, 0, rdz_shape_features(shape) + RDZ_UNIT_BLOCK);
}

RDZ_INLINE void rdz_partial_sums_at(rdz_partial_sums *partial, const rdz_pass *pass,
                                    const rdz_design *design, uint32_t x)
{
    const rdz_net *net = &pass->engine->net;
    const rdz_net_sizes sizes = rdz_design_sizes(design);
    const rdz_shape *shape = &design->shape;
    const rdz_walk_cursor at = {.x = x, .recent = 0}; /* rdz_forward adds the pixels to the left */
    const bool has_layers = design->layer_count > 0;
    const bool channel = rdz_shape_is_channel(shape);
    const bool plain_features_changed = x >= partial->features_end;

    uint8_t *channel_features = partial->features + rdz_shape_plain_features(shape);
    if (plain_features_changed)
        partial->features_end = rdz_walk_plain_features(&pass->walk, shape, x, partial->features);
    if (channel)
        rdz_walk_channel_features(&pass->walk, shape, x, channel_features);

    /* feature_sums includes a channel's features too, unless those have short sums. */
    if (has_layers && (plain_features_changed || (channel && !sizes.short_features))) {
        uint32_t line_0 = rdz_walk_line_0(&pass->walk, shape, at);
        if (rdz_has_row_biases(pass, design))
            rdz_weigh_features(net, &sizes, pass->row_biases, RDZ_ROW_FEATURES, partial->features,
                               line_0, partial->feature_sums);
        else
            rdz_weigh_features(net, &sizes, net->layers[0].biases, 0, partial->features, line_0,
                               partial->feature_sums);
    }

    uint32_t lines[RDZ_MAX_LINES];
    rdz_walk_lines(&pass->walk, shape, at, lines);
    if (has_layers)
        rdz_weigh_lines(net, &sizes, partial->feature_sums, lines, partial->sums);
    if (sizes.short_features)
        rdz_weigh_short_features(net, &sizes, channel_features, partial->sums);
    partial->above = rdz_above(shape, lines);
    partial->x = x;
}

/* A model with no hidden layers gives its inputs straight to the head, each at half its range. */
static void rdz_raw_head_inputs(const rdz_walk *walk, rdz_walk_cursor at, const uint8_t *features,
                                uint8_t *head_inputs)
{
    const rdz_shape *shape = &walk->shape;
    uint32_t lines[RDZ_MAX_LINES];
    rdz_walk_lines(walk, shape, at, lines);
    size_t input = 0;
    for (size_t line = 0; line <= shape->rows; line++)
        for (unsigned bit = 0; bit < RDZ_LINE_BITS; bit++, input++)
            head_inputs[rdz_head_index(input)] = lines[line] >> bit & 1 ? RDZ_MID_INPUT : 0;
    const size_t feature_count = rdz_shape_features(shape);
    for (size_t i = 0; i < feature_count; i++, input++)
        head_inputs[rdz_head_index(input)] = features[i] / 2;
}

/* Gives a logit for each node of the step at the cursor, and returns rdz_above for that step. */
RDZ_INLINE uint64_t rdz_forecast(rdz_partial_sums *partial, rdz_pass *pass,
                                 const rdz_design *design, rdz_walk_cursor at,
                                 rdz_activations *activations, int32_t *logits)
{
    const rdz_engine *engine = pass->engine;
    const rdz_shape *shape = &design->shape;
    const rdz_net_sizes sizes = rdz_design_sizes(design);
    if (__builtin_expect(partial->x != at.x, 0))
        rdz_partial_sums_at(partial, pass, design, at.x);

    const size_t head_inputs = rdz_design_head_inputs(design);
    const size_t gate = rdz_gate(shape, partial->above, at.recent);
    if (design->layer_count > 0) {
        size_t left = (size_t)at.recent % (1U << shape->radius);
        unsigned learner_layers = design->learner.all_layers ? design->layer_count : 1;
        rdz_forward(&engine->net, &sizes, partial->sums, left, learner_layers,
                    activations->learner_inputs, activations->head_inputs);
    } else {
        memset(activations->head_inputs, 0, head_inputs);
        rdz_raw_head_inputs(&pass->walk, at, partial->features, activations->head_inputs);
    }
    const int8_t *head = engine->heads + gate * head_inputs * RDZ_NODE_SLOTS;
    rdz_head_logits(head, engine->head_biases, activations->head_inputs, head_inputs / RDZ_QUAD,
                    logits);

    if (design->learner.used) {
        rdz_learner_centre(&pass->learner, design, activations->learner_inputs);
        if (design->learner.confidence)
            rdz_learner_apply_confidence(&pass->learner, logits);
    }
    return partial->above;
}

#endif
