/* One touch of a finger on the sensor: pose, skin distortion, pressure and noise. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/synth/noise.h"
#include "tools/synth/synth.h"

#include <complex.h>
#include <math.h>

enum {
    CELL = 8,    /* what varies slowly is computed this many pixels apart */
    WINDOW = 560 /* no touch reaches outside a square of this side at the sensor's centre */
};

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

static bool inked(const rdz_plane *layers, const rdz_plane *relief, int x, int y)
{
    float column = (float)x / CELL, row = (float)y / CELL;
    float pressure = rdz_plane_sample(&layers[PRESSURE], column, row);
    if (pressure < -2)
        return false;
    float skin = rdz_plane_sample(relief, rdz_plane_sample(&layers[SKIN_X], column, row),
                                  rdz_plane_sample(&layers[SKIN_Y], column, row));
    float dirt = rdz_plane_sample(&layers[DIRT], column, row);
    return skin + pressure + dirt * rdz_plane_row(&layers[GRAIN], y)[x] > 0;
}

ridgez_status synth_impression(const synth_finger *finger, uint32_t number, ridgez_bitmap *print)
{
    const synth_options *options = &finger->options;
    rdz_random random = synth_branch(finger->seed, number);
    int width = rdz_min((int)options->width, WINDOW), left = ((int)options->width - width) / 2;
    int height = rdz_min((int)options->height, WINDOW), top = ((int)options->height - height) / 2;
    rdz_plane layers[LAYERS] = {{0}};
    *print = (ridgez_bitmap){0};
    ridgez_status status = make_layers(layers, width, height, finger, &random);
    if (!status)
        status = rdz_bitmap_create(print, options->width, options->height);
    for (int y = 0; !status && y < height; y++)
        for (int x = 0; x < width; x++)
            rdz_bitmap_set(print, (uint32_t)(left + x), (uint32_t)(top + y),
                           inked(layers, &finger->relief, x, y));
    for (int layer = 0; layer < LAYERS; layer++)
        rdz_plane_free(&layers[layer]);
    return status;
}
