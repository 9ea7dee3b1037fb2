/* The table of built-in models, and the cache that keeps their engines. */
#include "codec/bilevel/model/builtin.h"

#include "codec/bilevel/v1/designs.h"
#include "lib/base/integer.h"

#include <pthread.h>
#include <stdlib.h>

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

static const uint8_t map_plain[] = {
#include "codec/bilevel/weights/map_plain.inc"
};

static const uint8_t distilled_channel[] = {
#include "codec/bilevel/weights/distilled_channel.inc"
};

#define WEIGHTS(file) (file), sizeof(file)

/* A released row never changes, because streams depend on it. New weights, a new design or a new
 * syntax need a new row with a new number. The encoder takes the first row for its level, so new
 * rows go on top. */
static const rdz_builtin models[] = {
    {8, RIDGEZ_LEVEL_DEFAULT, WEIGHTS(distilled_channel), &rdz_distilled_channel_design,
     RDZ_SYNTAX_V2},
    {7, RIDGEZ_LEVEL_DEFAULT, WEIGHTS(map_plain), &rdz_map_plain_design, RDZ_SYNTAX_V2},

    {4, RIDGEZ_LEVEL_FAST, WEIGHTS(fast_plain), &rdz_fast_plain_design, RDZ_SYNTAX_V2},
    {4, RIDGEZ_LEVEL_FAST, WEIGHTS(fast_channel), &rdz_fast_channel_design, RDZ_SYNTAX_V2},
    {5, RIDGEZ_LEVEL_DEFAULT, WEIGHTS(default_plain), &rdz_default_plain_design, RDZ_SYNTAX_V2},
    {5, RIDGEZ_LEVEL_DEFAULT, WEIGHTS(default_channel), &rdz_v2_default_channel_design,
     RDZ_SYNTAX_V2},
    {6, RIDGEZ_LEVEL_BEST, WEIGHTS(best_plain), &rdz_best_plain_design, RDZ_SYNTAX_V2},
    {6, RIDGEZ_LEVEL_BEST, WEIGHTS(best_channel), &rdz_best_channel_design, RDZ_SYNTAX_V2},

    {1, RIDGEZ_LEVEL_FAST, WEIGHTS(fast_plain), &rdz_v1_fast_plain, RDZ_SYNTAX_V1},
    {1, RIDGEZ_LEVEL_FAST, WEIGHTS(fast_channel), &rdz_v1_fast_channel, RDZ_SYNTAX_V1},
    {2, RIDGEZ_LEVEL_DEFAULT, WEIGHTS(default_plain), &rdz_v1_default_plain, RDZ_SYNTAX_V1},
    {2, RIDGEZ_LEVEL_DEFAULT, WEIGHTS(default_channel), &rdz_v1_default_channel, RDZ_SYNTAX_V1},
    {3, RIDGEZ_LEVEL_BEST, WEIGHTS(best_plain), &rdz_v1_best_plain, RDZ_SYNTAX_V1},
    {3, RIDGEZ_LEVEL_BEST, WEIGHTS(best_channel), &rdz_v1_best_channel, RDZ_SYNTAX_V1},
};

static bool is_channel(const rdz_builtin *builtin)
{
    return rdz_shape_is_channel(&builtin->design->shape);
}

static bool needs_map(const rdz_builtin *builtin)
{
    return rdz_shape_needs_map(&builtin->design->shape);
}

const rdz_builtin *rdz_builtin_by_number(unsigned number, bool channel)
{
    for (size_t i = 0; i < RDZ_COUNT(models); i++)
        if (models[i].number == number && is_channel(&models[i]) == channel)
            return &models[i];
    return NULL;
}

static const rdz_builtin *first_of_level(ridgez_level level, bool channel)
{
    for (size_t i = 0; i < RDZ_COUNT(models); i++)
        if (models[i].level == level && is_channel(&models[i]) == channel && !needs_map(&models[i]))
            return &models[i];
    return NULL;
}

/* A value that is no level counts as the default one. */
const rdz_builtin *rdz_builtin_by_level(ridgez_level level, bool channel)
{
    const rdz_builtin *builtin = first_of_level(level, channel);
    return builtin ? builtin : first_of_level(RIDGEZ_LEVEL_DEFAULT, channel);
}

const rdz_builtin *rdz_builtin_for_given_map(void)
{
    const rdz_builtin *builtin = models;
    while (!needs_map(builtin))
        builtin++;
    return builtin;
}

ridgez_status rdz_builtin_parse(const rdz_builtin *builtin, ridgez_model *model)
{
    return rdz_model_parse_trusted(builtin->file, builtin->file_size, model);
}

struct ridgez_cache {
    pthread_mutex_t lock;
    rdz_engine engines[RDZ_COUNT(models)]; /* by row; each is zeroed until its first use */
};

ridgez_status ridgez_cache_create(ridgez_cache **cache)
{
    if (!cache)
        return RIDGEZ_ERROR_ARGUMENT;
    *cache = calloc(1, sizeof **cache);
    if (!*cache)
        return RIDGEZ_ERROR_MEMORY;
    if (pthread_mutex_init(&(*cache)->lock, NULL) != 0) {
        free(*cache);
        *cache = NULL;
        return RIDGEZ_ERROR_MEMORY;
    }
    return RIDGEZ_OK;
}

void ridgez_cache_free(ridgez_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < RDZ_COUNT(cache->engines); i++)
        rdz_engine_free(&cache->engines[i]);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static ridgez_status create_engine(rdz_engine *engine, const rdz_builtin *builtin)
{
    ridgez_model model;
    ridgez_status status = rdz_builtin_parse(builtin, &model);
    if (status)
        return status;
    return rdz_engine_create(engine, &model, builtin->design);
}

ridgez_status rdz_builtin_engine(const rdz_builtin *builtin, ridgez_cache *cache, rdz_engine *own,
                                 const rdz_engine **engine)
{
    if (!cache) {
        *engine = own;
        return create_engine(own, builtin);
    }
    rdz_engine *cached = &cache->engines[builtin - models];
    ridgez_status status = RIDGEZ_OK;
    pthread_mutex_lock(&cache->lock);
    if (!cached->heads)
        status = create_engine(cached, builtin);
    pthread_mutex_unlock(&cache->lock);
    *engine = cached;
    return status;
}
