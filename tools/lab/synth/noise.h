/* Seeds and random textures. */
#ifndef SYNTH_NOISE_H
#define SYNTH_NOISE_H

#include "lib/base/plane.h"
#include "lib/base/random.h"

/* A generator of its own for each number, so that prints can be made in any order. */
rdz_random synth_branch(uint64_t seed, uint32_t number);

/* Blurred white noise of mean 0 and variance about 1. `grain` is the blur's sigma, at least 1. */
ridgez_status synth_noise(rdz_plane *plane, int width, int height, float grain, rdz_random *random);

#endif
