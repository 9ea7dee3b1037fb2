/* Makes the ridge map of a bi-level print, in these steps:
 *
 *   1. Find the finger, read the window around it, and blur that a little (area.h).
 *   2. Estimate the ridge flow (flow.c), and smooth the picture along it (filters.c). What is left
 *      is near a sine wave across the ridges.
 *   3. Estimate a rough period from the wave's slope (period.c).
 *   4. Filter across the ridges at that period, which gives the phase and the amplitude.
 *   5. Measure the period again from the phase, and pack the results into the map's points.
 *
 * The filters' sizes depend on the period, which is not known at first. So the steps run for the
 * usual period, and once more if the print's period turns out to be far from that. */
#include "lib/print/ridges.h"

#include "lib/base/bitmap.h"
#include "lib/base/vectorized.h"
#include "lib/print/flow.h"
#include <ridgez_print.h>

#include <stdlib.h>

/* The sigmas of Gaussians, in ridge periods. */
#define GREY_SIGMA 0.1F   /* rounds off the pixels' steps, but keeps the pores */
#define FLOW_SIGMA 0.9F   /* takes in a few ridges */
#define ALONG_SIGMA 0.5F  /* bridges pores and creases, but not the gap at a minutia */
#define PERIOD_SIGMA 1.1F /* takes in a few ridges */

#define POWER_SIGMA 1.2F /* in cells; fills the dip in amplitude at each minutia */

/* Ridges have the full quality from this amplitude and this coherence up. Even clean ridges have a
 * coherence under 1 where they curve. */
#define CLEAR_AMPLITUDE 0.22F
#define CLEAR_COHERENCE 0.7F

#define DETAIL_SCALE 0.49F     /* fits a difference of two greys into a signed byte */
#define LEAST_NEARBY 0.125F    /* a cell with a smaller share of finger around it gets no phase */
#define LEAST_BACKGROUND 0.02F /* a smaller share of the page does not tell its colour */

/* Ridge periods, in window pixels. */
enum {
    USUAL_PERIOD = 9, /* at 500 ppi */
    SHORT_PERIOD = 7, /* a print with a period outside these two is analysed again */
    LONG_PERIOD = 13,
    REDUCE_ABOVE_PERIOD = 17 /* and above this, its window is reduced to about the usual period */
};

enum {
    CELL = RDZ_FLOW_CELL,
    GREY_RANGE = UINT8_MAX - 1 /* greys and qualities start at 1, since 0 means "no finger" */
};

typedef struct {
    /* These have a value for each pixel. */
    rdz_plane picture;
    uint8_t *phases;
    /* These have one for each cell. */
    rdz_flow flow;
    rdz_plane finger; /* 1 on the finger, else 0 */
    rdz_plane nearby; /* the share of the cell's surroundings that is finger */
    rdz_plane periods;
    rdz_plane power; /* the squared amplitude of the wave */
} workspace;

/* Free the workspace even if this fails. */
static ridgez_status workspace_create(workspace *work, const rdz_window *window)
{
    *work = (workspace){.phases = calloc((size_t)window->width, (size_t)window->height)};
    if (!work->phases)
        return RIDGEZ_ERROR_MEMORY;
    int columns = window->width / CELL;
    int rows = window->height / CELL;
    ridgez_status status = rdz_plane_create(&work->finger, columns, rows);
    if (!status)
        status = rdz_plane_create(&work->periods, columns, rows);
    if (!status)
        status = rdz_plane_create(&work->power, columns, rows);
    return status;
}

static void workspace_free(workspace *work)
{
    rdz_plane_free(&work->picture);
    free(work->phases);
    rdz_flow_free(&work->flow);
    rdz_plane_free(&work->finger);
    rdz_plane_free(&work->nearby);
    rdz_plane_free(&work->periods);
    rdz_plane_free(&work->power);
}

/* In cells. */
static float period_sigma(const rdz_ridge_map *map)
{
    return PERIOD_SIGMA * map->period / CELL;
}

/* Fills `finger` and `nearby`, and sets the map's area. A cell's middle pixel decides for it. */
static ridgez_status mark_finger(workspace *work, rdz_ridge_map *map, const ridgez_bitmap *area)
{
    const rdz_window *window = &map->window;
    int side = CELL * window->reduction;
    int count = 0;
    for (int row = 0; row < work->finger.height; row++) {
        uint32_t y = (uint32_t)(window->top + row * side + side / 2);
        for (int column = 0; column < work->finger.width; column++) {
            uint32_t x = (uint32_t)(window->left + column * side + side / 2);
            bool inside = ridgez_bitmap_get(area, x, y);
            rdz_plane_row(&work->finger, row)[column] = inside;
            count += inside;
        }
    }
    map->area = (float)(count * CELL * CELL);
    ridgez_status status = rdz_plane_copy(&work->nearby, &work->finger);
    if (!status)
        status = rdz_plane_blur(&work->nearby, period_sigma(map));
    return status;
}

RDZ_VECTORIZED static void store_greys(const rdz_plane *picture, rdz_ridge_map *map)
{
    const float one_rounded = 1.5F; /* the least grey, and a half for rounding */
    int width = map->window.width;
    for (int y = 0; y < map->window.height; y++) {
        const float *ink = rdz_plane_row(picture, y);
        uint8_t *restrict greys = rdz_grey_row(map, y);
        for (int x = 0; x < width; x++)
            greys[x] = (uint8_t)(int)(one_rounded + ink[x] * GREY_RANGE);
    }
}

/* Leaves the greys in the map, and the flow and the smoothed picture in the workspace. */
static ridgez_status read_and_smooth(workspace *work, rdz_ridge_map *map,
                                     const ridgez_bitmap *print)
{
    ridgez_status status = rdz_window_read(&map->window, print, &work->picture);
    if (!status)
        status = rdz_plane_blur(&work->picture, GREY_SIGMA * map->period);
    if (status)
        return status;
    store_greys(&work->picture, map);
    status = rdz_flow_estimate(&work->flow, &work->picture, FLOW_SIGMA * map->period);
    if (status)
        return status;
    return rdz_filter_along(&work->picture, &work->flow, &work->nearby, ALONG_SIGMA * map->period);
}

/* Leaves the phases and the power in the workspace, and the period in the map. */
static ridgez_status demodulate(workspace *work, rdz_ridge_map *map)
{
    const rdz_period_cells cells = {&work->finger, &work->nearby, &work->flow.coherence};
    ridgez_status status = rdz_period_from_slopes(&work->picture, &cells, period_sigma(map),
                                                  &work->periods, &map->period);
    if (status)
        return status;
    float *nearby = work->nearby.values;
    for (size_t i = 0; i < rdz_plane_count(&work->nearby); i++)
        nearby[i] = nearby[i] < LEAST_NEARBY ? 0 : nearby[i];
    status = rdz_filter_across(&work->picture, &work->flow, &work->nearby, &work->periods,
                               map->period, work->phases, &work->power);
    if (status)
        return status;
    rdz_period_from_phases(work->phases, &cells, &map->period);
    return rdz_plane_blur(&work->power, POWER_SIGMA);
}

/* The quality is the strength of the wave times the coherence of its direction. */
static uint8_t quality_of(const workspace *work, size_t cell)
{
    float strength = rdz_lesser(sqrtf(work->power.values[cell]) / CLEAR_AMPLITUDE, 1);
    float coherence = rdz_lesser(1 - CLEAR_COHERENCE + work->flow.coherence.values[cell], 1);
    return (uint8_t)(work->finger.values[cell] * (1 + GREY_RANGE * strength * coherence));
}

/* Gives each pixel of a row the normal and the quality of its cell. */
static inline void spread_cells(const workspace *work, int y, int width, rdz_ridge_point *points)
{
    size_t cell = (size_t)(y / CELL) * (size_t)work->finger.width;
    for (int x = 0; x < width; x += CELL, cell++) {
        int normal = rdz_turn_from_radians(work->flow.normal.values[cell]);
        rdz_ridge_point point = rdz_ridge_pack(0, normal, quality_of(work, cell), 0);
        for (int i = 0; i < CELL; i++)
            points[x + i] = point;
    }
}

/* Packs the map's points, and clears its greys outside the finger. */
RDZ_VECTORIZED static void fill_points(const workspace *work, rdz_ridge_map *map)
{
    int width = map->window.width;
    rdz_ridge_point of_cells[RDZ_WINDOW_MAX_SIDE];
    for (int y = 0; y < map->window.height; y++) {
        if (y % CELL == 0)
            spread_cells(work, y, width, of_cells);
        const float *smooth = rdz_plane_row(&work->picture, y);
        const uint8_t *phases = work->phases + (ptrdiff_t)y * width;
        uint8_t *restrict greys = rdz_grey_row(map, y);
        rdz_ridge_point *restrict points = rdz_ridge_row(map, y);
        for (int x = 0; x < width; x++) {
            float detail = (float)(greys[x] - 1) - smooth[x] * GREY_RANGE;
            points[x] = of_cells[x] | rdz_ridge_pack(phases[x], 0, 0, (int)(detail * DETAIL_SCALE));
            greys[x] &= rdz_quality(of_cells[x]) ? UINT8_MAX : 0;
        }
    }
}

/* Runs all the steps with filters sized for `period`. The map gets the period that is found. */
static ridgez_status analyse(rdz_ridge_map *map, const ridgez_bitmap *print,
                             const ridgez_bitmap *area, int least_reduction, float period)
{
    *map = (rdz_ridge_map){.window = rdz_window_around(area, least_reduction), .period = period};
    size_t width = (size_t)map->window.width;
    size_t height = (size_t)map->window.height;
    if (!width)
        return RIDGEZ_OK;
    map->points = calloc(width * height + 1, sizeof *map->points);
    map->greys = calloc(width + 2 * RDZ_RIDGE_MAP_MARGIN, height + 2 * RDZ_RIDGE_MAP_MARGIN);
    if (!map->points || !map->greys)
        return RIDGEZ_ERROR_MEMORY;
    workspace work;
    ridgez_status status = workspace_create(&work, &map->window);
    if (!status)
        status = mark_finger(&work, map, area);
    if (!status)
        status = read_and_smooth(&work, map, print);
    if (!status)
        status = demodulate(&work, map);
    if (!status)
        fill_points(&work, map);
    workspace_free(&work);
    return status;
}

/* Replaces the map with one that is made for the period found. */
static ridgez_status analyse_again(rdz_ridge_map *map, const ridgez_bitmap *print,
                                   const ridgez_bitmap *area)
{
    int factor = 1;
    if (map->period > REDUCE_ABOVE_PERIOD)
        factor = (int)lroundf(map->period / USUAL_PERIOD);
    int reduction = map->window.reduction * factor;
    float period = map->period / (float)factor;
    rdz_ridge_map_free(map);
    return analyse(map, print, area, reduction, period);
}

/* The background has few edges, so the first pixel of each byte is enough of a sample. */
static bool has_dark_background(const ridgez_bitmap *print, const ridgez_bitmap *area)
{
    size_t samples = rdz_bitmap_size(print);
    size_t background = 0;
    size_t dark = 0;
    for (size_t i = 0; i < samples; i++) {
        unsigned outside = area->bits[i] >> 7 ^ 1U;
        unsigned ink = print->bits[i] >> 7;
        background += outside;
        dark += outside & ink;
    }
    return (float)background > LEAST_BACKGROUND * (float)samples && 2 * dark > background;
}

ridgez_status rdz_ridge_map_create(rdz_ridge_map *map, const ridgez_bitmap *print)
{
    *map = (rdz_ridge_map){0};
    ridgez_bitmap area;
    ridgez_status status = ridgez_finger_area(print, &area);
    if (!status)
        status = analyse(map, print, &area, 1, USUAL_PERIOD);
    if (!status && (map->period < SHORT_PERIOD || map->period > LONG_PERIOD))
        status = analyse_again(map, print, &area);
    map->finger = area;
    if (status)
        rdz_ridge_map_free(map);
    else
        map->dark_background = has_dark_background(print, &area);
    return status;
}

void rdz_ridge_map_free(rdz_ridge_map *map)
{
    ridgez_bitmap_free(&map->finger);
    free(map->points);
    free(map->greys);
    *map = (rdz_ridge_map){0};
}
