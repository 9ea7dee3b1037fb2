/* The models that are compiled in, from the files in codec/weights. */
#ifndef RDZ_BUILTIN_H
#define RDZ_BUILTIN_H

#include "codec/model/model.h"

/* How a stream names its model. Each level has a plain one and a channel, told apart by whether
 * the stream is conditional. A released number never changes its weights. */
enum {
    RDZ_MODEL_STORED = 0, /* none: the pixels are raw bits */
    RDZ_MODEL_FAST = 1,
    RDZ_MODEL_DEFAULT = 2,
    RDZ_MODEL_BEST = 3,
    RDZ_BUILTIN_MODELS,
    RDZ_MODEL_FILE = 127
};

/* NULL for a number that this version does not know. */
const char *rdz_model_name(unsigned id);

unsigned rdz_model_of_level(ridgez_level level);

/* The number is that of a level. */
ridgez_status rdz_builtin_model(unsigned id, bool channel, ridgez_model *model);

#endif
