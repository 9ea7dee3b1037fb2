/* NOTATION: the arithmetic of ridgez(5). */
#ifndef REFERENCE_NOTATION_H
#define REFERENCE_NOTATION_H

#include <stdint.h>

typedef int64_t Int;

static inline Int power(Int n)
{
    return (Int)1 << n;
}

/* The page's a >> n, which C leaves to the compiler for a negative a. */
static inline Int shift(Int a, Int n)
{
    return a >= 0 ? a >> n : -1 - ((-1 - a) >> n);
}

static inline Int mod(Int a, Int b)
{
    return (a % b + b) % b;
}

static inline Int rounded(Int a, Int n)
{
    return shift(a + power(n - 1), n);
}

static inline Int min(Int a, Int b)
{
    return a < b ? a : b;
}

static inline Int max(Int a, Int b)
{
    return a > b ? a : b;
}

static inline Int magnitude(Int a)
{
    return max(a, -a);
}

static inline Int square(Int a)
{
    return a * a;
}

static inline Int clamp(Int a, Int low, Int high)
{
    return min(max(a, low), high);
}

static inline Int clamp127(Int a)
{
    return clamp(a, 0, 127);
}

static inline Int clamp16(Int a)
{
    return clamp(a, -32768, 32767);
}

static inline Int wrap16(Int a)
{
    return mod(a + power(15), power(16)) - power(15);
}

static inline Int wrap32(Int a)
{
    return mod(a + power(31), power(32)) - power(31);
}

#endif
