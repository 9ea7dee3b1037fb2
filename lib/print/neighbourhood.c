/* Describes the neighbourhoods of a print's minutiae (see minutiae.h). */
#include "lib/print/minutiae.h"

#include <stdlib.h>

/* In ridge periods. */
#define FIRST_RING_RADIUS 1.6F
#define RING_GAP 1.9F

enum {
    PROBES = RDZ_FLOW_PROBES,
    PROBES_PER_RING = 16,
    NEAREST = RDZ_NEAREST_MINUTIAE
};

typedef struct {
    const rdz_ridge_map *map;
    const rdz_minutiae *minutiae;
    rdz_point scale;
    uint8_t directions[RDZ_TURN]; /* what the scaling turns each direction into */
} scaled_print;

static inline void probe_flow(const scaled_print *scaled, const rdz_minutia *centre,
                              rdz_minutia_neighbourhood *around)
{
    const rdz_ridge_map *map = scaled->map;
    /* The rings are to be round after scaling, so in the map they are ellipses. Their size follows
     * the print's own period, whatever the scale. */
    float aspect = sqrtf(scaled->scale.y / scaled->scale.x);
    int direction = around->direction;
    int indices[PROBES];
    for (int i = 0; i < PROBES; i++) {
        int ring = i / PROBES_PER_RING;
        /* Each ring is turned by half a step from the one before. */
        int half_steps = 2 * i + ring;
        int angle = direction + half_steps * RDZ_HALF_TURN / PROBES_PER_RING;
        float radius = (FIRST_RING_RADIUS + RING_GAP * (float)ring) * map->period;
        rdz_point at = {centre->at.x + radius * rdz_turn_cosine(angle) * aspect,
                        centre->at.y + radius * rdz_turn_sine(angle) / aspect};
        indices[i] = rdz_ridge_index(map, at);
    }
    for (int i = 0; i < PROBES; i++) {
        rdz_ridge_point point = map->points[indices[i]];
        uint8_t along_ridges = (uint8_t)(rdz_normal(point) + RDZ_QUARTER_TURN);
        around->flow[i] = (int16_t)(scaled->directions[along_ridges] - direction);
        around->quality[i] = (int16_t)(rdz_quality(point) / ((UINT8_MAX + 1) / RDZ_PROBE_QUALITY));
    }
}

static inline rdz_point scaled_offset(const scaled_print *scaled, const rdz_minutia *from,
                                      const rdz_minutia *to)
{
    rdz_point offset = rdz_point_minus(to->at, from->at);
    return (rdz_point){offset.x * scaled->scale.x, offset.y * scaled->scale.y};
}

/* An insertion sort. `nearest` must start as all NULL; its last slot takes what is pushed out. */
static inline void find_nearest(const scaled_print *scaled, const rdz_minutia *centre,
                                const rdz_minutia *nearest[NEAREST + 1])
{
    float squares[NEAREST + 1];
    for (int i = 0; i < NEAREST; i++)
        squares[i] = INFINITY;
    const rdz_minutia *end = scaled->minutiae->list + scaled->minutiae->count;
    for (const rdz_minutia *other = scaled->minutiae->list; other < end; other++) {
        rdz_point offset = scaled_offset(scaled, centre, other);
        float square = other == centre ? INFINITY : rdz_squared_length(offset);
        int slot = NEAREST;
        for (; slot > 0 && square < squares[slot - 1]; slot--) {
            squares[slot] = squares[slot - 1];
            nearest[slot] = nearest[slot - 1];
        }
        squares[slot] = square;
        nearest[slot] = other;
    }
}

static inline void describe_nearest(const scaled_print *scaled, const rdz_minutia *centre,
                                    rdz_minutia_neighbourhood *around)
{
    const rdz_minutia *nearest[NEAREST + 1] = {0};
    find_nearest(scaled, centre, nearest);
    float cosine = rdz_turn_cosine(around->direction);
    float sine = rdz_turn_sine(around->direction);
    for (int i = 0; i < NEAREST && nearest[i]; i++) {
        rdz_point offset = scaled_offset(scaled, centre, nearest[i]);
        int turn = scaled->directions[nearest[i]->direction] - around->direction;
        around->nearest.x[i] = offset.x * cosine + offset.y * sine;
        around->nearest.y[i] = offset.y * cosine - offset.x * sine;
        around->nearest.cosine[i] = rdz_turn_cosine(turn);
        around->nearest.sine[i] = rdz_turn_sine(turn);
    }
}

RDZ_VECTORIZED static void describe_all(const rdz_ridge_map *map, const rdz_minutiae *minutiae,
                                        rdz_point scale, rdz_minutia_neighbourhood *all)
{
    scaled_print scaled = {.map = map, .minutiae = minutiae, .scale = scale};
    for (int i = 0; i < RDZ_TURN; i++)
        scaled.directions[i] =
            (uint8_t)rdz_turn_of(scale.x * rdz_turn_cosine(i), scale.y * rdz_turn_sine(i));
    for (int i = 0; i < minutiae->count; i++) {
        const rdz_minutia *centre = &minutiae->list[i];
        all[i].direction = scaled.directions[centre->direction];
        probe_flow(&scaled, centre, &all[i]);
        describe_nearest(&scaled, centre, &all[i]);
    }
}

rdz_minutia_neighbourhood *rdz_minutia_neighbourhoods(const rdz_ridge_map *map,
                                                      const rdz_minutiae *minutiae, rdz_point scale)
{
    /* The array has one to spare, since calloc may return NULL for a count of 0. */
    rdz_minutia_neighbourhood *all = calloc((size_t)minutiae->count + 1, sizeof *all);
    if (all)
        describe_all(map, minutiae, scale, all);
    return all;
}
