/* An index of data that is mostly runs of equal bytes, such as a bi-level picture with a byte or
 * more for each pixel. No writer has such an index, and it only saves time.
 *
 * A few bytes of such data say little, so the chains of any hash of them are long. But a match that
 * reaches past the end of a run has the same runs after it, of the same lengths. So each run is
 * hashed together with the next few, and linked to the previous run with that hash. These chains
 * come in tiers, from the one that hashes the most runs to the one that hashes the fewest. */
#ifndef RDZ_DEFLATE_RUN_INDEX_H
#define RDZ_DEFLATE_RUN_INDEX_H

#include "codec/recipe/packings/deflate/syntax.h"

enum {
    RDZ_RUN_TIERS = 2,
    RDZ_RUN_HASH_BITS = 13,
    RDZ_RUN_RING = 2 * RDZ_WINDOW /* the runs of a window, and room for those indexed ahead */
};

/* How many whole runs each tier hashes. Its hash also has the byte before them and the byte after.
 * A third tier would save as much time as it costs. */
static const uint8_t rdz_runs_in_tier[RDZ_RUN_TIERS] = {3, 1};

typedef struct {
    uint32_t start;
    /* By tier: how many runs back the previous one with its hash is, or UINT16_MAX. */
    uint16_t links[RDZ_RUN_TIERS];
} rdz_byte_run;

/* It starts zeroed, and can then be started any number of times. Runs are numbered from 0. After
 * the last one come empty runs, which start at the end of the data and have no links. */
typedef struct {
    const uint8_t *data;
    uint32_t size;
    uint32_t newest;       /* the last run whose start is known */
    uint64_t recent_codes; /* a byte for each run before that one, with the latest lowest */
    uint32_t heads[RDZ_RUN_TIERS][1 << RDZ_RUN_HASH_BITS]; /* the last run with a hash, or 0 */
    rdz_byte_run runs[RDZ_RUN_RING];                       /* by number, modulo the size */
} rdz_run_index;

/* Whether the data is of the kind for which the index pays. */
bool rdz_is_mostly_runs(const uint8_t *data, uint32_t size);

void rdz_run_index_start(rdz_run_index *index, const uint8_t *data, uint32_t size);

/* Indexes the runs up to the one that follows position `at`, which must lie within the data. */
void rdz_run_index_cover(rdz_run_index *index, uint32_t at);

static inline const rdz_byte_run *rdz_run(const rdz_run_index *index, uint32_t number)
{
    return &index->runs[number % RDZ_RUN_RING];
}

/* Gives the number of the run that holds a position, by stepping there from an earlier answer. The
 * position must be covered, and within a window of the last that is. */
static inline uint32_t rdz_run_at(const rdz_run_index *index, uint32_t near, uint32_t at)
{
    if (index->newest - near > RDZ_WINDOW) /* it may have left the ring */
        near = index->newest;
    while (rdz_run(index, near)->start > at)
        near--;
    while (rdz_run(index, near + 1)->start <= at)
        near++;
    return near;
}

#endif
