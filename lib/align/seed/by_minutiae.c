/* Finds seeds in pairs of minutiae with similar neighbourhoods (lib/print/minutiae.h).
 *
 * A minutia has a position and a direction, so at known scales one of X and one of Y make a pose.
 * Every such pair is tried. Its merit is how alike the ridge flow is around the two, plus a bonus
 * for each nearby minutia that they have in common. */
#include "lib/align/seed/seeds.h"

#include <stdlib.h>

#define SHARED_MINUTIA_MERIT 0.15F /* an identical flow has a merit of 1 */

/* The match of two nearby minutiae starts at 1. It loses 1 over a squared distance between them of
 * NEAR_GATE square periods, plus STRETCH_GATE times their squared distance from the centre, since
 * skin stretches. It also loses 1 when the cosine of their angle falls by ANGLE_GATE. */
#define NEAR_GATE 0.8F
#define STRETCH_GATE 0.02F
#define ANGLE_GATE 0.125F

enum {
    PROBES = RDZ_FLOW_PROBES,
    NEAREST = RDZ_NEAREST_MINUTIAE,
    FLOW_TOLERANCE = 14 /* 20 degrees; flows that differ by less count for a pair, others against */
};

/* Returns up to 1, and 0 for unlike flows. A minutia's direction is rough, so this also finds the
 * further turn of Y, in radians, that would make the flows agree best. The casts keep the loop in
 * 16-bit vector lanes. */
static inline float flow_likeness(const rdz_minutia_neighbourhood *x,
                                  const rdz_minutia_neighbourhood *y, float *extra_turn)
{
    int votes = 0;
    int agreeing = 1; /* the weight of the probes that agree; it starts above 0, as a divisor */
    int angles = 0;   /* the weighted sum of their angles */
    for (int i = 0; i < PROBES; i++) {
        int16_t weight = (int16_t)(x->quality[i] < y->quality[i] ? x->quality[i] : y->quality[i]);
        int16_t angle = (int16_t)rdz_turn_between_lines(x->flow[i] - y->flow[i]);
        int16_t magnitude = (int16_t)(angle < 0 ? -angle : angle);
        int16_t margin = (int16_t)(FLOW_TOLERANCE - magnitude);
        int16_t vote = (int16_t)(margin > -FLOW_TOLERANCE ? margin : -FLOW_TOLERANCE);
        int16_t weight_if_agreeing = (int16_t)(margin > 0 ? weight : 0);
        votes += weight * vote;
        agreeing += weight_if_agreeing;
        angles += weight_if_agreeing * angle;
    }
    if (votes <= 0)
        return 0;
    *extra_turn = (float)angles / (float)agreeing * RDZ_TURN_UNIT;
    /* The divisor lies between the weight that agrees and the greatest possible weight, so that a
     * minutia near the edge of the overlap, with few probes on both fingers, can still do well. */
    return (float)votes / (FLOW_TOLERANCE * sqrtf((float)agreeing * PROBES * RDZ_PROBE_QUALITY));
}

/* Returns about the number of nearby minutiae that two neighbourhoods have in common: the sum, over
 * those of X, of the best match with one of Y. */
static inline float shared_minutiae(const rdz_minutia_neighbourhood *x,
                                    const rdz_minutia_neighbourhood *y, float extra_turn,
                                    float period)
{
    float per_square_pixel[NEAREST];
    for (int i = 0; i < NEAREST; i++) {
        float square = x->nearest.x[i] * x->nearest.x[i] + x->nearest.y[i] * x->nearest.y[i];
        per_square_pixel[i] = 1 / (NEAR_GATE * period * period + STRETCH_GATE * square);
    }
    float best[NEAREST] = {0};
    for (int j = 0; j < NEAREST; j++) {
        /* The turn is small, so its cosine is about 1, and its sine is about the angle itself. */
        float turned_x = y->nearest.x[j] - extra_turn * y->nearest.y[j];
        float turned_y = y->nearest.y[j] + extra_turn * y->nearest.x[j];
        for (int i = 0; i < NEAREST; i++) {
            float gap_x = x->nearest.x[i] - turned_x;
            float gap_y = x->nearest.y[i] - turned_y;
            float cosine = x->nearest.cosine[i] * y->nearest.cosine[j] +
                           x->nearest.sine[i] * y->nearest.sine[j];
            float by_distance = (gap_x * gap_x + gap_y * gap_y) * per_square_pixel[i];
            float by_angle = (1 - cosine) / ANGLE_GATE;
            best[i] = rdz_greater(1 - by_distance - by_angle, best[i]);
        }
    }
    return rdz_sum_lanes(best);
}

/* `of_y` holds Y's neighbourhoods at the given scales. */
RDZ_VECTORIZED static void offer_pairs(const ridgez_print *x, const ridgez_print *y,
                                       const rdz_minutia_neighbourhood *of_y, rdz_scales scales,
                                       rdz_seeds *seeds)
{
    const rdz_minutia_neighbourhood *of_x = x->neighbourhoods;
    for (int i = 0; i < x->minutiae.count; i++) {
        for (int j = 0; j < y->minutiae.count; j++) {
            float extra_turn = 0;
            float merit = flow_likeness(&of_x[i], &of_y[j], &extra_turn);
            if (merit <= 0)
                continue;
            float shared = shared_minutiae(&of_x[i], &of_y[j], extra_turn, x->map.period);
            merit += SHARED_MINUTIA_MERIT * shared;
            if (!rdz_seeds_would_keep(seeds, merit))
                continue;
            /* Directions run clockwise on the screen, and a pose's angle runs the other way. */
            int turn = rdz_turn_signed(of_x[i].direction - of_y[j].direction);
            float angle = -((float)turn * RDZ_TURN_UNIT + extra_turn);
            rdz_seed seed = {.pose = {.angle = angle, .scale_x = scales.x, .scale_y = scales.y},
                             .anchor = x->minutiae.list[i].at,
                             .merit = merit};
            rdz_pose_pin(&seed.pose, y->minutiae.list[j].at, seed.anchor);
            rdz_seeds_offer(seeds, &seed);
        }
    }
}

ridgez_status rdz_seed_by_minutiae(const ridgez_print *x, const ridgez_print *y, rdz_scales scales,
                                   rdz_seeds *seeds)
{
    if (scales.x == 1 && scales.y == 1) {
        offer_pairs(x, y, y->neighbourhoods, scales, seeds);
        return RIDGEZ_OK;
    }
    rdz_point scale = {(float)scales.x, (float)scales.y};
    rdz_minutia_neighbourhood *scaled = rdz_minutia_neighbourhoods(&y->map, &y->minutiae, scale);
    if (!scaled)
        return RIDGEZ_ERROR_MEMORY;
    offer_pairs(x, y, scaled, scales, seeds);
    free(scaled);
    return RIDGEZ_OK;
}
