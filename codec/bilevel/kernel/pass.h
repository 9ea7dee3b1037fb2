/* One pass over a bitmap, and all that it learns on the way. */
#ifndef RDZ_PASS_H
#define RDZ_PASS_H

#include "codec/bilevel/adapt/curve.h"
#include "codec/bilevel/adapt/second_head.h"
#include "codec/bilevel/context/tracker.h"
#include "codec/bilevel/context/walk.h"
#include "codec/bilevel/model/engine.h"
#include "codec/coder/symbols.h"
#include "lib/base/integer.h"

enum {
    RDZ_ROW_FEATURES = RDZ_MAP_FEATURES + RDZ_PAGE_FEATURES,
    RDZ_BANK_SETS = 16, /* of weights, in each bank of the learner */
    RDZ_MAX_LEARNER_INPUTS = RDZ_MAX_LAYERS * RDZ_MAX_UNITS
};

/* The busiest tables lie within it, so that one register finds them all. */
typedef struct rdz_pass {
    int16_t near[RDZ_TABLE_SIZE]; /* corrections.h */
    rdz_curve_point curve[2 * RDZ_CURVE_REACH];
    _Alignas(RDZ_CACHE_LINE)
        int16_t means[RDZ_MAX_LEARNER_INPUTS]; /* this and the next two: learner.h */
    int16_t *learner_weights;                  /* by bank, set and unit */
    int32_t confidence;                        /* the factor for the network's logits, less 1 */
    rdz_flag stays[RDZ_BLANK_FLAGS];           /* blank.h */
    uint32_t broken_run_end;                   /* likewise */
    int32_t row_biases[RDZ_MAX_UNITS]; /* the first layer's, plus the share of these features */
    uint8_t row_features[RDZ_ROW_FEATURES];
    const rdz_engine *engine;
    rdz_coder coder;
    rdz_walk walk;
    rdz_cursor cursor;
    rdz_slope *tracker;            /* if the design is deep */
    struct rdz_mixer *mixer;       /* if the page chose it */
    rdz_second_head *second_heads; /* if the design has a rate for them */
    const uint8_t *row;            /* for an encoder to read */
    float *costs;                  /* NULL, or for each pixel of the row */
    int16_t wide[];                /* more corrections, if the design has a rate for them */
} rdz_pass;

/* They pay only where the other features change along the row. */
RDZ_INLINE bool rdz_has_row_biases(const rdz_pass *pass, const rdz_design *design)
{
    return design->shape.flags & RDZ_SHAPE_LOCAL && design->layer_count &&
           !pass->walk.scene.map->cell_bits;
}

#endif
