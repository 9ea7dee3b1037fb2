/* The likeliest pose of two sets of minutiae. A distance transform of X's makes each term of the
 * likelihood a look-up, and also bounds it over a whole cell of poses. The search halves cells, and
 * drops those whose bound is below the best pose so far. */
#include "lib/align/likelihood.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELL = 2,       /* pixels a side, of the distance transform */
    GATE = 48,      /* distances are in 48ths of the position gate */
    FAR = 4 * GATE, /* they stop here; a bound needs those beyond the gate too */
    OTHER_TYPE = 5, /* a discount of 0.9: pressure often turns one type into the other */
    BINS = RDZ_DIRECTION_BINS,
    BIN = RDZ_TURN / BINS,
    ANGLE_GATE = 16,          /* 22 degrees */
    MAX_DEPTH = 31 * RDZ_AXES /* halvings, until every count of a grid is 1 */
};

static int index_of(float position, float origin, int count)
{
    float index = (position - origin) * (1.0F / CELL) + 0.5F;
    return index > 0 ? (index < (float)count ? (int)index : count - 1) : 0;
}

/* Lowers each distance of a cell to that of one more minutia, where that is nearer. */
static void lower(uint8_t *restrict cell, const uint8_t *costs, uint8_t distance)
{
    for (int i = 0; i < 2 * BINS; i++) {
        uint8_t total = costs[i] == FAR ? FAR : (uint8_t)(costs[i] + distance);
        cell[i] = total < cell[i] ? total : cell[i];
    }
}

RDZ_VECTORIZED static void add_minutia(rdz_likelihood *field, const rdz_minutia *minutia)
{
    uint8_t costs[2 * BINS]; /* what a minutia of Y pays for its type and direction */
    for (int i = 0; i < 2 * BINS; i++) {
        bool within =
            abs(rdz_turn_signed(i % BINS * BIN + BIN / 2 - minutia->direction)) <= ANGLE_GATE;
        costs[i] = !within ? FAR : i / BINS == minutia->bifurcation ? 0 : OTHER_TYPE;
    }
    float reach = field->gate * FAR / GATE + CELL;
    int first_column = index_of(minutia->x - reach, field->origin.x, field->columns);
    int last_column = index_of(minutia->x + reach, field->origin.x, field->columns);
    int last_row = index_of(minutia->y + reach, field->origin.y, field->rows);
    for (int row = index_of(minutia->y - reach, field->origin.y, field->rows); row <= last_row;
         row++) {
        for (int column = first_column; column <= last_column; column++) {
            float x = field->origin.x + (float)(column * CELL) - minutia->x;
            float y = field->origin.y + (float)(row * CELL) - minutia->y;
            int distance = (int)(sqrtf(x * x + y * y) * (GATE / field->gate));
            if (distance < FAR)
                lower((uint8_t *)field->cells[row * field->columns + column], costs,
                      (uint8_t)distance);
        }
    }
}

ridgez_status rdz_likelihood_init(rdz_likelihood *field, const rdz_minutiae *x, float gate)
{
    /* Places beyond the grid take the value at its edge, which no minutia's gate reaches. */
    float margin = gate + 2 * CELL, right = 0, bottom = 0;
    for (int i = 0; i < x->count; i++) {
        right = fmaxf(right, x->at[i].x);
        bottom = fmaxf(bottom, x->at[i].y);
    }
    *field = (rdz_likelihood){.gate = gate,
                              .origin = {-margin, -margin},
                              .columns = (int)(right + 2 * margin) / CELL + 1,
                              .rows = (int)(bottom + 2 * margin) / CELL + 1};
    size_t size = (size_t)field->columns * (size_t)field->rows * sizeof *field->cells;
    field->cells = malloc(size);
    if (!field->cells)
        return RIDGEZ_ERROR_MEMORY;
    memset(field->cells, FAR, size);
    for (int i = 0; i < x->count; i++)
        add_minutia(field, &x->at[i]);
    return RIDGEZ_OK;
}

void rdz_likelihood_free(rdz_likelihood *field)
{
    free(field->cells);
    field->cells = NULL;
}

/* Over the directions within `turn_reach` of one. */
static int least_distance(const rdz_likelihood *field, rdz_point at, bool bifurcation,
                          int direction, int turn_reach)
{
    int row = index_of(at.y, field->origin.y, field->rows);
    int column = index_of(at.x, field->origin.x, field->columns);
    const uint8_t *bins = field->cells[row * field->columns + column][bifurcation];
    int least = FAR, last = (RDZ_TURN + direction + turn_reach) / BIN;
    for (int bin = (RDZ_TURN + direction - turn_reach) / BIN; bin <= last; bin++)
        least = rdz_min(least, bins[bin % BINS]);
    return least;
}

/* The transform falls by no more than the distance moved, so each minutia is credited with the
 * farthest that any pose of the cell can move it, and with the grid's own rounding. */
float rdz_likelihood_bound(const rdz_likelihood *field, const rdz_minutiae *y,
                           const rdz_pose_cell *cell)
{
    const float *centre = cell->centre, *reach = cell->reach;
    float cosine = cosf(centre[RDZ_AXIS_ANGLE]), sine = sinf(centre[RDZ_AXIS_ANGLE]);
    float scale_x = expf(centre[RDZ_AXIS_LOG_SCALE_X]),
          scale_y = expf(centre[RDZ_AXIS_LOG_SCALE_Y]);
    float grow_x = expm1f(reach[RDZ_AXIS_LOG_SCALE_X]),
          grow_y = expm1f(reach[RDZ_AXIS_LOG_SCALE_Y]);
    float slide = hypotf(reach[RDZ_AXIS_X], reach[RDZ_AXIS_Y]), per_pixel = GATE / field->gate;
    /* Unequal scales turn a direction by at most half the change in the log of their ratio. */
    float swing =
        reach[RDZ_AXIS_ANGLE] + (reach[RDZ_AXIS_LOG_SCALE_X] + reach[RDZ_AXIS_LOG_SCALE_Y]) / 2;
    int turn_reach = swing > 0 ? rdz_min((int)(swing / RDZ_TURN_UNIT) + 2, RDZ_HALF_TURN) : 0;
    float rounding = slide + swing > 0 ? (float)M_SQRT2 * CELL * per_pixel + 1 : 0;
    int total = 0;
    for (const rdz_minutia *own = y->at; own < y->at + y->count; own++) {
        float u = scale_x * (own->x - cell->pivot.x), v = scale_y * (own->y - cell->pivot.y);
        float along_u = scale_x * own->cosine, along_v = scale_y * own->sine;
        rdz_point at = {centre[RDZ_AXIS_X] + cosine * u + sine * v,
                        centre[RDZ_AXIS_Y] - sine * u + cosine * v};
        int direction =
            rdz_turn_of(cosine * along_u + sine * along_v, cosine * along_v - sine * along_u);
        float moved = slide + reach[RDZ_AXIS_ANGLE] * sqrtf(u * u + v * v) +
                      sqrtf(grow_x * grow_x * u * u + grow_y * grow_y * v * v);
        int distance = least_distance(field, at, own->bifurcation, direction, turn_reach);
        total += GATE - rdz_clamp(distance - (int)(moved * per_pixel + rounding), 0, GATE);
    }
    /* Shrinking Y into a crowd of X's minutiae must not pay. */
    float shrinkage = sqrtf(scale_x * (1 + grow_x) * scale_y * (1 + grow_y));
    return (float)total / GATE * fminf(shrinkage, 1);
}

/* A box of a grid's poses. */
typedef struct {
    int first[RDZ_AXES], count[RDZ_AXES];
    float bound;
} branch;

static rdz_pose_cell cell_of(const rdz_pose_grid *grid, const branch *part)
{
    rdz_pose_cell cell = {.pivot = grid->pivot};
    for (int axis = 0; axis < RDZ_AXES; axis++) {
        float half = (float)(part->count[axis] - 1) / 2;
        cell.centre[axis] =
            grid->first[axis] + grid->step[axis] * ((float)part->first[axis] + half);
        cell.reach[axis] = grid->step[axis] * half;
    }
    return cell;
}

static ridgez_pose centre_pose(const rdz_pose_cell *cell)
{
    const float *centre = cell->centre;
    ridgez_pose pose = {centre[RDZ_AXIS_ANGLE], expf(centre[RDZ_AXIS_LOG_SCALE_X]),
                        expf(centre[RDZ_AXIS_LOG_SCALE_Y]), 0, 0};
    rdz_pose_pin(&pose, cell->pivot, (rdz_point){centre[RDZ_AXIS_X], centre[RDZ_AXIS_Y]});
    return pose;
}

static int longest_axis(const branch *part)
{
    int longest = 0;
    for (int axis = 1; axis < RDZ_AXES; axis++)
        longest = part->count[axis] > part->count[longest] ? axis : longest;
    return longest;
}

/* Depth first, and the more promising half first. */
bool rdz_search_poses(const rdz_likelihood *field, const rdz_minutiae *y, const rdz_pose_grid *grid,
                      rdz_likeliest *best)
{
    branch stack[MAX_DEPTH + 1] = {0};
    for (int axis = 0; axis < RDZ_AXES; axis++)
        stack->count[axis] = grid->count[axis];
    rdz_pose_cell cell = cell_of(grid, stack);
    stack->bound = rdz_likelihood_bound(field, y, &cell);
    float before = best->likelihood;
    for (int depth = 1; depth && best->budget > 0;) {
        branch part = stack[--depth];
        if (part.bound <= best->likelihood)
            continue;
        int axis = longest_axis(&part);
        if (part.count[axis] == 1) {
            cell = cell_of(grid, &part);
            best->likelihood = part.bound;
            best->pose = centre_pose(&cell);
            continue;
        }
        branch halves[] = {part, part};
        halves[0].count[axis] /= 2;
        halves[1].first[axis] += halves[0].count[axis];
        halves[1].count[axis] -= halves[0].count[axis];
        for (int i = 0; i < 2; i++, best->budget--) {
            cell = cell_of(grid, &halves[i]);
            halves[i].bound = rdz_likelihood_bound(field, y, &cell);
        }
        bool better = halves[1].bound > halves[0].bound;
        stack[depth++] = halves[!better];
        stack[depth++] = halves[better];
    }
    return best->likelihood > before;
}
