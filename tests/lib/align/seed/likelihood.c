/* The likelihood of poses, and branch and bound against trying them all. */
#include "lib/align/seed/likelihood.h"

#include "lib/base/integer.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <limits.h>

enum {
    GATE = 12
};

static const rdz_pose_grid grid = {.pivot = {50, 50},
                                   .ranges = {[RDZ_POSE_X] = {26, 4, 13},
                                              [RDZ_POSE_Y] = {26, 4, 13},
                                              [RDZ_POSE_ANGLE] = {-1.5F, 0.2F, 16},
                                              [RDZ_POSE_LOG_SCALE_X] = {-0.51F, 0.13F, 9},
                                              [RDZ_POSE_LOG_SCALE_Y] = {-0.51F, 0.13F, 9}}};

static rdz_minutia minutia_at(rdz_point at, float angle, bool bifurcation)
{
    return (rdz_minutia){.at = at,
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
        set.list[i] = minutia_at(at, rdz_random_between(random, 0, 2 * RDZ_PI), i % 2);
    }
    return set;
}

static rdz_minutiae moved(const rdz_minutiae *y, const ridgez_pose *pose)
{
    rdz_affine map = rdz_pose_affine(pose);
    rdz_minutiae x = *y;
    for (int i = 0; i < y->count; i++) {
        const rdz_minutia *of_y = &y->list[i];
        rdz_point ahead_in_y = {of_y->at.x + of_y->cosine, of_y->at.y + of_y->sine};
        rdz_point at = rdz_affine_apply(&map, of_y->at);
        rdz_point ahead = rdz_affine_apply(&map, ahead_in_y);
        x.list[i] = minutia_at(at, atan2f(ahead.y - at.y, ahead.x - at.x), of_y->bifurcation);
    }
    return x;
}

static int count_poses(void)
{
    int count = 1;
    for (int i = 0; i < RDZ_POSE_PARAMETERS; i++)
        count *= grid.ranges[i].count;
    return count;
}

static float likeliest_of_all(const rdz_likelihood_table *table, const rdz_minutiae *y)
{
    float best = 0;
    for (int number = 0; number < count_poses(); number++) {
        /* The pose's number has one digit for each parameter. */
        rdz_pose_box pose = {.pivot = grid.pivot};
        int digits = number;
        for (int i = 0; i < RDZ_POSE_PARAMETERS; i++) {
            const rdz_pose_range *range = &grid.ranges[i];
            pose.centre[i] = range->first + range->step * (float)(digits % range->count);
            digits /= range->count;
        }
        best = fmaxf(best, rdz_likelihood_bound(table, y, &pose));
    }
    return best;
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
        rdz_likelihood_table table;
        cr_assert_not(rdz_likelihood_table_create(&table, &x, GATE));
        rdz_likeliest found = {.budget = INT_MAX};
        cr_assert(rdz_search_poses(&table, &y, &grid, &found));
        cr_expect_eq(found.likelihood, likeliest_of_all(&table, &y));
        if (mates) {
            cr_expect_float_eq(found.pose.angle, truth.angle, 1e-3);
            cr_expect_float_eq(found.pose.scale_x, truth.scale_x, 1e-3);
            cr_expect_float_eq(found.pose.shift_y, truth.shift_y, 0.1);
            cr_expect_lt(INT_MAX - found.budget, count_poses() / 4, "little was pruned");
        }
        found = (rdz_likeliest){.budget = 10};
        rdz_search_poses(&table, &y, &grid, &found);
        cr_expect_eq(found.budget, 0);
        rdz_likelihood_table_free(&table);
    }
}

Test(likelihood, no_pose_of_a_box_beats_its_bound)
{
    rdz_random random = {9};
    rdz_minutiae x = scatter(&random, 6);
    rdz_likelihood_table table;
    cr_assert_not(rdz_likelihood_table_create(&table, &x, GATE));
    int beaten = 0, matched = 0;
    for (int round = 0; round < 100000; round++) {
        rdz_minutiae y = scatter(&random, 1);
        rdz_pose_box box = {.pivot = grid.pivot};
        rdz_pose_box pose = box;
        for (int i = 0; i < RDZ_POSE_PARAMETERS; i++) {
            const rdz_pose_range *range = &grid.ranges[i];
            float steps = rdz_random_between(&random, 0, (float)range->count);
            box.centre[i] = range->first + range->step * steps;
            box.reach[i] = range->step * (float)rdz_random_below(&random, 3);
            /* The pose is a corner of the box. */
            float side = rdz_random_below(&random, 2) ? 1 : -1;
            pose.centre[i] = box.centre[i] + side * box.reach[i];
        }
        float likelihood = rdz_likelihood_bound(&table, &y, &pose);
        matched += likelihood > 0;
        beaten += likelihood > rdz_likelihood_bound(&table, &y, &box) + 1e-5F;
    }
    cr_expect_eq(beaten, 0);
    cr_expect_gt(matched, 1000);
    rdz_likelihood_table_free(&table);
}

Test(likelihood, falls_with_distance_type_and_direction)
{
    rdz_minutiae x = {1, {minutia_at((rdz_point){40, 40}, 1, false)}};
    const struct {
        rdz_minutia y;
        float likelihood;
    } cases[] = {{x.list[0], 1},
                 {minutia_at((rdz_point){46, 40}, 1, false), 0.5F},
                 {minutia_at((rdz_point){40, 54}, 1, false), 0},
                 {minutia_at((rdz_point){40, 40}, 1, true), 0.9F},
                 {minutia_at((rdz_point){40, 40}, 2, false), 0}};
    rdz_likelihood_table table;
    cr_assert_not(rdz_likelihood_table_create(&table, &x, GATE));
    for (size_t i = 0; i < RDZ_COUNT(cases); i++) {
        rdz_minutiae y = {1, {cases[i].y}};
        cr_expect_float_eq(rdz_likelihood_bound(&table, &y, &(rdz_pose_box){0}),
                           cases[i].likelihood, 0.02, "%zu", i);
    }
    rdz_likelihood_table_free(&table);
}
