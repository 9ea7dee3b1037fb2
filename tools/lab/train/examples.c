/* Stores and shuffles training examples. */
#include "tools/lab/train/examples.h"

#include "tools/common/message.h"

#include <stdlib.h>

bool examples_create(example_pool *pool, const rdz_shape *shape, unsigned extra_inputs,
                     size_t count)
{
    const size_t word = sizeof(uint32_t);
    size_t feature_words = (rdz_shape_features(shape) + extra_inputs + word - 1) / word;
    size_t record_size = sizeof(example) + (rdz_shape_lines(shape) + feature_words) * word;
    *pool = (example_pool){.shape = *shape,
                           .count = count,
                           .record_size = record_size,
                           .records = calloc(count, record_size),
                           .order = calloc(count, sizeof *pool->order)};
    if (pool->records && pool->order)
        return true;
    examples_free(pool);
    return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

void examples_free(example_pool *pool)
{
    free(pool->records);
    free(pool->order);
    *pool = (example_pool){0};
}

example_pool examples_part(const example_pool *pool, size_t first, size_t count)
{
    example_pool part = *pool;
    part.count = count;
    part.records += first * pool->record_size;
    part.order += first;
    return part;
}

/* This is one step of an inside-out Fisher-Yates shuffle. With no `random`, the example is last. */
static void take_into_order(example_pool *pool, size_t index, rdz_random *random)
{
    uint32_t place = random ? rdz_random_below(random, (uint32_t)index + 1) : (uint32_t)index;
    pool->order[index] = pool->order[place];
    pool->order[place] = (uint32_t)index;
}

void examples_shuffle(example_pool *pool, rdz_random *random)
{
    for (size_t index = 0; index < pool->count; index++)
        take_into_order(pool, index, random);
}

uint8_t *examples_add(example_pool *pool, size_t index, const rdz_walk *walk, rdz_walk_cursor at,
                      unsigned pixels, rdz_random *random)
{
    const rdz_shape *shape = &walk->shape;
    example *record = (example *)(pool->records + index * pool->record_size);
    record->pixels = (uint16_t)pixels;
    record->count = (uint16_t)rdz_walk_count(walk, shape, at.x);
    rdz_walk_lines(walk, shape, at, record->lines);
    uint8_t *features = (uint8_t *)(record->lines + rdz_shape_lines(shape));
    rdz_walk_features(walk, at.x, features);
    take_into_order(pool, index, random);
    return features;
}
