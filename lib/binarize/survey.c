/* Measures the relief of the ridges in a grey picture, and their direction.
 *
 * The relief is a band-pass filter: a narrow blur less a wide one. The direction is that of the
 * structure tensor, which sums the squared gradients of the relief around each cell. */
#include "lib/binarize/steps.h"

#include "lib/base/vectorized.h"

#include <stdlib.h>

/* The format fixes them all. */
enum {
    CELL = RDZ_SURVEY_CELL,
    PATCH = 1 + CELL + 1, /* the side of a cell with the neighbours that its gradients need */
    HALF_TURN = RDZ_SURVEY_DIRECTIONS,
    QUARTER_TURN = HALF_TURN / 2,
    NOISE_RADIUS = 134,          /* 2.1 pixels at 500 ppi, which pores survive */
    MEAN_RADIUS = 12 * RDZ_UNIT, /* more than a ridge period, which is about 9 pixels */
    FLOW_RADIUS = 6 * RDZ_UNIT   /* in cells; the tensor is averaged over this */
};

/* The fields of a structure tensor. A gradient is squared as a complex number, which doubles its
 * angle. So the two slopes of a ridge add up, and do not cancel. */
enum {
    REAL,
    IMAGINARY,
    ENERGY, /* the sum of the squares' magnitudes */
    TENSOR_FIELDS
};

/* The result is in fixed point. */
static int cosine(int direction)
{
    static const int8_t first_quarter[QUARTER_TURN + 1] = {64, 64, 63, 61, 59, 56, 53, 49, 45,
                                                           41, 36, 30, 24, 19, 12, 6,  0};
    int angle = abs(direction) % (2 * HALF_TURN);
    if (angle > HALF_TURN)
        angle = 2 * HALF_TURN - angle;
    return angle <= QUARTER_TURN ? first_quarter[angle] : -first_quarter[HALF_TURN - angle];
}

rdz_step rdz_step_towards(int direction)
{
    return (rdz_step){cosine(direction), cosine(direction - QUARTER_TURN)};
}

ridgez_status rdz_remove_noise(const rdz_field *picture, int scale, rdz_field *smooth)
{
    return rdz_field_blur(picture, NOISE_RADIUS * scale / RDZ_UNIT, smooth);
}

ridgez_status rdz_find_relief(const rdz_field *grey, int scale, rdz_field *smooth,
                              rdz_field *relief)
{
    ridgez_status status = rdz_remove_noise(grey, scale, smooth);
    if (!status)
        status = rdz_field_blur(grey, MEAN_RADIUS * scale / RDZ_UNIT, relief);
    if (status)
        return status;
    for (size_t i = 0; i < rdz_field_count(grey); i++) {
        int mean = relief->values[i];
        relief->values[i] = (int16_t)(smooth->values[i] - mean);
    }
    return RIDGEZ_OK;
}

static void measure_cell(const rdz_field *relief, int column, int row,
                         rdz_field tensor[TENSOR_FIELDS])
{
    int64_t xx = 0, yy = 0, xy = 0;
    int16_t patch[PATCH][PATCH];
    for (int y = 0; y < PATCH; y++)
        rdz_field_read(relief, column * CELL - 1, row * CELL - 1 + y, PATCH, patch[y]);
    for (int y = 1; y <= CELL; y++)
        for (int x = 1; x <= CELL; x++) {
            int64_t gx = patch[y][x + 1] - patch[y][x - 1];
            int64_t gy = patch[y + 1][x] - patch[y - 1][x];
            xx += gx * gx;
            yy += gy * gy;
            xy += gx * gy;
        }
    /* Dividing by the root of the energy keeps a strong edge from drowning the faint ridges beside
     * it. The factor makes the results fit in 16 bits. */
    int64_t divisor = 2 * CELL * (int64_t)rdz_square_root((uint64_t)(xx + yy)) + 1;
    rdz_field_row(&tensor[REAL], row)[column] = (int16_t)((xx - yy) / divisor);
    rdz_field_row(&tensor[IMAGINARY], row)[column] = (int16_t)(2 * xy / divisor);
    rdz_field_row(&tensor[ENERGY], row)[column] = (int16_t)((xx + yy) / divisor);
}

/* The normal is the direction whose doubled angle lies closest to the tensor's. The coherence is
 * the share of the energy that points that way. */
RDZ_VECTORIZED static void choose_directions(const rdz_field tensor[TENSOR_FIELDS],
                                             rdz_survey *survey)
{
    rdz_step doubled[HALF_TURN];
    for (int direction = 0; direction < HALF_TURN; direction++)
        doubled[direction] = rdz_step_towards(2 * direction);
    for (size_t i = 0; i < rdz_field_count(&survey->normal); i++) {
        int real = tensor[REAL].values[i];
        int imaginary = tensor[IMAGINARY].values[i];
        int energy = tensor[ENERGY].values[i];
        /* A key orders the directions by their projections, and the first wins a tie. */
        int best_key = HALF_TURN - 1;
        for (int direction = 0; direction < HALF_TURN; direction++) {
            int projection = real * doubled[direction].x + imaginary * doubled[direction].y;
            best_key = rdz_max(best_key, projection * HALF_TURN + (HALF_TURN - 1 - direction));
        }
        int best_projection = best_key / HALF_TURN;
        int normal = HALF_TURN - 1 - best_key % HALF_TURN;
        survey->normal.values[i] = (int16_t)normal;
        survey->coherence.values[i] =
            (int16_t)(best_projection * (RDZ_COHERENT / RDZ_UNIT) / (energy + 1));
    }
}

static ridgez_status measure_tensor(const rdz_field *relief, int columns, int rows,
                                    rdz_field tensor[TENSOR_FIELDS])
{
    for (int i = 0; i < TENSOR_FIELDS; i++)
        if (rdz_field_create(&tensor[i], columns, rows))
            return RIDGEZ_ERROR_MEMORY;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            measure_cell(relief, column, row, tensor);
    ridgez_status status = RIDGEZ_OK;
    for (int i = 0; i < TENSOR_FIELDS && !status; i++)
        status = rdz_field_blur(&tensor[i], FLOW_RADIUS, &tensor[i]);
    return status;
}

static ridgez_status find_directions(rdz_survey *survey)
{
    const int columns = (survey->grey.width + CELL - 1) / CELL;
    const int rows = (survey->grey.height + CELL - 1) / CELL;
    rdz_field tensor[TENSOR_FIELDS] = {0};
    ridgez_status status = measure_tensor(&survey->relief, columns, rows, tensor);
    if (!status)
        status = rdz_field_create(&survey->normal, columns, rows);
    if (!status)
        status = rdz_field_create(&survey->coherence, columns, rows);
    if (!status)
        choose_directions(tensor, survey);
    for (int i = 0; i < TENSOR_FIELDS; i++)
        rdz_field_free(&tensor[i]);
    return status;
}

ridgez_status rdz_survey_create(rdz_survey *survey, const rdz_field *grey, int scale)
{
    *survey = (rdz_survey){0};
    ridgez_status status = rdz_field_reduce(grey, scale, &survey->grey);
    if (!status)
        status = rdz_find_relief(&survey->grey, RDZ_UNIT, &survey->smooth, &survey->relief);
    if (!status)
        status = find_directions(survey);
    return status;
}

void rdz_survey_free(rdz_survey *survey)
{
    rdz_field_free(&survey->grey);
    rdz_field_free(&survey->smooth);
    rdz_field_free(&survey->relief);
    rdz_field_free(&survey->normal);
    rdz_field_free(&survey->coherence);
}
