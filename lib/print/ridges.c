/* The ridge map. The window is blurred a little, its flow is estimated, and it is smoothed along
 * the flow. What is left is near a sine wave across the ridges: its slope gives a rough period, and
 * a Gabor filter tuned to that gives the phase and the amplitude. */
#include "lib/print/ridges.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include "lib/print/filters.h"
#include <ridgez_print.h>

#include <stdlib.h>
#include <string.h>

/* The sigmas of Gaussians, in ridge periods. */
#define GREY_SIGMA 0.1F   /* rounds the steps of the pixels, and keeps the pores */
#define FLOW_SIGMA 0.9F   /* takes in a few ridges */
#define ALONG_SIGMA 0.5F  /* bridges pores and creases, but not the gap at a minutia */
#define PERIOD_SIGMA 1.1F /* takes in a few ridges */

#define POWER_SIGMA 1.2F      /* in cells: fills the dip in amplitude at each minutia */
#define CLEAR_AMPLITUDE 0.22F /* of the Gabor filter's output, for ridges as good as any */
#define CLEAR_COHERENCE 0.7F  /* of the flow, likewise; curved ridges have less than 1 */
#define DETAIL_SCALE 0.49F    /* fits a difference of two greys into a signed byte */
#define NEAR_FINGER 0.125F    /* with less finger around it, a cell is not filtered */
#define LEAST_GROUND 0.02F    /* the share of a page from which its ground has a colour */

/* Ridge periods, in window pixels. */
enum {
    MIN_PERIOD = 4,
    MAX_PERIOD = 28,
    USUAL_PERIOD = 9, /* at 500 ppi; the first analysis is sized for it */
    SHORT_PERIOD = 7, /* outside these two, the print is analysed again */
    LONG_PERIOD = 13,
    REDUCE_ABOVE_PERIOD = 17
};

enum {
    CELL = RDZ_FLOW_CELL
};

/* Planes with a value for each cell. All but FINGER and POWER are means over nearby finger. */
enum {
    FINGER, /* 1 on the finger, else 0 */
    NEARBY, /* the share of the surroundings that is finger */
    MEAN,
    VARIANCE,
    SLOPE, /* the mean square of the gradient */
    PERIOD,
    POWER, /* the squared amplitude of the wave */
    CELL_PLANES
};

typedef struct {
    rdz_plane picture;
    uint8_t *phases;
    rdz_flow flow;
    rdz_plane cells[CELL_PLANES];
} workspace;

static ridgez_status workspace_create(workspace *work, const rdz_window *window)
{
    *work = (workspace){.phases = calloc((size_t)window->width, (size_t)window->height)};
    ridgez_status status = work->phases ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (int i = 0; i < CELL_PLANES && !status; i++)
        status = rdz_plane_create(&work->cells[i], window->width / CELL, window->height / CELL);
    return status;
}

static void workspace_free(workspace *work)
{
    rdz_plane_free(&work->picture);
    free(work->phases);
    rdz_flow_free(&work->flow);
    for (int i = 0; i < CELL_PLANES; i++)
        rdz_plane_free(&work->cells[i]);
}

static size_t cell_index(const workspace *work, int column, int row)
{
    return (size_t)row * (size_t)work->cells[FINGER].width + (size_t)column;
}

static ridgez_status mark_finger(workspace *work, rdz_ridge_map *map, const ridgez_bitmap *area)
{
    const rdz_window *window = &map->window;
    int side = CELL * window->reduction, count = 0;
    for (int row = 0; row < window->height / CELL; row++) {
        for (int column = 0; column < window->width / CELL; column++) {
            bool inside =
                ridgez_bitmap_get(area, (uint32_t)(window->left + column * side + side / 2),
                                  (uint32_t)(window->top + row * side + side / 2));
            rdz_plane_row(&work->cells[FINGER], row)[column] = inside;
            rdz_plane_row(&work->cells[NEARBY], row)[column] = inside;
            count += inside;
        }
    }
    map->area = (float)(count * CELL * CELL);
    return rdz_plane_blur(&work->cells[NEARBY], PERIOD_SIGMA * map->period / CELL);
}

RDZ_VECTORIZED static void keep_greys(const workspace *work, rdz_ridge_map *map)
{
    int width = map->window.width;
    for (int y = 0; y < map->window.height; y++) {
        const float *ink = rdz_plane_row(&work->picture, y);
        uint8_t *restrict greys = rdz_grey_row(map, y);
        for (int x = 0; x < width; x++)
            greys[x] = (uint8_t)(int)(1.5F + ink[x] * (UINT8_MAX - 1));
    }
}

/* The middle two rows of each cell are plenty. */
RDZ_VECTORIZED static void sample_energies(workspace *work)
{
    enum {
        SAMPLES = 2 * CELL
    };
    int width = work->picture.width;
    for (int row = 0; row < work->cells[FINGER].height; row++) {
        const float *upper = rdz_plane_row(&work->picture, row * CELL + 1), *lower = upper + width;
        const float *finger = rdz_plane_row(&work->cells[FINGER], row);
        for (int column = 0; column < width / CELL; column++, upper += CELL, lower += CELL) {
            if (finger[column] == 0)
                continue;
            float ink[SAMPLES], by_x[SAMPLES], by_y[SAMPLES];
#pragma GCC unroll 4
            for (int i = 0; i < CELL; i++) {
                ink[i] = upper[i];
                ink[CELL + i] = lower[i];
                by_x[i] = upper[i + 1] - upper[i - 1];
                by_x[CELL + i] = lower[i + 1] - lower[i - 1];
                by_y[i] = lower[i] - upper[i - width];
                by_y[CELL + i] = lower[i + width] - upper[i];
            }
            rdz_plane_row(&work->cells[MEAN], row)[column] = rdz_sum_lanes(ink) / SAMPLES;
            rdz_plane_row(&work->cells[VARIANCE], row)[column] =
                rdz_dot(ink, ink, SAMPLES) / SAMPLES;
            /* At the window's sides, the neighbour in memory is a pixel of another row. That is
             * one sample of the hundreds in a mean. */
            rdz_plane_row(&work->cells[SLOPE], row)[column] =
                (rdz_dot(by_x, by_x, SAMPLES) + rdz_dot(by_y, by_y, SAMPLES)) / (4 * SAMPLES);
        }
    }
}

/* Central differences of a wave are sin(frequency) times its height. The arcsine is the start of
 * its series, which is near enough for all but the shortest periods. */
static float period_of(float slope, float variance)
{
    float sine = rdz_lesser(rdz_greater(sqrtf(slope / variance), 2 * RDZ_PI / MAX_PERIOD), 1);
    float square = sine * sine;
    return 2 * RDZ_PI / (sine * (1 + square * (1.0F / 6 + square * square / 4)));
}

/* How much a cell counts towards the mean period. */
static float period_weight(const workspace *work, size_t cell)
{
    float weight = work->cells[NEARBY].values[cell] * work->flow.coherence.values[cell];
    return weight * weight;
}

/* Gives each cell and the map a rough period, and leaves NEARBY above 0 only near the finger. */
static ridgez_status estimate_periods(workspace *work, rdz_ridge_map *map)
{
    const float least_share = 1e-6F, least_variance = 1e-4F; /* so as not to divide by 0 */
    sample_energies(work);
    ridgez_status status = RIDGEZ_OK;
    for (int i = MEAN; i <= SLOPE && !status; i++)
        status = rdz_plane_blur(&work->cells[i], PERIOD_SIGMA * map->period / CELL);
    float all_slope = 0, all_variance = 0;
    for (size_t i = 0; i < rdz_plane_count(&work->cells[MEAN]); i++) {
        float scale = 1 / (work->cells[NEARBY].values[i] + least_share);
        float mean = work->cells[MEAN].values[i] * scale;
        float variance =
            rdz_greater(work->cells[VARIANCE].values[i] * scale - mean * mean, least_variance);
        float slope = work->cells[SLOPE].values[i] * scale;
        work->cells[PERIOD].values[i] = period_of(slope, variance);
        all_slope += period_weight(work, i) * slope;
        all_variance += period_weight(work, i) * variance;
        if (work->cells[NEARBY].values[i] < NEAR_FINGER)
            work->cells[NEARBY].values[i] = 0;
    }
    if (all_variance > 0)
        map->period = period_of(all_slope, all_variance);
    return status;
}

/* The turn of the phase over the pixels of a cell's side, each `step` from the last. */
static int phase_gained(const uint8_t *phase, ptrdiff_t step)
{
    int total = 0;
    for (int i = 1; i < CELL; i++)
        total += rdz_turn_signed(phase[i * step] - phase[(i - 1) * step]);
    return total;
}

/* Blots lengthen the period that the energies give, but not that of the phase. */
static void refine_period(const workspace *work, rdz_ridge_map *map)
{
    ptrdiff_t width = map->window.width;
    float turns = 0, total = 0;
    for (int row = 0; row < map->window.height / CELL; row += 2) {
        for (int column = 0; column < width / CELL; column += 2) {
            const uint8_t *phase = work->phases + (row * width + column) * CELL;
            int across = phase_gained(phase + width, 1), down = phase_gained(phase + 1, width);
            float weight = period_weight(work, cell_index(work, column, row));
            turns += weight * sqrtf((float)(across * across + down * down)) / RDZ_TURN;
            total += weight;
        }
    }
    if (turns > 0)
        map->period = fminf(fmaxf((CELL - 1) * total / turns, MIN_PERIOD), MAX_PERIOD);
}

/* Quality is the strength of the wave, times the coherence of its direction. */
static uint8_t quality_of(const workspace *work, size_t cell)
{
    float strength = rdz_lesser(sqrtf(work->cells[POWER].values[cell]) / CLEAR_AMPLITUDE, 1);
    float order = rdz_lesser(1 - CLEAR_COHERENCE + work->flow.coherence.values[cell], 1);
    return (uint8_t)(work->cells[FINGER].values[cell] * (1 + (UINT8_MAX - 1) * strength * order));
}

RDZ_VECTORIZED static void fill_points(const workspace *work, rdz_ridge_map *map)
{
    int width = map->window.width;
    rdz_ridge_point shared[RDZ_WINDOW_MAX_SIDE]; /* along a row, what each cell gives its pixels */
    for (int y = 0; y < map->window.height; y++) {
        for (int x = 0; y % CELL == 0 && x < width; x += CELL) {
            size_t cell = cell_index(work, x / CELL, y / CELL);
            int normal = rdz_turn_from_radians(work->flow.normal.values[cell]);
            rdz_ridge_point point = rdz_ridge_pack(0, normal, quality_of(work, cell), 0);
            for (int i = 0; i < CELL; i++)
                shared[x + i] = point;
        }
        const float *smooth = rdz_plane_row(&work->picture, y);
        const uint8_t *phases = work->phases + (ptrdiff_t)y * width;
        uint8_t *restrict greys = rdz_grey_row(map, y);
        rdz_ridge_point *restrict points = rdz_ridge_row(map, y);
        for (int x = 0; x < width; x++) {
            float detail = (float)(greys[x] - 1) - smooth[x] * (UINT8_MAX - 1);
            points[x] = shared[x] | rdz_ridge_pack(phases[x], 0, 0, (int)(detail * DETAIL_SCALE));
            greys[x] &= rdz_quality(shared[x]) ? UINT8_MAX : 0;
        }
    }
}

/* Leaves the greys in the map, and the flow and the smoothed picture in the workspace. */
static ridgez_status smooth(workspace *work, rdz_ridge_map *map, const ridgez_bitmap *print)
{
    ridgez_status status = rdz_window_read(&map->window, print, &work->picture);
    if (!status)
        status = rdz_plane_blur(&work->picture, GREY_SIGMA * map->period);
    if (status)
        return status;
    keep_greys(work, map);
    status = rdz_flow_estimate(&work->flow, &work->picture, FLOW_SIGMA * map->period);
    return status ? status
                  : rdz_filter_along(&work->picture, &work->flow, &work->cells[NEARBY],
                                     ALONG_SIGMA * map->period);
}

/* The filters are sized for `period`, and the map gets the period found. */
static ridgez_status analyse(rdz_ridge_map *map, const ridgez_bitmap *print,
                             const ridgez_bitmap *area, int least_reduction, float period)
{
    *map = (rdz_ridge_map){.window = rdz_window_around(area, least_reduction), .period = period};
    size_t width = (size_t)map->window.width, height = (size_t)map->window.height;
    if (!width)
        return RIDGEZ_OK;
    map->points = calloc(width * height + 1, sizeof *map->points);
    map->greys = calloc(width + 2 * RDZ_GREY_MARGIN, height + 2 * RDZ_GREY_MARGIN);
    if (!map->points || !map->greys)
        return RIDGEZ_ERROR_MEMORY;
    workspace work;
    ridgez_status status = workspace_create(&work, &map->window);
    if (!status)
        status = mark_finger(&work, map, area);
    if (!status)
        status = smooth(&work, map, print);
    if (!status)
        status = estimate_periods(&work, map);
    if (!status)
        status =
            rdz_filter_across(&work.picture, &work.flow, &work.cells[NEARBY], &work.cells[PERIOD],
                              map->period, work.phases, &work.cells[POWER]);
    if (!status)
        status = rdz_plane_blur(&work.cells[POWER], POWER_SIGMA);
    if (!status) {
        refine_period(&work, map);
        fill_points(&work, map);
    }
    workspace_free(&work);
    return status;
}

/* The area is whole half bytes, and the ground has few edges, so a pixel of each byte will do. */
static bool has_dark_ground(const ridgez_bitmap *print, const ridgez_bitmap *area)
{
    size_t size = rdz_bitmap_size(print), ground = 0, ink = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned outside = area->bits[i] >> 7 ^ 1U;
        ground += outside;
        ink += outside & print->bits[i] >> 7;
    }
    return (float)ground > LEAST_GROUND * (float)size && 2 * ink > ground;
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
    else
        map->dark_ground = has_dark_ground(print, &area);
    ridgez_bitmap_free(&area);
    return status;
}

void rdz_ridge_map_free(rdz_ridge_map *map)
{
    free(map->points);
    free(map->greys);
    *map = (rdz_ridge_map){0};
}
