/* Seeds at unknown scales. Bounds over all five parameters at once are too loose to prune in good
 * time, so the search is run in the regions that a coarse grid of scales nominates. */
#include "lib/align/hierarchy.h"
#include "lib/align/seeds.h"

#define LEAST_SCALE 0.6
#define GREATEST_SCALE 1.7
#define POSITION_GATE 1.3F /* in ridge periods */
#define RUNNER_UP 0.8F     /* the share of the best log-likelihood that is still of interest */

enum {
    SCALES = 8,
    REGIONS = 16,
    BOUNDS_A_REGION = 300
};

static void nominate(const rdz_pair *pair, rdz_seeds *nominees)
{
    const rdz_ridge_map *x = &pair->x->map, *y = &pair->y->map;
    double least = log(LEAST_SCALE * y->window.reduction / x->window.reduction);
    double step = log(GREATEST_SCALE / LEAST_SCALE) / (SCALES - 1);
    double by_period = log((double)x->period / y->period);
    for (int i = 0; i < SCALES; i++) {
        for (int j = 0; j < SCALES; j++) {
            double log_x = least + i * step, log_y = least + j * step;
            /* The period leans to the scale of the axis that more ridges cross. */
            if (fabs((log_x + log_y) / 2 - by_period) < 0.16 + 0.15 * fabs(log_x - log_y))
                rdz_seed_by_minutiae(pair, exp(log_x), exp(log_y), nominees);
        }
    }
}

/* Each step moves a minutia at the rim of a print by about a third of a ridge period. */
static rdz_pose_grid region_around(const rdz_seed *seed, float period)
{
    rdz_affine to_y = rdz_affine_invert(rdz_pose_affine(&seed->pose));
    rdz_pose_grid grid = {rdz_affine_apply(&to_y, seed->anchor),
                          {seed->anchor.x, seed->anchor.y, (float)seed->pose.angle,
                           (float)log(seed->pose.scale_x), (float)log(seed->pose.scale_y)},
                          {period / 3, period / 3, 0.03F, 0.035F, 0.035F},
                          {3, 3, 7, 9, 9}};
    for (int axis = 0; axis < RDZ_AXES; axis++)
        grid.first[axis] -= grid.step[axis] * (float)(grid.count[axis] - 1) / 2;
    return grid;
}

ridgez_status rdz_seed_by_likelihood(const rdz_pair *pair, rdz_seeds *seeds)
{
    rdz_seeds nominees = {.capacity = REGIONS};
    nominate(pair, &nominees);
    rdz_likelihood field;
    float period = pair->x->map.period, likeliest = 0;
    ridgez_status status = rdz_likelihood_init(&field, &pair->x->minutiae, POSITION_GATE * period);
    for (int i = 0; !status && i < nominees.count; i++) {
        /* Skin stretch lowers the likelihood of a true pose, so runners-up are kept too. */
        rdz_likeliest best = {.likelihood = RUNNER_UP * likeliest, .budget = BOUNDS_A_REGION};
        rdz_seed seed = nominees.at[i];
        rdz_seeds_offer(seeds, &seed);
        rdz_pose_grid grid = region_around(&seed, period);
        if (!rdz_search_poses(&field, &pair->y->minutiae, &grid, &best))
            continue;
        likeliest = fmaxf(likeliest, best.likelihood);
        seed.pose = best.pose;
        rdz_pose_pin(&seed.pose, grid.pivot, seed.anchor);
        rdz_seeds_offer(seeds, &seed);
    }
    rdz_likelihood_free(&field);
    return status;
}
