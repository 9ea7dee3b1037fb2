/* The part of vector.h that differs between CPUs, for NEON. vector_c.h describes it. */
#ifndef RDZ_LEARN_VECTOR_NEON_H
#define RDZ_LEARN_VECTOR_NEON_H

#include "lib/learn/fixed.h"

#include <arm_neon.h>

typedef int32_t learn_vector __attribute__((vector_size(sizeof(int32x4_t))));

#define LEARN_LANE_NUMBERS ((learn_vector){0, 1, 2, 3})

RDZ_INLINE learn_vector learn_vector_join(const int32_t *numbers)
{
    return (learn_vector){numbers[0], numbers[1], numbers[2], numbers[3]};
}

RDZ_INLINE learn_vector learn_vector_min(learn_vector a, learn_vector b)
{
    return (learn_vector)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

RDZ_INLINE learn_vector learn_vector_max(learn_vector a, learn_vector b)
{
    return (learn_vector)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

RDZ_INLINE learn_vector learn_vector_abs(learn_vector vector)
{
    return (learn_vector)vabsq_s32((int32x4_t)vector);
}

RDZ_INLINE int32_t learn_vector_total(learn_vector vector)
{
    return vaddvq_s32((int32x4_t)vector);
}

RDZ_INLINE void learn_store_narrow(int16_t *numbers, learn_vector vector)
{
    vst1_s16(numbers, vqmovn_s32((int32x4_t)vector));
}

RDZ_INLINE void learn_store_pair(int16_t *pair, int32_t even, int32_t odd)
{
    pair[0] = (int16_t)even;
    pair[1] = (int16_t)odd;
}

#endif
