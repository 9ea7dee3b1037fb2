/* The likeliest pose of a grid, by branch and bound: depth first, the more promising half first. */
#include "lib/align/hierarchy.h"

enum {
    MAX_DEPTH = 31 * RDZ_AXES
};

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
