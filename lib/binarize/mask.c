/* Finds the fingers in a grey picture, which are where many lines lie close together.
 *
 * A pixel is on a line if it stands out from both its flanks by some depth. That depth depends only
 * on the pixel's surroundings, so a faint finger is found as well beside a dark one as alone. Among
 * parallel lines a very shallow line counts. Where there is no direction, as on the dotted joints
 * of an inked card, a line must be deep. A cell with a few such pixels is ridged, and area.c joins
 * the ridged cells. */
#include "lib/binarize/steps.h"

#include <stdlib.h>
#include <string.h>

/* The format fixes them all. They were chosen on the training fingers. */
enum {
    CELL = RDZ_SURVEY_CELL,
    SURROUNDINGS = 18 * RDZ_UNIT, /* the radius of a cell's surroundings, in cells */
    FLANK_DISTANCE = 3,           /* in pixels; twice this is tried too, for wide lines */
    LINE_PIXELS = 3,              /* so many pixels on lines make a cell ridged */

    /* The least depth of a line falls from DEEP to SHALLOW as the coherence rises to PARALLEL. */
    DEEP = 22 * RDZ_UNIT,
    SHALLOW = 2 * RDZ_UNIT,
    PARALLEL = 96,
    DEPTH_PER_COHERENCE = 28,
    FINGER_COHERENCE = 64, /* a page whose lines are nowhere this coherent shows only dirt */
    SHADING_FACTOR = 3
};

typedef struct {
    /* These are means over the surroundings of each cell. */
    rdz_field contrast; /* the magnitude of the relief */
    rdz_field grain;    /* the magnitude of the noise that smoothing removed */
    rdz_field coherence;

    rdz_field shading; /* one row: how much deeper a line must be in each column of pixels */
} surroundings;

static void measure_cell(const rdz_survey *survey, int column, int row, surroundings *around)
{
    int contrast = 0;
    int grain = 0;
    for (int y = row * CELL; y < (row + 1) * CELL; y++) {
        int16_t relief[CELL], grey[CELL], smooth[CELL];
        rdz_field_read(&survey->relief, column * CELL, y, CELL, relief);
        rdz_field_read(&survey->grey, column * CELL, y, CELL, grey);
        rdz_field_read(&survey->smooth, column * CELL, y, CELL, smooth);
        for (int x = 0; x < CELL; x++) {
            contrast += abs(relief[x]);
            grain += abs(grey[x] - smooth[x]);
        }
    }
    rdz_field_row(&around->contrast, row)[column] = (int16_t)(contrast / (CELL * CELL));
    rdz_field_row(&around->grain, row)[column] = (int16_t)(grain / (CELL * CELL));
}

/* Capacitive sensors shade whole columns, which would pass for faint ridges. The result is at most
 * DEEP, so that a true ridge still counts if it runs down a whole column. */
static int16_t column_shading(const rdz_field *relief, int x)
{
    int64_t sum = 0;
    for (int y = 0; y < relief->height; y++)
        sum += rdz_field_row(relief, y)[x];
    int shading = (int)(SHADING_FACTOR * llabs(sum) / relief->height);
    return (int16_t)rdz_min(shading, DEEP);
}

static ridgez_status measure_surroundings(const rdz_survey *survey, surroundings *around)
{
    const int columns = survey->normal.width;
    const int rows = survey->normal.height;
    if (rdz_field_create(&around->contrast, columns, rows) ||
        rdz_field_create(&around->grain, columns, rows) ||
        rdz_field_create(&around->shading, survey->relief.width, 1))
        return RIDGEZ_ERROR_MEMORY;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            measure_cell(survey, column, row, around);
    for (int x = 0; x < around->shading.width; x++)
        around->shading.values[x] = column_shading(&survey->relief, x);
    ridgez_status status = rdz_field_blur(&around->contrast, SURROUNDINGS, &around->contrast);
    if (!status)
        status = rdz_field_blur(&around->grain, SURROUNDINGS, &around->grain);
    if (!status)
        status = rdz_field_blur(&survey->coherence, SURROUNDINGS, &around->coherence);
    return status;
}

/* How far a ridge or a valley stands out from both its flanks. The edge of a sensor's frame or of
 * a shadow has only one flank, and so has no depth. */
static int line_depth(const rdz_survey *survey, int x, int y, rdz_step normal)
{
    int sign = rdz_field_at(&survey->relief, x, y) < 0 ? 1 : -1; /* turns a valley into a ridge */
    int ahead = -RDZ_WHITE;
    int behind = -RDZ_WHITE;
    for (int distance = FLANK_DISTANCE; distance <= 2 * FLANK_DISTANCE; distance *= 2) {
        int dx = rdz_round_shift(distance * normal.x, RDZ_UNIT_BITS);
        int dy = rdz_round_shift(distance * normal.y, RDZ_UNIT_BITS);
        ahead = rdz_max(ahead, sign * rdz_field_at(&survey->smooth, x + dx, y + dy));
        behind = rdz_max(behind, sign * rdz_field_at(&survey->smooth, x - dx, y - dy));
    }
    return rdz_min(ahead, behind) - sign * rdz_field_at(&survey->smooth, x, y);
}

static bool is_on_line(const rdz_survey *survey, int x, int y, rdz_step normal, int least_depth)
{
    /* The relief is quick to look up, and must reach a quarter of the depth. */
    if (4 * abs(rdz_field_at(&survey->relief, x, y)) <= least_depth)
        return false;
    return line_depth(survey, x, y, normal) > least_depth;
}

static bool is_ridged(const rdz_survey *survey, const surroundings *around, int column, int row)
{
    int contrast = rdz_field_row(&around->contrast, row)[column];
    int grain = rdz_field_row(&around->grain, row)[column];
    int disorder = rdz_max(PARALLEL - rdz_field_row(&around->coherence, row)[column], 0);
    /* A sensor's noise has no direction and, however deep it is, about as much grain
     * as contrast. */
    if (disorder && 4 * contrast < 5 * grain)
        return false;
    int least_depth = rdz_min(SHALLOW + DEPTH_PER_COHERENCE * disorder, DEEP);
    least_depth = rdz_max(least_depth, contrast);

    rdz_step normal = rdz_step_towards(rdz_field_row(&survey->normal, row)[column]);
    int count = 0;
    for (int y = row * CELL; y < (row + 1) * CELL && count < LINE_PIXELS; y++)
        for (int x = column * CELL; x < (column + 1) * CELL; x++) {
            int shading = rdz_field_at(&around->shading, x, 0);
            count += is_on_line(survey, x, y, normal, least_depth + shading);
        }
    return count >= LINE_PIXELS;
}

static bool shows_finger(const rdz_field *coherence, const uint8_t *cells)
{
    for (size_t i = 0; i < rdz_field_count(coherence); i++)
        if (cells[i] == RDZ_CELL_RIDGED && coherence->values[i] >= FINGER_COHERENCE)
            return true;
    return false;
}

ridgez_status rdz_find_fingers(const rdz_survey *survey, uint8_t *cells)
{
    const int columns = survey->normal.width;
    const int rows = survey->normal.height;
    surroundings around = {0};
    ridgez_status status = measure_surroundings(survey, &around);
    uint8_t *cell = cells;
    for (int row = 0; row < rows && !status; row++)
        for (int column = 0; column < columns; column++)
            *cell++ = is_ridged(survey, &around, column, row);
    if (!status)
        status = rdz_join_cells(cells, columns, rows);
    if (!status && !shows_finger(&around.coherence, cells))
        memset(cells, RDZ_CELL_OUTSIDE, rdz_field_count(&survey->normal));
    rdz_field_free(&around.contrast);
    rdz_field_free(&around.grain);
    rdz_field_free(&around.coherence);
    rdz_field_free(&around.shading);
    return status;
}
