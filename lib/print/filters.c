/* Filters that follow the ridges (see flow.h).
 *
 * For speed, a filter reads the pixels that are nearest to a line, without interpolation.
 * Directions and periods are quantized, so that each filter is made once and serves many cells. */
#include "lib/print/flow.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include "lib/print/geometry.h"

#include <stdlib.h>
#include <string.h>

/* How far each filter extends on either side, in sigmas of its Gaussian. */
#define SMOOTHING_REACH 2.0F
#define GABOR_REACH 2.2F

#define GABOR_SIGMA 0.5F /* in ridge periods; a longer filter would miss the turn at a minutia */

/* The Gabor filters are tuned to TUNINGS periods, from 0.65 to 1.4 times the mean. */
#define SHORTEST_TUNING 0.65F
#define TUNING_STEP 0.125F

enum {
    CELL = RDZ_FLOW_CELL,
    CELL_PIXELS = CELL * CELL,
    MAX_REACH = 16, /* in pixels; enough for the longest period that is analysed unreduced */
    MAX_TAPS = MAX_REACH + 1,
    DIRECTIONS = 48, /* over half a turn; a filter's end is then within half a pixel of its line */
    TUNINGS = 7
};

_Static_assert(sizeof(rdz_quad) == CELL * sizeof(float), "a row of a cell is one vector");

/* Tap i reads the two pixels at plus and minus offsets[i]. It weighs their sum by even[i], and
 * their difference by odd[i]. Tap 0 reads the filter's own pixel twice, so its weight is halved. */
typedef struct {
    int taps; /* 0 until the filter is made */
    int offsets[MAX_TAPS];
    float even[MAX_TAPS];
    float odd[MAX_TAPS];
} line_filter;

/* Copies a picture with MAX_REACH more pixels on every side, so that no filter checks for edges. */
static ridgez_status pad(const rdz_plane *picture, rdz_plane *padded)
{
    int width = picture->width;
    ridgez_status status =
        rdz_plane_create(padded, width + 2 * MAX_REACH, picture->height + 2 * MAX_REACH);
    if (status)
        return status;
    for (int y = 0; y < padded->height; y++) {
        int from_y = rdz_clamp(y - MAX_REACH, 0, picture->height - 1);
        const float *from = rdz_plane_row(picture, from_y);
        float first = from[0];
        float last = from[width - 1];
        float *to = rdz_plane_row(padded, y);
        memcpy(to + MAX_REACH, from, (size_t)width * sizeof *to);
        for (int i = 0; i < MAX_REACH; i++) {
            to[i] = first;
            to[MAX_REACH + width + i] = last;
        }
    }
    return RIDGEZ_OK;
}

static const float *padded_cell(const rdz_plane *padded, int column, int row)
{
    return rdz_plane_row(padded, MAX_REACH + row * CELL) + MAX_REACH + (ptrdiff_t)column * CELL;
}

/* The index of a cell's first pixel in a picture. */
static ptrdiff_t cell_start(const rdz_plane *picture, int column, int row)
{
    return ((ptrdiff_t)row * picture->width + column) * CELL;
}

/* Quantizes a cell's normal to the range from 0 to DIRECTIONS, both included. The two ends are the
 * same line, but they give opposite phases, so each needs a filter of its own. */
static int direction_at(const rdz_flow *flow, int column, int row)
{
    return (int)(rdz_plane_row(&flow->normal, row)[column] * (DIRECTIONS / RDZ_PI) + 0.5F);
}

/* Makes a Gaussian along a line, and writes to `distances` how far along the line each tap lies.
 * Each tap is one pixel further along the line's major axis. */
static void make_gaussian(line_filter *filter, int stride, float angle, float sigma, float reach,
                          float *distances)
{
    float cosine = cosf(angle);
    float sine = sinf(angle);
    float major = rdz_greater(fabsf(cosine), fabsf(sine));
    filter->taps = 1 + rdz_clamp((int)(reach * sigma * major + 0.5F), 1, MAX_REACH);
    float total = 0;
    for (int i = 0; i < filter->taps; i++) {
        int x = (int)lrintf((float)i * cosine / major);
        int y = (int)lrintf((float)i * sine / major);
        float distance = (float)x * cosine + (float)y * sine;
        distances[i] = distance;
        filter->offsets[i] = y * stride + x;
        filter->even[i] = i == 0 ? 0.5F : expf(-distance * distance / (2 * sigma * sigma));
        total += 2 * filter->even[i];
    }
    for (int i = 0; i < filter->taps; i++)
        filter->even[i] /= total;
}

/* Makes a Gaussian times a complex wave. The real part's mean is removed, so that the filter does
 * not respond to the mean amount of ink. */
static void make_gabor(line_filter *filter, int stride, float angle, float period)
{
    float distances[MAX_TAPS];
    make_gaussian(filter, stride, angle, GABOR_SIGMA * period, GABOR_REACH, distances);
    float cosines[MAX_TAPS] = {0};
    float mean = 0;
    for (int i = 0; i < filter->taps; i++) {
        int phase = (int)(distances[i] / period * RDZ_TURN + 0.5F);
        cosines[i] = rdz_turn_cosine(phase);
        filter->odd[i] = -filter->even[i] * rdz_turn_sine(phase);
        mean += 2 * filter->even[i] * cosines[i];
    }
    for (int i = 0; i < filter->taps; i++)
        filter->even[i] *= cosines[i] - mean;
}

RDZ_VECTORIZED static void smooth_cell(const line_filter *filter, const float *cell,
                                       ptrdiff_t stride, float *smooth, ptrdiff_t smooth_stride)
{
    rdz_quad sums[CELL] = {0};
    for (int i = 0; i < filter->taps; i++) {
        const float *ahead = cell + filter->offsets[i];
        const float *behind = cell - filter->offsets[i];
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
    for (int i = 0; i <= DIRECTIONS; i++) {
        /* The ridges run a quarter of a turn from their normal. */
        float along = RDZ_PI * ((float)i / DIRECTIONS + 0.5F);
        float distances[MAX_TAPS];
        make_gaussian(&filters[i], padded.width, along, sigma, SMOOTHING_REACH, distances);
    }
    for (int row = 0; row < wanted->height; row++) {
        for (int column = 0; column < wanted->width; column++) {
            if (rdz_plane_row(wanted, row)[column] <= 0)
                continue;
            const line_filter *filter = &filters[direction_at(flow, column, row)];
            smooth_cell(filter, padded_cell(&padded, column, row), padded.width,
                        picture->values + cell_start(picture, column, row), picture->width);
        }
    }
    rdz_plane_free(&padded);
    return RIDGEZ_OK;
}

/* Writes the phases of a cell's pixels, and returns their mean squared amplitude. */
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
    memcpy(real, even, sizeof real);
    memcpy(imaginary, odd, sizeof imaginary);
    /* The angles are narrowed in a loop of their own. One that went straight from floats to bytes
     * would need 32 pixels to fill a vector, and a cell has 16. */
    int angles[CELL_PIXELS];
    for (int i = 0; i < CELL_PIXELS; i++)
        angles[i] = rdz_turn_of(real[i], imaginary[i]);
    uint8_t bytes[CELL_PIXELS];
    for (int i = 0; i < CELL_PIXELS; i++)
        bytes[i] = (uint8_t)angles[i];
    for (ptrdiff_t y = 0; y < CELL; y++)
        memcpy(phases + y * phase_stride, bytes + y * CELL, CELL);
    float energy = rdz_dot(real, real, CELL_PIXELS) + rdz_dot(imaginary, imaginary, CELL_PIXELS);
    return energy / CELL_PIXELS;
}

/* The Gabor filters of one picture. Few are ever used, so each is made when it is first needed. */
typedef struct {
    int stride;
    float mean_period;
    line_filter filters[DIRECTIONS + 1][TUNINGS];
} gabor_bank;

static const line_filter *nearest_gabor(gabor_bank *bank, int direction, float period)
{
    float relative = period / bank->mean_period;
    int tuning = (int)((relative - SHORTEST_TUNING) / TUNING_STEP + 0.5F);
    tuning = rdz_clamp(tuning, 0, TUNINGS - 1);
    line_filter *filter = &bank->filters[direction][tuning];
    if (!filter->taps) {
        float angle = RDZ_PI * (float)direction / DIRECTIONS;
        float tuned_period = bank->mean_period * (SHORTEST_TUNING + TUNING_STEP * (float)tuning);
        make_gabor(filter, bank->stride, angle, tuned_period);
    }
    return filter;
}

ridgez_status rdz_filter_across(const rdz_plane *picture, const rdz_flow *flow,
                                const rdz_plane *wanted, const rdz_plane *periods,
                                float mean_period, uint8_t *phases, rdz_plane *power)
{
    gabor_bank *bank = calloc(1, sizeof *bank);
    if (!bank)
        return RIDGEZ_ERROR_MEMORY;
    rdz_plane padded = {0};
    ridgez_status status = pad(picture, &padded);
    bank->stride = padded.width;
    bank->mean_period = mean_period;
    for (int row = 0; !status && row < wanted->height; row++) {
        for (int column = 0; column < wanted->width; column++) {
            if (rdz_plane_row(wanted, row)[column] <= 0)
                continue;
            float period = rdz_plane_row(periods, row)[column];
            const line_filter *filter =
                nearest_gabor(bank, direction_at(flow, column, row), period);
            rdz_plane_row(power, row)[column] =
                demodulate_cell(filter, padded_cell(&padded, column, row), padded.width,
                                phases + cell_start(picture, column, row), picture->width);
        }
    }
    rdz_plane_free(&padded);
    free(bank);
    return status;
}
