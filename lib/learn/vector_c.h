/* The part of vector.h that differs between CPUs, in plain C. It defines what the others compute.
 */
#ifndef RDZ_LEARN_VECTOR_C_H
#define RDZ_LEARN_VECTOR_C_H

#include "lib/learn/fixed.h"

typedef int32_t learn_vector __attribute__((vector_size(4 * sizeof(int32_t))));

#define LEARN_LANE_NUMBERS ((learn_vector){0, 1, 2, 3})

/* Makes a vector of numbers that it reads one by one, so that they can stay in registers. */
RDZ_INLINE learn_vector learn_vector_join(const int32_t *numbers)
{
    return (learn_vector){numbers[0], numbers[1], numbers[2], numbers[3]};
}

/* A comparison sets all the bits of each lane where it holds. */
RDZ_INLINE learn_vector learn_vector_min(learn_vector a, learn_vector b)
{
    const learn_vector is_less = a < b;
    return (a & is_less) | (b & ~is_less);
}

RDZ_INLINE learn_vector learn_vector_max(learn_vector a, learn_vector b)
{
    const learn_vector is_greater = a > b;
    return (a & is_greater) | (b & ~is_greater);
}

RDZ_INLINE learn_vector learn_vector_abs(learn_vector vector)
{
    return learn_vector_max(vector, -vector);
}

/* The sum of the lanes, modulo 2^32. */
RDZ_INLINE int32_t learn_vector_total(learn_vector vector)
{
    uint32_t total = 0;
    for (int lane = 0; lane < 4; lane++)
        total += (uint32_t)vector[lane];
    return (int32_t)total;
}

/* Stores each lane in 16 bits, clamped to their range. */
RDZ_INLINE void learn_store_narrow(int16_t *numbers, learn_vector vector)
{
    for (int lane = 0; lane < 4; lane++)
        numbers[lane] = (int16_t)rdz_clamp(vector[lane], INT16_MIN, INT16_MAX);
}

/* Stores the low 16 bits of two numbers, in the way that learn_product loads them soonest. */
RDZ_INLINE void learn_store_pair(int16_t *pair, int32_t even, int32_t odd)
{
    pair[0] = (int16_t)even;
    pair[1] = (int16_t)odd;
}

#endif
