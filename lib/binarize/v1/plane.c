/* The pictures of floats of release 0.1.0, and their Gaussian blur. */
#include "lib/binarize/v1/analysis.h"

#include <stdlib.h>
#include <string.h>

bool rdz_v1_create_plane(v1_plane *picture, int width, int height)
{
    *picture = (v1_plane){width, height, calloc((size_t)width * (size_t)height, sizeof(float))};
    return picture->values != NULL;
}

/* Each tap weighs the pair of pixels at its distance. The centre is paired with itself, so its tap
 * is halved. */
static void fill_taps(float *taps, int radius, float sigma)
{
    taps[0] = 0.5F;
    for (int i = 1; i <= radius; i++)
        taps[i] = rounded(expf(divide((float)(-i * i), mul(2 * sigma, sigma))));
    float total = 0;
    for (int i = 0; i <= radius; i++)
        total = add(total, 2 * taps[i]);
    for (int i = 0; i <= radius; i++)
        taps[i] = divide(taps[i], total);
}

/* Blurs down the columns into `line`, and then along that into `out`, which starts as zeros. */
static void blur_row(v1_plane picture, int y, const float *taps, int radius, v1_plane line,
                     float *out)
{
    memset(line.values, 0, count_of(&line) * sizeof(float));
    for (int i = 0; i <= radius; i++)
        for (int x = 0; x < line.width; x++) {
            float pair = add(nearest(&picture, x, y - i), nearest(&picture, x, y + i));
            line.values[x] = add(line.values[x], mul(taps[i], pair));
        }
    for (int i = 0; i <= radius; i++)
        for (int x = 0; x < line.width; x++) {
            float pair = add(nearest(&line, x - i, 0), nearest(&line, x + i, 0));
            out[x] = add(out[x], mul(taps[i], pair));
        }
}

bool rdz_v1_blur(const v1_plane *picture, float sigma, v1_plane *blurred)
{
    const int radius = (int)ceilf(mul(3, sigma));
    float *taps = calloc((size_t)radius + 1, sizeof *taps);
    v1_plane line = {0};
    bool created = taps && rdz_v1_create_plane(&line, picture->width, 1) &&
                   rdz_v1_create_plane(blurred, picture->width, picture->height);
    if (created) {
        fill_taps(taps, radius, sigma);
        for (int y = 0; y < picture->height; y++)
            blur_row(*picture, y, taps, radius, line, pixel_at(blurred, 0, y));
    }
    free(taps);
    free(line.values);
    return created;
}

bool rdz_v1_blur_in_place(v1_plane *picture, float sigma)
{
    v1_plane blurred;
    if (!rdz_v1_blur(picture, sigma, &blurred))
        return false;
    free(picture->values);
    *picture = blurred;
    return true;
}
