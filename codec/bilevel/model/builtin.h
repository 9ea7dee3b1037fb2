/* The models that are compiled in, from the files in codec/bilevel/weights. */
#ifndef RDZ_BUILTIN_H
#define RDZ_BUILTIN_H

#include "codec/bilevel/model/model.h"
#include "codec/stream/payload/payload.h"

/* How a stream names its model. Each level has a plain one and a channel, told apart by whether
 * the page is conditional. A released number never changes what it means. */
enum {
    /* The levels of format version 1, which are decoded but not written. */
    RDZ_MODEL_FAST_1 = 1,
    RDZ_MODEL_DEFAULT_1 = 2,
    RDZ_MODEL_BEST_1 = 3,
    /* The same weights, run by rdz_revised_design. */
    RDZ_MODEL_FAST = 4,
    RDZ_MODEL_DEFAULT = 5,
    RDZ_MODEL_BEST = 6,
    RDZ_BUILTIN_MODELS
};

/* False for a number that this version does not know. */
bool rdz_builtin_level(unsigned id, ridgez_level *level);

unsigned rdz_model_of_level(ridgez_level level);

/* The number is that of a level. */
ridgez_status rdz_builtin_model(unsigned id, bool channel, ridgez_model *model);

#endif
