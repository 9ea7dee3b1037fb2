/* The relief of the ridges in a grey picture, and their direction. */
#include "lib/binarize/survey.h"

#include <stdlib.h>

/* The format fixes them all. */
enum {
    CELL = RDZ_SURVEY_CELL,
    HALF_TURN = RDZ_SURVEY_DIRECTIONS,
    NOISE_RADIUS = 134,          /* 2.1 pixels at 500 ppi: pores survive it */
    MEAN_RADIUS = 12 * RDZ_UNIT, /* over a ridge period, which is about 9 pixels */
    FLOW_RADIUS = 6 * RDZ_UNIT   /* in cells */
};

static int cosine(int direction)
{
    static const int8_t quarter[HALF_TURN / 2 + 1] = {64, 64, 63, 61, 59, 56, 53, 49, 45,
                                                      41, 36, 30, 24, 19, 12, 6,  0};
    int folded = abs((abs(direction) + HALF_TURN) % (2 * HALF_TURN) - HALF_TURN);
    return folded <= HALF_TURN / 2 ? quarter[folded] : -quarter[HALF_TURN - folded];
}

rdz_step rdz_step_towards(int direction)
{
    return (rdz_step){cosine(direction), cosine(direction - HALF_TURN / 2)};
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
    for (size_t i = 0; !status && i < rdz_field_count(grey); i++)
        relief->values[i] = (int16_t)(smooth->values[i] - relief->values[i]);
    return status;
}

/* The structure tensor of a cell. Squaring the gradient as a complex number doubles its angle, so
 * the two slopes of a ridge add up and do not cancel. Dividing by the root of the energy keeps a
 * strong edge from drowning the faint ridges beside it. */
static void measure_cell(const rdz_field *relief, int column, int row, rdz_field tensor[3])
{
    int64_t xx = 0, yy = 0, xy = 0;
    for (int y = row * CELL; y < (row + 1) * CELL; y++)
        for (int x = column * CELL; x < (column + 1) * CELL; x++) {
            int64_t gx = rdz_field_at(relief, x + 1, y) - rdz_field_at(relief, x - 1, y);
            int64_t gy = rdz_field_at(relief, x, y + 1) - rdz_field_at(relief, x, y - 1);
            xx += gx * gx;
            yy += gy * gy;
            xy += gx * gy;
        }
    int64_t divisor = 2 * CELL * (int64_t)rdz_square_root((uint64_t)(xx + yy)) + 1;
    rdz_field_row(&tensor[0], row)[column] = (int16_t)((xx - yy) / divisor);
    rdz_field_row(&tensor[1], row)[column] = (int16_t)(2 * xy / divisor);
    rdz_field_row(&tensor[2], row)[column] = (int16_t)((xx + yy) / divisor);
}

/* Replaces the tensor's first two fields by the normal and the coherence. */
static void choose_directions(rdz_field tensor[3])
{
    rdz_step doubled[HALF_TURN];
    for (int direction = 0; direction < HALF_TURN; direction++)
        doubled[direction] = rdz_step_towards(2 * direction);
    for (size_t i = 0; i < rdz_field_count(tensor); i++) {
        int best = 0, normal = 0;
        for (int direction = 0; direction < HALF_TURN; direction++) {
            int along = tensor[0].values[i] * doubled[direction].x +
                        tensor[1].values[i] * doubled[direction].y;
            if (along > best) {
                best = along;
                normal = direction;
            }
        }
        tensor[0].values[i] = (int16_t)normal;
        tensor[1].values[i] =
            (int16_t)(best * (RDZ_COHERENT / RDZ_UNIT) / (tensor[2].values[i] + 1));
    }
}

static ridgez_status find_flow(rdz_survey *survey)
{
    int columns = (survey->grey.width + CELL - 1) / CELL,
        rows = (survey->grey.height + CELL - 1) / CELL;
    rdz_field tensor[3] = {0};
    ridgez_status status = RIDGEZ_OK;
    for (int i = 0; i < 3 && !status; i++)
        status = rdz_field_create(&tensor[i], columns, rows);
    for (int row = 0; row < rows && !status; row++)
        for (int column = 0; column < columns; column++)
            measure_cell(&survey->relief, column, row, tensor);
    for (int i = 0; i < 3 && !status; i++)
        status = rdz_field_blur(&tensor[i], FLOW_RADIUS, &tensor[i]);
    if (!status)
        choose_directions(tensor);
    survey->normal = tensor[0];
    survey->coherence = tensor[1];
    rdz_field_free(&tensor[2]);
    return status;
}

ridgez_status rdz_survey_create(rdz_survey *survey, const rdz_field *grey, int scale)
{
    *survey = (rdz_survey){0};
    ridgez_status status = rdz_field_reduce(grey, scale, &survey->grey);
    if (!status)
        status = rdz_find_relief(&survey->grey, RDZ_UNIT, &survey->smooth, &survey->relief);
    return status ? status : find_flow(survey);
}

void rdz_survey_free(rdz_survey *survey)
{
    rdz_field_free(&survey->grey);
    rdz_field_free(&survey->smooth);
    rdz_field_free(&survey->relief);
    rdz_field_free(&survey->normal);
    rdz_field_free(&survey->coherence);
}
