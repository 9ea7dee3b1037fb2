/* The models that are compiled in. */
#include "codec/model/builtin.h"

#include "lib/base/integer.h"

static const uint8_t plain[] = {
#include "codec/weights/plain.inc"
};

static const uint8_t channel[] = {
#include "codec/weights/channel.inc"
};

static const struct {
    const char *name;
    const uint8_t *file;
    size_t size;
} models[] = {
    [RDZ_MODEL_STORED] = {"stored", NULL, 0},
    [RDZ_MODEL_PLAIN] = {"plain", plain, sizeof plain},
    [RDZ_MODEL_CHANNEL] = {"channel", channel, sizeof channel},
};

const char *rdz_model_name(unsigned id)
{
    return id == RDZ_MODEL_FILE ? "file" : id < RDZ_COUNT(models) ? models[id].name : NULL;
}

ridgez_status rdz_builtin_model(unsigned id, ridgez_model *model)
{
    if (id >= RDZ_COUNT(models))
        return RIDGEZ_ERROR_UNSUPPORTED;
    return rdz_model_parse(models[id].file, models[id].size, model);
}
