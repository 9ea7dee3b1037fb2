/* Sets of positions in a file. */
#ifndef RDZ_ARCHIVE_RANGES_H
#define RDZ_ARCHIVE_RANGES_H

#include "lib/sys/array.h"

#include <ridgez_types.h>

/* The positions from `start` up to `end`. */
typedef struct {
    uint64_t start, end;
} rdz_range;

/* Ranges in the file's order, which neither overlap nor touch. Starts zeroed; free `at`. */
typedef struct {
    rdz_range *at;
    size_t count, capacity;
} rdz_ranges;

/* The range must not begin or end before the last one does. It may join that one. */
static inline ridgez_status rdz_ranges_add(rdz_ranges *ranges, rdz_range range)
{
    if (ranges->count > 0 && ranges->at[ranges->count - 1].end >= range.start) {
        ranges->at[ranges->count - 1].end = range.end;
        return RIDGEZ_OK;
    }
    const bool added = ARRAY_APPEND(ranges->at, ranges->count, ranges->capacity, range);
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

/* The first of the ranges that has a position in common with `range`, or NULL. */
static inline const rdz_range *rdz_ranges_find(const rdz_ranges *ranges, rdz_range range)
{
    /* A binary search for the first one that ends after the range's start. */
    size_t low = 0;
    size_t high = ranges->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (ranges->at[middle].end <= range.start)
            low = middle + 1;
        else
            high = middle;
    }
    const bool overlaps = low < ranges->count && ranges->at[low].start < range.end;
    return overlaps && range.start < range.end ? &ranges->at[low] : NULL;
}

static inline bool rdz_ranges_overlap(const rdz_ranges *ranges, rdz_range range)
{
    return rdz_ranges_find(ranges, range) != NULL;
}

static inline bool rdz_ranges_contain(const rdz_ranges *ranges, uint64_t position)
{
    return rdz_ranges_overlap(ranges, (rdz_range){position, position + 1});
}

#endif
