/* Finds a threshold for each finger of a grey picture, by Otsu's method: the threshold that gives
 * the most variance between the dark and the light pixels.
 *
 * One threshold for the whole page would leave a faint finger blank beside a dark one. So each
 * connected set of ridged cells gets its own, and every other cell takes that of the
 * nearest set. */
#include "lib/binarize/steps.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELL = RDZ_SURVEY_CELL,
    GREYS = 256,
    FRACTION = 4096 /* means and shares are fixed-point numbers in which this is 1 */
};

/* A cell's key is GREYS times its distance from a finger, plus that finger's threshold. So the
 * least key that a cell can get has the threshold of the nearest finger. */
#define UNREACHED (INT32_MAX - GREYS)

typedef struct {
    const rdz_field *grey;
    int width, height; /* in cells */
    uint8_t *pending;  /* the cells that wait for a threshold */
    int32_t *keys;
    size_t *queue; /* the cells of the finger that is being flooded */
    size_t queued;
} partition;

/* Gives the threshold, which is the first grey that counts as light. */
static int split_histogram(const int64_t counts[GREYS])
{
    int64_t count = 0;
    int64_t sum = 0;
    for (int grey = 0; grey < GREYS; grey++) {
        count += counts[grey];
        sum += grey * counts[grey];
    }
    int64_t dark_count = 0;
    int64_t dark_sum = 0;
    int64_t best_variance = 0;
    int threshold = 0;
    for (int grey = 0; grey < GREYS; grey++) {
        dark_count += counts[grey];
        dark_sum += grey * counts[grey];
        if (!dark_count || dark_count == count)
            continue;
        int64_t dark_mean = dark_sum * FRACTION / dark_count;
        int64_t light_mean = (sum - dark_sum) * FRACTION / (count - dark_count);
        int64_t gap = light_mean - dark_mean;
        int64_t dark_share = dark_count * FRACTION / count;
        int64_t variance = dark_share * (FRACTION - dark_share) * gap * gap;
        if (variance > best_variance) {
            best_variance = variance;
            threshold = grey + 1;
        }
    }
    return threshold;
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

/* If a cell is pending, floods all the pending cells that are joined to it by their sides, and
 * gives them one threshold. */
static void threshold_finger(partition *parts, int first_column, int first_row)
{
    parts->queued = 0;
    enqueue(parts, first_column, first_row);
    if (!parts->queued)
        return;
    int64_t counts[GREYS] = {0};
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

/* Whether a cell on a finger has no pixel below its threshold. A cell on no finger is not blank. */
static bool is_blank(const partition *parts, int column, int row, int32_t key)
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
            parts->pending[i] = is_blank(parts, column, row, parts->keys[i]);
    rdz_keep_wide_patches(parts->pending, parts->width, parts->height);
    threshold_fingers(parts);
}

/* One of the two passes of a city-block distance transform: from the first cell with a `step` of 1,
 * or from the last with -1. */
static void carry_keys(int32_t *corner, ptrdiff_t step, int width, int height)
{
    for (ptrdiff_t row = 0; row < height; row++)
        for (ptrdiff_t column = 0; column < width; column++) {
            int32_t *key = corner + step * (row * width + column);
            if (column)
                *key = rdz_min(*key, key[-step] + GREYS);
            if (row)
                *key = rdz_min(*key, key[-step * width] + GREYS);
        }
}

static void find_keys(partition *parts, const uint8_t *cells, size_t count)
{
    bool no_finger = !memchr(cells, RDZ_CELL_RIDGED, count);
    for (size_t i = 0; i < count; i++) {
        parts->pending[i] = no_finger || cells[i] == RDZ_CELL_RIDGED;
        parts->keys[i] = UNREACHED;
    }
    threshold_fingers(parts);
    threshold_blank_patches(parts);
    carry_keys(parts->keys, 1, parts->width, parts->height);
    carry_keys(parts->keys + count - 1, -1, parts->width, parts->height);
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
    ridgez_status status = RIDGEZ_ERROR_MEMORY;
    if (parts.pending && parts.keys && parts.queue)
        status = rdz_field_create(thresholds, parts.width, parts.height);
    if (!status) {
        find_keys(&parts, cells, count);
        for (size_t i = 0; i < count; i++)
            thresholds->values[i] = (int16_t)(parts.keys[i] % GREYS * RDZ_UNIT);
    }
    free(parts.pending);
    free(parts.keys);
    free(parts.queue);
    return status;
}
