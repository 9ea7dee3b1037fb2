/* Grows ridges from scattered seeds by filtering again and again with oriented Gabor filters.
 * Minutiae appear where patches of different phase meet, and where the flow fans out. */
#include "tools/lab/synth/steps.h"

#include "lib/base/integer.h"

#include <math.h>
#include <stdlib.h>

enum {
    BLOCK = 4,  /* the pixels of a square of this side share a filter */
    RADIUS = 8, /* of a filter; the relief has a blank border as wide */
    MAX_TAPS = 2 * RADIUS * RADIUS,
    ANGLES = 32,
    PERIODS = 10,
    SEED_SPACING = 28,
    ROUNDS = 12
};

#define SHORTEST_PERIOD 7.5F
#define PERIOD_STEP 0.5F
#define GROWTH 4.0F /* what a round multiplies young ridges by */

/* The filters are even, so a tap stands for the pixels at plus and minus its offset. */
typedef struct {
    int taps, x[MAX_TAPS], y[MAX_TAPS];
    float weights[PERIODS][ANGLES][MAX_TAPS];
    int columns, rows;
    const float *of_block[];
} filter_bank;

/* With no response to a level area, and a gain of 1 for its own wave. */
static void fill_filter(const filter_bank *bank, float *weights, float angle, float period)
{
    float bell[MAX_TAPS], wave[MAX_TAPS], mass = 0, mean = 0, gain = 0;
    float spread = 0.42F * period, sine = sinf(angle), cosine = cosf(angle);
    for (int i = 0; i < bank->taps; i++) {
        float x = (float)bank->x[i], y = (float)bank->y[i];
        bell[i] = i ? expf(-(x * x + y * y) / (2 * spread * spread)) : 0.5F;
        wave[i] = cosf(2 * (float)M_PI * (y * cosine - x * sine) / period);
        mass += bell[i];
        mean += bell[i] * wave[i];
    }
    for (int i = 0; i < bank->taps; i++) {
        weights[i] = bell[i] * (wave[i] - mean / mass);
        gain += 2 * weights[i] * wave[i];
    }
    for (int i = 0; i < bank->taps; i++)
        weights[i] /= gain;
}

static void fill_bank(filter_bank *bank)
{
    for (int y = 0; y <= RADIUS; y++)
        for (int x = y ? -RADIUS : 0; x <= RADIUS; x++)
            if (x * x + y * y <= RADIUS * RADIUS) {
                bank->x[bank->taps] = x;
                bank->y[bank->taps++] = y;
            }
    for (int period = 0; period < PERIODS; period++)
        for (int angle = 0; angle < ANGLES; angle++)
            fill_filter(bank, bank->weights[period][angle], (float)angle * (float)M_PI / ANGLES,
                        SHORTEST_PERIOD + (float)period * PERIOD_STEP);
}

static const float *nearest_filter(const filter_bank *bank, float angle, float period)
{
    int step = rdz_clamp((int)lroundf((period - SHORTEST_PERIOD) / PERIOD_STEP), 0, PERIODS - 1);
    return bank->weights[step][lroundf(angle * ANGLES / (float)M_PI) & (ANGLES - 1)];
}

ridgez_status synth_noise(rdz_plane *plane, int width, int height, float grain, rdz_random *random)
{
    /* Uniform noise has variance range^2 / 3, and the blur divides that by 4 pi grain^2. */
    float range = grain * sqrtf(12 * (float)M_PI);
    ridgez_status status = rdz_plane_create(plane, width, height);
    for (size_t i = 0; i < rdz_plane_count(plane); i++)
        plane->values[i] = rdz_random_between(random, -range, range);
    return status ? status : rdz_plane_blur(plane, grain);
}

/* Follows the pattern loosely, as skin does. */
static ridgez_status choose_filters(filter_bank *bank, const synth_pattern *pattern,
                                    rdz_random *random)
{
    rdz_plane sway = {0}, swell = {0};
    ridgez_status status = synth_noise(&sway, bank->columns, bank->rows, 5, random);
    if (!status)
        status = synth_noise(&swell, bank->columns, bank->rows, 6, random);
    for (int row = 0, i = 0; !status && row < bank->rows; row++)
        for (int column = 0; column < bank->columns; column++, i++) {
            float x = (float)(2 * column + 1 - bank->columns) * BLOCK / 2;
            float y = (float)(2 * row + 1 - bank->rows) * BLOCK / 2;
            float angle = synth_pattern_angle(pattern, x + y * I) + 0.04F * sway.values[i];
            float period = synth_pattern_period(pattern, x + y * I) + 0.4F * swell.values[i];
            bank->of_block[i] = nearest_filter(bank, angle, period);
        }
    rdz_plane_free(&sway);
    rdz_plane_free(&swell);
    return status;
}

static void sow(rdz_plane *relief, rdz_random *random)
{
    for (int top = RADIUS; top + SEED_SPACING <= relief->height - RADIUS; top += SEED_SPACING)
        for (int left = RADIUS; left + SEED_SPACING <= relief->width - RADIUS;
             left += SEED_SPACING) {
            float *row = rdz_plane_row(relief, top + (int)rdz_random_below(random, SEED_SPACING));
            row[left + (int)rdz_random_below(random, SEED_SPACING)] = 8;
        }
}

static float saturate(float value)
{
    return value < -1 ? -1 : value > 1 ? 1 : value;
}

static void filter_block(const filter_bank *bank, const float *weights, const float *from,
                         float *to, int stride)
{
    float sum[BLOCK][BLOCK] = {{0}};
    for (int i = 0; i < bank->taps; i++) {
        int offset = bank->y[i] * stride + bank->x[i];
        const float *ahead = from + offset, *behind = from - offset;
#pragma GCC unroll 4
        for (int y = 0; y < BLOCK; y++, ahead += stride, behind += stride)
            for (int x = 0; x < BLOCK; x++)
                sum[y][x] += weights[i] * (ahead[x] + behind[x]);
    }
    for (int y = 0; y < BLOCK; y++, to += stride)
        for (int x = 0; x < BLOCK; x++)
            to[x] = sum[y][x];
}

static void filter_plane(const filter_bank *bank, const rdz_plane *from, rdz_plane *to)
{
    for (int row = 0; row < bank->rows; row++)
        for (int column = 0; column < bank->columns; column++) {
            int start = (RADIUS + row * BLOCK) * from->width + RADIUS + column * BLOCK;
            filter_block(bank, bank->of_block[row * bank->columns + column], from->values + start,
                         to->values + start, from->width);
        }
}

static ridgez_status grow(rdz_plane *relief, const filter_bank *bank, rdz_random *random)
{
    rdz_plane young;
    ridgez_status status = rdz_plane_copy(&young, relief);
    if (status)
        return status;
    sow(&young, random);
    for (int round = 0; round < ROUNDS; round++) {
        filter_plane(bank, &young, relief);
        for (size_t i = 0; i < rdz_plane_count(relief); i++)
            young.values[i] = saturate(GROWTH * relief->values[i]);
    }
    rdz_plane_free(&young);
    return RIDGEZ_OK;
}

ridgez_status synth_grow_ridges(rdz_plane *relief, int width, int height,
                                const synth_pattern *pattern, rdz_random *random)
{
    int columns = (width + BLOCK - 1) / BLOCK, rows = (height + BLOCK - 1) / BLOCK;
    filter_bank *bank = calloc(1, sizeof *bank + (size_t)(columns * rows) * sizeof *bank->of_block);
    if (!bank)
        return RIDGEZ_ERROR_MEMORY;
    bank->columns = columns;
    bank->rows = rows;
    fill_bank(bank);
    ridgez_status status = choose_filters(bank, pattern, random);
    if (!status)
        status = rdz_plane_create(relief, columns * BLOCK + 2 * RADIUS, rows * BLOCK + 2 * RADIUS);
    if (!status)
        status = grow(relief, bank, random);
    free(bank);
    return status;
}
