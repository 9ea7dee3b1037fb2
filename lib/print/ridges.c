/* The ridge map, by smoothing along the ridges and a complex Gabor filter across them. */
#include "lib/print/ridges.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/print/flow.h"
#include "lib/ridgez_print.h"

#include <stdlib.h>

#define CLEAR_RESPONSE 0.22F /* of the filter to ridges as good as any */

enum {
    CELL = RDZ_FLOW_CELL,
    MIN_PERIOD = 4,
    MAX_PERIOD = 28,
    USUAL_PERIOD = 9,
    SHORT_PERIOD = 7,
    LONG_PERIOD = 13,
    REDUCE_ABOVE_PERIOD = 17
};

typedef struct {
    rdz_plane picture, finger;  /* by pixel */
    rdz_plane variance, slope;  /* by cell: mean squares of the picture and of its gradient */
    rdz_plane response, weight; /* by cell: mean square of the filter's output; share of finger */
    rdz_flow flow;
    float frequency_sum, trust_sum;
} workspace;

static void workspace_free(workspace *work)
{
    rdz_plane *planes[] = {
        &work->picture, &work->finger, &work->variance, &work->slope, &work->response,
        &work->weight,  NULL};
    for (size_t i = 0; planes[i]; i++)
        rdz_plane_free(planes[i]);
    rdz_flow_free(&work->flow);
}

static ridgez_status smooth(workspace *work, rdz_ridge_map *map)
{
    size_t count = rdz_plane_count(&work->picture);
    ridgez_status status = rdz_plane_blur(&work->picture, 0.1F * map->period);
    for (size_t i = 0; i < count; i++)
        map->points[i].grey = (uint8_t)(work->picture.values[i] * UINT8_MAX + 0.5F);
    if (!status)
        status = rdz_flow_estimate(&work->flow, &work->picture, 0.9F * map->period);
    if (!status)
        status = rdz_smooth_along_ridges(&work->picture, &work->flow, 0.5F * map->period);
    for (size_t i = 0; i < count; i++)
        map->points[i].detail =
            (int8_t)(((float)map->points[i].grey - work->picture.values[i] * UINT8_MAX) * 0.49F);
    return status;
}

static void add_energies(workspace *work, rdz_plane *mean)
{
    const rdz_plane *picture = &work->picture;
    for (int y = 1; y < picture->height - 1; y++) {
        const float *row = rdz_plane_row(picture, y), *finger = rdz_plane_row(&work->finger, y);
        size_t first = (size_t)(y / CELL) * (size_t)mean->width;
        /* Every other pixel is plenty. */
        for (int x = 1 + y % 2; x < picture->width - 1; x += 2) {
            float gx = row[x + 1] - row[x - 1];
            float gy = row[x + picture->width] - row[x - picture->width];
            size_t cell = first + (size_t)x / CELL;
            work->weight.values[cell] += finger[x];
            mean->values[cell] += finger[x] * row[x];
            work->variance.values[cell] += finger[x] * row[x] * row[x];
            work->slope.values[cell] += finger[x] * (gx * gx + gy * gy) / 4;
        }
    }
}

static ridgez_status measure_energies(workspace *work, float period)
{
    rdz_plane mean = {0};
    rdz_plane *sums[] = {&mean, &work->variance, &work->slope, &work->weight, NULL};
    int columns = work->flow.normal.width, rows = work->flow.normal.height;
    ridgez_status status = rdz_plane_create(&work->response, columns, rows);
    for (size_t i = 0; sums[i] && !status; i++)
        status = rdz_plane_create(sums[i], columns, rows);
    if (!status)
        add_energies(work, &mean);
    for (size_t i = 0; sums[i] && !status; i++)
        status = rdz_plane_blur(sums[i], 1.1F * period / CELL);
    for (size_t i = 0; !status && i < rdz_plane_count(&mean); i++) {
        float total = work->weight.values[i] + 1e-6F, level = mean.values[i] / total;
        work->variance.values[i] = fmaxf(work->variance.values[i] / total - level * level, 1e-4F);
        work->slope.values[i] /= total;
    }
    rdz_plane_free(&mean);
    return status;
}

/* A wave's central differences are sin(frequency) times its height. */
static float period_of(float slope, float variance)
{
    float sine = sqrtf(slope / variance);
    return 2 * RDZ_PI /
           asinf(fminf(fmaxf(sine, 2 * RDZ_PI / MAX_PERIOD), sinf(2 * RDZ_PI / MIN_PERIOD)));
}

static float mean_period(const workspace *work)
{
    float slope = 0, variance = 0;
    for (size_t i = 0; i < rdz_plane_count(&work->slope); i++) {
        float trust = work->weight.values[i] * work->flow.coherence.values[i];
        slope += trust * trust * work->slope.values[i];
        variance += trust * trust * work->variance.values[i];
    }
    return variance > 0 ? period_of(slope, variance) : USUAL_PERIOD;
}

/* The even filter ignores the level of ink; the odd one is left as the imaginary part. */
static void make_gabor(rdz_line_filter *even, rdz_line_filter *odd, float normal, float period)
{
    float sigma = 0.5F * period, envelope[2 * RDZ_FLOW_MAX_REACH + 1], total = 0, level = 0;
    rdz_line_filter_aim(even, normal, 2.2F * sigma);
    *odd = *even;
    int reach = even->reach;
    float turn = 2 * RDZ_PI * even->step_length / period, turn_x = cosf(turn), turn_y = sinf(turn);
    float decay = expf(-even->step_length * even->step_length / (2 * sigma * sigma));
    float x = 1, y = 0, height = 1, fall = decay;
    for (int i = 0; i <= reach; i++) {
        envelope[i] = height;
        even->taps[reach + i] = height * x;
        odd->taps[reach + i] = -height * y;
        total += i ? 2 * height : height;
        level += i ? 2 * height * x : height;
        float next_x = x * turn_x - y * turn_y;
        y = x * turn_y + y * turn_x;
        x = next_x;
        height *= fall;
        fall *= decay * decay;
    }
    for (int i = 0; i <= reach; i++) {
        even->taps[reach + i] = (even->taps[reach + i] - envelope[i] * level / total) / total;
        even->taps[reach - i] = even->taps[reach + i];
        odd->taps[reach + i] /= total;
        odd->taps[reach - i] = -odd->taps[reach + i];
    }
}

/* The frequency of a cell's wave, from the turn of its phase between neighbouring pixels. */
static float frequency_of(float real[CELL][CELL], float imaginary[CELL][CELL])
{
    float across[2] = {0}, down[2] = {0};
    for (int i = 0; i < CELL; i++) {
        for (int j = 1; j < CELL; j++) {
            across[0] += real[i][j] * real[i][j - 1] + imaginary[i][j] * imaginary[i][j - 1];
            across[1] += imaginary[i][j] * real[i][j - 1] - real[i][j] * imaginary[i][j - 1];
            down[0] += real[j][i] * real[j - 1][i] + imaginary[j][i] * imaginary[j - 1][i];
            down[1] += imaginary[j][i] * real[j - 1][i] - real[j][i] * imaginary[j - 1][i];
        }
    }
    return hypotf(atan2f(across[1], across[0]), atan2f(down[1], down[0]));
}

static void demodulate_cell(workspace *work, rdz_ridge_map *map, int column, int row)
{
    size_t cell = (size_t)row * (size_t)work->slope.width + (size_t)column;
    float normal = work->flow.normal.values[cell];
    float period = period_of(work->slope.values[cell], work->variance.values[cell]);
    period = fminf(fmaxf(period, 0.65F * map->period), fminf(1.4F * map->period, MAX_PERIOD));
    rdz_line_filter even, odd;
    float real[CELL][CELL], imaginary[CELL][CELL], energy = 0;
    make_gabor(&even, &odd, normal, period);
    rdz_line_filter_apply(&even, &work->picture, column, row, real);
    rdz_line_filter_apply(&odd, &work->picture, column, row, imaginary);
    for (int y = 0; y < rdz_min(CELL, map->window.height - row * CELL); y++) {
        rdz_ridge_point *point = rdz_ridge_row(map, row * CELL + y) + (ptrdiff_t)column * CELL;
        for (int x = 0; x < rdz_min(CELL, map->window.width - column * CELL); x++, point++) {
            point->phase = rdz_turn_of(real[y][x], imaginary[y][x]);
            point->normal = rdz_turn_from_radians(normal);
            point->period = (uint8_t)(period * RDZ_PERIOD_UNIT + 0.5F);
            energy += real[y][x] * real[y][x] + imaginary[y][x] * imaginary[y][x];
        }
    }
    work->response.values[cell] = energy / (CELL * CELL);
    if (row % 2 || column % 2)
        return;
    float trust = work->flow.coherence.values[cell] * work->weight.values[cell];
    work->frequency_sum += trust * trust * frequency_of(real, imaginary);
    work->trust_sum += trust * trust;
}

/* Quality is the strength of the wave, times the coherence of its direction. */
static ridgez_status grade(workspace *work, rdz_ridge_map *map)
{
    ridgez_status status = rdz_plane_blur(&work->response, 1.2F);
    float *grades = work->response.values;
    for (size_t i = 0; i < rdz_plane_count(&work->response); i++) {
        float strength = fminf(sqrtf(grades[i]) / CLEAR_RESPONSE, 1);
        grades[i] =
            1 + (UINT8_MAX - 1) * strength * fminf(0.3F + work->flow.coherence.values[i], 1);
    }
    for (int y = 0; y < map->window.height; y++) {
        const float *finger = rdz_plane_row(&work->finger, y);
        const float *cells = rdz_plane_row(&work->response, y / CELL);
        for (int x = 0; x < map->window.width; x++) {
            bool inside = finger[x] > 0.5F;
            rdz_ridge_row(map, y)[x].quality = (uint8_t)(inside ? cells[x / CELL] : 0);
            map->area += (float)inside;
        }
    }
    return status;
}

/* The filters are sized for `period`, and the map gets the period found. */
static ridgez_status analyse(rdz_ridge_map *map, const ridgez_bitmap *print,
                             const ridgez_bitmap *area, int least_reduction, float period)
{
    *map = (rdz_ridge_map){.window = rdz_window_around(area, least_reduction), .period = period};
    if (!map->window.width)
        return RIDGEZ_OK;
    workspace work = {0};
    map->points =
        calloc((size_t)map->window.width * (size_t)map->window.height, sizeof *map->points);
    ridgez_status status = map->points ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = rdz_window_read(&map->window, print, &work.picture);
    if (!status)
        status = rdz_window_read(&map->window, area, &work.finger);
    if (!status)
        status = smooth(&work, map);
    if (!status)
        status = measure_energies(&work, period);
    if (!status) {
        map->period = mean_period(&work);
        for (int row = 0; row < work.weight.height; row++)
            for (int column = 0; column < work.weight.width; column++)
                if (rdz_plane_row(&work.weight, row)[column] > 1)
                    demodulate_cell(&work, map, column, row);
        /* Blots lengthen the period that the energies give, but not that of the phase. */
        if (work.frequency_sum > 0)
            map->period = fminf(fmaxf(2 * RDZ_PI * work.trust_sum / work.frequency_sum, MIN_PERIOD),
                                MAX_PERIOD);
        status = grade(&work, map);
    }
    workspace_free(&work);
    return status;
}

ridgez_status rdz_ridge_map_create(rdz_ridge_map *map, const ridgez_bitmap *print)
{
    *map = (rdz_ridge_map){0};
    ridgez_bitmap area;
    ridgez_status status = ridgez_finger_area(print, &area);
    if (!status)
        status = analyse(map, print, &area, 1, USUAL_PERIOD);
    if (!status && (map->period < SHORT_PERIOD || map->period > LONG_PERIOD)) {
        int factor =
            map->period > REDUCE_ABOVE_PERIOD ? (int)lroundf(map->period / USUAL_PERIOD) : 1;
        int reduction = map->window.reduction * factor;
        float period = map->period / (float)factor;
        rdz_ridge_map_free(map);
        status = analyse(map, print, &area, reduction, period);
    }
    if (status)
        rdz_ridge_map_free(map);
    ridgez_bitmap_free(&area);
    return status;
}

void rdz_ridge_map_free(rdz_ridge_map *map)
{
    free(map->points);
    *map = (rdz_ridge_map){0};
}
