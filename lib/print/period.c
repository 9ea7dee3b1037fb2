/* Estimates the ridge period (see flow.h). */

#include "lib/base/vectorized.h"
#include "lib/print/flow.h"
#include "lib/print/geometry.h"

/* These keep divisors above 0. */
#define LEAST_NEARBY 1e-6F
#define LEAST_VARIANCE 1e-4F

enum {
    CELL = RDZ_FLOW_CELL,
    MIN_PERIOD = 4, /* in pixels */
    MAX_PERIOD = 28
};

/* The planes of moments. Each holds a mean over the pixels of a cell, or 0 off the finger. */
enum {
    INK,
    SQUARED_INK,
    SQUARED_SLOPE,
    MOMENTS
};

/* The middle two rows of each cell are enough of a sample, and they fill one vector. */
RDZ_VECTORIZED static void sample_moments(const rdz_plane *picture, const rdz_plane *finger,
                                          rdz_plane moments[MOMENTS])
{
    enum {
        SAMPLES = 2 * CELL
    };
    int width = picture->width;
    for (int row = 0; row < finger->height; row++) {
        const float *pixels = rdz_plane_row(picture, row * CELL + 1);
        const float *on_finger = rdz_plane_row(finger, row);
        for (ptrdiff_t column = 0; column < width / CELL; column++) {
            if (on_finger[column] == 0)
                continue;
            const float *upper = pixels + column * CELL;
            const float *lower = upper + width;
            /* At the picture's sides, the left or right neighbour is really a pixel of another
             * row. That spoils one sample among the hundreds in a blurred mean. */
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
            /* The differences span two pixels, so their squares are four times too large. */
            float slopes = rdz_dot(by_x, by_x, SAMPLES) + rdz_dot(by_y, by_y, SAMPLES);
            float squares = rdz_dot(ink, ink, SAMPLES);
            rdz_plane_row(&moments[INK], row)[column] = rdz_sum_lanes(ink) / SAMPLES;
            rdz_plane_row(&moments[SQUARED_INK], row)[column] = squares / SAMPLES;
            rdz_plane_row(&moments[SQUARED_SLOPE], row)[column] = slopes / (4 * SAMPLES);
        }
    }
}

/* The central differences of a wave are sin(frequency) times as high as the wave itself. A short
 * polynomial stands for the arcsine, and is near enough for all but the shortest periods. */
static float period_of(float squared_slope, float variance)
{
    float sine = sqrtf(squared_slope / variance);
    sine = rdz_lesser(rdz_greater(sine, 2 * RDZ_PI / MAX_PERIOD), 1);
    float square = sine * sine;
    float frequency = sine * (1 + square * (1.0F / 6 + square * square / 4));
    return 2 * RDZ_PI / frequency;
}

static float cell_weight(const rdz_period_cells *cells, size_t cell)
{
    float root = cells->nearby->values[cell] * cells->coherence->values[cell];
    return root * root;
}

static void periods_from_moments(const rdz_plane moments[MOMENTS], const rdz_period_cells *cells,
                                 rdz_plane *periods, float *mean_period)
{
    float all_slopes = 0;
    float all_variances = 0;
    for (size_t i = 0; i < rdz_plane_count(periods); i++) {
        /* The blur took in zeros from off the finger, and this scale makes up for them. */
        float scale = 1 / (cells->nearby->values[i] + LEAST_NEARBY);
        float mean = moments[INK].values[i] * scale;
        float variance = moments[SQUARED_INK].values[i] * scale - mean * mean;
        variance = rdz_greater(variance, LEAST_VARIANCE);
        float squared_slope = moments[SQUARED_SLOPE].values[i] * scale;
        float weight = cell_weight(cells, i);
        periods->values[i] = period_of(squared_slope, variance);
        all_slopes += weight * squared_slope;
        all_variances += weight * variance;
    }
    if (all_variances > 0)
        *mean_period = period_of(all_slopes, all_variances);
}

ridgez_status rdz_period_from_slopes(const rdz_plane *picture, const rdz_period_cells *cells,
                                     float sigma, rdz_plane *periods, float *mean_period)
{
    rdz_plane moments[MOMENTS] = {0};
    ridgez_status status = RIDGEZ_OK;
    for (int i = 0; i < MOMENTS && !status; i++)
        status = rdz_plane_create(&moments[i], periods->width, periods->height);
    if (!status)
        sample_moments(picture, cells->finger, moments);
    for (int i = 0; i < MOMENTS && !status; i++)
        status = rdz_plane_blur(&moments[i], sigma);
    if (!status)
        periods_from_moments(moments, cells, periods, mean_period);
    for (int i = 0; i < MOMENTS; i++)
        rdz_plane_free(&moments[i]);
    return status;
}

/* How far the phase turns over a line of CELL pixels, which lie `step` bytes apart. */
static int phase_gained(const uint8_t *phases, ptrdiff_t step)
{
    int total = 0;
    for (int i = 1; i < CELL; i++)
        total += rdz_turn_signed(phases[i * step] - phases[(i - 1) * step]);
    return total;
}

/* Samples one row and one column of pixels, in every second cell of every second row. */
void rdz_period_from_phases(const uint8_t *phases, const rdz_period_cells *cells,
                            float *mean_period)
{
    ptrdiff_t columns = cells->finger->width;
    ptrdiff_t width = columns * CELL;
    float all_turns = 0;
    float all_weights = 0;
    for (int row = 0; row < cells->finger->height; row += 2) {
        for (int column = 0; column < columns; column += 2) {
            const uint8_t *corner = phases + (row * width + column) * CELL;
            int across = phase_gained(corner + width, 1);
            int down = phase_gained(corner + 1, width);
            float weight = cell_weight(cells, (size_t)(row * columns + column));
            all_turns += weight * sqrtf((float)(across * across + down * down)) / RDZ_TURN;
            all_weights += weight;
        }
    }
    if (all_turns > 0) {
        float pixels_per_turn = (CELL - 1) * all_weights / all_turns;
        *mean_period = fminf(fmaxf(pixels_per_turn, MIN_PERIOD), MAX_PERIOD);
    }
}
