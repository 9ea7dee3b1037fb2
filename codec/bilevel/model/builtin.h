/* The models that are compiled in. Each is a row of the table in builtin.c. */
#ifndef RDZ_BUILTIN_H
#define RDZ_BUILTIN_H

#include "codec/bilevel/model/engine.h"

/* The syntax of a payload, by the format version that introduced it. */
typedef enum {
    RDZ_SYNTAX_V1,
    RDZ_SYNTAX_V2
} rdz_syntax;

typedef struct {
    /* A page's header has this. A plain model and a channel model may share a number, and the
     * header says whether the page is conditional. */
    unsigned number;
    ridgez_level level;
    const uint8_t *file; /* the weights, as a model file */
    size_t file_size;
    const rdz_design *design;
    rdz_syntax syntax;
} rdz_builtin;

/* NULL for a number that this version does not know. */
const rdz_builtin *rdz_builtin_by_number(unsigned number, bool channel);

/* The model with which the encoder codes that level. */
const rdz_builtin *rdz_builtin_by_level(ridgez_level level, bool channel);

/* The model with which it codes a page that has a given map, at any level. */
const rdz_builtin *rdz_builtin_for_given_map(void);

ridgez_status rdz_builtin_parse(const rdz_builtin *builtin, ridgez_model *model);

/* Finds the model's engine in the cache, or makes it there. With no cache it is made in `own`. In
 * either case the caller zeroes `own` first, and passes it to rdz_engine_free afterwards. */
ridgez_status rdz_builtin_engine(const rdz_builtin *builtin, ridgez_cache *cache, rdz_engine *own,
                                 const rdz_engine **engine);

#endif
