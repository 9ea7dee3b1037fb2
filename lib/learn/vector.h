/* Vectors of 32-bit numbers, for the short loops over a sample's neighbours or a layer's units.
 *
 * Each sample waits for the one before it, so a codec's speed is the length of one chain of steps.
 * A compiler that vectorizes a loop over an array passes the numbers through memory, and a wide
 * load must wait long for narrow stores. A learn_vector stays in a register instead.
 *
 * C's operators work on a vector lane by lane, and a plain number stands for that number in every
 * lane. A vector is as wide as the kernel's registers, so no result may depend on its width. An
 * array of vectors holds a list of numbers, in order. */
#ifndef RDZ_LEARN_VECTOR_H
#define RDZ_LEARN_VECTOR_H

#include "lib/learn/fixed.h"

#include <stddef.h>
#include <string.h>

/* Each of these defines the type learn_vector and the functions that vector_c.h describes. */
#if defined(RDZ_VECTOR_KERNEL) && defined(__AVX2__)
#include "lib/learn/vector_avx2.h"
#elif defined(RDZ_VECTOR_KERNEL) && defined(__aarch64__)
#include "lib/learn/vector_neon.h"
#else
#include "lib/learn/vector_c.h"
#endif

enum {
    LEARN_WIDTH = sizeof(learn_vector) / sizeof(int32_t) /* it divides LEARN_LANES */
};

/* Arithmetic on this type is modulo 2^32. */
typedef uint32_t learn_wrapping_vector __attribute__((vector_size(sizeof(learn_vector))));

/* How many vectors hold so many numbers. */
#define LEARN_VECTORS(count) (((count) + LEARN_WIDTH - 1) / LEARN_WIDTH)

RDZ_INLINE learn_vector learn_load(const int32_t *numbers)
{
    learn_vector vector;
    memcpy(&vector, numbers, sizeof vector);
    return vector;
}

RDZ_INLINE void learn_store(int32_t *numbers, learn_vector vector)
{
    memcpy(numbers, &vector, sizeof vector);
}

/* Number i of a list. */
RDZ_INLINE int32_t learn_element(const learn_vector *list, size_t i)
{
    return list[i / LEARN_WIDTH][i % LEARN_WIDTH];
}

/* Makes a list of the first `count` numbers, and fills its last vector with 0. */
RDZ_INLINE void learn_make_list(learn_vector *restrict list, const int32_t *restrict numbers,
                                size_t count)
{
    RDZ_UNROLLED
    for (size_t v = 0; v < LEARN_VECTORS(count); v++) {
        int32_t lanes[LEARN_WIDTH];
        RDZ_UNROLLED
        for (size_t lane = 0; lane < LEARN_WIDTH; lane++) {
            const size_t i = v * LEARN_WIDTH + lane;
            lanes[lane] = i < count ? numbers[i] : 0;
        }
        list[v] = learn_vector_join(lanes);
    }
}

/* The sum of two vectors, modulo 2^32. */
RDZ_INLINE learn_vector learn_wrapping_sum(learn_vector a, learn_vector b)
{
    return (learn_vector)((learn_wrapping_vector)a + (learn_wrapping_vector)b);
}

/* All bits are set in those lanes of a list's vector v that hold its first `count` numbers. */
RDZ_INLINE learn_vector learn_first_lanes(size_t v, size_t count)
{
    return LEARN_LANE_NUMBERS + (int32_t)(v * LEARN_WIDTH) < (int32_t)count;
}

RDZ_INLINE learn_vector learn_vector_of(int32_t number)
{
    const learn_vector zeros = {0};
    return zeros + number;
}

/* Replaces lane 0. */
RDZ_INLINE learn_vector learn_with_first(learn_vector vector, int32_t number)
{
    const learn_vector first = learn_first_lanes(0, 1);
    return (vector & ~first) | (number & first);
}

/* These three do to each lane what their namesakes in fixed.h do to a number. */
RDZ_INLINE learn_vector learn_vector_round(learn_vector vector, int bits)
{
    return (vector + learn_vector_of(1 << (bits - 1))) >> bits;
}

RDZ_INLINE learn_vector learn_vector_round_any(learn_vector vector, int bits)
{
    return ((vector >> (bits - 1)) + 1) >> 1;
}

RDZ_INLINE learn_vector learn_vector_limit(learn_vector vector, int32_t bound)
{
    const learn_vector most = learn_vector_of(bound);
    return learn_vector_min(learn_vector_max(vector, -most), most);
}

#endif
