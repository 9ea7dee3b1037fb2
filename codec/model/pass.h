/* One pass over a bitmap, and all that it learns on the way. */
#ifndef RDZ_PASS_H
#define RDZ_PASS_H

#include "codec/coder/symbols.h"
#include "codec/model/context.h"
#include "codec/model/curve.h"
#include "codec/model/engine.h"
#include "codec/model/learner.h"
#include "codec/model/walk.h"

/* The tables lie within it, so that one register finds them all. */
typedef struct rdz_pass {
    /* Corrections to the logits by exact context. They follow this image's binarizer, and take
     * over on pictures that are unlike any print. */
    int16_t near[RDZ_TABLE_SIZE];
    rdz_curve_point curve[2 * RDZ_CURVE_REACH];
    rdz_flag stays[RDZ_BLANK_KINDS]; /* whether a blank context goes on */
    const rdz_engine *engine;
    rdz_coder coder;
    rdz_walk walk;
    rdz_cursor cursor;
    rdz_learner *learners; /* if the steps overlap */
    const uint8_t *row;    /* for an encoder to read */
    float *costs;          /* NULL, or for each pixel of the row */
    int16_t wide[];        /* more corrections, if the model has a rate for them */
} rdz_pass;

#endif
