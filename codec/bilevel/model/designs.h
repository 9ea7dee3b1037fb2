/* A design is all of a model but its weights: the size of its network, and the stages that adapt it
 * to a page. The row loop (kernel/) does what the design's fields say, and nothing else decides.
 *
 * The built-in models' designs are constants here, so that a kernel can compile a loop for each one
 * whose speed matters. A model file's design comes from rdz_design_of_model. */
#ifndef RDZ_DESIGNS_H
#define RDZ_DESIGNS_H

#include "codec/bilevel/context/shape.h"
#include <ridgez.h>

enum {
    RDZ_MAX_BANKS = 6
};

typedef enum {
    RDZ_MIXER_NONE,
    RDZ_MIXER_FROM_NETWORK, /* the mixer starts out trusting the network */
    RDZ_MIXER_FROM_COUNTS   /* it starts out trusting the simplest counts, and learns faster */
} rdz_mixer_mode;

/* How a page is coded if the network does poorly on it, and the encoder turns to the page's own
 * statistics. */
typedef enum {
    RDZ_STATISTICS_NEVER,     /* the encoder has no such choice */
    RDZ_STATISTICS_BY_COUNTS, /* by counts alone, with no network */
    RDZ_STATISTICS_BY_MIXER   /* by this design, with RDZ_MIXER_FROM_COUNTS */
} rdz_statistics;

/* The switches are unsigned and not bool. That leaves no padding, so memcmp can compare designs. */
typedef struct {
    /* The network. */
    rdz_shape shape;
    unsigned layer_count;
    unsigned units[RDZ_MAX_LAYERS];
    unsigned short_sums; /* only for built-in weights, which are known to fit; see net/net.h */

    /* The stages that adapt, which are in adapt/. */
    unsigned near_rate; /* at which the near table learns; every design has that table */
    struct {
        unsigned used;
        unsigned banks;
        unsigned all_layers; /* it reads every hidden layer, and not only the first */
        unsigned confidence; /* it also learns a factor for the network's logits */
        unsigned tracker;    /* only for a channel model whose steps overlap */
    } learner;
    rdz_mixer_mode mixer;
    rdz_statistics statistics;

    /* What format version 1 had instead, which is in v1/. */
    struct {
        unsigned simple_blanks;
        unsigned wide_table, wide_rate;
        unsigned second_head, head_rate; /* only where steps overlap */
    } v1;
} rdz_design;

/* The networks of the files in weights/. Aligning two prints takes longer than a small network
 * does, so a level's channel model is larger than its plain one. */
#define RDZ_USUAL_FLAGS (RDZ_SHAPE_TABLE | RDZ_SHAPE_GATED)
#define RDZ_USUAL_WINDOW .window_above = 5, .window_below = 4, .window_side = 4
#define RDZ_SMALL_CONTEXT .step = 4, .rows = 5, .radius = 6
#define RDZ_MEDIUM_CONTEXT .step = 4, .rows = 8, .radius = 10
#define RDZ_LARGE_CONTEXT .step = 4, .rows = 10, .radius = 10
#define RDZ_SMALL_LAYERS .layer_count = 1, .units = {32}
#define RDZ_MEDIUM_LAYERS .layer_count = 2, .units = {64, 32}
#define RDZ_LARGE_LAYERS .layer_count = 3, .units = {256, 128, 64}

static const rdz_design rdz_fast_plain_design = {
    .shape = {RDZ_SMALL_CONTEXT, .flags = RDZ_USUAL_FLAGS},
    RDZ_SMALL_LAYERS,
    .near_rate = 112,
    .statistics = RDZ_STATISTICS_BY_COUNTS,
};

static const rdz_design rdz_default_plain_design = {
    .shape = {RDZ_MEDIUM_CONTEXT, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL},
    RDZ_MEDIUM_LAYERS,
    .near_rate = 48,
    .learner = {.used = true, .banks = 1},
    .statistics = RDZ_STATISTICS_BY_MIXER,
};

/* It serves every level, for a page that has a given map. */
static const rdz_design rdz_map_plain_design = {
    .shape = {RDZ_MEDIUM_CONTEXT, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL | RDZ_SHAPE_GIVEN_MAP},
    RDZ_MEDIUM_LAYERS,
    .near_rate = 48,
    .learner = {.used = true, .banks = 1},
    .mixer = RDZ_MIXER_FROM_NETWORK,
    .statistics = RDZ_STATISTICS_BY_MIXER,
};

static const rdz_design rdz_best_plain_design = {
    .shape = {RDZ_LARGE_CONTEXT, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL | RDZ_SHAPE_OVERLAP},
    RDZ_LARGE_LAYERS,
    .short_sums = true,
    .near_rate = 16,
    .learner = {.used = true, .banks = 4, .confidence = true},
    .mixer = RDZ_MIXER_FROM_NETWORK,
    .statistics = RDZ_STATISTICS_BY_MIXER,
};

static const rdz_design rdz_fast_channel_design = {
    .shape = {RDZ_MEDIUM_CONTEXT, RDZ_USUAL_WINDOW, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL},
    RDZ_MEDIUM_LAYERS,
    .short_sums = true,
    .near_rate = 24,
    .learner = {.used = true, .banks = 4, .confidence = true},
    .statistics = RDZ_STATISTICS_BY_MIXER,
};

/* The default level's channel. It learned from the predictions of the large network below, and
 * takes under half that network's time. */
static const rdz_design rdz_distilled_channel_design = {
    .shape = {RDZ_MEDIUM_CONTEXT, .window_above = 4, .window_below = 3, .window_side = 3,
              .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL},
    .layer_count = 2,
    .units = {128, 64},
    .short_sums = true,
    .near_rate = 24,
    .learner = {.used = true, .banks = 4, .confidence = true},
    .statistics = RDZ_STATISTICS_BY_MIXER,
};

/* The default level's channel in ridgez 0.2.0. It now only decodes. */
static const rdz_design rdz_v2_default_channel_design = {
    .shape = {RDZ_LARGE_CONTEXT, RDZ_USUAL_WINDOW, .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL},
    RDZ_LARGE_LAYERS,
    .short_sums = true,
    .near_rate = 24,
    .learner = {.used = true, .banks = 4, .confidence = true},
    .statistics = RDZ_STATISTICS_BY_MIXER,
};

static const rdz_design rdz_best_channel_design = {
    .shape = {RDZ_LARGE_CONTEXT, RDZ_USUAL_WINDOW,
              .flags = RDZ_USUAL_FLAGS | RDZ_SHAPE_LOCAL | RDZ_SHAPE_OVERLAP},
    RDZ_LARGE_LAYERS,
    .short_sums = true,
    .near_rate = 16,
    .learner = {.used = true, .banks = 6, .all_layers = true, .confidence = true, .tracker = true},
    .mixer = RDZ_MIXER_FROM_NETWORK,
    .statistics = RDZ_STATISTICS_BY_MIXER,
};

/* The design by which a model file is run today, and the one by which format version 1 ran it. */
rdz_design rdz_design_of_model(const ridgez_model *model);
rdz_design rdz_v1_design_of_model(const ridgez_model *model);

RDZ_INLINE rdz_net_sizes rdz_design_sizes(const rdz_design *design)
{
    const rdz_shape *shape = &design->shape;
    unsigned features = rdz_shape_features(shape);
    /* With short sums, only the features that need no reference are summed exactly. */
    unsigned exact_features = design->short_sums ? rdz_shape_plain_features(shape) : features;
    rdz_net_sizes sizes = {.lines = rdz_shape_lines(shape),
                           .line_bits = rdz_shape_line_bits(shape),
                           .late_bits = shape->radius,
                           .features = exact_features,
                           .layer_count = design->layer_count,
                           .short_sums = design->short_sums,
                           .short_features = features - exact_features};
    RDZ_UNROLLED
    for (unsigned i = 0; i < RDZ_MAX_LAYERS; i++)
        sizes.blocks[i] = rdz_blocks(design->units[i]);
    return sizes;
}

/* The number of the learner's inputs, in blocks. */
RDZ_INLINE size_t rdz_design_learner_blocks(const rdz_design *design)
{
    size_t blocks = rdz_blocks(design->units[0]);
    if (design->learner.all_layers)
        for (unsigned layer = 1; layer < design->layer_count; layer++)
            blocks += rdz_blocks(design->units[layer]);
    return blocks;
}

/* The number of the head's inputs, padded to whole blocks. */
RDZ_INLINE unsigned rdz_design_head_inputs(const rdz_design *design)
{
    unsigned layers = design->layer_count;
    unsigned inputs = layers ? design->units[layers - 1] : rdz_shape_inputs(&design->shape);
    return RDZ_UNIT_BLOCK * rdz_blocks(inputs);
}

#endif
