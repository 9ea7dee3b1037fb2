/* Lists the cuts of a file, and takes them out of it. */
#include "codec/recipe/cuts.h"

#include "lib/sys/array.h"

ridgez_status rdz_cuts_add(rdz_cuts *cuts, rdz_cut cut)
{
    const bool added = ARRAY_APPEND(cuts->items, cuts->count, cuts->capacity, cut);
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_cuts_rest(const rdz_cuts *cuts, const uint8_t *file, size_t size,
                            ridgez_buffer *rest)
{
    *rest = (ridgez_buffer){0};
    size_t rest_size = size;
    for (size_t i = 0; i < cuts->count; i++)
        rest_size -= cuts->items[i].size;
    if (!rest_size)
        return RIDGEZ_OK;
    rest->data = malloc(rest_size);
    if (!rest->data)
        return RIDGEZ_ERROR_MEMORY;
    size_t at = 0;
    for (size_t i = 0; i <= cuts->count; i++) {
        const rdz_cut next = i < cuts->count ? cuts->items[i] : (rdz_cut){size, 0};
        memcpy(rest->data + rest->size, file + at, next.offset - at);
        rest->size += next.offset - at;
        at = next.offset + next.size;
    }
    return RIDGEZ_OK;
}
