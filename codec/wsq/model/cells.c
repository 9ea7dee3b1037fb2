/* Describes the partial picture cell by cell: the ridges' orientation, frequency and contrast, and
 * how near to white the shading is.
 *
 * The orientation comes from the structure tensor, which is the sums of the products of the
 * gradient's two components. It is given by its doubled angle, which has no jump at 180 degrees. */
#include "codec/wsq/model/picture.h"

#include "lib/base/vectorized.h"

enum {
    CELL_SIDE = 1 << (WSQ_CELL_DEPTH - 1), /* in the picture at half size */
    SPARE_BITS = 4,                        /* a gradient drops these, so that its sums fit */
    MAX_GRADIENT = 511,
    /* These are added to the energies, so that a flat area gets no orientation from its noise. */
    GRADIENT_FLOOR = 1024,
    RIDGE_FLOOR = 512
};

/* What is summed over a cell. */
enum {
    SUM_XX,
    SUM_YY,
    SUM_XY,
    SUM_RIDGES, /* their squares */
    SUMS
};

enum {
    FEATURE_COSINE,
    FEATURE_SINE,
    FEATURE_OBLIQUENESS,
    FEATURE_FREQUENCY,
    FEATURE_CONTRAST,
    FEATURE_DARKNESS
};

static rdz_wsq_region grid_of(const wsq_transform *transform)
{
    return wsq_lowest_region(transform, WSQ_CELL_DEPTH);
}

/* The room holds the sums of each cell, and then those of each column within one row of cells. */
size_t rdz_wsq_cell_sums_size(const wsq_transform *transform)
{
    const rdz_wsq_region grid = grid_of(transform);
    return (size_t)grid.width * (size_t)(grid.height + CELL_SIDE) * SUMS * sizeof(int32_t);
}

static inline int32_t coarsen(int32_t difference)
{
    return learn_limit(difference >> SPARE_BITS, MAX_GRADIENT);
}

/* The gradient is that between a pixel and the three to its right and below it. */
RDZ_VECTORIZED
static void add_row_to_columns(const wsq_picture *picture, int y, int32_t *restrict xx,
                               int32_t *restrict yy, int32_t *restrict xy, int32_t *restrict ridges)
{
    const int16_t *here = wsq_row(&picture->whole, y);
    const int16_t *below = wsq_row(&picture->whole, rdz_min(y + 1, picture->whole.height - 1));
    const int16_t *shading = wsq_row(&picture->shading, y);
    const int width = picture->whole.width;
    for (int x = 0; x < width; x++) {
        const int32_t falling = below[x + 1] - here[x];
        const int32_t rising = here[x + 1] - below[x];
        const int32_t along_x = coarsen(falling + rising);
        const int32_t along_y = coarsen(falling - rising);
        const int32_t ridge = coarsen(here[x] - shading[x]);
        xx[x] += along_x * along_x;
        yy[x] += along_y * along_y;
        xy[x] += along_x * along_y;
        ridges[x] += ridge * ridge;
    }
}

static void sum_cells(const wsq_picture *picture, rdz_wsq_region grid)
{
    const ptrdiff_t width = (ptrdiff_t)grid.width * CELL_SIDE;
    int32_t *sums = picture->cell_sums;
    int32_t *columns = sums + (ptrdiff_t)grid.width * grid.height * SUMS;
    for (int top = 0; top < picture->whole.height; top += CELL_SIDE) {
        memset(columns, 0, (size_t)width * SUMS * sizeof *columns);
        for (int y = top; y < rdz_min(top + CELL_SIDE, picture->whole.height); y++)
            add_row_to_columns(picture, y, columns + SUM_XX * width, columns + SUM_YY * width,
                               columns + SUM_XY * width, columns + SUM_RIDGES * width);
        for (ptrdiff_t left = 0; left < width; left += CELL_SIDE, sums += SUMS) {
            for (int k = 0; k < SUMS; k++) {
                sums[k] = 0;
                for (int x = 0; x < CELL_SIDE; x++)
                    sums[k] += columns[k * width + left + x];
            }
        }
    }
}

/* Adds up the three by three cells around one. The coefficients of a cell lie nearer to its top
 * left corner than to its middle, so the cells on those sides count for more. */
static void blur_cell(const int32_t *sums, rdz_wsq_region grid, int x, int y, int32_t blurred[SUMS])
{
    static const int32_t weights[] = {2, 4, 1};
    for (int j = 0; j < 3; j++) {
        const ptrdiff_t row = rdz_clamp(y + j - 1, 0, grid.height - 1);
        for (int i = 0; i < 3; i++) {
            const ptrdiff_t column = rdz_clamp(x + i - 1, 0, grid.width - 1);
            for (int k = 0; k < SUMS; k++)
                blurred[k] +=
                    weights[j] * weights[i] * sums[(row * grid.width + column) * SUMS + k];
        }
    }
}

static wsq_cell describe_cell(const int32_t sums[SUMS], int32_t below_white,
                              const learn_curves *curves)
{
    /* These centre each logarithm on its usual value. */
    const int32_t usual_log_frequency = 3 * LEARN_ONE / 2;
    const int32_t usual_log_contrast = 12 * LEARN_ONE;

    const int32_t energy = sums[SUM_XX] + sums[SUM_YY] + GRADIENT_FLOOR;
    const int32_t log_energy = learn_log(curves, energy);
    const int32_t log_ridges = learn_log(curves, sums[SUM_RIDGES] + RIDGE_FLOOR);
    const int64_t cosine = (int64_t)(sums[SUM_XX] - sums[SUM_YY]) * 2 * LEARN_ONE / energy;
    const int64_t sine = (int64_t)sums[SUM_XY] * 4 * LEARN_ONE / energy;
    return (wsq_cell){{
        [FEATURE_COSINE] = (int16_t)cosine,
        [FEATURE_SINE] = (int16_t)sine,
        [FEATURE_OBLIQUENESS] = (int16_t)llabs(sine),
        [FEATURE_FREQUENCY] = (int16_t)(log_energy - log_ridges - usual_log_frequency),
        [FEATURE_CONTRAST] = (int16_t)((log_energy - usual_log_contrast) / 2),
        [FEATURE_DARKNESS] = (int16_t)(learn_limit(below_white, 3 * LEARN_ONE) - LEARN_ONE),
    }};
}

void rdz_wsq_describe_cells(const wsq_picture *picture, const learn_curves *curves)
{
    const rdz_wsq_region grid = grid_of(picture->transform);
    sum_cells(picture, grid);
    wsq_cell *cell = picture->cells;
    for (int y = 0; y < grid.height; y++) {
        const int16_t *shading = wsq_row(&picture->shading, y * CELL_SIDE);
        for (int x = 0; x < grid.width; x++) {
            int32_t sums[SUMS] = {0};
            blur_cell(picture->cell_sums, grid, x, y, sums);
            const int32_t below_white = 2 * picture->white - shading[(ptrdiff_t)x * CELL_SIDE];
            *cell++ = describe_cell(sums, below_white, curves);
        }
    }
}
