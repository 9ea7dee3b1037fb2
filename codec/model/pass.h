/* One pass over a bitmap, and all that it learns on the way. */
#ifndef RDZ_PASS_H
#define RDZ_PASS_H

#include "codec/coder/symbols.h"
#include "codec/model/curve.h"
#include "codec/model/engine.h"
#include "codec/model/second_head.h"
#include "codec/model/walk.h"
#include "lib/base/integer.h"

enum {
    RDZ_MAX_BANKS = 6, /* of the learner */
    RDZ_BANK_SETS = 16
};

/* The busiest tables lie within it, so that one register finds them all. */
typedef struct rdz_pass {
    int16_t near[RDZ_TABLE_SIZE]; /* corrections.h */
    rdz_curve_point curve[2 * RDZ_CURVE_REACH];
    _Alignas(RDZ_CACHE_LINE) int16_t means[RDZ_MAX_UNITS]; /* this and the next two: learner.h */
    int16_t *learner_weights;                              /* by bank, set and unit */
    int32_t confidence;              /* the factor for the network's logits, less 1 */
    rdz_flag stays[RDZ_BLANK_FLAGS]; /* blank.h */
    uint32_t broken_run_end;         /* likewise */
    const rdz_engine *engine;
    rdz_coder coder;
    rdz_walk walk;
    rdz_cursor cursor;
    struct rdz_mixer *mixer;       /* if the page chose it */
    rdz_second_head *second_heads; /* if the design has a rate for them */
    const uint8_t *row;            /* for an encoder to read */
    float *costs;                  /* NULL, or for each pixel of the row */
    int16_t wide[];                /* more corrections, if the design has a rate for them */
} rdz_pass;

#endif
