/* A threshold for each finger of a grey picture, by Otsu's method. One for the whole page would
 * leave a faint finger blank beside a dark one. */
#include "lib/binarize/otsu.h"

#include "lib/binarize/area.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELL = RDZ_SURVEY_CELL,
    LEVELS = 256,
    SHARES =
        4096 /* the pixels on each side of a threshold are counted in these; fixed by the format */
};

/* A cell's key is LEVELS times its distance from a finger, plus that finger's threshold. The least
 * key that can be had thus names the nearest finger. */
#define UNREACHED (INT32_MAX - LEVELS)

typedef struct {
    const rdz_field *grey;
    int width, height;
    uint8_t *pending; /* the cells that wait for a threshold */
    int32_t *keys;
    size_t *queue, queued;
} partition;

/* The first light level of the split that has the most variance between its two sides. */
static int split_histogram(const int64_t counts[LEVELS])
{
    int64_t count = 0, sum = 0, dark_count = 0, dark_sum = 0, best = 0;
    for (int level = 0; level < LEVELS; level++) {
        count += counts[level];
        sum += level * counts[level];
    }
    int first_light = 0;
    for (int level = 0; (dark_count += counts[level]) < count; level++) {
        dark_sum += level * counts[level];
        if (!dark_count)
            continue;
        int64_t gap =
            (sum - dark_sum) * SHARES / (count - dark_count) - dark_sum * SHARES / dark_count;
        int64_t share = dark_count * SHARES / count,
                variance = share * (SHARES - share) * gap * gap;
        if (variance > best) {
            best = variance;
            first_light = level + 1;
        }
    }
    return first_light;
}

static void enqueue(partition *parts, int column, int row)
{
    if (column < 0 || row < 0 || column >= parts->width || row >= parts->height)
        return;
    size_t i = (size_t)row * (size_t)parts->width + (size_t)column;
    if (parts->pending[i]) {
        parts->pending[i] = false;
        parts->queue[parts->queued++] = i;
    }
}

/* Floods the pending cells that are joined to one, and gives them their threshold. */
static void threshold_finger(partition *parts, int first_column, int first_row)
{
    parts->queued = 0;
    enqueue(parts, first_column, first_row);
    if (!parts->queued)
        return;
    int64_t counts[LEVELS] = {0};
    for (size_t i = 0; i < parts->queued; i++) {
        int column = (int)(parts->queue[i] % (size_t)parts->width);
        int row = (int)(parts->queue[i] / (size_t)parts->width);
        for (int y = row * CELL; y < (row + 1) * CELL; y++)
            for (int x = column * CELL; x < (column + 1) * CELL; x++)
                counts[rdz_field_at(parts->grey, x, y) / RDZ_UNIT]++;
        for (int side = -1; side <= 1; side += 2) {
            enqueue(parts, column + side, row);
            enqueue(parts, column, row + side);
        }
    }
    int threshold = split_histogram(counts);
    for (size_t i = 0; i < parts->queued; i++)
        parts->keys[parts->queue[i]] = threshold;
}

static bool left_blank(const partition *parts, int column, int row, int32_t key)
{
    for (int y = row * CELL; y < (row + 1) * CELL; y++)
        for (int x = column * CELL; x < (column + 1) * CELL; x++)
            if (rdz_field_at(parts->grey, x, y) / RDZ_UNIT < key)
                return false;
    return true;
}

static void threshold_fingers(partition *parts)
{
    for (int row = 0; row < parts->height; row++)
        for (int column = 0; column < parts->width; column++)
            threshold_finger(parts, column, row);
}

/* A faint finger that touches a dark one has been flooded with it, and shows as a wide patch
 * without ink. Such a patch counts as a finger of its own. */
static void threshold_blank_patches(partition *parts)
{
    size_t i = 0;
    for (int row = 0; row < parts->height; row++)
        for (int column = 0; column < parts->width; column++, i++)
            parts->pending[i] = left_blank(parts, column, row, parts->keys[i]);
    rdz_keep_wide_patches(parts->pending, parts->width, parts->height);
    threshold_fingers(parts);
}

/* One of the two passes of a city-block distance transform; `step` is 1 or -1. */
static void carry_keys(int32_t *corner, ptrdiff_t step, int width, int height)
{
    for (ptrdiff_t row = 0; row < height; row++)
        for (ptrdiff_t column = 0; column < width; column++) {
            int32_t *key = corner + step * (row * width + column);
            if (column)
                *key = rdz_min(*key, key[-step] + LEVELS);
            if (row)
                *key = rdz_min(*key, key[-step * width] + LEVELS);
        }
}

ridgez_status rdz_find_thresholds(const rdz_survey *survey, const uint8_t *cells,
                                  rdz_field *thresholds)
{
    size_t count = rdz_field_count(&survey->normal);
    partition parts = {.grey = &survey->grey,
                       .width = survey->normal.width,
                       .height = survey->normal.height,
                       .pending = calloc(count, 1),
                       .keys = calloc(count, sizeof *parts.keys),
                       .queue = calloc(count, sizeof *parts.queue)};
    ridgez_status status = parts.pending && parts.keys && parts.queue
                               ? rdz_field_create(thresholds, parts.width, parts.height)
                               : RIDGEZ_ERROR_MEMORY;
    if (!status) {
        bool no_finger = !memchr(cells, RDZ_CELL_RIDGED, count);
        for (size_t i = 0; i < count; i++) {
            parts.pending[i] = no_finger || cells[i] == RDZ_CELL_RIDGED;
            parts.keys[i] = UNREACHED;
        }
        threshold_fingers(&parts);
        threshold_blank_patches(&parts);
        carry_keys(parts.keys, 1, parts.width, parts.height);
        carry_keys(parts.keys + count - 1, -1, parts.width, parts.height);
        for (size_t i = 0; i < count; i++)
            thresholds->values[i] = (int16_t)(parts.keys[i] % LEVELS * RDZ_UNIT);
    }
    free(parts.pending);
    free(parts.keys);
    free(parts.queue);
    return status;
}
