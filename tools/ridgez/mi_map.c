/* A picture of where two prints share information. */
#include "tools/ridgez/mi_map.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* A box of this radius, three times along each axis, is close to a Gaussian of 4.5 pixels:
     * about half a ridge period. */
    BOX_RADIUS = 4,
    BOX_PASSES = 3,
    CHANNELS = 4,
    WHITE = 255
};

static const float FULL_TINT = 0.15F; /* bits per pixel; fixed, so that maps can be compared */

/* Averages along the rows, and writes the result transposed, ready for the other axis. */
static void smooth_rows(const float *from, size_t width, size_t height, float *to)
{
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            float sum = 0;
            for (size_t i = x > BOX_RADIUS ? x - BOX_RADIUS : 0; i <= x + BOX_RADIUS && i < width;
                 i++)
                sum += from[y * width + i];
            to[x * height + y] = sum / (2 * BOX_RADIUS + 1);
        }
}

static void paint(bool ink, bool shared, float saved, uint16_t *rgba)
{
    static const float gain[3] = {230, 85, 0}, loss[3] = {0, 100, 220};
    float strength = shared ? fminf(fabsf(saved) / FULL_TINT, 1) : 0, ground = shared ? WHITE : 205;
    for (int i = 0; i < 3; i++) {
        float tinted = ground + strength * ((saved > 0 ? gain : loss)[i] - ground);
        rgba[i] = (uint16_t)(tinted * (ink ? 0.82F : 1));
    }
    rgba[3] = WHITE;
}

ridgez_status mi_map_draw(const ridgez_bitmap *x, const ridgez_mi_details *details,
                          ridgez_buffer *png)
{
    size_t pixels = (size_t)x->width * x->height;
    const float *alone = details->costs_alone;
    float *saved = details->costs_given, *transposed = calloc(pixels, sizeof *transposed);
    ridgez_image picture = {
        .kind = RIDGEZ_KIND_COLOUR,
        .raster = {x->width, x->height, WHITE, calloc(pixels, CHANNELS * sizeof(uint16_t))}};
    ridgez_status status = RIDGEZ_ERROR_MEMORY;
    if (transposed && picture.raster.samples) {
        for (size_t i = 0; i < pixels; i++)
            saved[i] = isnan(alone[i]) ? 0 : alone[i] - saved[i];
        for (int pass = 0; pass < BOX_PASSES; pass++) {
            smooth_rows(saved, x->width, x->height, transposed);
            smooth_rows(transposed, x->height, x->width, saved);
        }
        size_t at = 0;
        for (uint32_t row = 0; row < x->height; row++)
            for (uint32_t column = 0; column < x->width; column++, at++)
                paint(ridgez_bitmap_get(x, column, row), !isnan(alone[at]), saved[at],
                      picture.raster.samples + CHANNELS * at);
        status = ridgez_image_write(&picture, RIDGEZ_FORMAT_PNG, NULL, png);
    }
    free(transposed);
    free(picture.raster.samples);
    return status;
}
