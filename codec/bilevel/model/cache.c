/* Keeps the built-in models ready to run. */
#include "codec/bilevel/model/cache.h"

#include "codec/bilevel/model/builtin.h"

#include <pthread.h>
#include <stdlib.h>

struct ridgez_cache {
    pthread_mutex_t lock;
    rdz_engine engines[RDZ_BUILTIN_MODELS][2]; /* plain and channel; zeroed until first used */
};

ridgez_status ridgez_cache_create(ridgez_cache **cache)
{
    if (!cache)
        return RIDGEZ_ERROR_ARGUMENT;
    *cache = calloc(1, sizeof **cache);
    if (*cache && pthread_mutex_init(&(*cache)->lock, NULL)) {
        free(*cache);
        *cache = NULL;
    }
    return *cache ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

void ridgez_cache_free(ridgez_cache *cache)
{
    if (!cache)
        return;
    for (unsigned id = 0; id < RDZ_BUILTIN_MODELS; id++) {
        rdz_engine_free(&cache->engines[id][false]);
        rdz_engine_free(&cache->engines[id][true]);
    }
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

ridgez_status rdz_builtin_engine(ridgez_cache *cache, unsigned id, bool channel, rdz_engine *own,
                                 const rdz_engine **engine)
{
    ridgez_model model;
    ridgez_status status = rdz_builtin_model(id, channel, &model);
    if (status)
        return status;
    if (!cache) {
        *engine = own;
        return rdz_engine_create(own, &model);
    }
    rdz_engine *kept = &cache->engines[id][channel];
    pthread_mutex_lock(&cache->lock);
    if (!kept->heads)
        status = rdz_engine_create(kept, &model);
    pthread_mutex_unlock(&cache->lock);
    *engine = kept;
    return status;
}
