/* A seeded generator (SplitMix64) that gives the same numbers everywhere. */
#ifndef RDZ_RANDOM_H
#define RDZ_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state; /* any seed */
} rdz_random;

static inline uint64_t rdz_random_next(rdz_random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t z = random->state;
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* From 0 to bound - 1. */
static inline uint32_t rdz_random_below(rdz_random *random, uint32_t bound)
{
    const uint64_t fraction = rdz_random_next(random) >> 32; /* of 2^32 */
    return (uint32_t)(fraction * bound >> 32);
}

static inline float rdz_random_between(rdz_random *random, float low, float high)
{
    const float fraction = (float)(rdz_random_next(random) >> 40); /* of 2^24, as a float holds */
    return low + (high - low) * fraction * 0x1p-24F;
}

#endif
