/* Seeds and random textures. */
#include "tools/lab/synth/noise.h"

#include <math.h>

rdz_random synth_branch(uint64_t seed, uint32_t number)
{
    rdz_random parent = {seed}, child = {rdz_random_next(&parent) ^ number};
    return (rdz_random){rdz_random_next(&child)};
}

ridgez_status synth_noise(rdz_plane *plane, int width, int height, float grain, rdz_random *random)
{
    /* Uniform noise has variance range^2 / 3, and the blur divides that by 4 pi grain^2. */
    float range = grain * sqrtf(12 * (float)M_PI);
    ridgez_status status = rdz_plane_create(plane, width, height);
    for (size_t i = 0; i < rdz_plane_count(plane); i++)
        plane->values[i] = rdz_random_between(random, -range, range);
    return status ? status : rdz_plane_blur(plane, grain);
}
