/* Draws crops for training the grey models.
 *
 * The training prints come from a few sensors, and the weights must serve any. So a crop is made as
 * an imaginary sensor would make it: a VIEW picks the light from a print, a lens may blur it, and a
 * RESPONSE turns it into ranks. Some crops are pure noise, and some get a reference. */
#include "tools/lab/train/grey.h"

#include "lib/base/plane.h"

#include <math.h>

/* The percentages of the main kinds of crop. */
enum {
    NOISE_PERCENT = 3,
    REFERENCE_PERCENT = 20,
    VARIED_PERCENT = 40 /* the others keep their own sensor's scale, sharpness and response */
};

/* Where a crop lies in its print. */
typedef struct {
    float left, top;
    float step; /* the print's pixels to one of the crop's */
    bool mirrored, upside_down, transposed;
    bool interpolated; /* or else it takes whole pixels of the print */
} crop_view;

/* How light, from 0 to 1, becomes ranks. */
typedef struct {
    float gamma, gain, offset;
    float noise; /* its standard deviation */
    bool negative;
    int32_t top;
} sensor_response;

static bool chance(rdz_random *random, uint32_t percent)
{
    return rdz_random_below(random, 100) < percent;
}

/* Each octave is as likely as the next. */
static float log_uniform(rdz_random *random, float low, float high)
{
    return expf(rdz_random_between(random, logf(low), logf(high)));
}

/* By the Box-Muller transform. */
static float gaussian(rdz_random *random)
{
    float radius = sqrtf(-2 * logf(1 - rdz_random_between(random, 0, 1)));
    return radius * cosf(rdz_random_between(random, 0, 2 * (float)M_PI));
}

/* Where a crop starts along one side of its print. One that would stick out moves to the edge, so
 * that the edges get their share. */
static float draw_start(rdz_random *random, uint32_t side, float span)
{
    const float room = fmaxf((float)side - span, 0);
    const float start = rdz_random_between(random, -span / 4, room + span / 4);
    return floorf(fminf(fmaxf(start, 0), room));
}

static crop_view draw_view(const ridgez_raster *print, bool varied, rdz_random *random)
{
    const bool turned = varied || chance(random, 30);
    const bool scaled = varied && chance(random, 40);
    crop_view view = {.step = 1};
    if (scaled)
        view.step = log_uniform(random, 0.4F, 1.5F);
    if (turned) {
        view.mirrored = chance(random, 50);
        view.upside_down = chance(random, 50);
        view.transposed = chance(random, 30);
    }
    if (scaled)
        view.interpolated = !chance(random, 20);
    const float across = view.transposed ? CROP_ROWS : CROP_STRIDE;
    const float down = view.transposed ? CROP_STRIDE : CROP_ROWS;
    view.left = draw_start(random, print->width, view.step * across);
    view.top = draw_start(random, print->height, view.step * down);
    return view;
}

/* The last row and column repeat outwards. */
static float sample_at(const ridgez_raster *print, int32_t x, int32_t y)
{
    const size_t row = (size_t)rdz_min(y, (int32_t)print->height - 1);
    const size_t column = (size_t)rdz_min(x, (int32_t)print->width - 1);
    return print->samples[row * print->width + column];
}

static float between(float from, float to, float part)
{
    return from * (1 - part) + to * part;
}

static float light_at(const ridgez_raster *print, float x, float y, bool interpolated)
{
    const int32_t column = (int32_t)x;
    const int32_t row = (int32_t)y;
    const float across = interpolated ? x - (float)column : 0;
    const float down = interpolated ? y - (float)row : 0;
    const float left =
        between(sample_at(print, column, row), sample_at(print, column, row + 1), down);
    const float right =
        between(sample_at(print, column + 1, row), sample_at(print, column + 1, row + 1), down);
    return between(left, right, across) / (float)print->maxval;
}

static void gather_light(const ridgez_raster *print, const crop_view *view, rdz_plane *light)
{
    for (int i = 0; i < CROP_PIXELS; i++) {
        const int column = view->mirrored ? CROP_STRIDE - 1 - i % CROP_STRIDE : i % CROP_STRIDE;
        const int row = view->upside_down ? CROP_ROWS - 1 - i / CROP_STRIDE : i / CROP_STRIDE;
        const float x = view->left + view->step * (float)(view->transposed ? row : column);
        const float y = view->top + view->step * (float)(view->transposed ? column : row);
        light->values[i] = light_at(print, x, y, view->interpolated);
    }
}

static sensor_response draw_response(rdz_random *random)
{
    sensor_response response = {.top = UINT8_MAX};
    response.gamma = log_uniform(random, 0.6F, 1.7F);
    response.gain = log_uniform(random, 0.5F, 1.6F);
    response.offset = (1 - response.gain) * rdz_random_between(random, 0, 1);
    if (chance(random, 50))
        response.noise = log_uniform(random, 0.001F, 0.03F);
    response.negative = chance(random, 20);
    if (!chance(random, 75))
        response.top = (int32_t)log_uniform(random, 3, UINT16_MAX);
    /* Without noise, the 256 ranks of the original would show through. */
    if (response.top > UINT8_MAX)
        response.noise = fmaxf(response.noise, 0.002F);
    return response;
}

static void expose(const rdz_plane *light, const sensor_response *response, rdz_random *random,
                   uint16_t *ranks)
{
    for (int i = 0; i < CROP_PIXELS; i++) {
        float signal = light->values[i];
        if (response->gamma != 1)
            signal = powf(signal, response->gamma);
        signal = signal * response->gain + response->offset;
        if (response->noise > 0)
            signal += response->noise * gaussian(random);
        int32_t rank = rdz_clamp((int32_t)(signal * (float)response->top + 0.5F), 0, response->top);
        ranks[i] = (uint16_t)(response->negative ? response->top - rank : rank);
    }
}

typedef enum {
    NOISE_UNIFORM,
    NOISE_LAPLACIAN,
    NOISE_EXPONENTIAL,
    NOISE_TWO_PEAKS,
    NOISE_GAUSSIAN
} noise_shape;

static float draw_deviate(noise_shape shape, rdz_random *random)
{
    const float sign = chance(random, 50) ? 1 : -1;
    const float uniform = rdz_random_between(random, 0, 1);
    switch (shape) {
    case NOISE_UNIFORM:
        return sign * 2 * uniform;
    case NOISE_LAPLACIAN:
        return sign * logf(1 - uniform) / 2;
    case NOISE_EXPONENTIAL:
        return -2 - logf(1 - uniform);
    case NOISE_TWO_PEAKS:
        return sign * 1.5F + gaussian(random) / 4;
    default:
        return gaussian(random);
    }
}

/* Independent pixels, from which the model learns when to ignore the neighbours. */
static void draw_noise(grey_crop *crop, rdz_random *random)
{
    static const noise_shape shapes[] = {NOISE_UNIFORM,   NOISE_LAPLACIAN, NOISE_EXPONENTIAL,
                                         NOISE_TWO_PEAKS, NOISE_GAUSSIAN,  NOISE_GAUSSIAN};
    crop->top = UINT16_MAX;
    if (chance(random, 70))
        crop->top = (int32_t)log_uniform(random, 4, UINT8_MAX);
    const float spread = log_uniform(random, 0.07F, 0.25F);
    const noise_shape shape = shapes[rdz_random_below(random, RDZ_COUNT(shapes))];
    for (int i = 0; i < CROP_PIXELS; i++) {
        float rank = (0.5F + spread * draw_deviate(shape, random)) * (float)(crop->top + 1);
        crop->ranks[i] = (uint16_t)rdz_clamp((int32_t)rank, 0, crop->top);
    }
}

/* A random print. If a reference is wanted, this makes a few tries to find a print with one. */
static const grey_print *draw_print(const grey_prints *prints, bool wants_reference,
                                    rdz_random *random)
{
    const int most_tries = 32;
    const grey_print *print = prints->prints;
    for (int tries = 0; tries < most_tries; tries++) {
        print = prints->prints + rdz_random_below(random, (uint32_t)prints->count);
        if (print->reference || !wants_reference)
            break;
    }
    return print;
}

/* A reference is mostly a true mate. Otherwise it is the print itself, so that the model learns of
 * copies. That copy is often spoilt, and at times blank, like a reference that tells nothing. */
static ridgez_status draw_reference(grey_crop *crop, const grey_print *print, const crop_view *view,
                                    sensor_response response, rdz_plane *light, rdz_random *random)
{
    const bool is_mate = print->reference && chance(random, 80);
    ridgez_raster source = print->ranks;
    if (is_mate)
        source.samples = print->reference;
    gather_light(&source, view, light);

    ridgez_status status = RIDGEZ_OK;
    if (!is_mate) {
        if (chance(random, 50))
            status = rdz_plane_blur(light, rdz_random_between(random, 0.3F, 1));
        if (chance(random, 60))
            response.noise = log_uniform(random, 0.001F, 0.05F);
        if (chance(random, 30))
            response = (sensor_response){.gamma = 1, .gain = 0, .offset = 1, .top = response.top};
    }
    expose(light, &response, random, crop->reference);
    return status;
}

ridgez_status grey_crop_draw(grey_crop *crop, const grey_prints *prints, rdz_random *random)
{
    if (chance(random, NOISE_PERCENT)) {
        crop->has_reference = false;
        draw_noise(crop, random);
        return RIDGEZ_OK;
    }
    crop->has_reference = chance(random, REFERENCE_PERCENT);
    const grey_print *print = draw_print(prints, crop->has_reference, random);
    const bool varied = chance(random, VARIED_PERCENT);
    const crop_view view = draw_view(&print->ranks, varied, random);
    sensor_response response = {.gamma = 1, .gain = 1, .top = print->ranks.maxval};
    if (varied)
        response = draw_response(random);
    crop->top = response.top;

    rdz_plane light;
    ridgez_status status = rdz_plane_create(&light, CROP_STRIDE, CROP_ROWS);
    if (status)
        return status;
    gather_light(&print->ranks, &view, &light);
    if (varied && chance(random, 40))
        status = rdz_plane_blur(&light, rdz_random_between(random, 0.3F, 1.3F));
    expose(&light, &response, random, crop->ranks);
    if (!status && crop->has_reference)
        status = draw_reference(crop, print, &view, response, &light, random);
    rdz_plane_free(&light);
    return status;
}
