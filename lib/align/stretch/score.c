/* Scores a stretch, by four kinds of evidence: ridges, detail, minutiae and bending.
 *
 * Agreeing ridges alone prove little, since a stretch can lay a non-mate's ridges on X's for some
 * distance. But it must bend more than skin does to do so, it cannot match the minutiae as well,
 * and it never matches the detail of pores and ridge edges.
 *
 * The unit of the score is one clear minutia with a partner. The weights are rounded from a
 * logistic regression on real mates and non-mates. */
#include "lib/align/stretch/fit.h"

#include "lib/base/integer.h"

/* The score gains RIDGE_WEIGHT for each UNIT_AREA in which the ridges agree, and loses as much for
 * each in which they do not. */
#define UNIT_AREA 30 /* in square ridge periods: 50 pixels a side at 500 ppi */
#define RIDGE_WEIGHT 1.5F

#define DETAIL_WEIGHT 14
#define CHANCE_DETAIL 0.1F /* the correlation that fitting gives even to non-mates */
#define MAX_DETAIL 0.99F   /* keeps the score of a copy finite */

#define UNMATCHED_COST 0.25F /* of a clear minutia that has no partner */

/* Bending is free up to so many standard deviations, which three mates in four exceed. Beyond that
 * it costs only in proportion to its logarithm, since some mates bend very far. */
#define FREE_BENDING 2
#define BENDING_COST 3.5F

/* A pose that scales by more than this, or by less than its inverse, has collapsed. */
#define EXTREME_SCALE 16
/* Every block in the pose's fit has at least this weight, so that there is a pose even if no block
 * agrees. */
#define LEAST_POSE_WEIGHT 1e-4F

/* Sums over X's blocks. The areas count each block by its weight, so a clear block is 1. */
typedef struct {
    float overlap;
    float agreeing; /* the part of the overlap in which the ridges agree */
    float detail_xy, detail_xx, detail_yy;
} block_sums;

/* A block gives four pairs of points, so that one block alone is enough for a pose. */
static void add_pairs(rdz_pose_sums *pairs, const rdz_ridge_blocks *blocks,
                      const rdz_ridge_block *block, const rdz_local_map *map, float weight)
{
    float reach = (float)blocks->side / 4;
    const rdz_point offsets[] = {
        {-reach, -reach}, {reach, -reach}, {-reach, reach}, {reach, reach}};
    for (size_t i = 0; i < RDZ_COUNT(offsets); i++) {
        rdz_point in_x = {block->centre.x + offsets[i].x, block->centre.y + offsets[i].y};
        rdz_pose_add(pairs, in_x, rdz_local_map_apply(map, offsets[i]), weight);
    }
}

/* Also adds the blocks to the fit's pairs of points. */
RDZ_VECTORIZED static block_sums match_blocks(const ridgez_print *x, const ridgez_print *y,
                                              rdz_stretch_fit *fit)
{
    const rdz_ridge_blocks *blocks = &x->blocks;
    block_sums sums = {0};
    for (int i = 0; i < rdz_ridge_block_count(blocks); i++) {
        const rdz_ridge_block *block = &blocks->list[i];
        if (!block->on_finger)
            continue;
        rdz_block_match match = rdz_match_block(x, y, &fit->stretch, fit->negated, block);
        float agreement = rdz_greater(match.cosine, 0);
        sums.overlap += match.weight;
        sums.agreeing += match.weight * agreement;
        sums.detail_xy += match.detail_xy;
        sums.detail_xx += match.detail_xx;
        sums.detail_yy += match.detail_yy;
        bool first = fit->pairs.weight == 0;
        if (agreement > 0 || first) {
            float weight = LEAST_POSE_WEIGHT + match.weight * agreement * agreement;
            add_pairs(&fit->pairs, blocks, block, &match.map, weight);
        }
    }
    return sums;
}

static void score_ridges_and_detail(const ridgez_print *x, const ridgez_print *y,
                                    rdz_stretch_fit *fit)
{
    block_sums sums = match_blocks(x, y, fit);
    float block_side = (float)x->blocks.side / x->map.period;
    float block_area = block_side * block_side / UNIT_AREA;
    float disagreeing = sums.overlap - sums.agreeing;
    fit->agreement = sums.overlap > 0 ? sums.agreeing / sums.overlap : 0;
    fit->score += block_area * RIDGE_WEIGHT * (sums.agreeing - disagreeing);

    float correlation = sums.detail_xy / (sqrtf(sums.detail_xx) * sqrtf(sums.detail_yy) + 1);
    fit->detail = rdz_lesser(correlation, MAX_DETAIL);
    if (fit->detail > CHANCE_DETAIL) {
        /* The significance of a correlation is Fisher's z times the root of the sample's size. */
        float fisher_z = atanhf(fit->detail) - CHANCE_DETAIL;
        fit->score += DETAIL_WEIGHT * sqrtf(block_area * sums.overlap) * fisher_z;
    }
}

/* From 0 to 1. */
static float joint_quality(int first, int second)
{
    return (float)(first * second) / (UINT8_MAX * UINT8_MAX);
}

/* A missing partner counts only as far as the other print is clear where it should have been. */
static float unmatched_cost(const rdz_minutia *minutia, const rdz_ridge_map *other,
                            rdz_point in_other)
{
    float quality = joint_quality(minutia->quality, rdz_quality(rdz_ridge_at(other, in_other)));
    return UNMATCHED_COST * quality * quality;
}

static void score_minutiae(const ridgez_print *x, const ridgez_print *y, rdz_stretch_fit *fit)
{
    bool taken[RDZ_MAX_MINUTIAE] = {0};
    for (int i = 0; i < x->minutiae.count; i++) {
        const rdz_minutia *of_x = &x->minutiae.list[i];
        rdz_local_map map = rdz_stretch_at(&x->basis, &fit->stretch, of_x->at);
        int partner = rdz_match_minutia(of_x, &map, y);
        if (partner != RDZ_NO_PARTNER && !taken[partner]) {
            taken[partner] = true;
            fit->score += joint_quality(of_x->quality, y->minutiae.list[partner].quality);
        } else {
            fit->score -= unmatched_cost(of_x, &y->map, map.at);
        }
    }
    /* The stretch runs only from X to Y. The pose is exact enough for the way back. */
    rdz_affine to_x = rdz_pose_affine(&fit->pose);
    for (int i = 0; i < y->minutiae.count; i++) {
        const rdz_minutia *of_y = &y->minutiae.list[i];
        if (!taken[i])
            fit->score -= unmatched_cost(of_y, &x->map, rdz_affine_apply(&to_x, of_y->at));
    }
}

/* Measures how far the weights of the cosines are from zero, in standard deviations. */
static float bending(const ridgez_print *x, const ridgez_print *y, const rdz_stretch *stretch)
{
    float squares = 0;
    for (int axis = 0; axis < 2; axis++) {
        for (int term = RDZ_AFFINE_TERMS; term < RDZ_STRETCH_TERMS; term++) {
            float deviations = stretch->weights[axis][term] / x->basis.deviation[term];
            squares += deviations * deviations;
        }
    }
    /* The weights are in Y's pixels, and their priors in X's. */
    return sqrtf(squares) * x->map.period / y->map.period;
}

static bool is_plausible(double scale)
{
    return scale > 1.0 / EXTREME_SCALE && scale < EXTREME_SCALE;
}

rdz_stretch_fit rdz_score_stretch(const ridgez_print *x, const ridgez_print *y,
                                  const rdz_stretch *stretch, bool negated)
{
    rdz_stretch_fit fit = {.stretch = *stretch, .negated = negated};
    float excess_bending = rdz_greater(bending(x, y, stretch) / FREE_BENDING, 1);
    fit.score = -BENDING_COST * logf(excess_bending);
    score_ridges_and_detail(x, y, &fit);
    fit.pose = rdz_pose_fit(&fit.pairs, RDZ_POINTS_OF_Y);
    if (is_plausible(fit.pose.scale_x) && is_plausible(fit.pose.scale_y))
        score_minutiae(x, y, &fit);
    else
        fit.score = -INFINITY;
    return fit;
}
