/* ARCHIVES: XXH64, for an entry's source sum. */
#include "stream.h"

static const uint64_t P1 = 0x9E3779B185EBCA87U, P2 = 0xC2B2AE3D27D4EB4FU, P3 = 0x165667B19E3779F9U,
                      P4 = 0x85EBCA77C2B2AE63U, P5 = 0x27D4EB2F165667C5U;

static uint64_t rot(uint64_t x, int n)
{
    return x << n | x >> (64 - n);
}

static uint64_t mix(uint64_t a, uint64_t w)
{
    return rot(a + w * P2, 31) * P1;
}

static uint64_t take_word(Bytes *in, int bytes)
{
    uint64_t word = 0;
    for (int i = 0; i < bytes; i++)
        word += (uint64_t)take_unsigned(in, 8) << (8 * i);
    return word;
}

uint64_t xxh64(Bytes in)
{
    in.at = 0;
    uint64_t h = P5;
    if (in.size >= 32) {
        uint64_t a[4] = {P1 + P2, P2, 0, -P1};
        while (in.size - in.at >= 32)
            for (int i = 0; i < 4; i++)
                a[i] = mix(a[i], take_word(&in, 8));
        h = rot(a[0], 1) + rot(a[1], 7) + rot(a[2], 12) + rot(a[3], 18);
        for (int i = 0; i < 4; i++)
            h = (h ^ mix(0, a[i])) * P1 + P4;
    }
    h += (uint64_t)in.size;
    while (in.size - in.at >= 8)
        h = rot(h ^ mix(0, take_word(&in, 8)), 27) * P1 + P4;
    if (in.size - in.at >= 4)
        h = rot(h ^ take_word(&in, 4) * P1, 23) * P2 + P3;
    while (in.at < in.size)
        h = rot(h ^ take_word(&in, 1) * P5, 11) * P1;
    h = (h ^ h >> 33) * P2;
    h = (h ^ h >> 29) * P3;
    return h ^ h >> 32;
}
