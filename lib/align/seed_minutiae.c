/* Seeds from pairs of minutiae with like surroundings. A minutia has a place and a direction, so
 * one of X and one of Y make a pose. Its surroundings, the ridge flow on rings about it and its
 * nearest neighbours, are described relative to that direction, and so do not change with a turn.
 */
#include "lib/align/seeds.h"

#include <stdlib.h>

#define FIRST_RING 1.6F /* its radius, in ridge periods */
#define RING_GAP 1.9F
#define NEIGHBOUR_MERIT 0.15F /* of each one in common; the same flow has 1 */
/* A neighbour's match falls from 1 to 0 over a squared distance of so many square periods, plus so
 * much of its own squared distance, since skin stretches; or over 1 - cosine of their angle. */
#define NEAR_GATE 0.8F
#define STRETCH_GATE 0.02F
#define ANGLE_GATE 0.125F

enum {
    PROBES = 48,
    PROBES_PER_RING = 16,
    FULL_QUALITY = 64, /* a probe's quality is cut to this, so that products fit in 16 bits */
    NEIGHBOURS = RDZ_LANES,
    FLOW_TOLERANCE = 14 /* 20 degrees: flows that differ by less count for a pair, others against */
};

/* In the scaled print, and relative to the minutia. */
typedef struct rdz_surroundings {
    int16_t flow[PROBES], quality[PROBES];
    struct {
        float x[NEIGHBOURS], y[NEIGHBOURS], cosine[NEIGHBOURS], sine[NEIGHBOURS];
    } near;
    uint8_t direction; /* of the minutia itself */
} surroundings;

typedef struct {
    const ridgez_print *print;
    float scale_x, scale_y;
    uint8_t directions[RDZ_TURN]; /* what becomes of each */
} scaled_print;

static inline void probe_flow(const scaled_print *scaled, const rdz_minutia *centre,
                              surroundings *around)
{
    const rdz_ridge_map *map = &scaled->print->map;
    /* The rings are round in the scaled print, and follow its own period. */
    float oval = sqrtf(scaled->scale_y / scaled->scale_x);
    int indices[PROBES], direction = around->direction;
    for (int i = 0; i < PROBES; i++) {
        int ring = i / PROBES_PER_RING;
        int angle = direction + (2 * i + ring) * RDZ_HALF_TURN / PROBES_PER_RING;
        float radius = (FIRST_RING + RING_GAP * (float)ring) * map->period;
        indices[i] = rdz_ridge_index(map, centre->x + radius * rdz_turn_cosine(angle) * oval,
                                     centre->y + radius * rdz_turn_sine(angle) / oval);
    }
    for (int i = 0; i < PROBES; i++) {
        rdz_ridge_point point = map->points[indices[i]];
        around->flow[i] =
            (int16_t)(scaled->directions[(uint8_t)(rdz_normal(point) + RDZ_QUARTER_TURN)] -
                      direction);
        around->quality[i] = (int16_t)(rdz_quality(point) / ((UINT8_MAX + 1) / FULL_QUALITY));
    }
}

/* Where there are too few, the rest stay zero, and match nothing. */
static inline void gather_neighbours(const scaled_print *scaled, const rdz_minutia *centre,
                                     surroundings *around)
{
    const rdz_minutiae *minutiae = &scaled->print->minutiae;
    const rdz_minutia *nearest[NEIGHBOURS + 1] = {0}; /* in order, and one that is pushed out */
    float distances[NEIGHBOURS + 1];
    for (int i = 0; i < NEIGHBOURS; i++)
        distances[i] = INFINITY;
    for (const rdz_minutia *other = minutiae->at; other < minutiae->at + minutiae->count; other++) {
        float x = (other->x - centre->x) * scaled->scale_x,
              y = (other->y - centre->y) * scaled->scale_y;
        float distance = other == centre ? INFINITY : x * x + y * y;
        int i = NEIGHBOURS;
        for (; i > 0 && distance < distances[i - 1]; i--) {
            distances[i] = distances[i - 1];
            nearest[i] = nearest[i - 1];
        }
        distances[i] = distance;
        nearest[i] = other;
    }
    float cosine = rdz_turn_cosine(around->direction), sine = rdz_turn_sine(around->direction);
    for (int i = 0; i < NEIGHBOURS && nearest[i]; i++) {
        float x = (nearest[i]->x - centre->x) * scaled->scale_x;
        float y = (nearest[i]->y - centre->y) * scaled->scale_y;
        int turn = scaled->directions[nearest[i]->direction] - around->direction;
        around->near.x[i] = x * cosine + y * sine;
        around->near.y[i] = y * cosine - x * sine;
        around->near.cosine[i] = rdz_turn_cosine(turn);
        around->near.sine[i] = rdz_turn_sine(turn);
    }
}

RDZ_VECTORIZED static void survey(const ridgez_print *print, float scale_x, float scale_y,
                                  surroundings *all)
{
    scaled_print scaled = {print, scale_x, scale_y, {0}};
    for (int i = 0; i < RDZ_TURN; i++)
        scaled.directions[i] =
            (uint8_t)rdz_turn_of(scale_x * rdz_turn_cosine(i), scale_y * rdz_turn_sine(i));
    for (int i = 0; i < print->minutiae.count; i++) {
        const rdz_minutia *centre = &print->minutiae.at[i];
        all[i].direction = scaled.directions[centre->direction];
        probe_flow(&scaled, centre, &all[i]);
        gather_neighbours(&scaled, centre, &all[i]);
    }
}

ridgez_status rdz_survey_minutiae(const ridgez_print *print, double scale_x, double scale_y,
                                  surroundings **all)
{
    *all = calloc((size_t)print->minutiae.count + 1, sizeof **all);
    if (!*all)
        return RIDGEZ_ERROR_MEMORY;
    survey(print, (float)scale_x, (float)scale_y, *all);
    return RIDGEZ_OK;
}

/* Up to 1, and 0 for unlike flows. A minutia's direction is rough, so this also gives the `twist`:
 * the further turn of Y, in radians, that would make the flows agree best. */
static inline float flow_likeness(const surroundings *x, const surroundings *y, float *twist)
{
    int likeness = 0, agreeing = 1, angles = 0;
    for (int i = 0; i < PROBES; i++) {
        int16_t weight = (int16_t)(x->quality[i] < y->quality[i] ? x->quality[i] : y->quality[i]);
        int16_t angle = (int16_t)rdz_turn_between_lines(x->flow[i] - y->flow[i]);
        int16_t spare = (int16_t)(FLOW_TOLERANCE - (int16_t)(angle < 0 ? -angle : angle));
        int16_t capped = (int16_t)(spare > -FLOW_TOLERANCE ? spare : -FLOW_TOLERANCE);
        int16_t agrees = (int16_t)(spare > 0 ? weight : 0);
        likeness += weight * capped;
        agreeing += agrees;
        angles += agrees * angle;
    }
    if (likeness <= 0)
        return 0;
    *twist = (float)angles / (float)agreeing * RDZ_TURN_UNIT;
    /* Between a sum and a mean, so that a minutia near the edge of the overlap can still do well.
     */
    return (float)likeness / (FLOW_TOLERANCE * sqrtf((float)agreeing * PROBES * FULL_QUALITY));
}

/* About the number of neighbours that the two have in common. */
static inline float shared_neighbours(const surroundings *x, const surroundings *y, float twist,
                                      float period)
{
    float best[NEIGHBOURS] = {0}, per_square_pixel[NEIGHBOURS];
    for (int i = 0; i < NEIGHBOURS; i++)
        per_square_pixel[i] =
            1 / (NEAR_GATE * period * period +
                 STRETCH_GATE * (x->near.x[i] * x->near.x[i] + x->near.y[i] * x->near.y[i]));
    for (int j = 0; j < NEIGHBOURS; j++) {
        float u = y->near.x[j] - twist * y->near.y[j], v = y->near.y[j] + twist * y->near.x[j];
        for (int i = 0; i < NEIGHBOURS; i++) {
            float dx = x->near.x[i] - u, dy = x->near.y[i] - v;
            float cosine =
                x->near.cosine[i] * y->near.cosine[j] + x->near.sine[i] * y->near.sine[j];
            float match = 1 - (dx * dx + dy * dy) * per_square_pixel[i] - (1 - cosine) / ANGLE_GATE;
            best[i] = rdz_greater(match, best[i]);
        }
    }
    return rdz_sum_lanes(best);
}

RDZ_VECTORIZED static void offer_pairs(const ridgez_print *x, const ridgez_print *y,
                                       const surroundings *of_y, ridgez_pose scale,
                                       rdz_seeds *seeds)
{
    const surroundings *of_x = x->surroundings;
    for (int i = 0; i < x->minutiae.count; i++) {
        for (int j = 0; j < y->minutiae.count; j++) {
            float twist = 0, merit = flow_likeness(&of_x[i], &of_y[j], &twist);
            if (merit <= 0)
                continue;
            merit += NEIGHBOUR_MERIT * shared_neighbours(&of_x[i], &of_y[j], twist, x->map.period);
            if (!rdz_seeds_want(seeds, merit))
                continue;
            const rdz_minutia *in_x = &x->minutiae.at[i], *in_y = &y->minutiae.at[j];
            rdz_seed seed = {.pose = scale, .anchor = {in_x->x, in_x->y}, .merit = merit};
            /* Directions run clockwise on the screen, and a pose's angle the other way. */
            int turn = rdz_turn_signed(of_x[i].direction - of_y[j].direction);
            seed.pose.angle = -((float)turn * RDZ_TURN_UNIT + twist);
            rdz_pose_pin(&seed.pose, (rdz_point){in_y->x, in_y->y}, seed.anchor);
            rdz_seeds_offer(seeds, &seed);
        }
    }
}

ridgez_status rdz_seed_by_minutiae(const ridgez_print *x, const ridgez_print *y, double scale_x,
                                   double scale_y, rdz_seeds *seeds)
{
    surroundings *scaled = NULL;
    if ((scale_x != 1 || scale_y != 1) && rdz_survey_minutiae(y, scale_x, scale_y, &scaled))
        return RIDGEZ_ERROR_MEMORY;
    offer_pairs(x, y, scaled ? scaled : y->surroundings,
                (ridgez_pose){.scale_x = scale_x, .scale_y = scale_y}, seeds);
    free(scaled);
    return RIDGEZ_OK;
}
