/* The likelihood of poses, and branch and bound against trying them all. */
#include "lib/align/likelihood.h"

#include "lib/base/integer.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <limits.h>

enum {
    GATE = 12
};

static const rdz_pose_grid grid = {
    {50, 50}, {26, 26, -1.5F, -0.51F, -0.51F}, {4, 4, 0.2F, 0.13F, 0.13F}, {13, 13, 16, 9, 9}};

static rdz_minutia minutia_at(rdz_point at, float angle, bool bifurcation)
{
    return (rdz_minutia){.x = at.x,
                         .y = at.y,
                         .direction = rdz_turn_from_radians(angle),
                         .cosine = cosf(angle),
                         .sine = sinf(angle),
                         .bifurcation = bifurcation};
}

static rdz_minutiae scatter(rdz_random *random, int count)
{
    rdz_minutiae set = {.count = count};
    for (int i = 0; i < count; i++) {
        rdz_point at = {rdz_random_between(random, 25, 75), 0};
        at.y = rdz_random_between(random, 25, 75);
        set.at[i] = minutia_at(at, rdz_random_between(random, 0, 2 * RDZ_PI), i % 2);
    }
    return set;
}

static rdz_minutiae moved(const rdz_minutiae *y, const ridgez_pose *pose)
{
    rdz_affine map = rdz_pose_affine(pose);
    rdz_minutiae x = *y;
    for (rdz_minutia *own = x.at; own < x.at + x.count; own++) {
        rdz_point at = rdz_affine_apply(&map, (rdz_point){own->x, own->y});
        rdz_point ahead =
            rdz_affine_apply(&map, (rdz_point){own->x + own->cosine, own->y + own->sine});
        *own = minutia_at(at, atan2f(ahead.y - at.y, ahead.x - at.x), own->bifurcation);
    }
    return x;
}

static float likeliest_of_all(const rdz_likelihood *field, const rdz_minutiae *y, int *poses)
{
    float best = 0;
    for (*poses = 0;; ++*poses) {
        rdz_pose_cell cell = {.pivot = grid.pivot};
        int rest = *poses;
        for (int axis = 0; axis < RDZ_AXES; rest /= grid.count[axis++])
            cell.centre[axis] =
                grid.first[axis] + grid.step[axis] * (float)(rest % grid.count[axis]);
        if (rest)
            return best;
        best = fmaxf(best, rdz_likelihood_bound(field, y, &cell));
    }
}

Test(likelihood, finds_what_exhaustive_search_finds)
{
    rdz_random random = {5};
    for (int round = 0; round < 6; round++) {
        rdz_minutiae y = scatter(&random, 4 + round);
        ridgez_pose truth = {-1.3 + 0.4 * round, expf(0.27F), expf(-0.12F)};
        rdz_pose_pin(&truth, grid.pivot, (rdz_point){58, 54});
        bool mates = round % 2;
        rdz_minutiae x = mates ? moved(&y, &truth) : scatter(&random, 7);
        rdz_likelihood field;
        cr_assert_not(rdz_likelihood_init(&field, &x, GATE));
        rdz_likeliest found = {.budget = INT_MAX};
        int poses;
        cr_assert(rdz_search_poses(&field, &y, &grid, &found));
        cr_expect_eq(found.likelihood, likeliest_of_all(&field, &y, &poses));
        if (mates) {
            cr_expect_float_eq(found.pose.angle, truth.angle, 1e-3);
            cr_expect_float_eq(found.pose.scale_x, truth.scale_x, 1e-3);
            cr_expect_float_eq(found.pose.shift_y, truth.shift_y, 0.1);
            cr_expect_lt(INT_MAX - found.budget, poses / 4, "little was pruned");
        }
        found = (rdz_likeliest){.budget = 10};
        rdz_search_poses(&field, &y, &grid, &found);
        cr_expect_eq(found.budget, 0);
        rdz_likelihood_free(&field);
    }
}

Test(likelihood, no_pose_of_a_cell_beats_its_bound)
{
    rdz_random random = {9};
    rdz_minutiae x = scatter(&random, 6);
    rdz_likelihood field;
    cr_assert_not(rdz_likelihood_init(&field, &x, GATE));
    int beaten = 0, matched = 0;
    for (int round = 0; round < 100000; round++) {
        rdz_minutiae y = scatter(&random, 1);
        rdz_pose_cell cell = {.pivot = grid.pivot}, pose = cell;
        for (int axis = 0; axis < RDZ_AXES; axis++) {
            cell.centre[axis] =
                grid.first[axis] +
                grid.step[axis] * rdz_random_between(&random, 0, (float)grid.count[axis]);
            cell.reach[axis] = grid.step[axis] * (float)rdz_random_below(&random, 3);
            pose.centre[axis] =
                cell.centre[axis] + (rdz_random_below(&random, 2) ? 1 : -1) * cell.reach[axis];
        }
        float likelihood = rdz_likelihood_bound(&field, &y, &pose);
        matched += likelihood > 0;
        beaten += likelihood > rdz_likelihood_bound(&field, &y, &cell) + 1e-5F;
    }
    cr_expect_eq(beaten, 0);
    cr_expect_gt(matched, 1000);
    rdz_likelihood_free(&field);
}

Test(likelihood, falls_with_distance_type_and_direction)
{
    rdz_minutiae x = {1, {minutia_at((rdz_point){40, 40}, 1, false)}};
    const struct {
        rdz_minutia y;
        float likelihood;
    } cases[] = {{x.at[0], 1},
                 {minutia_at((rdz_point){46, 40}, 1, false), 0.5F},
                 {minutia_at((rdz_point){40, 54}, 1, false), 0},
                 {minutia_at((rdz_point){40, 40}, 1, true), 0.9F},
                 {minutia_at((rdz_point){40, 40}, 2, false), 0}};
    rdz_likelihood field;
    cr_assert_not(rdz_likelihood_init(&field, &x, GATE));
    for (size_t i = 0; i < RDZ_COUNT(cases); i++) {
        rdz_minutiae y = {1, {cases[i].y}};
        cr_expect_float_eq(rdz_likelihood_bound(&field, &y, &(rdz_pose_cell){0}),
                           cases[i].likelihood, 0.02, "%zu", i);
    }
    rdz_likelihood_free(&field);
}
