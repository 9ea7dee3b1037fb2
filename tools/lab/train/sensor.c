/* Draws the views and the responses of imaginary sensors, and takes pictures with them. */
#include "tools/lab/train/sensor.h"

#include "lib/base/integer.h"

/* Where a crop starts along one side of its print. One that would stick out moves to the edge, so
 * that the edges get their share. */
static float draw_start(rdz_random *random, uint32_t side, float span)
{
    const float room = fmaxf((float)side - span, 0);
    const float start = rdz_random_between(random, -span / 4, room + span / 4);
    return floorf(fminf(fmaxf(start, 0), room));
}

crop_view sensor_draw_view(bool varied, rdz_random *random)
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
    return view;
}

void sensor_place_view(crop_view *view, const ridgez_raster *print, int width, int height,
                       rdz_random *random)
{
    const float across = (float)(view->transposed ? height : width);
    const float down = (float)(view->transposed ? width : height);
    view->left = draw_start(random, print->width, view->step * across);
    view->top = draw_start(random, print->height, view->step * down);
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

void sensor_gather_light(const ridgez_raster *print, const crop_view *view, rdz_plane *light)
{
    for (int j = 0; j < light->height; j++) {
        const int row = view->upside_down ? light->height - 1 - j : j;
        for (int i = 0; i < light->width; i++) {
            const int column = view->mirrored ? light->width - 1 - i : i;
            const float x = view->left + view->step * (float)(view->transposed ? row : column);
            const float y = view->top + view->step * (float)(view->transposed ? column : row);
            rdz_plane_row(light, j)[i] = light_at(print, x, y, view->interpolated);
        }
    }
}

ridgez_status sensor_draw_blur(rdz_plane *light, rdz_random *random)
{
    if (!chance(random, 40))
        return RIDGEZ_OK;
    return rdz_plane_blur(light, rdz_random_between(random, 0.3F, 1.3F));
}

sensor_response sensor_draw_response(rdz_random *random)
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

void sensor_expose(const rdz_plane *light, const sensor_response *response, rdz_random *random,
                   uint16_t *ranks)
{
    for (size_t i = 0; i < rdz_plane_count(light); i++) {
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
