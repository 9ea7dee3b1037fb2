/* The models that are compiled in. */
#include "codec/bilevel/model/builtin.h"

#include "codec/bilevel/model/designs.h"
#include "lib/base/integer.h"

static const uint8_t fast_plain[] = {
#include "codec/bilevel/weights/fast_plain.inc"
};

static const uint8_t fast_channel[] = {
#include "codec/bilevel/weights/fast_channel.inc"
};

static const uint8_t default_plain[] = {
#include "codec/bilevel/weights/default_plain.inc"
};

static const uint8_t default_channel[] = {
#include "codec/bilevel/weights/default_channel.inc"
};

static const uint8_t best_plain[] = {
#include "codec/bilevel/weights/best_plain.inc"
};

static const uint8_t best_channel[] = {
#include "codec/bilevel/weights/best_channel.inc"
};

static const struct {
    ridgez_level level;
    struct {
        const uint8_t *bytes;
        size_t size;
    } files[2];
} levels[] = {
    {RIDGEZ_LEVEL_FAST, {{fast_plain, sizeof fast_plain}, {fast_channel, sizeof fast_channel}}},
    {RIDGEZ_LEVEL_DEFAULT,
     {{default_plain, sizeof default_plain}, {default_channel, sizeof default_channel}}},
    {RIDGEZ_LEVEL_BEST, {{best_plain, sizeof best_plain}, {best_channel, sizeof best_channel}}},
};

static size_t level_of(unsigned id)
{
    return (id - RDZ_MODEL_FAST_1) % RDZ_COUNT(levels);
}

bool rdz_builtin_level(unsigned id, ridgez_level *level)
{
    if (id == RDZ_MODEL_STORED || id >= RDZ_BUILTIN_MODELS)
        return false;
    *level = levels[level_of(id)].level;
    return true;
}

unsigned rdz_model_of_level(ridgez_level level)
{
    return level == RIDGEZ_LEVEL_FAST   ? RDZ_MODEL_FAST
           : level == RIDGEZ_LEVEL_BEST ? RDZ_MODEL_BEST
                                        : RDZ_MODEL_DEFAULT;
}

ridgez_status rdz_builtin_model(unsigned id, bool channel, ridgez_model *model)
{
    if (id == RDZ_MODEL_STORED || id >= RDZ_BUILTIN_MODELS)
        return RIDGEZ_ERROR_UNSUPPORTED;
    size_t level = level_of(id);
    ridgez_status status = rdz_model_parse_trusted(levels[level].files[channel].bytes,
                                                   levels[level].files[channel].size, model);
    /* Short sums pay where the layers are large. */
    model->short_sums = (id == RDZ_MODEL_BEST || (id >= RDZ_MODEL_FAST && channel));
    return status;
}
