/* The steps that make a synthetic print, in their order. Callers outside this folder use
 * synth.h.
 *
 *     pattern.c     draws the flow of the ridges, from cores and deltas
 *     ridges.c      grows ridges along that flow, and makes the noise that all later steps use
 *     finger.c      adds the small marks of the skin, which completes the finger
 *     impression.c  presses the finger on the sensor */
#ifndef SYNTH_STEPS_H
#define SYNTH_STEPS_H

#include "lib/base/plane.h"
#include "lib/base/random.h"

#include <complex.h>

/* ---- pattern.c. Positions are x + iy in pixels from the finger's centre, with y down. */

typedef struct {
    float crease;       /* y of the joint, where ridges run level */
    float span;         /* the outer ridges are arcs that meet the crease this far to each side */
    float hump;         /* how steeply the ridges of a plain arch rise in the middle */
    float period;       /* of the ridges, in pixels */
    int singular_pairs; /* 0 for an arch, 1 for a tented arch or a loop, 2 for a whorl */
    float complex cores[2], deltas[2];
} synth_pattern;

void synth_pattern_draw(synth_pattern *pattern, rdz_random *random);

/* Radians from the x axis towards the y axis, modulo pi. */
float synth_pattern_angle(const synth_pattern *pattern, float complex z);
float synth_pattern_period(const synth_pattern *pattern, float complex z);

/* ---- ridges.c */

/* Blurred white noise of mean 0 and variance about 1. `grain` is the blur's sigma, at least 1. */
ridgez_status synth_noise(rdz_plane *plane, int width, int height, float grain, rdz_random *random);

/* Makes a relief of at least the given size, about 1 on ridges and -1 in valleys. */
ridgez_status synth_grow_ridges(rdz_plane *relief, int width, int height,
                                const synth_pattern *pattern, rdz_random *random);

/* ---- finger.c */

/* A generator of its own for each number, so that prints can be made in any order. */
rdz_random synth_branch(uint64_t seed, uint32_t number);

#endif
