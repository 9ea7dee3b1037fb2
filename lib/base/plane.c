/* A picture of floats, for analysis that no decoder repeats. */
#include "lib/base/plane.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

ridgez_status rdz_plane_create(rdz_plane *plane, int width, int height)
{
    float *values = calloc((size_t)width * (size_t)height, sizeof *values);
    *plane = values ? (rdz_plane){width, height, values} : (rdz_plane){0};
    return values ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_plane_copy(rdz_plane *copy, const rdz_plane *plane)
{
    ridgez_status status = rdz_plane_create(copy, plane->width, plane->height);
    if (!status)
        memcpy(copy->values, plane->values, rdz_plane_count(plane) * sizeof *plane->values);
    return status;
}

ridgez_status rdz_plane_from_bitmap(rdz_plane *plane, const ridgez_bitmap *bitmap)
{
    ridgez_status status = rdz_plane_create(plane, (int)bitmap->width, (int)bitmap->height);
    for (int y = 0; y < plane->height; y++) {
        float *row = rdz_plane_row(plane, y);
        for (int x = 0; x < plane->width; x++)
            row[x] = ridgez_bitmap_get(bitmap, (uint32_t)x, (uint32_t)y);
    }
    return status;
}

void rdz_plane_free(rdz_plane *plane)
{
    free(plane->values);
    *plane = (rdz_plane){0};
}

static float clamp_to(float position, int size)
{
    float last = (float)(size - 1);
    float within_last = rdz_lesser(last, position); /* a NaN passes through, and then gives 0 */
    return rdz_greater(within_last, 0);
}

float rdz_plane_sample(const rdz_plane *plane, float x, float y)
{
    x = clamp_to(x, plane->width);
    y = clamp_to(y, plane->height);
    int left = (int)x;
    int top = (int)y;
    int right = rdz_min(left + 1, plane->width - 1);
    const float *upper = rdz_plane_row(plane, top);
    const float *lower = rdz_plane_row(plane, rdz_min(top + 1, plane->height - 1));
    float across = x - (float)left;
    float above = upper[left] + across * (upper[right] - upper[left]);
    float below = lower[left] + across * (lower[right] - lower[left]);
    return above + (y - (float)top) * (below - above);
}

RDZ_VECTORIZED static void add_pair(float *restrict sum, const float *a, const float *b,
                                    float weight, int count)
{
    for (int i = 0; i < count; i++)
        sum[i] += weight * (a[i] + b[i]);
}

/* Half of a Gaussian whose whole sums to 1; the centre is halved since it is added twice. */
static void fill_taps(float *taps, int radius, float sigma)
{
    float total = 0;
    for (int i = 0; i <= radius; i++) {
        taps[i] = i ? expf((float)(-i * i) / (2 * sigma * sigma)) : 0.5F;
        total += 2 * taps[i];
    }
    for (int i = 0; i <= radius; i++)
        taps[i] /= total;
}

/* Blurs down the columns into one padded line, and then along that line, a row at a time. */
ridgez_status rdz_plane_blur(rdz_plane *plane, float sigma)
{
    const int radius = (int)ceilf(3 * sigma);
    const int width = plane->width;
    const int last = plane->height - 1;
    /* One block holds the taps, and then the line with a margin of `radius` on each side. */
    const size_t tap_count = (size_t)radius + 1;
    float *taps = calloc(tap_count + (size_t)width + 2 * (size_t)radius, sizeof *taps);
    rdz_plane blurred;
    if (!taps || rdz_plane_create(&blurred, width, plane->height)) {
        free(taps);
        return RIDGEZ_ERROR_MEMORY;
    }
    fill_taps(taps, radius, sigma);
    float *line = taps + tap_count + radius;
    for (int y = 0; y <= last; y++) {
        memset(line, 0, (size_t)width * sizeof *line);
        for (int i = 0; i <= radius; i++) {
            const float *above = rdz_plane_row(plane, rdz_max(y - i, 0));
            const float *below = rdz_plane_row(plane, rdz_min(y + i, last));
            add_pair(line, above, below, taps[i], width);
        }
        for (int i = 1; i <= radius; i++) {
            line[-i] = line[0];
            line[width - 1 + i] = line[width - 1];
        }
        for (int i = 0; i <= radius; i++)
            add_pair(rdz_plane_row(&blurred, y), line - i, line + i, taps[i], width);
    }
    free(taps);
    rdz_plane_free(plane);
    *plane = blurred;
    return RIDGEZ_OK;
}
