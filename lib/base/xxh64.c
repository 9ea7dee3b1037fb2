/* Computing XXH64. Four lanes each take one word of every stripe of 32 bytes. At the end they are
 * merged, and the bytes that fill no stripe are mixed in. The algorithm fixes every rotation and
 * shift below. */
#include "lib/base/xxh64.h"

#include <string.h>

#define PRIME_1 UINT64_C(0x9e3779b185ebca87)
#define PRIME_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define PRIME_3 UINT64_C(0x165667b19e3779f9)
#define PRIME_4 UINT64_C(0x85ebca77c2b2ae63)
#define PRIME_5 UINT64_C(0x27d4eb2f165667c5)

enum {
    WORD = sizeof(uint64_t),
    HALF_WORD = sizeof(uint32_t)
};

static inline uint64_t rotate_left(uint64_t value, unsigned bits)
{
    return value << bits | value >> (64 - bits);
}

/* Words have their low byte first on every CPU. Compilers turn these two into single loads. */
static inline uint64_t half_word_at(const uint8_t *bytes)
{
    return (uint64_t)bytes[0] | (uint64_t)bytes[1] << 8 | (uint64_t)bytes[2] << 16 |
           (uint64_t)bytes[3] << 24;
}

static inline uint64_t word_at(const uint8_t *bytes)
{
    return half_word_at(bytes) | half_word_at(bytes + HALF_WORD) << 32;
}

static inline uint64_t mix(uint64_t lane, uint64_t word)
{
    return rotate_left(lane + word * PRIME_2, 31) * PRIME_1;
}

/* The lanes are copied so that they can stay in registers: a byte might alias them. */
static void add_stripes(rdz_xxh64 *state, const uint8_t *data, size_t count)
{
    uint64_t lanes[RDZ_XXH64_LANES];
    memcpy(lanes, state->lanes, sizeof lanes);
    for (size_t i = 0; i < count; i++, data += RDZ_XXH64_STRIPE) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < RDZ_XXH64_LANES; lane++)
            lanes[lane] = mix(lanes[lane], word_at(data + lane * WORD));
    }
    memcpy(state->lanes, lanes, sizeof lanes);
}

void rdz_xxh64_start(rdz_xxh64 *state)
{
    *state = (rdz_xxh64){.lanes = {PRIME_1 + PRIME_2, PRIME_2, 0, 0 - PRIME_1}};
}

void rdz_xxh64_add(rdz_xxh64 *state, const uint8_t *data, size_t size)
{
    while (size > 0) {
        size_t waiting = (size_t)(state->size % RDZ_XXH64_STRIPE);
        size_t room = RDZ_XXH64_STRIPE - waiting;
        size_t taken;
        if (waiting == 0 && size >= RDZ_XXH64_STRIPE) {
            taken = size - size % RDZ_XXH64_STRIPE;
            add_stripes(state, data, taken / RDZ_XXH64_STRIPE);
        } else {
            taken = size < room ? size : room;
            memcpy(state->rest + waiting, data, taken);
            if (taken == room)
                add_stripes(state, state->rest, 1);
        }
        state->size += taken;
        data += taken;
        size -= taken;
    }
}

static uint64_t merge_lanes(const uint64_t lanes[RDZ_XXH64_LANES])
{
    static const unsigned rotations[RDZ_XXH64_LANES] = {1, 7, 12, 18};
    uint64_t sum = 0;
    for (size_t i = 0; i < RDZ_XXH64_LANES; i++)
        sum += rotate_left(lanes[i], rotations[i]);
    for (size_t i = 0; i < RDZ_XXH64_LANES; i++)
        sum = (sum ^ mix(0, lanes[i])) * PRIME_1 + PRIME_4;
    return sum;
}

static uint64_t add_rest(uint64_t sum, const uint8_t *rest, size_t size)
{
    size_t done = 0;
    for (; size - done >= WORD; done += WORD) {
        sum ^= mix(0, word_at(rest + done));
        sum = rotate_left(sum, 27) * PRIME_1 + PRIME_4;
    }
    if (size - done >= HALF_WORD) {
        sum ^= half_word_at(rest + done) * PRIME_1;
        sum = rotate_left(sum, 23) * PRIME_2 + PRIME_3;
        done += HALF_WORD;
    }
    for (; done < size; done++) {
        sum ^= rest[done] * PRIME_5;
        sum = rotate_left(sum, 11) * PRIME_1;
    }
    return sum;
}

/* Makes every bit of the result depend on every bit of the sum. */
static uint64_t avalanche(uint64_t sum)
{
    sum = (sum ^ sum >> 33) * PRIME_2;
    sum = (sum ^ sum >> 29) * PRIME_3;
    return sum ^ sum >> 32;
}

uint64_t rdz_xxh64_sum(const rdz_xxh64 *state)
{
    uint64_t sum = PRIME_5;
    if (state->size >= RDZ_XXH64_STRIPE)
        sum = merge_lanes(state->lanes);
    sum += state->size;
    sum = add_rest(sum, state->rest, (size_t)(state->size % RDZ_XXH64_STRIPE));
    return avalanche(sum);
}
