/* How release 0.1.0 found the finger. A pixel is on a line if it stands out from both its flanks.
 * The cells that hold an edge of a line are then joined as they are today. */
#include "lib/binarize/steps.h"
#include "lib/binarize/v1/analysis.h"

#include <stdlib.h>

/* These are in pixels at 500 ppi. */
#define FLANK_DISTANCE 3.0F /* twice this is tried too */
#define OUTLINE_SIGMA 4.0F

#define MIN_COHERENCE 0.18F
#define MIN_DEPTH 2.0F /* in greys */

/* A line must be as deep as a share of the contrast. The share rises with the pixel's grey. */
#define BLACK_SHARE 0.34F
#define MAX_SHARE 0.85F
#define GREYS_PER_SHARE 250.0F

/* A column's shading adds to that depth, up to a multiple of the contrast. */
#define SHADING_FACTOR 3.0F
#define MAX_SHADING 1.5F

static float interpolate(float from, float to, float share)
{
    return add(from, mul(share, sub(to, from)));
}

static float bilinear(const v1_plane *picture, float x, float y)
{
    x = fminf(fmaxf(x, 0), (float)(picture->width - 1));
    y = fminf(fmaxf(y, 0), (float)(picture->height - 1));
    int left = (int)x;
    int top = (int)y;
    float across = sub(x, (float)left);
    float rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] = interpolate(nearest(picture, left, top + i), nearest(picture, left + 1, top + i),
                              across);
    return interpolate(rows[0], rows[1], sub(y, (float)top));
}

/* The mean magnitude of the relief, weighted by itself so that blank surroundings do not count. */
static float contrast_of(const v1_plane *relief)
{
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count_of(relief); i++) {
        sum += fabsf(relief->values[i]);
        squares += mul(relief->values[i], relief->values[i]);
    }
    return sum > 0 ? rounded((float)(squares / sum)) : 0;
}

/* Capacitive sensors shade whole columns, which would pass for faint ridges. */
static float column_shading(const v1_plane *relief, int x, float contrast)
{
    float sum = 0;
    for (int y = 0; y < relief->height; y++)
        sum = add(sum, *pixel_at(relief, x, y));
    float mean = divide(fabsf(sum), (float)relief->height);
    return fminf(mul(SHADING_FACTOR, mean), mul(MAX_SHADING, contrast));
}

/* The lightest grey at one or two steps from a pixel. A sign of -1 negates the greys first. */
static float flank(const v1_plane *grey, int x, int y, float dx, float dy, float sign)
{
    float one_step = bilinear(grey, add((float)x, dx), add((float)y, dy));
    float two_steps = bilinear(grey, add((float)x, 2 * dx), add((float)y, 2 * dy));
    return fmaxf(sign * one_step, sign * two_steps);
}

/* Whether a pixel is on a ridge or in a valley that stands out from both its flanks. */
static bool is_on_line(const v1_analysis *analysis, int x, int y, float contrast, float shading)
{
    float grey = *pixel_at(&analysis->grey, x, y);
    float relief = *pixel_at(&analysis->relief, x, y);
    float share = fminf(MAX_SHARE, add(BLACK_SHARE, divide(grey, GREYS_PER_SHARE)));
    float least_depth = add(fmaxf(MIN_DEPTH, mul(contrast, share)), shading);
    if (fabsf(relief) <= least_depth / 4)
        return false;
    if (*pixel_at(&analysis->coherence, x / V1_CELL, y / V1_CELL) <= MIN_COHERENCE)
        return false;

    float angle = *pixel_at(&analysis->normal, x / V1_CELL, y / V1_CELL);
    float distance = mul(FLANK_DISTANCE, analysis->scale);
    float dx = mul(distance, cosf(angle));
    float dy = mul(distance, sinf(angle));
    float sign = relief < 0 ? 1 : -1; /* turns a valley into a ridge */
    float ahead = flank(&analysis->grey, x, y, dx, dy, sign);
    float behind = flank(&analysis->grey, x, y, -dx, -dy, sign);
    return sub(fminf(ahead, behind), sign * grey) > least_depth;
}

/* A finer page is looked at only at the pixels of a copy that is reduced to 500 ppi. */
typedef struct {
    float factor;
    int width, height;
    int columns, rows; /* of its cells */
    uint8_t *cells;
} reduced_page;

static int reduce(const reduced_page *reduced, int position)
{
    return (int)divide((float)position, reduced->factor);
}

static int enlarge(const reduced_page *reduced, int position)
{
    return (int)mul((float)position, reduced->factor);
}

/* Gives the cell of a pixel of the reduced page. */
static uint8_t *cell_at(const reduced_page *reduced, int u, int v)
{
    return &reduced->cells[v / V1_CELL * reduced->columns + u / V1_CELL];
}

/* Marks the cells in which a pixel is on a line and its left or upper neighbour is not, or the
 * other way round. */
static bool mark_edges(const v1_analysis *analysis, const reduced_page *reduced)
{
    /* Above the current pixel this holds the current column, and below it the previous one. */
    bool *on_line = calloc((size_t)reduced->height, sizeof *on_line);
    if (!on_line)
        return false;
    float contrast = contrast_of(&analysis->relief);
    for (int u = 0; u < reduced->width; u++) {
        int x = enlarge(reduced, u);
        float shading = column_shading(&analysis->relief, x, contrast);
        for (int v = 0; v < reduced->height; v++) {
            bool here = is_on_line(analysis, x, enlarge(reduced, v), contrast, shading);
            bool differs_from_left = u && here != on_line[v];
            bool differs_from_above = v && here != on_line[v - 1];
            if (differs_from_left || differs_from_above)
                *cell_at(reduced, u, v) = 1;
            on_line[v] = here;
        }
    }
    free(on_line);
    return true;
}

static bool make_mask(v1_analysis *analysis, const reduced_page *reduced)
{
    v1_plane *mask = &analysis->mask;
    if (!mark_edges(analysis, reduced))
        return false;
    if (rdz_join_cells(reduced->cells, reduced->columns, reduced->rows))
        return false;
    if (!rdz_v1_create_plane(mask, analysis->grey.width, analysis->grey.height))
        return false;
    for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x++) {
            uint8_t kind = *cell_at(reduced, reduce(reduced, x), reduce(reduced, y));
            *pixel_at(mask, x, y) = kind != RDZ_CELL_OUTSIDE;
        }
    return rdz_v1_blur_in_place(mask, mul(OUTLINE_SIGMA, reduced->factor));
}

bool rdz_v1_find_finger(v1_analysis *analysis)
{
    reduced_page reduced = {.factor = fmaxf(analysis->scale, 1)};
    reduced.width = reduce(&reduced, analysis->grey.width - 1) + 1;
    reduced.height = reduce(&reduced, analysis->grey.height - 1) + 1;
    reduced.columns = (reduced.width + V1_CELL - 1) / V1_CELL;
    reduced.rows = (reduced.height + V1_CELL - 1) / V1_CELL;
    reduced.cells = calloc((size_t)reduced.columns, (size_t)reduced.rows);
    if (!reduced.cells)
        return false;
    bool made = make_mask(analysis, &reduced);
    free(reduced.cells);
    return made;
}
