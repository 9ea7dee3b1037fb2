/* A growable array of any type: a pointer, a count and a capacity, which all start at zero. Release
 * it with free(). */
#ifndef RDZ_SYS_ARRAY_H
#define RDZ_SYS_ARRAY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `wanted` items. False if memory ran out, and then the array is as it was. */
#define ARRAY_RESERVE(items, capacity, wanted)                                                     \
    array_reserve((void *)&(items), &(capacity), (wanted), sizeof *(items))

/* Adds an item at the end. False if memory ran out. */
#define ARRAY_APPEND(items, count, capacity, ...)                                                  \
    (ARRAY_RESERVE(items, capacity, (count) + 1) && ((items)[(count)++] = (__VA_ARGS__), true))

/* `address` points to the pointer to the items. That pointer's type is unknown here, so it is read
 * and written with memcpy. The capacity at least doubles, so n appends take O(n) time in all. */
static inline bool array_reserve(void *address, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted <= *capacity)
        return true;
    if (wanted > SIZE_MAX / 2 / item_size)
        return false;
    size_t grown = wanted > 2 * *capacity ? wanted : 2 * *capacity;
    void *items;
    memcpy((void *)&items, address, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memcpy(address, (const void *)&items, sizeof items);
    *capacity = grown;
    return true;
}

#endif
