/* Filters that follow the ridges. Each reads the pixels nearest to a line through its own, with no
 * interpolation, and is made only once for each of a few directions and periods. */
#include "lib/print/filters.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include "lib/print/turn.h"

#include <stdlib.h>
#include <string.h>

#define SMOOTHING_REACH 2.0F /* in sigmas */
#define GABOR_REACH 2.2F     /* likewise */
#define GABOR_SIGMA 0.5F /* in ridge periods: so short a filter follows a minutia's sharp turn */
/* The periods that the Gabor filters are tuned to run from 0.65 to 1.4 of the mean. */
#define SHORTEST_TUNING 0.65F
#define TUNING_STEP 0.125F

enum {
    CELL = RDZ_FLOW_CELL,
    CELL_PIXELS = CELL * CELL,
    MAX_REACH = 16,  /* pixels each way; enough for the longest period that is not reduced */
    DIRECTIONS = 48, /* over half a turn: the end of a filter is under half a pixel off its line */
    TUNINGS = 7
};

/* Tap i weighs the two pixels at plus and minus offsets[i]: their sum by `even`, and their
 * difference by `odd`. Tap 0 is the filter's own pixel, which so counts twice. */
typedef struct {
    int taps; /* 0 until it is made */
    int offsets[MAX_REACH + 1];
    float even[MAX_REACH + 1], odd[MAX_REACH + 1];
} line_filter;

/* A copy with MAX_REACH more pixels on every side, so that no filter needs to mind the edge. */
static ridgez_status pad(const rdz_plane *picture, rdz_plane *padded)
{
    int width = picture->width;
    ridgez_status status =
        rdz_plane_create(padded, width + 2 * MAX_REACH, picture->height + 2 * MAX_REACH);
    for (int y = 0; y < padded->height; y++) {
        const float *from =
            rdz_plane_row(picture, rdz_clamp(y - MAX_REACH, 0, picture->height - 1));
        float *to = rdz_plane_row(padded, y), first = from[0], last = from[width - 1];
        memcpy(to + MAX_REACH, from, (size_t)width * sizeof *to);
        for (int i = 0; i < MAX_REACH; i++) {
            to[i] = first;
            to[MAX_REACH + width + i] = last;
        }
    }
    return status;
}

static const float *padded_cell(const rdz_plane *padded, int column, int row)
{
    return rdz_plane_row(padded, MAX_REACH + row * CELL) + MAX_REACH + (ptrdiff_t)column * CELL;
}

/* From 0 to DIRECTIONS, both included: the two ends are one line, but opposite in phase. */
static int direction_at(const rdz_flow *flow, int column, int row)
{
    return (int)(rdz_plane_row(&flow->normal, row)[column] * (DIRECTIONS / RDZ_PI) + 0.5F);
}

/* Makes a Gaussian along a line, and notes how far along the line each tap lies. */
static void make_gaussian(line_filter *filter, int stride, float angle, float sigma, float reach,
                          float *distances)
{
    float x = cosf(angle), y = sinf(angle), major = rdz_greater(fabsf(x), fabsf(y)), total = 0;
    filter->taps = 1 + rdz_clamp((int)(reach * sigma * major + 0.5F), 1, MAX_REACH);
    for (int i = 0; i < filter->taps; i++) {
        int across = (int)lrintf((float)i * x / major), down = (int)lrintf((float)i * y / major);
        float distance = distances[i] = (float)across * x + (float)down * y;
        filter->offsets[i] = down * stride + across;
        filter->even[i] = i ? expf(-distance * distance / (2 * sigma * sigma)) : 0.5F;
        total += 2 * filter->even[i];
    }
    for (int i = 0; i < filter->taps; i++)
        filter->even[i] /= total;
}

/* A Gaussian times a complex wave. The real part is made to ignore the mean level of ink. */
static void make_gabor(line_filter *filter, int stride, float angle, float period)
{
    float distances[MAX_REACH + 1], cosines[MAX_REACH + 1] = {0}, level = 0;
    make_gaussian(filter, stride, angle, GABOR_SIGMA * period, GABOR_REACH, distances);
    for (int i = 0; i < filter->taps; i++) {
        int phase = (int)(distances[i] / period * RDZ_TURN + 0.5F);
        cosines[i] = rdz_turn_cosine(phase);
        filter->odd[i] = -filter->even[i] * rdz_turn_sine(phase);
        level += 2 * filter->even[i] * cosines[i];
    }
    for (int i = 0; i < filter->taps; i++)
        filter->even[i] *= cosines[i] - level;
}

_Static_assert(sizeof(rdz_quad) == CELL * sizeof(float), "a row of a cell is one vector");

RDZ_VECTORIZED static void smooth_cell(const line_filter *filter, const float *cell,
                                       ptrdiff_t stride, float *smooth, ptrdiff_t smooth_stride)
{
    rdz_quad sums[CELL] = {0};
    for (int i = 0; i < filter->taps; i++) {
        const float *ahead = cell + filter->offsets[i], *behind = cell - filter->offsets[i];
#pragma GCC unroll 4
        for (int y = 0; y < CELL; y++)
            sums[y] += filter->even[i] *
                       (rdz_load_quad(ahead + y * stride) + rdz_load_quad(behind + y * stride));
    }
#pragma GCC unroll 4
    for (int y = 0; y < CELL; y++)
        memcpy(smooth + y * smooth_stride, &sums[y], sizeof *sums);
}

ridgez_status rdz_filter_along(rdz_plane *picture, const rdz_flow *flow, const rdz_plane *wanted,
                               float sigma)
{
    rdz_plane padded;
    ridgez_status status = pad(picture, &padded);
    if (status)
        return status;
    line_filter filters[DIRECTIONS + 1];
    float distances[MAX_REACH + 1];
    for (int i = 0; i <= DIRECTIONS; i++)
        make_gaussian(&filters[i], padded.width, RDZ_PI * ((float)i / DIRECTIONS + 0.5F), sigma,
                      SMOOTHING_REACH, distances);
    for (int row = 0; row < wanted->height; row++)
        for (int column = 0; column < wanted->width; column++)
            if (rdz_plane_row(wanted, row)[column] > 0)
                smooth_cell(&filters[direction_at(flow, column, row)],
                            padded_cell(&padded, column, row), padded.width,
                            rdz_plane_row(picture, row * CELL) + (ptrdiff_t)column * CELL,
                            picture->width);
    rdz_plane_free(&padded);
    return RIDGEZ_OK;
}

/* Returns the mean squared amplitude. */
RDZ_VECTORIZED static float demodulate_cell(const line_filter *filter, const float *cell,
                                            ptrdiff_t stride, uint8_t *phases,
                                            ptrdiff_t phase_stride)
{
    rdz_quad even[CELL] = {0}, odd[CELL] = {0};
    for (int i = 0; i < filter->taps; i++) {
#pragma GCC unroll 4
        for (int y = 0; y < CELL; y++) {
            rdz_quad ahead = rdz_load_quad(cell + y * stride + filter->offsets[i]);
            rdz_quad behind = rdz_load_quad(cell + y * stride - filter->offsets[i]);
            even[y] += filter->even[i] * (ahead + behind);
            odd[y] += filter->odd[i] * (ahead - behind);
        }
    }
    float real[CELL_PIXELS], imaginary[CELL_PIXELS];
    int wide[CELL_PIXELS]; /* a loop that made bytes at once would want 32 pixels for a vector */
    uint8_t angles[CELL_PIXELS];
    memcpy(real, even, sizeof real);
    memcpy(imaginary, odd, sizeof imaginary);
    for (int i = 0; i < CELL_PIXELS; i++)
        wide[i] = rdz_turn_of(real[i], imaginary[i]);
    for (int i = 0; i < CELL_PIXELS; i++)
        angles[i] = (uint8_t)wide[i];
    for (ptrdiff_t y = 0; y < CELL; y++)
        memcpy(phases + y * phase_stride, angles + y * CELL, CELL);
    return (rdz_dot(real, real, CELL_PIXELS) + rdz_dot(imaginary, imaginary, CELL_PIXELS)) /
           CELL_PIXELS;
}

ridgez_status rdz_filter_across(const rdz_plane *picture, const rdz_flow *flow,
                                const rdz_plane *wanted, const rdz_plane *periods,
                                float mean_period, uint8_t *phases, rdz_plane *power)
{
    rdz_plane padded = {0};
    line_filter(*bank)[TUNINGS] = calloc(DIRECTIONS + 1, sizeof *bank);
    ridgez_status status = bank ? pad(picture, &padded) : RIDGEZ_ERROR_MEMORY;
    for (int row = 0; !status && row < wanted->height; row++) {
        for (int column = 0; column < wanted->width; column++) {
            if (rdz_plane_row(wanted, row)[column] <= 0)
                continue;
            float relative = rdz_plane_row(periods, row)[column] / mean_period;
            int tuning =
                rdz_clamp((int)((relative - SHORTEST_TUNING) / TUNING_STEP + 0.5F), 0, TUNINGS - 1);
            int direction = direction_at(flow, column, row);
            line_filter *filter = &bank[direction][tuning];
            if (!filter->taps)
                make_gabor(filter, padded.width, RDZ_PI * (float)direction / DIRECTIONS,
                           mean_period * (SHORTEST_TUNING + TUNING_STEP * (float)tuning));
            rdz_plane_row(power, row)[column] = demodulate_cell(
                filter, padded_cell(&padded, column, row), padded.width,
                phases + ((ptrdiff_t)row * picture->width + column) * CELL, picture->width);
        }
    }
    rdz_plane_free(&padded);
    free(bank);
    return status;
}
