/* Pools of shuffled training examples.
 *
 * An example is one step of the codec's own walk over a print: the pixels to predict, and the
 * inputs that the codec would have there. So training and coding cannot drift apart. */
#ifndef TRAIN_EXAMPLES_H
#define TRAIN_EXAMPLES_H

#include "codec/bilevel/context/walk.h"
#include "tools/lab/train/network.h"
#include "tools/lab/train/prints.h"

typedef struct {
    uint16_t pixels; /* the last is in bit 0 */
    uint16_t count;  /* of pixels; the right edge may cut a step short */
    /* What a teacher adds to each pixel, to give the chance of ink that is to be learned. */
    float softening[RDZ_MAX_STEP];
    uint32_t lines[]; /* of the context; a byte for each feature follows them */
} example;

typedef struct {
    rdz_shape shape;
    size_t count;
    size_t record_size; /* of an example, in bytes */
    uint8_t *records;   /* in the order in which they were added */
    uint32_t *order;    /* the shuffled indexes of the records */
} example_pool;

/* Each example has room for `extra_inputs` bytes after the shape's features. */
bool examples_create(example_pool *pool, const rdz_shape *shape, unsigned extra_inputs,
                     size_t count);
void examples_free(example_pool *pool);

/* A view of `count` examples from `first` on, which one thread can fill. */
example_pool examples_part(const example_pool *pool, size_t first, size_t count);

/* Gives a full pool a random order. */
void examples_shuffle(example_pool *pool, rdz_random *random);

/* Stores the step at the cursor as example `index`, which must be the next. With `random` it is
 * shuffled in among the earlier ones. Returns its features. */
uint8_t *examples_add(example_pool *pool, size_t index, const rdz_walk *walk, rdz_walk_cursor at,
                      unsigned pixels, rdz_random *random);

static inline example *examples_get(const example_pool *pool, size_t index)
{
    return (example *)(pool->records + pool->order[index] * pool->record_size);
}

/* What the codec's models learn from. The paper's have paper_draw instead. */
typedef struct {
    const collection *prints;
    const pair_set *pairs;  /* for a channel model */
    const network *teacher; /* NULL for none; see teacher.h */
    size_t threads;
    bool held_out; /* draw from the validation prints, and do not vary them */
} example_source;

/* Fills the pool anew; see sampling.c. The same seed and threads give the same examples. */
bool examples_draw(example_pool *pool, const example_source *source, uint64_t seed);

#endif
