/* One touch of a finger on the sensor: pose, skin distortion, pressure and noise. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/lab/synth/steps.h"
#include "tools/lab/synth/synth.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum {
    CELL = 8,    /* what varies slowly is computed this many pixels apart */
    WINDOW = 560 /* no touch reaches outside a square of this side at the sensor's centre */
};

#define NO_CONTACT (-8.0F)

/* Positions are x + iy in pixels from the centre of the sensor or of the finger. */
typedef struct {
    float complex shift, turn; /* the pose */
    float complex drag;        /* how far the outer skin slides while the middle sticks */
    float twist;               /* and how far it turns, in radians */
    float complex roll;        /* the centre of the contact, on the finger */
    float size;                /* of the contact, against the finger's own */
    float pressure;            /* above 0 thickens the ridges */
} touch;

/* Planes of cells, but for the grain, which has a value for each pixel. */
enum {
    SKIN_X,
    SKIN_Y,
    PRESSURE,
    DIRT,
    GRAIN,
    LAYERS
};

static float complex offset_within(rdz_random *random, float x, float y)
{
    float across = rdz_random_between(random, -x, x);
    return across + rdz_random_between(random, -y, y) * I;
}

static void draw_touch(touch *t, float width, float height, float noise, rdz_random *random)
{
    t->shift = offset_within(random, fminf(width / 12, 30), fminf(height / 12, 30));
    t->turn = cexpf(rdz_random_between(random, -0.25F, 0.25F) * I);
    t->drag = offset_within(random, 6, 6);
    t->twist = rdz_random_between(random, -0.04F, 0.04F);
    t->roll = offset_within(random, 12, 16);
    float force = rdz_random_between(random, -1, 1);
    t->size = 0.96F + 0.06F * force;
    t->pressure = 0.08F + (0.15F + 0.3F * noise) * force;
}

/* The point of the finger that lands on a point of the sensor. */
static float complex skin_under(const touch *t, float complex point)
{
    float complex z = (point - t->shift) * t->turn;
    float outwards = fminf(fmaxf((cabsf(z - t->roll) - 40) / 120, 0), 1);
    float slip = outwards * outwards * (3 - 2 * outwards);
    return z + slip * (t->drag + t->twist * z * I);
}

/* Below 1 within the contact, which is round at the tip and squarer towards the joint. */
static float contact_radius(const synth_finger *finger, const touch *t, float complex skin)
{
    float x = fabsf(crealf(skin - t->roll)) / finger->half_width;
    float y = cimagf(skin - t->roll) / finger->half_height;
    float power = y < 0 ? 2.1F : 2.7F;
    return powf(powf(x, power) + powf(fabsf(y), power), 1 / power) / t->size;
}

/* Turns the noise in one cell of each layer into what that layer stands for. */
static void shape_cell(rdz_plane *layers, int cell, const synth_finger *finger, const touch *t,
                       float complex point)
{
    float *x = layers[SKIN_X].values + cell, *y = layers[SKIN_Y].values + cell;
    float *pressure = layers[PRESSURE].values + cell, *dirt = layers[DIRT].values + cell;
    float noise = finger->options.noise;
    float complex skin = skin_under(t, point) + 0.6F * (*x + *y * I);
    float rim = fmaxf(contact_radius(finger, t, skin) + 0.015F * *pressure - 0.85F, 0) / 0.15F;
    *x = crealf(skin) + (float)finger->relief.width / 2;
    *y = cimagf(skin) + (float)finger->relief.height / 2;
    *pressure = t->pressure + (0.05F + 0.2F * noise) * *pressure - rim * rim * rim;
    *dirt = noise * (0.45F + 0.1F * fminf(rim, 1)) * expf(0.35F * *dirt);
}

static ridgez_status make_layers(rdz_plane *layers, int width, int height,
                                 const synth_finger *finger, rdz_random *random)
{
    int columns = width / CELL + 2, rows = height / CELL + 2;
    touch t;
    draw_touch(&t, (float)width, (float)height, finger->options.noise, random);
    ridgez_status status = synth_noise(&layers[GRAIN], width, height, 1.2F, random);
    for (int layer = 0; !status && layer < GRAIN; layer++)
        status = synth_noise(&layers[layer], columns, rows, layer < PRESSURE ? 4 : 2, random);
    for (int row = 0; !status && row < rows; row++)
        for (int column = 0; column < columns; column++) {
            float x = (float)(2 * column * CELL - width), y = (float)(2 * row * CELL - height);
            shape_cell(layers, row * columns + column, finger, &t, (x + y * I) / 2);
        }
    return status;
}

/* Above 0 where the skin touches. */
static float contact_at(const rdz_plane *layers, const rdz_plane *relief, int x, int y)
{
    float column = (float)x / CELL, row = (float)y / CELL;
    float pressure = rdz_plane_sample(&layers[PRESSURE], column, row);
    if (pressure < -2)
        return NO_CONTACT;
    float skin = rdz_plane_sample(relief, rdz_plane_sample(&layers[SKIN_X], column, row),
                                  rdz_plane_sample(&layers[SKIN_Y], column, row));
    float dirt = rdz_plane_sample(&layers[DIRT], column, row);
    return skin + pressure + dirt * rdz_plane_row(&layers[GRAIN], y)[x];
}

/* The contact over the part of the sensor that a touch can reach, which starts at (left, top). */
typedef struct {
    rdz_plane contact;
    int left, top;
} window;

static ridgez_status press(const synth_finger *finger, rdz_random *random, window *seen)
{
    const synth_options *options = &finger->options;
    int width = rdz_min((int)options->width, WINDOW),
        height = rdz_min((int)options->height, WINDOW);
    rdz_plane layers[LAYERS] = {{0}};
    *seen = (window){.left = ((int)options->width - width) / 2,
                     .top = ((int)options->height - height) / 2};
    ridgez_status status = make_layers(layers, width, height, finger, random);
    if (!status)
        status = rdz_plane_create(&seen->contact, width, height);
    for (int y = 0; !status && y < height; y++)
        for (int x = 0; x < width; x++)
            rdz_plane_row(&seen->contact, y)[x] = contact_at(layers, &finger->relief, x, y);
    for (int layer = 0; layer < LAYERS; layer++)
        rdz_plane_free(&layers[layer]);
    return status;
}

ridgez_status synth_impression(const synth_finger *finger, uint32_t number, ridgez_bitmap *print)
{
    rdz_random random = synth_branch(finger->seed, number);
    window seen;
    *print = (ridgez_bitmap){0};
    ridgez_status status = press(finger, &random, &seen);
    if (!status)
        status = rdz_bitmap_create(print, finger->options.width, finger->options.height);
    for (int y = 0; !status && y < seen.contact.height; y++)
        for (int x = 0; x < seen.contact.width; x++)
            rdz_bitmap_set(print, (uint32_t)(seen.left + x), (uint32_t)(seen.top + y),
                           rdz_plane_row(&seen.contact, y)[x] > 0);
    rdz_plane_free(&seen.contact);
    return status;
}

/* Of variance 1, and nearly Gaussian. */
static float deviate(rdz_random *random)
{
    float sum = 0;
    for (int i = 0; i < 3; i++)
        sum += rdz_random_between(random, -1, 1);
    return sum;
}

/* From 0 to 1. Paper is brighter than the sensor can show, so it clips. */
static float light_at(const window *seen, int x, int y)
{
    const float paper = 1.1F, ink = 0.15F, sharpness = 2.5F;
    x -= seen->left;
    y -= seen->top;
    bool within = x >= 0 && x < seen->contact.width && y >= 0 && y < seen->contact.height;
    float contact = within ? rdz_plane_row(&seen->contact, y)[x] : NO_CONTACT;
    return ink + (paper - ink) / (1 + expf(sharpness * contact));
}

ridgez_status synth_grey_impression(const synth_finger *finger, uint32_t number, unsigned depth,
                                    ridgez_raster *print)
{
    const synth_options *options = &finger->options;
    const float pattern = 0.015F, noise = 0.003F + 0.015F * options->noise;
    rdz_random random = synth_branch(finger->seed, number);
    rdz_random sensor = synth_branch(options->seed, UINT32_MAX);
    window seen;
    *print = (ridgez_raster){options->width, options->height, (uint16_t)((1U << depth) - 1), NULL};
    ridgez_status status = press(finger, &random, &seen);
    uint16_t *next = status ? NULL : calloc(print->height, print->width * sizeof *next);
    print->samples = next;
    for (int y = 0; next && y < (int)print->height; y++)
        for (int x = 0; x < (int)print->width; x++) {
            float light = light_at(&seen, x, y) + pattern * deviate(&sensor);
            light += noise * deviate(&random);
            *next++ =
                (uint16_t)rdz_clamp((int32_t)lroundf(light * print->maxval), 0, print->maxval);
        }
    rdz_plane_free(&seen.contact);
    return next ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}
