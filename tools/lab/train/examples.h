/* Shuffled training examples, drawn from the codec's own walk over varied copies of the prints. */
#ifndef TRAIN_EXAMPLES_H
#define TRAIN_EXAMPLES_H

#include "codec/bilevel/context/walk.h"
#include "tools/lab/train/pairs.h"

/* The shape's lines and then its levels follow. */
typedef struct {
    uint16_t pixels, count;
    uint32_t lines[];
} example;

typedef struct {
    rdz_shape shape;
    size_t count, record_size;
    uint8_t *records;
    uint32_t *order;
} example_pool;

typedef struct {
    const collection *prints;
    const pair_set *pairs; /* for a channel model */
    bool held_out;         /* draw from the validation prints, and do not vary them */
} example_source;

/* Each example has room for `extra_inputs` bytes after those of the shape. */
bool examples_create(example_pool *pool, const rdz_shape *shape, unsigned extra_inputs,
                     size_t count);
void examples_free(example_pool *pool);

/* Stores the step at the cursor as the next example, and with `random` shuffles it in among the
 * earlier ones. Returns its inputs after the lines. */
uint8_t *examples_add(example_pool *pool, size_t index, const rdz_walk *walk, rdz_cursor at,
                      unsigned pixels, rdz_random *random);

/* Fills the pool anew. The same seed gives the same examples. */
bool examples_draw(example_pool *pool, const example_source *source, uint64_t seed);

static inline const example *examples_get(const example_pool *pool, size_t index)
{
    return (const example *)(pool->records + pool->order[index] * pool->record_size);
}

#endif
