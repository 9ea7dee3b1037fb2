/* Draws crops for training the grey models. */
#include "tools/lab/train/grey_crops.h"

#include "lib/base/plane.h"

#include <math.h>

enum {
    CROP_PIXELS = CROP_ROWS * CROP_STRIDE
};

/* Where a crop lies in its print. */
typedef struct {
    float left, top, step;
    bool mirrored, upended, transposed, nearest;
} view;

/* How light becomes levels. */
typedef struct {
    float gamma, gain, offset, noise;
    bool negative;
    int32_t top;
} response;

static bool chance(rdz_random *random, uint32_t percent)
{
    return rdz_random_below(random, 100) < percent;
}

/* Each octave is as likely as the next. */
static float between_octaves(rdz_random *random, float low, float high)
{
    return expf(rdz_random_between(random, logf(low), logf(high)));
}

static float gaussian(rdz_random *random)
{
    float radius = sqrtf(-2 * logf(1 - rdz_random_between(random, 0, 1)));
    return radius * cosf(rdz_random_between(random, 0, 2 * (float)M_PI));
}

/* A crop that would stick out moves to the edge, so the edges get their share. */
static float place(rdz_random *random, uint32_t side, float span)
{
    float room = fmaxf((float)side - span, 0);
    return floorf(fminf(fmaxf(rdz_random_between(random, -span / 4, room + span / 4), 0), room));
}

static view draw_view(const ridgez_raster *print, bool turned, bool scaled, rdz_random *random)
{
    view v = {.step = scaled ? between_octaves(random, 0.4F, 1.5F) : 1};
    v.mirrored = turned && chance(random, 50);
    v.upended = turned && chance(random, 50);
    v.transposed = turned && chance(random, 30);
    v.nearest = !scaled || chance(random, 20);
    v.left = place(random, print->width, v.step * (v.transposed ? CROP_ROWS : CROP_STRIDE));
    v.top = place(random, print->height, v.step * (v.transposed ? CROP_STRIDE : CROP_ROWS));
    return v;
}

static float sample_at(const ridgez_raster *print, const uint16_t *samples, int32_t x, int32_t y)
{
    size_t row = (size_t)rdz_min(y, (int32_t)print->height - 1);
    return samples[row * print->width + (size_t)rdz_min(x, (int32_t)print->width - 1)];
}

/* Fills the plane with light from 0 to 1. */
static void look(const ridgez_raster *print, const uint16_t *samples, const view *v,
                 rdz_plane *plane)
{
    for (int i = 0; i < CROP_PIXELS; i++) {
        int column = v->mirrored ? CROP_STRIDE - 1 - i % CROP_STRIDE : i % CROP_STRIDE;
        int row = v->upended ? CROP_ROWS - 1 - i / CROP_STRIDE : i / CROP_STRIDE;
        float u = v->left + v->step * (float)(v->transposed ? row : column);
        float w = v->top + v->step * (float)(v->transposed ? column : row), sides[2];
        int32_t x = (int32_t)u, y = (int32_t)w;
        float across = v->nearest ? 0 : u - (float)x, down = v->nearest ? 0 : w - (float)y;
        for (int k = 0; k < 2; k++)
            sides[k] = sample_at(print, samples, x + k, y) * (1 - down) +
                       sample_at(print, samples, x + k, y + 1) * down;
        plane->values[i] = (sides[0] * (1 - across) + sides[1] * across) / (float)print->maxval;
    }
}

static response draw_response(rdz_random *random)
{
    response r = {.gamma = between_octaves(random, 0.6F, 1.7F)};
    r.gain = between_octaves(random, 0.5F, 1.6F);
    r.offset = (1 - r.gain) * rdz_random_between(random, 0, 1);
    r.noise = chance(random, 50) ? between_octaves(random, 0.001F, 0.03F) : 0;
    r.negative = chance(random, 20);
    r.top = chance(random, 75) ? 255 : (int32_t)between_octaves(random, 3, UINT16_MAX);
    if (r.top > 255) /* or the levels of the original would show through */
        r.noise = fmaxf(r.noise, 0.002F);
    return r;
}

static void expose(const rdz_plane *plane, const response *r, rdz_random *random, uint16_t *levels)
{
    for (int i = 0; i < CROP_PIXELS; i++) {
        float light = r->gamma == 1 ? plane->values[i] : powf(plane->values[i], r->gamma);
        light = light * r->gain + r->offset + (r->noise > 0 ? r->noise * gaussian(random) : 0);
        int32_t level = rdz_clamp((int32_t)(light * (float)r->top + 0.5F), 0, r->top);
        levels[i] = (uint16_t)(r->negative ? r->top - level : level);
    }
}

static float draw_deviate(uint32_t shape, rdz_random *random)
{
    float side = chance(random, 50) ? 1 : -1, u = rdz_random_between(random, 0, 1);
    switch (shape) {
    case 0:
        return side * 2 * u;
    case 1:
        return side * logf(1 - u) / 2;
    case 2:
        return -2 - logf(1 - u);
    case 3:
        return side * 1.5F + gaussian(random) / 4;
    default:
        return gaussian(random);
    }
}

/* Independent pixels, so that the model learns when to ignore its neighbours. */
static void draw_noise(grey_crop *crop, rdz_random *random)
{
    crop->top = chance(random, 70) ? (int32_t)between_octaves(random, 4, 255) : UINT16_MAX;
    float spread = between_octaves(random, 0.07F, 0.25F);
    uint32_t shape = rdz_random_below(random, 6);
    for (int i = 0; i < CROP_PIXELS; i++) {
        float level = (0.5F + spread * draw_deviate(shape, random)) * (float)(crop->top + 1);
        crop->levels[i] = (uint16_t)rdz_clamp((int32_t)level, 0, crop->top);
    }
}

/* A random print, which has a mate if one is wanted and soon found. */
static const grey_print *choose(const grey_print *prints, size_t count, bool mate,
                                rdz_random *random)
{
    const grey_print *print = prints;
    for (int tries = 0; tries < 32; tries++) {
        print = prints + rdz_random_below(random, (uint32_t)count);
        if (print->mate || !mate)
            break;
    }
    return print;
}

/* Mostly the true mate; else a blank, as for a control, or the print itself, often spoilt. */
static ridgez_status draw_mate(grey_crop *crop, const grey_print *print, const view *v, response r,
                               rdz_plane *plane, rdz_random *random)
{
    bool real = print->mate && chance(random, 80);
    look(&print->levels, real ? print->mate : print->levels.samples, v, plane);
    ridgez_status status = RIDGEZ_OK;
    if (!real && chance(random, 50))
        status = rdz_plane_blur(plane, rdz_random_between(random, 0.3F, 1));
    if (!real && chance(random, 60))
        r.noise = between_octaves(random, 0.001F, 0.05F);
    if (!real && chance(random, 30))
        r = (response){1, 0, 1, 0, false, r.top};
    expose(plane, &r, random, crop->mate);
    crop->sides.mate = crop->mate + CROP_FIRST;
    crop->sides.mate_stride = CROP_STRIDE;
    return status;
}

ridgez_status grey_crop_draw(grey_crop *crop, const grey_print *prints, size_t count,
                             rdz_random *random)
{
    crop->sides = (grey_sides){0};
    if (chance(random, 3)) {
        draw_noise(crop, random);
        return RIDGEZ_OK;
    }
    bool mate = chance(random, 20);
    const grey_print *print = choose(prints, count, mate, random);
    bool varied = chance(random, 40);
    view v = draw_view(&print->levels, varied || chance(random, 30), varied && chance(random, 40),
                       random);
    response r = varied ? draw_response(random) : (response){1, 1, .top = print->levels.maxval};
    rdz_plane plane;
    ridgez_status status = rdz_plane_create(&plane, CROP_STRIDE, CROP_ROWS);
    if (status)
        return status;
    look(&print->levels, print->levels.samples, &v, &plane);
    if (varied && chance(random, 40))
        status = rdz_plane_blur(&plane, rdz_random_between(random, 0.3F, 1.3F));
    crop->top = r.top;
    expose(&plane, &r, random, crop->levels);
    if (!status && mate)
        status = draw_mate(crop, print, &v, r, &plane, random);
    rdz_plane_free(&plane);
    return status;
}
