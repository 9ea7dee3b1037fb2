/* The flow of a finger's ridges, from cores and deltas. */
#include "tools/lab/synth/steps.h"

#include <math.h>

static float complex point_in(rdz_random *random, float left, float right, float top, float bottom)
{
    float x = rdz_random_between(random, left, right);
    return x + rdz_random_between(random, top, bottom) * I;
}

static void add_pair(synth_pattern *pattern, float complex core, float complex to_delta)
{
    pattern->cores[pattern->singular_pairs] = core;
    pattern->deltas[pattern->singular_pairs++] = core + to_delta;
}

static void add_whorl(synth_pattern *pattern, float complex centre, rdz_random *random)
{
    float complex to_core = point_in(random, -14, 14, 4, 26);
    add_pair(pattern, centre - to_core, to_core + point_in(random, -125, -85, 85, 125));
    add_pair(pattern, centre + to_core, point_in(random, 85, 125, 85, 125) - to_core);
}

void synth_pattern_draw(synth_pattern *pattern, rdz_random *random)
{
    *pattern = (synth_pattern){0};
    pattern->crease = rdz_random_between(random, 150, 185);
    pattern->span = rdz_random_between(random, 160, 205);
    pattern->period = rdz_random_between(random, 8.2F, 9.8F);
    float complex core = point_in(random, -15, 15, -35, 0);
    uint32_t percentile = rdz_random_below(random, 100);
    if (percentile < 8) /* a plain arch */
        pattern->hump = rdz_random_between(random, 0.6F, 1.1F);
    else if (percentile < 14) /* a tented arch */
        add_pair(pattern, core, point_in(random, -6, 6, 55, 95));
    else if (percentile < 42) /* a left loop */
        add_pair(pattern, core, point_in(random, 35, 95, 85, 135));
    else if (percentile < 70) /* a right loop */
        add_pair(pattern, core, point_in(random, -95, -35, 85, 135));
    else
        add_whorl(pattern, core, random);
}

/* A zero at the point and one at its mirror image, so that the crease stays a flow line. */
static float mirrored_turn(const synth_pattern *pattern, float complex z, float complex point)
{
    return cargf((z - point) * (z - conjf(point) - 2 * pattern->crease * I));
}

/* A bare zero makes parabolas, but the ridges of a real loop turn about its core like a hairpin. */
static float hairpin(float angle, float complex from_core)
{
    float distance = cabsf(from_core) / 110;
    return -0.36F * sinf(2 * (cargf(from_core) - angle)) * expf(-distance * distance);
}

/* Sherlock and Monro's zeros and poles, on the arcs of Huckemann, Hotz and Munk. */
float synth_pattern_angle(const synth_pattern *pattern, float complex z)
{
    if (cimagf(z) >= pattern->crease)
        return 0;
    float complex from_crease = z - pattern->crease * I;
    float angle = cargf(pattern->span * pattern->span - from_crease * from_crease);
    for (int i = 0; i < pattern->singular_pairs; i++) {
        angle += mirrored_turn(pattern, z, pattern->cores[i]) / 2;
        angle -= mirrored_turn(pattern, z, pattern->deltas[i]) / 2;
    }
    if (pattern->singular_pairs == 1)
        angle += hairpin(angle, z - pattern->cores[0]);
    float across = crealf(z) / 45, down = cimagf(z) / 85;
    return angle + pattern->hump * across * expf(-(across * across + down * down) / 2);
}

/* Ridges lie wider apart towards the crease. */
float synth_pattern_period(const synth_pattern *pattern, float complex z)
{
    float below_centre = fmaxf(cimagf(z), 0) / pattern->crease;
    return pattern->period * (1 + 0.2F * below_centre * below_centre);
}
