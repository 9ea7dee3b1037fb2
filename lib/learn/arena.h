/* Many arrays in one zeroed block, each aligned for vector loads.
 *
 * The caller lays its arrays out twice with learn_arena_take. On a zeroed arena, that only adds up
 * their sizes. After learn_arena_allocate, the same calls return the arrays. */
#ifndef RDZ_LEARN_ARENA_H
#define RDZ_LEARN_ARENA_H

#include <stdint.h>
#include <stdlib.h>

enum {
    LEARN_ALIGNMENT = 64
};

typedef struct {
    uint8_t *block; /* NULL while the arena only measures */
    size_t used;
} learn_arena;

static inline void *learn_arena_take(learn_arena *arena, size_t size)
{
    void *array = arena->block ? arena->block + arena->used : NULL;
    arena->used += (size + LEARN_ALIGNMENT - 1) / LEARN_ALIGNMENT * LEARN_ALIGNMENT;
    return array;
}

/* Returns the pointer to free, or NULL if memory ran out. */
static inline void *learn_arena_allocate(learn_arena *arena)
{
    uint8_t *memory = calloc(arena->used + LEARN_ALIGNMENT, 1);
    if (!memory)
        return NULL;
    size_t padding = -(uintptr_t)memory % LEARN_ALIGNMENT;
    *arena = (learn_arena){.block = memory + padding};
    return memory;
}

#endif
