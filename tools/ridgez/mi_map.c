/* The picture of `ridgez mi --map`, which shows where two prints share information.
 *
 * The bits that Y saves on one pixel are mostly noise, so they are blurred before they are drawn.
 */
#include "tools/ridgez/mi_report.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* A box of this radius, three times along each axis, is close to a Gaussian of 4.5 pixels:
     * about half a ridge period. */
    BOX_RADIUS = 4,
    BOX_PASSES = 3,
    COLOURS = 3, /* red, green and blue; alpha follows them */
    CHANNELS = 4,
    WHITE = 255,
    OUTSIDE_GREY = 205 /* the paper outside the overlap */
};

static const float FULL_TINT = 0.15F; /* bits per pixel; fixed, so that maps can be compared */
static const float INK_BRIGHTNESS = 0.82F;
static const float ORANGE[COLOURS] = {230, 85, 0};
static const float BLUE[COLOURS] = {0, 100, 220};

/* Averages along the rows, and writes the result transposed, ready for the other axis. */
static void blur_rows(const float *from, size_t width, size_t height, float *to)
{
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            size_t first = x > BOX_RADIUS ? x - BOX_RADIUS : 0;
            float sum = 0;
            for (size_t i = first; i <= x + BOX_RADIUS && i < width; i++)
                sum += from[y * width + i];
            to[x * height + y] = sum / (2 * BOX_RADIUS + 1);
        }
}

static void paint_pixel(bool ink, bool in_overlap, float saved_bits, uint16_t *rgba)
{
    const float *tint = saved_bits > 0 ? ORANGE : BLUE;
    float strength = in_overlap ? fminf(fabsf(saved_bits) / FULL_TINT, 1) : 0;
    float paper = in_overlap ? WHITE : OUTSIDE_GREY;
    float brightness = ink ? INK_BRIGHTNESS : 1;
    for (int i = 0; i < COLOURS; i++) {
        float tinted = paper + strength * (tint[i] - paper);
        rgba[i] = (uint16_t)(tinted * brightness);
    }
    rgba[COLOURS] = WHITE;
}

static void paint(const ridgez_bitmap *x, const ridgez_mi_details *details, float *scratch,
                  uint16_t *samples)
{
    const float *alone = details->costs_alone; /* NaN outside the overlap */
    float *saved = details->costs_given;
    for (size_t i = 0; i < (size_t)x->width * x->height; i++)
        saved[i] = isnan(alone[i]) ? 0 : alone[i] - details->costs_given[i];
    for (int pass = 0; pass < BOX_PASSES; pass++) {
        blur_rows(saved, x->width, x->height, scratch);
        blur_rows(scratch, x->height, x->width, saved);
    }
    for (uint32_t row = 0; row < x->height; row++)
        for (uint32_t column = 0; column < x->width; column++) {
            size_t at = (size_t)row * x->width + column;
            bool ink = ridgez_bitmap_get(x, column, row);
            paint_pixel(ink, !isnan(alone[at]), saved[at], samples + CHANNELS * at);
        }
}

ridgez_status mi_map_draw(const ridgez_bitmap *x, const ridgez_mi_details *details,
                          ridgez_buffer *png)
{
    size_t pixels = (size_t)x->width * x->height;
    float *scratch = calloc(pixels, sizeof *scratch);
    uint16_t *samples = calloc(pixels, CHANNELS * sizeof *samples);
    ridgez_status status = RIDGEZ_ERROR_MEMORY;
    if (scratch && samples) {
        paint(x, details, scratch, samples);
        const ridgez_image picture = {.kind = RIDGEZ_KIND_COLOUR,
                                      .raster = {x->width, x->height, WHITE, samples}};
        status = ridgez_image_write(&picture, RIDGEZ_FORMAT_PNG, NULL, png);
    }
    free(scratch);
    free(samples);
    return status;
}
