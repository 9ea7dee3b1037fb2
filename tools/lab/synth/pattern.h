/* The flow of a finger's ridges. Positions are x + iy in pixels from its centre, with y down. */
#ifndef SYNTH_PATTERN_H
#define SYNTH_PATTERN_H

#include "lib/base/random.h"

#include <complex.h>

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

#endif
