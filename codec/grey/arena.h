/* Many arrays in one zeroed block, aligned for vector loads. A caller takes them all once to learn
 * the size, allocates, and takes them again. */
#ifndef RDZ_GREY_ARENA_H
#define RDZ_GREY_ARENA_H

#include <stdint.h>
#include <stdlib.h>

enum {
    GREY_ALIGNMENT = 64
};

typedef struct {
    uint8_t *block;
    size_t used;
} grey_arena;

static inline void *grey_take(grey_arena *arena, size_t size)
{
    void *part = arena->block ? arena->block + arena->used : NULL;
    arena->used += (size + GREY_ALIGNMENT - 1) / GREY_ALIGNMENT * GREY_ALIGNMENT;
    return part;
}

/* Returns what to free, or NULL. */
static inline void *grey_arena_allocate(grey_arena *arena)
{
    uint8_t *memory = calloc(arena->used + GREY_ALIGNMENT, 1);
    if (memory)
        *arena = (grey_arena){memory + -(uintptr_t)memory % GREY_ALIGNMENT, 0};
    return memory;
}

#endif
