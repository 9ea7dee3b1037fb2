/* Gets a built-in model ready to run, or finds it ready in the caller's cache. */
#ifndef RDZ_CACHE_H
#define RDZ_CACHE_H

#include "codec/bilevel/model/engine.h"

/* With a cache, the engine lasts as long as that does. With none, it is made in `own`, which the
 * caller zeroes first and passes to rdz_engine_free in either case. */
ridgez_status rdz_builtin_engine(ridgez_cache *cache, unsigned id, bool channel, rdz_engine *own,
                                 const rdz_engine **engine);

#endif
