/* A finger's skin: its ridges, and the small marks that every impression of it shows. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/lab/synth/steps.h"
#include "tools/lab/synth/synth.h"

#include <math.h>

/* Lowers the skin to at most `floor` at a point, with sides that reach the crests at `radius`. */
static void dent(rdz_plane *relief, float complex at, float radius, float floor)
{
    int left = rdz_max((int)(crealf(at) - radius), 0), top = rdz_max((int)(cimagf(at) - radius), 0);
    int right = rdz_min((int)(crealf(at) + radius) + 1, relief->width - 1);
    int bottom = rdz_min((int)(cimagf(at) + radius) + 1, relief->height - 1);
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++) {
            float dx = (float)x - crealf(at), dy = (float)y - cimagf(at);
            float side = floor + (1.5F - floor) * (dx * dx + dy * dy) / (radius * radius);
            float *value = rdz_plane_row(relief, y) + x;
            *value = fminf(*value, side);
        }
}

static float complex anywhere(const rdz_plane *relief, rdz_random *random)
{
    float x = rdz_random_between(random, 0, (float)relief->width);
    return x + rdz_random_between(random, 0, (float)relief->height) * I;
}

/* Pores sit on the crests. Shallow ones show only under a light touch. */
static void add_pores(rdz_plane *relief, rdz_random *random)
{
    for (size_t tries = rdz_plane_count(relief) / 30; tries; tries--) {
        float complex at = anywhere(relief, random);
        if (rdz_plane_sample(relief, crealf(at), cimagf(at)) > 1.05F)
            dent(relief, at, 3, rdz_random_between(random, -0.5F, 0.7F));
    }
}

/* A wavering groove that tapers to both ends. */
static void add_crease(rdz_plane *relief, float complex at, float angle, int length, float radius,
                       rdz_random *random)
{
    for (int step = 0; step < length; step++) {
        float depth = sinf((float)M_PI * (float)step / (float)length);
        dent(relief, at, radius, 0.5F - 1.8F * depth);
        angle += rdz_random_between(random, -0.03F, 0.03F);
        at += cexpf(angle * I);
    }
}

/* Most creases lie across the finger, like the one at its joint. */
static void add_creases(rdz_plane *relief, const synth_pattern *pattern, rdz_random *random)
{
    add_crease(relief, ((float)relief->height / 2 + pattern->crease) * I, 0, relief->width, 6,
               random);
    uint32_t most = (uint32_t)(rdz_plane_count(relief) / 16000);
    for (uint32_t count = rdz_random_below(random, most + 1); count; count--) {
        float complex start = anywhere(relief, random);
        float spread = count % 3 ? 0.4F : 1.6F, angle = rdz_random_between(random, -spread, spread);
        int length = 40 + (int)rdz_random_below(random, 120);
        add_crease(relief, start, angle, length, rdz_random_between(random, 2, 3.2F), random);
    }
}

static ridgez_status roughen(rdz_plane *relief, rdz_random *random)
{
    rdz_plane bumps;
    ridgez_status status = synth_noise(&bumps, relief->width, relief->height, 1.8F, random);
    for (size_t i = 0; !status && i < rdz_plane_count(relief); i++)
        relief->values[i] += 0.24F * bumps.values[i];
    rdz_plane_free(&bumps);
    return status;
}

/* Only the skin that some pose can bring onto the sensor is grown. */
static int reach(float half_finger, uint32_t along, uint32_t across)
{
    return (int)fminf(2.2F * half_finger + 40, 1.2F * (float)along + 0.3F * (float)across + 40);
}

rdz_random synth_branch(uint64_t seed, uint32_t number)
{
    rdz_random parent = {seed}, child = {rdz_random_next(&parent) ^ number};
    return (rdz_random){rdz_random_next(&child)};
}

ridgez_status synth_finger_create(synth_finger *finger, const synth_options *options,
                                  uint32_t number)
{
    rdz_random random = synth_branch(options->seed, number);
    *finger = (synth_finger){.options = *options, .seed = rdz_random_next(&random)};
    finger->half_width = rdz_random_between(&random, 108, 132);
    finger->half_height = finger->half_width * rdz_random_between(&random, 1.3F, 1.45F);
    synth_pattern pattern;
    synth_pattern_draw(&pattern, &random);
    int width = reach(finger->half_width, options->width, options->height);
    int height = reach(finger->half_height, options->height, options->width);
    ridgez_status status = rdz_check_size(options->width, options->height, 0);
    if (!status)
        status = synth_grow_ridges(&finger->relief, width, height, &pattern, &random);
    if (!status) {
        add_pores(&finger->relief, &random);
        add_creases(&finger->relief, &pattern, &random);
        status = roughen(&finger->relief, &random);
    }
    if (status)
        synth_finger_free(finger);
    return status;
}

void synth_finger_free(synth_finger *finger)
{
    rdz_plane_free(&finger->relief);
}
