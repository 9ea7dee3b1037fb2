/* Seeds from pairs of minutiae with like surroundings: ridge flow, and other minutiae. */
#include "lib/align/seeds.h"

#include <stdlib.h>

#define FIRST_RING 1.6F /* its radius, in ridge periods */
#define RING_GAP 1.9F
#define NEIGHBOUR_MERIT 0.15F /* beside 1 for the same flow */

enum {
    PROBES = 48,
    PROBES_PER_RING = 16,
    NEIGHBOURS = 8,
    MAX_TURN = RDZ_QUARTER_TURN + 10, /* a right angle, and the error of a direction */
    FLOW_TOLERANCE = 14
};

/* All is relative to the minutia, in X's pixels. */
typedef struct {
    int16_t flow[PROBES], quality[PROBES];
    struct {
        float x[NEIGHBOURS], y[NEIGHBOURS], cosine[NEIGHBOURS], sine[NEIGHBOURS];
    } near;
    uint8_t direction; /* once scaled */
} surroundings;

typedef struct {
    const rdz_pair *pair;
    const ridgez_print *print;
    float scale_x, scale_y;
    uint8_t scaled[RDZ_TURN]; /* what becomes of each direction */
} view;

static void probe_flow(const view *seen, const rdz_minutia *centre, surroundings *around)
{
    for (int i = 0; i < PROBES; i++) {
        int ring = i / PROBES_PER_RING;
        float radius = (FIRST_RING + RING_GAP * (float)ring) * seen->pair->x->map.period;
        int angle = around->direction + (2 * i + ring) * RDZ_HALF_TURN / PROBES_PER_RING;
        const float *unit = seen->pair->circle.at[(uint8_t)angle];
        const rdz_ridge_point *point =
            rdz_ridge_at(&seen->print->map, centre->x + radius * unit[0] / seen->scale_x,
                         centre->y + radius * unit[1] / seen->scale_y);
        around->flow[i] = (int16_t)(seen->scaled[(uint8_t)(point->normal + RDZ_QUARTER_TURN)] -
                                    around->direction);
        around->quality[i] = point->quality / 4;
    }
}

static void gather_neighbours(const view *seen, const rdz_minutia *centre, surroundings *around)
{
    const rdz_minutiae *minutiae = &seen->print->minutiae;
    const float *axis = seen->pair->circle.at[around->direction];
    float distances[NEIGHBOURS];
    for (int i = 0; i < NEIGHBOURS; i++) {
        distances[i] = INFINITY;
        around->near.x[i] = around->near.y[i] = around->near.cosine[i] = around->near.sine[i] = 0;
    }
    int farthest = 0;
    for (const rdz_minutia *other = minutiae->at; other < minutiae->at + minutiae->count; other++) {
        float x = (other->x - centre->x) * seen->scale_x,
              y = (other->y - centre->y) * seen->scale_y;
        if (other == centre || x * x + y * y >= distances[farthest])
            continue;
        const float *turn =
            seen->pair->circle.at[(uint8_t)(seen->scaled[other->direction] - around->direction)];
        distances[farthest] = x * x + y * y;
        around->near.x[farthest] = x * axis[0] + y * axis[1];
        around->near.y[farthest] = y * axis[0] - x * axis[1];
        around->near.cosine[farthest] = turn[0];
        around->near.sine[farthest] = turn[1];
        for (int i = 0; i < NEIGHBOURS; i++)
            farthest = distances[i] > distances[farthest] ? i : farthest;
    }
}

static void survey(const rdz_pair *pair, const ridgez_print *print, double scale_x, double scale_y,
                   surroundings *all)
{
    view seen = {pair, print, (float)scale_x, (float)scale_y, {0}};
    for (int i = 0; i < RDZ_TURN; i++)
        seen.scaled[i] =
            rdz_turn_of(seen.scale_x * pair->circle.at[i][0], seen.scale_y * pair->circle.at[i][1]);
    for (int i = 0; i < print->minutiae.count; i++) {
        const rdz_minutia *centre = &print->minutiae.at[i];
        all[i].direction = seen.scaled[centre->direction];
        probe_flow(&seen, centre, &all[i]);
        gather_neighbours(&seen, centre, &all[i]);
    }
}

/* Up to 1. `twist` is the turn of Y, in radians, that would make the flows agree best. */
static float flow_likeness(const surroundings *x, const surroundings *y, float *twist)
{
    int likeness = 0, total = 1, sum = 0;
    for (int i = 0; i < PROBES; i++) {
        int16_t weight = (int16_t)(x->quality[i] < y->quality[i] ? x->quality[i] : y->quality[i]);
        int16_t angle = (int16_t)rdz_turn_between_lines(x->flow[i] - y->flow[i]);
        int16_t spare = (int16_t)(FLOW_TOLERANCE - (angle < 0 ? -angle : angle));
        int16_t trust = (int16_t)(spare > 0 ? weight : 0);
        likeness += weight * (int16_t)(spare > -FLOW_TOLERANCE ? spare : -FLOW_TOLERANCE);
        total += trust;
        sum += trust * angle;
    }
    *twist = (float)sum / (float)total * RDZ_TURN_UNIT;
    return (float)likeness / (FLOW_TOLERANCE * sqrtf((float)total * PROBES * 64));
}

/* About the number of neighbours that the two have in common. */
static float shared_neighbours(const surroundings *x, const surroundings *y, float twist,
                               float period)
{
    float best[NEIGHBOURS] = {0}, reach[NEIGHBOURS], shared = 0;
    /* Skin stretch widens the gate with distance. */
    for (int i = 0; i < NEIGHBOURS; i++)
        reach[i] = 1 / (0.8F * period * period +
                        0.02F * (x->near.x[i] * x->near.x[i] + x->near.y[i] * x->near.y[i]));
    for (int j = 0; j < NEIGHBOURS; j++) {
        float u = y->near.x[j] - twist * y->near.y[j], v = y->near.y[j] + twist * y->near.x[j];
        for (int i = 0; i < NEIGHBOURS; i++) {
            float dx = x->near.x[i] - u, dy = x->near.y[i] - v;
            float parallel =
                x->near.cosine[i] * y->near.cosine[j] + x->near.sine[i] * y->near.sine[j];
            float fit = 1 - (dx * dx + dy * dy) * reach[i] - 8 * (1 - parallel);
            best[i] = fit > best[i] ? fit : best[i];
        }
    }
    for (int i = 0; i < NEIGHBOURS; i++)
        shared += best[i];
    return shared;
}

void rdz_seed_by_minutiae(const rdz_pair *pair, double scale_x, double scale_y, rdz_seeds *seeds)
{
    surroundings of_x[RDZ_MAX_MINUTIAE], of_y[RDZ_MAX_MINUTIAE];
    survey(pair, pair->x, 1, 1, of_x);
    survey(pair, pair->y, scale_x, scale_y, of_y);
    for (int i = 0; i < pair->x->minutiae.count; i++) {
        for (int j = 0; j < pair->y->minutiae.count; j++) {
            int turn = rdz_turn_signed(of_x[i].direction - of_y[j].direction);
            float twist = 0,
                  merit = abs(turn) <= MAX_TURN ? flow_likeness(&of_x[i], &of_y[j], &twist) : 0;
            if (merit <= 0)
                continue;
            merit +=
                NEIGHBOUR_MERIT * shared_neighbours(&of_x[i], &of_y[j], twist, pair->x->map.period);
            if (!rdz_seeds_want(seeds, merit))
                continue;
            const rdz_minutia *x = &pair->x->minutiae.at[i], *y = &pair->y->minutiae.at[j];
            rdz_seed seed = {{-((float)turn * RDZ_TURN_UNIT + twist), scale_x, scale_y, 0, 0},
                             {x->x, x->y},
                             merit};
            rdz_pose_pin(&seed.pose, (rdz_point){y->x, y->y}, seed.anchor);
            rdz_seeds_offer(seeds, &seed);
        }
    }
}
