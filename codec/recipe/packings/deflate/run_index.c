/* Finds the runs of equal bytes in a Deflate stream's data, and links those that look alike. */
#include "codec/recipe/packings/deflate/run_index.h"

#include "lib/base/bitmap.h"
#include "lib/base/vectorized.h"

enum {
    /* Data is mostly runs if at least one of so many runs has three bytes or more. */
    RUNS_PER_LONG_RUN = 4,
    /* A run's code is a byte that mixes its value and its length. Any odd factor would do. */
    CODE_FACTOR = 101
};
#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

RDZ_VECTORIZED bool rdz_is_mostly_runs(const uint8_t *data, uint32_t size)
{
    uint32_t runs = 0;
    uint32_t long_runs = 0;
    for (size_t i = 3; i < size; i++) {
        uint8_t starts = data[i - 3] != data[i - 2];
        uint8_t goes_on = (data[i - 2] == data[i - 1]) & (data[i - 1] == data[i]);
        runs += starts;
        long_runs += starts & goes_on;
    }
    return long_runs >= runs / RUNS_PER_LONG_RUN;
}

void rdz_run_index_start(rdz_run_index *index, const uint8_t *data, uint32_t size)
{
    if (index->newest)
        memset(index->heads, 0, sizeof index->heads);
    index->data = data;
    index->size = size;
    index->newest = 0;
    index->recent_codes = 0;
    index->runs[0].start = 0;
}

/* The position after the run that starts at `start`. */
static inline uint32_t end_of_run(const uint8_t *data, uint32_t size, uint32_t start)
{
    const uint64_t repeated = data[start] * RDZ_EACH_BYTE;
    uint32_t end = start + 1;
    for (; end + sizeof(uint64_t) <= size; end += sizeof(uint64_t)) {
        uint64_t bytes;
        memcpy(&bytes, data + end, sizeof bytes);
        if (bytes != repeated)
            return end + (uint32_t)__builtin_clzll(rdz_big_endian(bytes ^ repeated)) / 8;
    }
    while (end < size && data[end] == data[start])
        end++;
    return end;
}

/* Links the run whose hash in this tier ends with `after`, the first byte of the newest run. */
static inline void link_run(rdz_run_index *index, unsigned tier, uint32_t newest, uint64_t codes,
                            uint8_t after)
{
    const uint32_t hashed_runs = rdz_runs_in_tier[tier];
    if (newest <= hashed_runs) /* the first run has no byte before it */
        return;
    const uint32_t number = newest - hashed_runs;
    rdz_byte_run *run = &index->runs[number % RDZ_RUN_RING];
    uint64_t key = codes & ((UINT64_C(1) << 8 * hashed_runs) - 1);
    key = key << 8 | index->data[run->start - 1];
    key = key << 8 | after;
    uint32_t *head = &index->heads[tier][key * HASH_FACTOR >> (64 - RDZ_RUN_HASH_BITS)];
    uint32_t back = *head ? number - *head : UINT16_MAX;
    run->links[tier] = (uint16_t)(back < UINT16_MAX ? back : UINT16_MAX);
    *head = number;
}

void rdz_run_index_cover(rdz_run_index *index, uint32_t at)
{
    const uint32_t ahead = rdz_runs_in_tier[0];
    const uint8_t *data = index->data;
    const uint32_t size = index->size;
    uint32_t newest = index->newest;
    uint64_t codes = index->recent_codes;
    uint32_t start = rdz_run(index, newest)->start;
    while (newest <= ahead || rdz_run(index, newest - ahead)->start <= at) {
        const uint32_t end = start < size ? end_of_run(data, size, start) : size;
        newest++;
        index->runs[newest % RDZ_RUN_RING].start = end;
        if (end < size) {
            codes = codes << 8 | (uint8_t)(data[start] * CODE_FACTOR + end - start);
#pragma GCC unroll 2
            for (unsigned tier = 0; tier < RDZ_RUN_TIERS; tier++)
                link_run(index, tier, newest, codes, data[end]);
        }
        start = end;
    }
    index->newest = newest;
    index->recent_codes = codes;
}
