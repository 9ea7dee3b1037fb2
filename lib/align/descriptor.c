/* A print's signature: one bit for each shape that a pair of nearby minutiae may have. Pairs need
 * no core or centre, so the signature survives shifts and partial prints. */
#include "lib/align/print.h"

#include "lib/base/integer.h"
#include "lib/base/random.h"

enum {
    BITS = 8 * sizeof((rdz_descriptor){0}.bits),
    SUREST_MINUTIAE = 44,
    REACH = 13, /* of a pair, in ridge periods */
    FARTHEST = 1 << 16
};

/* With a sign. Stretching the skin does not change it. */
static float ridges_crossed(const rdz_ridge_map *map, const rdz_minutia *from,
                            const rdz_minutia *to)
{
    float x = to->x - from->x, y = to->y - from->y;
    int steps = (int)(hypotf(x, y) / 2) + 2, normal = from->direction + RDZ_QUARTER_TURN;
    int total = 0, previous = 0;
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
    float x = to->x - from->x, y = to->y - from->y;
    int turn = to->direction - from->direction;
    /* Each in units of its usual error. */
    const float measures[] = {(x * from->cosine + y * from->sine) / map->period / 1.4F,
                              ridges_crossed(map, from, to) / 0.75F,
                              (float)(uint8_t)(turn + RDZ_QUARTER_TURN) / 16};
    rdz_random hash = {0};
    for (size_t i = 0; i < RDZ_COUNT(measures); i++)
        hash.state = rdz_random_next(&hash) + (uint64_t)(int64_t)floorf(measures[i] + 0.25F);
    uint32_t bit = rdz_random_below(&hash, BITS);
    descriptor->count += !(descriptor->bits[bit / 64] >> bit % 64 & 1);
    descriptor->bits[bit / 64] |= UINT64_C(1) << bit % 64;
}

void rdz_print_describe(const ridgez_print *print, rdz_descriptor *descriptor)
{
    *descriptor = (rdz_descriptor){0};
    const rdz_minutia *at = print->minutiae.at;
    int count = rdz_min(print->minutiae.count, SUREST_MINUTIAE);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            if (i != j && hypotf(at[i].x - at[j].x, at[i].y - at[j].y) < REACH * print->map.period)
                mark_pair(descriptor, &print->map, &at[i], &at[j]);
}

/* Falls with the correlation of the bits. */
uint32_t rdz_descriptor_distance(const rdz_descriptor *a, const rdz_descriptor *b)
{
    int both = 0;
    for (size_t i = 0; i < RDZ_COUNT(a->bits); i++)
        both += __builtin_popcountll(a->bits[i] & b->bits[i]);
    double chance = (double)a->count * b->count / BITS;
    double spread = sqrt(chance * (BITS - a->count) * (BITS - b->count) / BITS);
    /* Some shapes are common, so strangers share a tenth more than chance. */
    return (uint32_t)(FARTHEST / 2.0 * fmin(1 - (both - 1.1 * chance) / (spread + 1), 2));
}
