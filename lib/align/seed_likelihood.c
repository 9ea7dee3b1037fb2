/* Seeds at unknown scales. Bounds over all five parameters of a pose at once are too loose to prune
 * in good time. So minutiae are paired on a coarse grid of scales, and the likeliest pose is sought
 * only in a region around each of the best pairs. */
#include "lib/align/likelihood.h"
#include "lib/align/seeds.h"

/* Of each axis, as the manual states them. */
#define LEAST_SCALE 0.6
#define GREATEST_SCALE 1.7
/* Scales are tried if the logarithm of their mean is within PERIOD_ERROR of what the ridge periods
 * say. The period leans to the axis that more ridges cross, so unequal scales get more room. */
#define PERIOD_ERROR 0.16
#define UNEQUAL_ERROR 0.15
#define POSITION_GATE 1.3F /* in ridge periods */
#define RUNNER_UP 0.8F     /* the share of the best log-likelihood that is still of interest */

enum {
    SCALES = 8, /* for each axis */
    REGIONS = 16,
    BOUNDS_A_REGION = 300
};

static ridgez_status pair_at_all_scales(const ridgez_print *x, const ridgez_print *y,
                                        rdz_seeds *pairs)
{
    double least = log(LEAST_SCALE * y->map.window.reduction / x->map.window.reduction);
    double step = log(GREATEST_SCALE / LEAST_SCALE) / (SCALES - 1);
    double by_period = log((double)x->map.period / y->map.period);
    ridgez_status status = RIDGEZ_OK;
    for (int i = 0; i < SCALES; i++) {
        for (int j = 0; j < SCALES && !status; j++) {
            double log_x = least + i * step, log_y = least + j * step;
            if (fabs((log_x + log_y) / 2 - by_period) <
                PERIOD_ERROR + UNEQUAL_ERROR * fabs(log_x - log_y))
                status = rdz_seed_by_minutiae(x, y, exp(log_x), exp(log_y), pairs);
        }
    }
    return status;
}

/* Each step moves a minutia at the rim of a print by about a third of a ridge period. The region
 * reaches the neighbouring scales of the coarse grid. */
static rdz_pose_grid region_around(const rdz_seed *seed, float period)
{
    rdz_affine to_y = rdz_affine_invert(rdz_pose_affine(&seed->pose));
    rdz_pose_grid grid = {.pivot = rdz_affine_apply(&to_y, seed->anchor),
                          .first = {seed->anchor.x, seed->anchor.y, (float)seed->pose.angle,
                                    (float)log(seed->pose.scale_x), (float)log(seed->pose.scale_y)},
                          .step = {period / 3, period / 3, 0.03F, 0.035F, 0.035F},
                          .count = {3, 3, 7, 9, 9}};
    for (int axis = 0; axis < RDZ_AXES; axis++)
        grid.first[axis] -= grid.step[axis] * (float)(grid.count[axis] - 1) / 2;
    return grid;
}

ridgez_status rdz_seed_by_likelihood(const ridgez_print *x, const ridgez_print *y, rdz_seeds *seeds)
{
    rdz_seeds pairs = {.capacity = REGIONS};
    rdz_likelihood field = {0};
    float period = x->map.period, likeliest = 0;
    ridgez_status status = pair_at_all_scales(x, y, &pairs);
    if (!status)
        status = rdz_likelihood_init(&field, &x->minutiae, POSITION_GATE * period);
    for (int i = 0; !status && i < pairs.count; i++) {
        /* Skin stretch lowers the likelihood of a true pose, so runners-up are kept too. */
        rdz_likeliest best = {.likelihood = RUNNER_UP * likeliest, .budget = BOUNDS_A_REGION};
        rdz_seed seed = pairs.at[i];
        rdz_seeds_offer(seeds, &seed);
        rdz_pose_grid grid = region_around(&seed, period);
        if (!rdz_search_poses(&field, &y->minutiae, &grid, &best))
            continue;
        likeliest = fmaxf(likeliest, best.likelihood);
        seed.pose = best.pose;
        rdz_pose_pin(&seed.pose, grid.pivot, seed.anchor);
        rdz_seeds_offer(seeds, &seed);
    }
    rdz_likelihood_free(&field);
    return status;
}
