/* MODEL FILES */
#ifndef REFERENCE_MODEL_H
#define REFERENCE_MODEL_H

#include "fields.h"

/* No first layer has more inputs than 384 bits, 36 features and a window of 15 by 18. */
enum {
    MOST_INPUTS = 690,
    MOST_UNITS = 512
};

typedef struct {
    Int inputs, units;
    int32_t *weight, *bias;
} Layer;

typedef struct {
    Int step, rows, radius, above, below, side, match_radius;
    bool channel, bare, no_map, local, gated, overlap, given_map;
    Int near_rate, wide_rate, head_rate;
    Int bits, inputs, layers, activations, nodes;
    Layer layer[4];
    int32_t *head, *head_bias;
    int32_t *table; /* all 0 without TABLE */
    Int last_bytes;
    /* From the page's model number. */
    bool revised, adapts, learns, deep, short_sums;
    Int banks;
} Model;

Model read_model(const char *path);
/* The model as a revised page has it. */
Model revised_model(Model m);

#endif
