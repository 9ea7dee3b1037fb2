/* A print's signature, a Bloom filter of the shapes of its pairs of nearby minutiae.
 *
 * A pair is measured in the frame of its first minutia, so it needs no core or centre, and survives
 * shifts, turns, negation and partial prints. Its measures are quantized and hashed to one bit.
 * Mates share many pairs, and so more bits than chance would give. */
#include "lib/align/print.h"

#include "lib/base/integer.h"
#include "lib/base/random.h"

/* The steps of the quantizers, each about the usual error of its measure. */
#define ALONG_STEP 1.4F   /* ridge periods */
#define ACROSS_STEP 0.75F /* ridges */
#define TURN_STEP 16      /* 22 degrees */
#define STEP_OFFSET 0.25F /* keeps the commonest value, 0, off the edge of a step */

#define COMMON_SHAPES 1.1 /* some shapes are common, so strangers share this times chance */

enum {
    BITS = 8 * sizeof((rdz_descriptor){0}.bits),
    SUREST_MINUTIAE = 44, /* their pairs set about a quarter of the bits */
    REACH = 13,           /* of a pair, in ridge periods */
    SAMPLES_A_PERIOD = 4, /* when counting ridges; under 2 would miss some */
    UNRELATED = 1 << 15   /* the distance between signatures that do not correlate */
};

/* With a sign, by adding up the phase along the line between them. Stretching the skin does not
 * change it. */
static float ridges_crossed(const rdz_ridge_map *map, const rdz_minutia *from,
                            const rdz_minutia *to)
{
    float x = to->x - from->x, y = to->y - from->y;
    int steps = (int)(sqrtf(x * x + y * y) * SAMPLES_A_PERIOD / map->period) + 2;
    int normal = from->direction + RDZ_QUARTER_TURN, total = 0, previous = 0;
    for (int i = 1; i < steps; i++) {
        float share = (float)i / (float)steps;
        rdz_ridge_point point = rdz_ridge_at(map, from->x + x * share, from->y + y * share);
        normal += rdz_turn_between_lines(rdz_normal(point) - normal);
        int phase = rdz_phase_along(point, normal);
        total += i > 1 ? rdz_turn_signed(phase - previous) : 0;
        previous = phase;
    }
    return (float)total / RDZ_TURN;
}

static void mark_pair(rdz_descriptor *descriptor, const rdz_ridge_map *map, const rdz_minutia *from,
                      const rdz_minutia *to)
{
    float along = (to->x - from->x) * from->cosine + (to->y - from->y) * from->sine;
    /* Most pairs point the same way or opposite ways, so the angle wraps between those. */
    uint8_t turn = (uint8_t)(to->direction - from->direction + RDZ_QUARTER_TURN);
    const float measures[] = {along / map->period / ALONG_STEP,
                              ridges_crossed(map, from, to) / ACROSS_STEP, (float)turn / TURN_STEP};
    rdz_random hash = {0};
    for (size_t i = 0; i < RDZ_COUNT(measures); i++)
        hash.state = rdz_random_next(&hash) + (uint64_t)(int64_t)floorf(measures[i] + STEP_OFFSET);
    uint32_t bit = rdz_random_below(&hash, BITS);
    descriptor->count += !(descriptor->bits[bit / 64] >> bit % 64 & 1);
    descriptor->bits[bit / 64] |= UINT64_C(1) << bit % 64;
}

void rdz_print_describe(const ridgez_print *print, rdz_descriptor *descriptor)
{
    *descriptor = (rdz_descriptor){0};
    const rdz_minutia *at = print->minutiae.at;
    int count = rdz_min(print->minutiae.count, SUREST_MINUTIAE);
    float reach = REACH * print->map.period;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            float x = at[i].x - at[j].x, y = at[i].y - at[j].y;
            if (i != j && x * x + y * y < reach * reach)
                mark_pair(descriptor, &print->map, &at[i], &at[j]);
        }
    }
}

/* Falls with the correlation of the bits. */
uint32_t rdz_descriptor_distance(const rdz_descriptor *a, const rdz_descriptor *b)
{
    int both = 0;
    for (size_t i = 0; i < RDZ_COUNT(a->bits); i++)
        both += __builtin_popcountll(a->bits[i] & b->bits[i]);
    double chance = (double)a->count * b->count / BITS;
    double most = sqrt(chance * (BITS - a->count) * (BITS - b->count) / BITS);
    double correlation = (both - COMMON_SHAPES * chance) / (most + 1);
    return (uint32_t)(UNRELATED * fmin(1 - correlation, 2));
}
