/* The distance transform, the bound and the search for the likeliest pose (see likelihood.h). */
#include "lib/align/seed/likelihood.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELL = 2, /* the side of a cell of the table, in pixels */
    /* Distances in the table are bytes, with GATE units to the gate. A bound needs the distances
     * beyond the gate too, so they are kept up to FAR. */
    GATE = 48,
    FAR = 4 * GATE,
    OTHER_TYPE = 5,  /* costs only a factor of 0.9, since pressure often changes a minutia's type */
    ANGLE_GATE = 16, /* 22 degrees; minutiae whose directions differ by more do not match */
    BINS = RDZ_DIRECTION_BINS,
    BIN_WIDTH = RDZ_TURN / BINS,
    ENTRIES = RDZ_MINUTIA_TYPES * BINS, /* of a cell, by type and then by direction */
    PARAMETERS = RDZ_POSE_PARAMETERS,
    MAX_HALVINGS = 31 * PARAMETERS /* bring every count of any grid down to 1 */
};

/* Returns the nearest column or row of the table. */
static int index_of(float position, float origin, int count)
{
    float index = (position - origin) * (1.0F / CELL) + 0.5F;
    return (int)rdz_lesser(rdz_greater(index, 0), (float)(count - 1));
}

static int column_of(const rdz_likelihood_table *table, float x)
{
    return index_of(x, table->origin.x, table->columns);
}

static int row_of(const rdz_likelihood_table *table, float y)
{
    return index_of(y, table->origin.y, table->rows);
}

/* What a minutia of Y, with an entry's type and direction, pays to match one of X. */
static inline uint8_t entry_cost(const rdz_minutia *of_x, int entry)
{
    int direction = entry % BINS * BIN_WIDTH + BIN_WIDTH / 2;
    bool bifurcation = entry / BINS;
    if (abs(rdz_turn_signed(direction - of_x->direction)) > ANGLE_GATE)
        return FAR;
    return bifurcation == of_x->bifurcation ? 0 : OTHER_TYPE;
}

/* Lowers each entry of a cell to the distance of one more minutia, if that is nearer. */
static void lower_cell(uint8_t *restrict cell, const uint8_t *costs, uint8_t distance)
{
    for (int i = 0; i < ENTRIES; i++) {
        uint8_t total = costs[i] == FAR ? FAR : (uint8_t)(costs[i] + distance);
        cell[i] = total < cell[i] ? total : cell[i];
    }
}

RDZ_VECTORIZED static void add_minutia(rdz_likelihood_table *table, const rdz_minutia *minutia)
{
    uint8_t costs[ENTRIES];
    for (int i = 0; i < ENTRIES; i++)
        costs[i] = entry_cost(minutia, i);
    float reach = table->gate * FAR / GATE + CELL;
    int first_column = column_of(table, minutia->at.x - reach);
    int last_column = column_of(table, minutia->at.x + reach);
    int first_row = row_of(table, minutia->at.y - reach);
    int last_row = row_of(table, minutia->at.y + reach);
    for (int row = first_row; row <= last_row; row++) {
        for (int column = first_column; column <= last_column; column++) {
            rdz_point at = {table->origin.x + (float)(column * CELL),
                            table->origin.y + (float)(row * CELL)};
            float pixels = sqrtf(rdz_squared_length(rdz_point_minus(at, minutia->at)));
            int distance = (int)(pixels * (GATE / table->gate));
            if (distance < FAR)
                lower_cell(table->cells[row * table->columns + column], costs, (uint8_t)distance);
        }
    }
}

ridgez_status rdz_likelihood_table_create(rdz_likelihood_table *table, const rdz_minutiae *x,
                                          float gate)
{
    float right = 0, bottom = 0;
    for (int i = 0; i < x->count; i++) {
        right = fmaxf(right, x->list[i].at.x);
        bottom = fmaxf(bottom, x->list[i].at.y);
    }
    /* A position beyond the table reads the cell at its edge, so that cell must match nothing. */
    float margin = gate + 2 * CELL;
    *table = (rdz_likelihood_table){.gate = gate,
                                    .origin = {-margin, -margin},
                                    .columns = (int)(right + 2 * margin) / CELL + 1,
                                    .rows = (int)(bottom + 2 * margin) / CELL + 1};
    size_t size = (size_t)table->columns * (size_t)table->rows * sizeof *table->cells;
    table->cells = malloc(size);
    if (!table->cells)
        return RIDGEZ_ERROR_MEMORY;
    memset(table->cells, FAR, size);
    for (int i = 0; i < x->count; i++)
        add_minutia(table, &x->list[i]);
    return RIDGEZ_OK;
}

void rdz_likelihood_table_free(rdz_likelihood_table *table)
{
    free(table->cells);
    table->cells = NULL;
}

/* Returns the least of a cell's distances, over the directions within `turn_reach` of `direction`.
 * It looks at every bin, since a loop of fixed length is vector code. */
static int least_distance(const uint8_t bins[BINS], int direction, int turn_reach)
{
    /* The added turn keeps the bins' numbers from being negative. */
    const int first = (RDZ_TURN + direction - turn_reach) / BIN_WIDTH;
    const int last = (RDZ_TURN + direction + turn_reach) / BIN_WIDTH;
    const uint8_t span = (uint8_t)(last - first);
    uint8_t least = FAR;
#pragma GCC unroll 1
    for (uint8_t bin = 0; bin < (uint8_t)BINS; bin++) {
        const uint8_t past_first = (uint8_t)(bin - first) % BINS;
        const uint8_t beyond_reach = past_first > span ? UINT8_MAX : 0;
        const uint8_t distance = bins[bin] | beyond_reach;
        least = distance < least ? distance : least;
    }
    return least;
}

/* The most by which a pose of a box can differ from the box's centre. */
typedef struct {
    float shift;      /* in pixels */
    float angle;      /* in radians */
    rdz_point growth; /* of each scale, as a share of it */
    int direction;    /* of a minutia, rounded up */
    float rounding;   /* of a distance, by the table's cells and bytes; 0 for a single pose */
} box_slack;

static box_slack slack_of(const rdz_pose_box *box, float units_per_pixel)
{
    const float *reach = box->reach;
    box_slack slack = {
        .shift = hypotf(reach[RDZ_POSE_X], reach[RDZ_POSE_Y]),
        .angle = reach[RDZ_POSE_ANGLE],
        .growth = {expm1f(reach[RDZ_POSE_LOG_SCALE_X]), expm1f(reach[RDZ_POSE_LOG_SCALE_Y])}};
    /* Unequal scales turn a direction by at most half the change in the log of their ratio. */
    float turn = slack.angle + (reach[RDZ_POSE_LOG_SCALE_X] + reach[RDZ_POSE_LOG_SCALE_Y]) / 2;
    if (turn > 0)
        slack.direction = rdz_min((int)(turn / RDZ_TURN_UNIT) + 2, RDZ_HALF_TURN);
    if (slack.shift + turn > 0)
        slack.rounding = (float)M_SQRT2 * CELL * units_per_pixel + 1;
    return slack;
}

/* The farthest, in pixels, that a pose of the box can move a point from where the centre puts it.
 * (u, v) is the point's scaled offset from the pivot. */
static float farthest_move(const box_slack *slack, float u, float v)
{
    rdz_point growth = slack->growth;
    float by_turning = slack->angle * sqrtf(u * u + v * v);
    float by_scaling = sqrtf(growth.x * growth.x * u * u + growth.y * growth.y * v * v);
    return slack->shift + by_turning + by_scaling;
}

/* Each minutia is mapped by the box's centre. Its distance cannot fall by more than it moves, so it
 * is credited with the farthest move that the box allows. */
RDZ_VECTORIZED float rdz_likelihood_bound(const rdz_likelihood_table *table, const rdz_minutiae *y,
                                          const rdz_pose_box *box)
{
    const float *centre = box->centre;
    float cosine = cosf(centre[RDZ_POSE_ANGLE]);
    float sine = sinf(centre[RDZ_POSE_ANGLE]);
    rdz_point scale = {expf(centre[RDZ_POSE_LOG_SCALE_X]), expf(centre[RDZ_POSE_LOG_SCALE_Y])};
    float units_per_pixel = GATE / table->gate;
    box_slack slack = slack_of(box, units_per_pixel);

    /* Only the first of these loops reads the minutiae's positions, and only the last reads the
     * table, so that the middle one can be vector code. */
    rdz_point offsets[RDZ_MAX_MINUTIAE], headings[RDZ_MAX_MINUTIAE];
    for (int i = 0; i < y->count; i++) {
        offsets[i] = rdz_point_minus(y->list[i].at, box->pivot);
        headings[i] = (rdz_point){y->list[i].cosine, y->list[i].sine};
    }
    int cells[RDZ_MAX_MINUTIAE], directions[RDZ_MAX_MINUTIAE], credits[RDZ_MAX_MINUTIAE];
    for (int i = 0; i < y->count; i++) {
        float u = scale.x * offsets[i].x;
        float v = scale.y * offsets[i].y;
        rdz_point in_x = {centre[RDZ_POSE_X] + cosine * u + sine * v,
                          centre[RDZ_POSE_Y] - sine * u + cosine * v};
        rdz_point heading = {scale.x * headings[i].x, scale.y * headings[i].y};
        cells[i] = row_of(table, in_x.y) * table->columns + column_of(table, in_x.x);
        directions[i] = rdz_turn_of(cosine * heading.x + sine * heading.y,
                                    cosine * heading.y - sine * heading.x);
        credits[i] = (int)(farthest_move(&slack, u, v) * units_per_pixel + slack.rounding);
    }
    int total = 0;
    for (int i = 0; i < y->count; i++) {
        const uint8_t *bins = table->cells[cells[i]] + (y->list[i].bifurcation ? BINS : 0);
        int distance = least_distance(bins, directions[i], slack.direction);
        total += GATE - rdz_clamp(distance - credits[i], 0, GATE);
    }
    /* A pose that shrinks Y is discounted, or it would pay to squeeze all of Y's minutiae into a
     * crowded part of X. */
    float greatest_scale = sqrtf(scale.x * (1 + slack.growth.x) * scale.y * (1 + slack.growth.y));
    return (float)total / GATE * fminf(greatest_scale, 1);
}

/* A part of a grid: `count` of each parameter's values, from the one with the index `first`. */
typedef struct {
    int first[PARAMETERS], count[PARAMETERS];
    float bound;
} branch;

static rdz_pose_box box_of(const rdz_pose_grid *grid, const branch *part)
{
    rdz_pose_box box = {.pivot = grid->pivot};
    for (int i = 0; i < PARAMETERS; i++) {
        const rdz_pose_range *range = &grid->ranges[i];
        float half = (float)(part->count[i] - 1) / 2;
        box.centre[i] = range->first + range->step * ((float)part->first[i] + half);
        box.reach[i] = range->step * half;
    }
    return box;
}

static float bound_of(const rdz_likelihood_table *table, const rdz_minutiae *y,
                      const rdz_pose_grid *grid, const branch *part)
{
    rdz_pose_box box = box_of(grid, part);
    return rdz_likelihood_bound(table, y, &box);
}

static ridgez_pose central_pose(const rdz_pose_grid *grid, const branch *part)
{
    rdz_pose_box box = box_of(grid, part);
    ridgez_pose pose = {.angle = box.centre[RDZ_POSE_ANGLE],
                        .scale_x = expf(box.centre[RDZ_POSE_LOG_SCALE_X]),
                        .scale_y = expf(box.centre[RDZ_POSE_LOG_SCALE_Y])};
    rdz_pose_pin(&pose, box.pivot, (rdz_point){box.centre[RDZ_POSE_X], box.centre[RDZ_POSE_Y]});
    return pose;
}

/* Returns the parameter that has the most values. */
static int widest_parameter(const branch *part)
{
    int widest = 0;
    for (int i = 1; i < PARAMETERS; i++)
        if (part->count[i] > part->count[widest])
            widest = i;
    return widest;
}

/* The search is depth first and takes the half with the higher bound first, so that it soon has a
 * good pose to prune by. */
bool rdz_search_poses(const rdz_likelihood_table *table, const rdz_minutiae *y,
                      const rdz_pose_grid *grid, rdz_likeliest *best)
{
    branch whole = {0};
    for (int i = 0; i < PARAMETERS; i++)
        whole.count[i] = grid->ranges[i].count;
    whole.bound = bound_of(table, y, grid, &whole);
    branch stack[MAX_HALVINGS + 1];
    int depth = 0;
    stack[depth++] = whole;
    bool improved = false;
    while (depth > 0 && best->budget > 0) {
        branch part = stack[--depth];
        if (part.bound <= best->likelihood)
            continue;
        int widest = widest_parameter(&part);
        if (part.count[widest] == 1) {
            /* The part is a single pose, so its bound is its likelihood. */
            best->likelihood = part.bound;
            best->pose = central_pose(grid, &part);
            improved = true;
            continue;
        }
        branch low = part, high = part;
        low.count[widest] /= 2;
        high.first[widest] += low.count[widest];
        high.count[widest] -= low.count[widest];
        low.bound = bound_of(table, y, grid, &low);
        high.bound = bound_of(table, y, grid, &high);
        best->budget -= 2;
        bool high_first = high.bound > low.bound;
        stack[depth++] = high_first ? low : high;
        stack[depth++] = high_first ? high : low;
    }
    return improved;
}
