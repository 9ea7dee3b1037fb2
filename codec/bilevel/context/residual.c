/* Sums the gradients of the finished rows around each cell of a given map, and compares the sums
 * with the cells' directions. The loops have shapes that compilers turn into vector code. */
#include "codec/bilevel/context/residual.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <stdlib.h>

enum {
    SIDE = 1 << RDZ_OMAP_FINE,
    CELLS_ABOVE = 2,  /* of the RDZ_RESIDUAL_CELLS, so many are above the step's own */
    WEIGHT_REACH = 3, /* cells on each side that count towards a cell's sum */
    PIXEL_MARGIN = 8, /* a whole byte of a packed row */
    /* These drop bits after each stage, so that all fits in 32. */
    ACROSS_SHIFT = 8,
    DOWN_SHIFT = 10,
    PRODUCT_SHIFT = 8,
    /* These fit the features into an input's range. */
    LEAN_SCALE = 192,
    LEAST_SUPPORT = 1200, /* keeps the lean from swinging where there are few edges */
    MAX_LEAN = RDZ_MAX_INPUT - RDZ_MID_INPUT,
    SUPPORT_SHIFT = 6,
    NO_SUPPORT = 32,
    DIRECTION_BITS = 6
};

/* A Gaussian of 5 pixels, at whole cells from its middle. */
static const int32_t weights[WEIGHT_REACH + 1] = {64, 46, 18, 4};

_Static_assert(sizeof(rdz_residual_column) + 2 * (size_t)RDZ_RESIDUAL_CELLS ==
                   RDZ_RESIDUAL_FEATURES,
               "rdz_residual_features writes them all");

static rdz_gradient_sums take_sums(int32_t **memory, size_t length)
{
    const rdz_gradient_sums sums = {*memory + WEIGHT_REACH, *memory + length + WEIGHT_REACH};
    *memory += 2 * length;
    return sums;
}

static int16_t *take_row(int16_t **memory, size_t length)
{
    int16_t *row = *memory + PIXEL_MARGIN;
    *memory += length;
    return row;
}

/* Before the first row there are no gradients. */
static void clear_columns(rdz_residual_column *columns, size_t count)
{
    memset(columns, RDZ_MID_INPUT, count * sizeof *columns);
    for (size_t i = 0; i < count; i++)
        memset(columns[i].support, NO_SUPPORT, RDZ_RESIDUAL_CELLS);
}

ridgez_status rdz_residual_create(rdz_residual *residual, const rdz_omap *map)
{
    const size_t columns = (size_t)map->columns;
    const size_t sums_length = columns + 2 * (size_t)WEIGHT_REACH;
    const size_t sums_size = 2 * sums_length * (RDZ_UNSETTLED_ROWS + RDZ_BANDS + 1);
    const size_t row_length = SIDE * columns + 3 * (size_t)PIXEL_MARGIN;
    const size_t rows_size = row_length * (2 * RDZ_FILTERED_ROWS + 1);
    *residual = (rdz_residual){0};
    int32_t *sums = calloc(1, sums_size * sizeof(int32_t) + rows_size * sizeof(int16_t) +
                                  (columns + 2) * sizeof(rdz_residual_column));
    if (!sums)
        return RIDGEZ_ERROR_MEMORY;
    residual->map = map;
    residual->memory = sums;
    for (size_t i = 0; i < RDZ_UNSETTLED_ROWS; i++)
        residual->unsettled[i] = take_sums(&sums, sums_length);
    for (size_t i = 0; i < RDZ_BANDS; i++)
        residual->bands[i] = take_sums(&sums, sums_length);
    residual->scratch = take_sums(&sums, sums_length);
    int16_t *rows = (int16_t *)sums;
    for (size_t i = 0; i < RDZ_FILTERED_ROWS; i++) {
        residual->smoothed[i] = take_row(&rows, row_length);
        residual->sloped[i] = take_row(&rows, row_length);
    }
    residual->pixels = take_row(&rows, row_length);
    clear_columns((rdz_residual_column *)rows, columns + 2);
    residual->columns = (rdz_residual_column *)rows + 1;
    return RIDGEZ_OK;
}

void rdz_residual_free(rdz_residual *residual)
{
    free(residual->memory);
    *residual = (rdz_residual){0};
}

/* The two filters of a gradient: a Gaussian of one pixel, and the slope of that. Each takes the
 * values from 3 before the middle to 3 after it. */

static inline int16_t smooth(const int16_t values[static 7])
{
    return (int16_t)(values[1] + values[5] + 4 * (values[2] + values[4]) + 6 * values[3]);
}

static inline int16_t slope(const int16_t values[static 7])
{
    return (int16_t)(values[6] - values[0] + 4 * (values[5] - values[1]) +
                     5 * (values[4] - values[2]));
}

RDZ_VECTORIZED static void filter_across(const uint8_t *row, ptrdiff_t width,
                                         int16_t *restrict pixels, int16_t *restrict smoothed,
                                         int16_t *restrict sloped)
{
    static const int16_t masks[8] = {128, 64, 32, 16, 8, 4, 2, 1};
    for (ptrdiff_t byte = -1; byte <= (width + RDZ_GRADIENT_REACH) / 8; byte++) {
        const int16_t bits = row[byte];
        for (ptrdiff_t i = 0; i < 8; i++)
            pixels[8 * byte + i] = (int16_t)((bits & masks[i]) != 0);
    }
    for (ptrdiff_t x = 0; x < width; x++) {
        smoothed[x] = smooth(pixels + x - RDZ_GRADIENT_REACH);
        sloped[x] = slope(pixels + x - RDZ_GRADIENT_REACH);
    }
}

enum {
    TAPS = 2 * RDZ_GRADIENT_REACH + 1
};

/* The filtered rows that one row's gradients depend on, from the top. */
typedef struct {
    const int16_t *smoothed[TAPS], *sloped[TAPS];
} filtered_rows;

/* The first row repeats upwards, and the last finished one downwards. */
static filtered_rows rows_around(const rdz_residual *residual, int32_t y, int32_t last)
{
    filtered_rows rows;
    for (int32_t tap = 0; tap < TAPS; tap++) {
        const int32_t row = rdz_clamp(y + tap - RDZ_GRADIENT_REACH, 0, last);
        rows.smoothed[tap] = residual->smoothed[row % RDZ_FILTERED_ROWS];
        rows.sloped[tap] = residual->sloped[row % RDZ_FILTERED_ROWS];
    }
    return rows;
}

/* Squaring a gradient as a complex number doubles its angle. The sign turns it from across the
 * ridges to along them. */
RDZ_VECTORIZED static void square_gradients(filtered_rows rows, size_t columns,
                                            int32_t *restrict sums_x, int32_t *restrict sums_y)
{
    enum {
        BATCH = 64 /* cells */
    };
    for (size_t first = 0; first < columns; first += BATCH) {
        const size_t count = columns - first < BATCH ? columns - first : BATCH;
        int16_t differences[BATCH * SIDE], products[BATCH * SIDE];
        for (size_t i = 0; i < count * SIDE; i++) {
            int16_t smoothed[TAPS], sloped[TAPS];
            RDZ_UNROLLED
            for (size_t tap = 0; tap < TAPS; tap++) {
                smoothed[tap] = rows.smoothed[tap][first * SIDE + i];
                sloped[tap] = rows.sloped[tap][first * SIDE + i];
            }
            const int16_t across = smooth(sloped);
            const int16_t down = slope(smoothed);
            differences[i] = (int16_t)(down * down - across * across);
            products[i] = (int16_t)(across * down);
        }
        for (size_t cell = 0; cell < count; cell++) {
            const int16_t *x = differences + cell * SIDE;
            const int16_t *y = products + cell * SIDE;
            sums_x[first + cell] = x[0] + x[1] + x[2] + x[3];
            sums_y[first + cell] = -2 * (y[0] + y[1] + y[2] + y[3]);
        }
    }
}

/* Blurs a row's sums across, and puts them in the band in place of what the row added before. */
RDZ_VECTORIZED static void replace_in_band(const int32_t *restrict sums, ptrdiff_t columns,
                                           int32_t *restrict added, int32_t *restrict band)
{
    for (ptrdiff_t column = 0; column < columns; column++) {
        int32_t blurred = weights[0] * sums[column];
        RDZ_UNROLLED
        for (ptrdiff_t i = 1; i <= WEIGHT_REACH; i++)
            blurred += weights[i] * (sums[column - i] + sums[column + i]);
        blurred >>= ACROSS_SHIFT;
        band[column] += blurred - added[column];
        added[column] = blurred;
    }
}

static void clear_sums(rdz_gradient_sums sums, size_t columns)
{
    memset(sums.x, 0, columns * sizeof *sums.x);
    memset(sums.y, 0, columns * sizeof *sums.y);
}

static void update_bands(const rdz_residual *residual, int32_t last)
{
    const int32_t columns = residual->map->columns;
    const rdz_gradient_sums sums = residual->scratch;
    clear_sums(residual->unsettled[last % RDZ_UNSETTLED_ROWS], (size_t)columns);
    if (last % SIDE == 0)
        clear_sums(residual->bands[last / SIDE % RDZ_BANDS], (size_t)columns);
    for (int32_t y = rdz_max(last - RDZ_GRADIENT_REACH, 0); y <= last; y++) {
        const rdz_gradient_sums added = residual->unsettled[y % RDZ_UNSETTLED_ROWS];
        const rdz_gradient_sums band = residual->bands[y / SIDE % RDZ_BANDS];
        square_gradients(rows_around(residual, y, last), (size_t)columns, sums.x, sums.y);
        replace_in_band(sums.x, columns, added.x, band.x);
        replace_in_band(sums.y, columns, added.y, band.y);
    }
}

RDZ_VECTORIZED static void add_weighted(int32_t *restrict sums, const int32_t *restrict band,
                                        int32_t weight, size_t columns)
{
    for (size_t column = 0; column < columns; column++)
        sums[column] += weight * band[column];
}

/* Leaves in the scratch sums the bands around a row of cells, as far as those have begun. */
static void blur_down(const rdz_residual *residual, int32_t row, int32_t last_band)
{
    const size_t columns = (size_t)residual->map->columns;
    const rdz_gradient_sums sums = residual->scratch;
    clear_sums(sums, columns);
    const int32_t end = rdz_min(row + WEIGHT_REACH, last_band);
    for (int32_t band = rdz_max(row - WEIGHT_REACH, 0); band <= end; band++) {
        const int32_t weight = weights[abs(band - row)];
        add_weighted(sums.x, residual->bands[band % RDZ_BANDS].x, weight, columns);
        add_weighted(sums.y, residual->bands[band % RDZ_BANDS].y, weight, columns);
    }
}

/* Compares the scratch sums with a row of the map, for the features of that index. */
static void compare_with_map(const rdz_residual *residual, int32_t row, size_t index)
{
    const rdz_omap *map = residual->map;
    const size_t columns = (size_t)map->columns;
    const uint8_t *angles = map->angles + (size_t)rdz_clamp(row, 0, map->rows - 1) * columns;
    const rdz_gradient_sums sums = residual->scratch;
    rdz_residual_column *features = residual->columns;
    for (size_t column = 0; column < columns; column++, features++) {
        const rdz_direction direction = rdz_omap_direction(angles[column]);
        const int32_t x = sums.x[column] >> DOWN_SHIFT;
        const int32_t y = sums.y[column] >> DOWN_SHIFT;
        const int32_t along = (x * direction.x + y * direction.y) >> PRODUCT_SHIFT;
        const int32_t aside = (y * direction.x - x * direction.y) >> PRODUCT_SHIFT;
        const int32_t length = abs(along) + 2 * abs(aside) + LEAST_SUPPORT;
        const int32_t lean = rdz_clamp(LEAN_SCALE * aside / length, -MAX_LEAN, MAX_LEAN);
        const int32_t support = NO_SUPPORT + (along >> SUPPORT_SHIFT);
        features->lean[index] = (uint8_t)(RDZ_MID_INPUT + lean);
        features->support[index] = (uint8_t)rdz_clamp(support, 0, RDZ_MAX_INPUT);
        features->pull_x[index] = (uint8_t)(RDZ_MID_INPUT - (lean * direction.y >> DIRECTION_BITS));
        features->pull_y[index] = (uint8_t)(RDZ_MID_INPUT + (lean * direction.x >> DIRECTION_BITS));
    }
}

void rdz_residual_add_row(rdz_residual *residual, const uint8_t *row, uint32_t y)
{
    const int32_t last = (int32_t)y;
    const size_t ring = y % RDZ_FILTERED_ROWS;
    filter_across(row, (ptrdiff_t)residual->map->columns * SIDE, residual->pixels,
                  residual->smoothed[ring], residual->sloped[ring]);
    update_bands(residual, last);
    const int32_t first_row = (last + 1) / SIDE - CELLS_ABOVE;
    for (int32_t i = 0; i < RDZ_RESIDUAL_CELLS; i++) {
        blur_down(residual, first_row + i, last / SIDE);
        compare_with_map(residual, first_row + i, (size_t)i);
    }
}
