/* A picture of where two prints share information. */
#include "tools/ridgez/mi_map.h"

#include "lib/base/bitmap.h"
#include "lib/ridgez_image.h"

#include <math.h>
#include <stdlib.h>

static const float SMOOTHING = 4;     /* pixels: about half a ridge period */
static const float FULL_TINT = 0.15F; /* bits per pixel; fixed, so that maps can be compared */

static void paint(bool ink, bool shared, float saved, uint16_t *rgb)
{
    rgb[3] = 255;
    static const float gain[3] = {230, 85, 0}, loss[3] = {0, 100, 220};
    float strength = shared ? fminf(fabsf(saved) / FULL_TINT, 1) : 0, ground = shared ? 255 : 205;
    for (int i = 0; i < 3; i++) {
        float tinted = ground + strength * ((saved > 0 ? gain : loss)[i] - ground);
        rgb[i] = (uint8_t)(tinted * (ink ? 0.82F : 1));
    }
}

ridgez_status mi_map_draw(const ridgez_bitmap *x, mutual_result *result, ridgez_buffer *png)
{
    bool any = result->saved.values;
    uint16_t *rgb = calloc((size_t)rdz_bitmap_pixels(x), 4 * sizeof *rgb);
    ridgez_status status = !rgb  ? RIDGEZ_ERROR_MEMORY
                           : any ? rdz_plane_blur(&result->saved, SMOOTHING)
                                 : RIDGEZ_OK;
    size_t at = 0;
    for (uint32_t row = 0; !status && row < x->height; row++)
        for (uint32_t column = 0; column < x->width; column++, at++) {
            bool shared = any && ridgez_bitmap_get(&result->overlap, column, row);
            paint(ridgez_bitmap_get(x, column, row), shared, shared ? result->saved.values[at] : 0,
                  rgb + 4 * at);
        }
    if (!status)
        status = ridgez_image_write(
            &(ridgez_image){.kind = RIDGEZ_KIND_COLOUR, .raster = {x->width, x->height, 255, rgb}},
            RIDGEZ_FORMAT_PNG, NULL, png);
    free(rgb);
    return status;
}
