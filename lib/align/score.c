/* The score weighs four kinds of evidence: ridges, detail, minutiae and bending. A stretch can lay
 * a stranger's ridges on X's for a while, but only by bending more than skin does. It cannot match
 * the minutiae too, and never the pores and edges.
 *
 * The unit is a clear minutia with a partner. The weights are rounded from a logistic regression on
 * real mates and strangers. */
#include "lib/align/score.h"

/* Ridges gain RIDGE_WEIGHT for each UNIT_AREA in which they agree, and lose it where they do not.
 */
#define UNIT_AREA 30 /* in square periods: 50 pixels a side at 500 ppi */
#define RIDGE_WEIGHT 1.5F
#define BENDING_COST 3.5F    /* times its logarithm, since some mates bend very far */
#define FREE_BENDING 2       /* standard deviations, which three mates in four exceed */
#define UNMATCHED_COST 0.25F /* of a clear minutia that has no partner */
#define CHANCE_DETAIL 0.1F   /* the correlation that fitting gives strangers */
#define MAX_DETAIL 0.99F     /* keeps the score of a copy finite */
#define DETAIL_WEIGHT 14
#define EXTREME_SCALE 16   /* a pose that scales by more, or by under its inverse, has collapsed */
#define FAINT_WEIGHT 1e-4F /* lets a block decide the pose only if none agrees */

/* A block gives four points, so that one block alone makes a pose. */
static void add_pairs(rdz_pose_sums *pairs, const rdz_blocks *blocks, const rdz_ridge_block *block,
                      const rdz_place *place, float weight)
{
    float reach = (float)blocks->side / 4;
    for (int corner = 0; corner < 4; corner++) {
        float x = corner & 1 ? reach : -reach, y = corner & 2 ? reach : -reach;
        rdz_pose_add(pairs, (rdz_point){block->centre.x + x, block->centre.y + y},
                     rdz_place_offset(place, x, y), weight);
    }
}

RDZ_VECTORIZED static void score_blocks(const ridgez_print *x, const ridgez_print *y, rdz_fit *fit)
{
    const rdz_blocks *blocks = &x->blocks;
    float overlap = 0, agreeing = 0; /* in clear blocks */
    float detail_xy = 0, detail_xx = 0, detail_yy = 0;
    for (int i = 0; i < blocks->columns * blocks->rows; i++) {
        const rdz_ridge_block *block = &blocks->at[i];
        if (!block->on_finger)
            continue;
        rdz_comparison seen =
            rdz_compare_block(blocks, block, &fit->stretch, &y->map, fit->negated);
        float agreement = rdz_greater(seen.cosine, 0);
        overlap += seen.weight;
        agreeing += seen.weight * agreement;
        detail_xy += seen.detail_xy;
        detail_xx += seen.detail_xx;
        detail_yy += seen.detail_yy;
        if (agreement > 0 || fit->pairs.weight == 0)
            add_pairs(&fit->pairs, blocks, block, &seen.place,
                      FAINT_WEIGHT + seen.weight * agreement * agreement);
    }
    float periods = (float)blocks->side / x->map.period;
    float block_area = periods * periods / UNIT_AREA;
    fit->agreement = overlap > 0 ? agreeing / overlap : 0;
    fit->score += block_area * RIDGE_WEIGHT * (agreeing - (overlap - agreeing));
    /* A correlation is as significant as Fisher's z, its inverse hyperbolic tangent, times the root
     * of the size of the sample. */
    fit->detail = rdz_lesser(detail_xy / (sqrtf(detail_xx) * sqrtf(detail_yy) + 1), MAX_DETAIL);
    if (fit->detail > CHANCE_DETAIL)
        fit->score +=
            DETAIL_WEIGHT * sqrtf(block_area * overlap) * (atanhf(fit->detail) - CHANCE_DETAIL);
}

static float both_qualities(int first, int second)
{
    return (float)(first * second) / (UINT8_MAX * UINT8_MAX);
}

/* A minutia is missed only as far as the other print is clear at its place. */
static float unmatched_cost(const rdz_minutia *minutia, const rdz_ridge_map *other, rdz_point at)
{
    float sure = both_qualities(minutia->quality, rdz_quality(rdz_ridge_at(other, at.x, at.y)));
    return UNMATCHED_COST * sure * sure;
}

static void score_minutiae(const ridgez_print *x, const ridgez_print *y, rdz_fit *fit)
{
    const rdz_minutiae *of_x = &x->minutiae, *of_y = &y->minutiae;
    bool taken[RDZ_MAX_MINUTIAE] = {0};
    for (const rdz_minutia *own = of_x->at; own < of_x->at + of_x->count; own++) {
        rdz_place place = rdz_stretch_place(&x->blocks, &fit->stretch, (rdz_point){own->x, own->y});
        int partner = rdz_partner(own, &place, of_y, y->map.period);
        if (partner >= 0 && !taken[partner]) {
            taken[partner] = true;
            fit->score += both_qualities(own->quality, of_y->at[partner].quality);
        } else {
            fit->score -= unmatched_cost(own, &y->map, place.at);
        }
    }
    rdz_affine to_x = rdz_pose_affine(&fit->pose);
    for (int i = 0; i < of_y->count; i++) {
        rdz_point at = rdz_affine_apply(&to_x, (rdz_point){of_y->at[i].x, of_y->at[i].y});
        if (!taken[i])
            fit->score -= unmatched_cost(&of_y->at[i], &x->map, at);
    }
}

/* How far the cosines' weights are from none, in standard deviations. */
static float bending(const ridgez_print *x, const ridgez_print *y, const rdz_stretch *stretch)
{
    float squares = 0;
    for (int axis = 0; axis < 2; axis++) {
        for (int term = RDZ_AFFINE_TERMS; term < RDZ_STRETCH_TERMS; term++) {
            float deviations = stretch->weights[axis][term] / x->blocks.spread[term];
            squares += deviations * deviations;
        }
    }
    return sqrtf(squares) * x->map.period / y->map.period;
}

static bool plausible(double scale)
{
    return scale > 1.0 / EXTREME_SCALE && scale < EXTREME_SCALE;
}

rdz_fit rdz_score(const ridgez_print *x, const ridgez_print *y, const rdz_stretch *stretch,
                  bool negated)
{
    rdz_fit fit = {.stretch = *stretch, .negated = negated};
    fit.score = -BENDING_COST * logf(rdz_greater(bending(x, y, stretch) / FREE_BENDING, 1));
    score_blocks(x, y, &fit);
    fit.pose = rdz_pose_fit(&fit.pairs, 1);
    if (plausible(fit.pose.scale_x) && plausible(fit.pose.scale_y))
        score_minutiae(x, y, &fit);
    else
        fit.score = -INFINITY;
    return fit;
}
