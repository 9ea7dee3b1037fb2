/* Matches a block or a minutia of X with Y, under a stretch (see fit.h). */
#include "lib/align/stretch/fit.h"

#include <stdlib.h>

#define COLLAPSED_AREA 0.01F /* where a stretch shrinks an area to this share, it means nothing */

/* A minutia's partner lies within these of it. */
#define POSITION_GATE 1.1F /* in ridge periods */
#define ANGLE_GATE 24      /* 34 degrees */

/* Ink and pressure move a minutia more along its ridge than across. So the square of the distance
 * across counts this many more times. */
#define ACROSS_PENALTY 2

enum {
    SAMPLES = RDZ_SAMPLES_PER_BLOCK
};

_Static_assert(SAMPLES == 2 * RDZ_LANES, "a block's samples are summed as two vectors");

/* Reads the points of Y that lie under a block's samples. The indices are found in a loop of their
 * own, which becomes vector code. */
static inline void read_samples(const rdz_ridge_map *y, const rdz_local_map *map, float spacing,
                                rdz_ridge_point *restrict samples)
{
    int indices[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        rdz_point in_y = rdz_local_map_apply(map, rdz_ridge_sample_offset(spacing, i));
        indices[i] = rdz_ridge_index(y, in_y);
    }
#pragma GCC unroll 16
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = y->points[indices[i]];
}

/* A wave is a gradient, so it maps by the inverse transpose. */
static inline rdz_point wave_in_y(const rdz_local_map *map, float area, rdz_point wave)
{
    return (rdz_point){(map->by_y.y * wave.x - map->by_x.y * wave.y) / area,
                       (map->by_x.x * wave.y - map->by_y.x * wave.x) / area};
}

RDZ_VECTORIZED rdz_block_match rdz_match_block(const ridgez_print *x, const ridgez_print *y,
                                               const rdz_stretch *stretch, bool negated,
                                               const rdz_ridge_block *block)
{
    rdz_block_match match = {.map = rdz_stretch_at_block(&x->basis, stretch, block)};
    float area = rdz_local_map_area(&match.map);
    if (!(area > COLLAPSED_AREA))
        return match;
    match.wave = wave_in_y(&match.map, area, block->wave);
    int turn = rdz_turn_of(match.wave.x, match.wave.y) - block->normal;
    rdz_ridge_point of_y[SAMPLES];
    read_samples(&y->map, &match.map, (float)x->blocks.spacing, of_y);

    float weights[SAMPLES], cosines[SAMPLES], sines[SAMPLES];
    float xy[SAMPLES], xx[SAMPLES], yy[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        rdz_ridge_point of_x = block->samples[i];
        int lag = rdz_phase(of_x) - rdz_phase_along(of_y[i], rdz_normal(of_x) + turn);
        float x_detail = (float)rdz_detail(of_x);
        float y_detail = (float)rdz_detail(of_y[i]);
        weights[i] = (float)rdz_quality(of_x) * (float)rdz_quality(of_y[i]);
        cosines[i] = rdz_turn_cosine(lag);
        sines[i] = rdz_turn_sine(lag);
        xy[i] = x_detail * y_detail;
        xx[i] = x_detail * x_detail;
        yy[i] = y_detail * y_detail;
    }

    float total = rdz_sum_lanes(weights) + rdz_sum_lanes(weights + RDZ_LANES);
    /* Negating a print adds half a turn to its phase, and changes the sign of its detail. */
    float sign = negated ? -1 : 1;
    float scale = sign / (total + 1);
    match.weight = total / (SAMPLES * UINT8_MAX * UINT8_MAX);
    match.cosine = scale * rdz_dot(weights, cosines, SAMPLES);
    match.sine = scale * rdz_dot(weights, sines, SAMPLES);
    match.detail_xy = sign * rdz_dot(weights, xy, SAMPLES);
    match.detail_xx = rdz_dot(weights, xx, SAMPLES);
    match.detail_yy = rdz_dot(weights, yy, SAMPLES);
    return match;
}

int rdz_match_minutia(const rdz_minutia *of_x, const rdz_local_map *map, const ridgez_print *y)
{
    rdz_point ahead = rdz_local_map_apply(map, (rdz_point){of_x->cosine, of_x->sine});
    int direction = rdz_turn_of(ahead.x - map->at.x, ahead.y - map->at.y);
    float cosine = rdz_turn_cosine(direction);
    float sine = rdz_turn_sine(direction);
    float gate = POSITION_GATE * y->map.period;
    float least_square = gate * gate;
    int partner = RDZ_NO_PARTNER;
    for (int i = 0; i < y->minutiae.count; i++) {
        const rdz_minutia *of_y = &y->minutiae.list[i];
        rdz_point gap = rdz_point_minus(of_y->at, map->at);
        float square = rdz_squared_length(gap);
        if (square >= least_square)
            continue;
        float across = gap.y * cosine - gap.x * sine;
        square += ACROSS_PENALTY * across * across;
        int angle = rdz_turn_signed(of_y->direction - direction);
        if (square < least_square && abs(angle) < ANGLE_GATE) {
            least_square = square;
            partner = i;
        }
    }
    return partner;
}
