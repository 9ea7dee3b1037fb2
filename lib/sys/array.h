/* Plumbing that the library and its program share: a growable array, and syncing a file.
 *
 * It is all in this header, which ridgez.h does not include. It may change in any version. */
#ifndef RIDGEZ_SUPPORT_H
#define RIDGEZ_SUPPORT_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An array is a pointer, a count and a capacity, which all start at zero. */

/* Makes room for `wanted` items. False if memory ran out, and then the array is as it was. */
#define ARRAY_RESERVE(items, capacity, wanted)                                                     \
    array_reserve((void *)&(items), &(capacity), (wanted), sizeof *(items))

/* Adds an item at the end. False if memory ran out. */
#define ARRAY_APPEND(items, count, capacity, ...)                                                  \
    (ARRAY_RESERVE(items, capacity, (count) + 1) && ((items)[(count)++] = (__VA_ARGS__), true))

/* `address` is that of the pointer to the items, whatever their type. Doubling keeps the time of
 * all appends in proportion to their number. */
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

/* As fsync. That of macOS stops at the drive's cache, and only some of its file systems can do
 * more. */
static inline int sync_to_disk(int fd)
{
#ifdef F_FULLFSYNC
    if (fcntl(fd, F_FULLFSYNC) == 0)
        return 0;
#endif
    return fsync(fd);
}

#endif
