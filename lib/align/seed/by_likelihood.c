/* Finds seeds when the scales are unknown.
 *
 * Branch and bound (likelihood.h) can find the likeliest pose, but over the full range of all five
 * parameters its bounds are too loose to finish in good time. So minutiae are first paired, as in
 * by_minutiae.c, at each point of a coarse grid of scales. Branch and bound then searches only a
 * small region of poses around each of the best pairs. */
#include "lib/align/seed/likelihood.h"
#include "lib/align/seed/seeds.h"

/* The range of each axis's scale between the bitmaps. The manual states it. */
#define LEAST_SCALE 0.6
#define GREATEST_SCALE 1.7

/* Two scales are tried if their mean logarithm is within PERIOD_ERROR of that of the ratio of the
 * ridge periods. A period follows the axis that more ridges cross, so unequal scales get more room:
 * UNEQUAL_ERROR times the difference of their logarithms. */
#define PERIOD_ERROR 0.16
#define UNEQUAL_ERROR 0.15

#define POSITION_GATE 1.3F /* of the likelihood, in ridge periods */
/* Skin stretch lowers the likelihood of the true pose, which may therefore not be the highest. A
 * region gives a seed if it beats this share of the best log-likelihood so far. */
#define RUNNER_UP_SHARE 0.8F

enum {
    SCALES = 8, /* in the coarse grid, for each axis */
    REGIONS = 16,
    BOUNDS_PER_REGION = 300
};

static ridgez_status pair_at_all_scales(const ridgez_print *x, const ridgez_print *y,
                                        rdz_seeds *pairs)
{
    double log_least = log(LEAST_SCALE * y->map.window.reduction / x->map.window.reduction);
    double log_step = log(GREATEST_SCALE / LEAST_SCALE) / (SCALES - 1);
    double log_by_periods = log((double)x->map.period / y->map.period);
    for (int i = 0; i < SCALES; i++) {
        for (int j = 0; j < SCALES; j++) {
            double log_x = log_least + i * log_step;
            double log_y = log_least + j * log_step;
            double tolerance = PERIOD_ERROR + UNEQUAL_ERROR * fabs(log_x - log_y);
            if (fabs((log_x + log_y) / 2 - log_by_periods) >= tolerance)
                continue;
            rdz_scales scales = {exp(log_x), exp(log_y)};
            ridgez_status status = rdz_seed_by_minutiae(x, y, scales, pairs);
            if (status)
                return status;
        }
    }
    return RIDGEZ_OK;
}

static rdz_pose_range range_around(float middle, float step, int count)
{
    return (rdz_pose_range){middle - step * (float)(count - 1) / 2, step, count};
}

/* Each step moves a minutia at the rim of a print by about a third of a ridge period. The region
 * reaches as far as the neighbouring scales of the coarse grid. */
static rdz_pose_grid region_around(const rdz_seed *seed, float period)
{
    const ridgez_pose *pose = &seed->pose;
    rdz_affine to_y = rdz_affine_invert(rdz_pose_affine(pose));
    return (rdz_pose_grid){
        .pivot = rdz_affine_apply(&to_y, seed->anchor),
        .ranges = {[RDZ_POSE_X] = range_around(seed->anchor.x, period / 3, 3),
                   [RDZ_POSE_Y] = range_around(seed->anchor.y, period / 3, 3),
                   [RDZ_POSE_ANGLE] = range_around((float)pose->angle, 0.03F, 7),
                   [RDZ_POSE_LOG_SCALE_X] = range_around((float)log(pose->scale_x), 0.035F, 9),
                   [RDZ_POSE_LOG_SCALE_Y] = range_around((float)log(pose->scale_y), 0.035F, 9)}};
}

ridgez_status rdz_seed_by_likelihood(const ridgez_print *x, const ridgez_print *y, rdz_seeds *seeds)
{
    rdz_seeds pairs = {.capacity = REGIONS};
    ridgez_status status = pair_at_all_scales(x, y, &pairs);
    if (status)
        return status;
    rdz_likelihood_table table;
    status = rdz_likelihood_table_create(&table, &x->minutiae, POSITION_GATE * x->map.period);
    if (status)
        return status;
    float highest = 0;
    for (int i = 0; i < pairs.count; i++) {
        /* The pair is a seed as it stands, and a second one with its region's likeliest pose. */
        rdz_seed seed = pairs.list[i];
        rdz_seeds_offer(seeds, &seed);
        rdz_pose_grid region = region_around(&seed, x->map.period);
        rdz_likeliest best = {.likelihood = RUNNER_UP_SHARE * highest, .budget = BOUNDS_PER_REGION};
        if (!rdz_search_poses(&table, &y->minutiae, &region, &best))
            continue;
        highest = fmaxf(highest, best.likelihood);
        seed.pose = best.pose;
        rdz_pose_pin(&seed.pose, region.pivot, seed.anchor);
        rdz_seeds_offer(seeds, &seed);
    }
    rdz_likelihood_table_free(&table);
    return RIDGEZ_OK;
}
