/* Makes and compares the descriptors of prints (see descriptor.h). */
#include "lib/print/descriptor.h"

#include "lib/base/integer.h"
#include "lib/base/random.h"
#include "lib/print/minutiae.h"

/* A pair has three measures. Each is quantized with a step of about its usual error. */
#define ALONG_STEP 1.4F   /* the distance along the first minutia's direction, in ridge periods */
#define ACROSS_STEP 0.75F /* the number of ridges between the two */
#define TURN_STEP 16      /* the angle between their directions: 22 degrees */
#define STEP_OFFSET 0.25F /* keeps the commonest value, 0, off the edge of a step */

/* Some shapes are common, so even non-mates share this many times the bits that chance gives. */
#define COMMON_SHAPES 1.1

enum {
    BITS = RDZ_DESCRIPTOR_BITS,
    MAX_MINUTIAE = 44,     /* the pairs among so many set about a quarter of the bits */
    MAX_PAIR_LENGTH = 13,  /* in ridge periods */
    SAMPLES_PER_PERIOD = 4 /* when counting ridges; under 2 would miss some */
};

/* Counts ridges, with a sign, by adding up the phase along the line between two minutiae. Unlike a
 * distance, the count does not change when the skin stretches. */
static float ridges_crossed(const rdz_ridge_map *map, const rdz_minutia *from,
                            const rdz_minutia *to)
{
    rdz_point line = rdz_point_minus(to->at, from->at);
    int steps = (int)(sqrtf(rdz_squared_length(line)) * SAMPLES_PER_PERIOD / map->period) + 2;
    int normal = from->direction + RDZ_QUARTER_TURN;
    int previous_phase = 0;
    int total = 0;
    /* The two ends are left out, since the phase is undefined at a minutia. */
    for (int i = 1; i < steps; i++) {
        float share = (float)i / (float)steps;
        rdz_point at = {from->at.x + line.x * share, from->at.y + line.y * share};
        rdz_ridge_point point = rdz_ridge_at(map, at);
        /* The normal follows the flow round a bend, and never jumps to its opposite. */
        normal += rdz_turn_between_lines(rdz_normal(point) - normal);
        int phase = rdz_phase_along(point, normal);
        if (i > 1)
            total += rdz_turn_signed(phase - previous_phase);
        previous_phase = phase;
    }
    return (float)total / RDZ_TURN;
}

static uint32_t bit_of_pair(const rdz_ridge_map *map, const rdz_minutia *from,
                            const rdz_minutia *to)
{
    rdz_point line = rdz_point_minus(to->at, from->at);
    float along = line.x * from->cosine + line.y * from->sine;
    /* Most pairs point the same way or opposite ways, so the angle wraps between those. */
    uint8_t turn = (uint8_t)(to->direction - from->direction + RDZ_QUARTER_TURN);
    const float measures[] = {along / map->period / ALONG_STEP,
                              ridges_crossed(map, from, to) / ACROSS_STEP, (float)turn / TURN_STEP};
    rdz_random hash = {0};
    for (size_t i = 0; i < RDZ_COUNT(measures); i++) {
        int64_t quantized = (int64_t)floorf(measures[i] + STEP_OFFSET);
        hash.state = rdz_random_next(&hash) + (uint64_t)quantized;
    }
    return rdz_random_below(&hash, BITS);
}

static void set_bit(rdz_descriptor *descriptor, uint32_t bit)
{
    if (!rdz_descriptor_bit(descriptor, bit))
        descriptor->count++;
    descriptor->bits[bit / 64] |= UINT64_C(1) << bit % 64;
}

void rdz_describe_minutiae(const rdz_ridge_map *map, const rdz_minutiae *minutiae,
                           rdz_descriptor *descriptor)
{
    *descriptor = (rdz_descriptor){0};
    const rdz_minutia *list = minutiae->list;
    int count = rdz_min(minutiae->count, MAX_MINUTIAE);
    float max_length = MAX_PAIR_LENGTH * map->period;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            float square = rdz_squared_length(rdz_point_minus(list[i].at, list[j].at));
            if (i != j && square < max_length * max_length)
                set_bit(descriptor, bit_of_pair(map, &list[i], &list[j]));
        }
    }
}

/* The distance is 1 less the correlation of the bits, in units of 1 / RDZ_UNRELATED. Every CPU with
 * AVX2 counts bits in one instruction, so the copy of this function that is made for it does. */
RDZ_VECTORIZED uint32_t rdz_descriptor_distance(const rdz_descriptor *a, const rdz_descriptor *b)
{
    int shared = 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < RDZ_COUNT(a->bits); i++)
        shared += __builtin_popcountll(a->bits[i] & b->bits[i]);
    double by_chance = (double)a->count * b->count / BITS;
    double greatest_excess = sqrt(by_chance * (BITS - a->count) * (BITS - b->count) / BITS);
    double correlation = (shared - COMMON_SHAPES * by_chance) / (greatest_excess + 1);
    double distance = correlation > -1 ? 1 - correlation : 2;
    return (uint32_t)(RDZ_UNRELATED * distance);
}
