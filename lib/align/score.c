/* The score adds three kinds of evidence. An elastic fit can lay a stranger's ridges on X's for a
 * while, but it cannot match the minutiae too, and never the pores and edges. */
#include "lib/align/score.h"

#define SQUARE_PERIODS_A_POINT 30
#define UNMATCHED_COST 0.25F
#define CHANCE_DETAIL 0.1F /* the correlation that fitting gives strangers */
#define DETAIL_WEIGHT 14
#define EXTREME_SCALE 16

static void add_to_pose(rdz_pose_sums *sums, const rdz_ridge_block *block, const rdz_place *place,
                        float reach, double weight)
{
    for (int corner = 0; corner < 4; corner++) {
        float x = corner & 1 ? reach : -reach, y = corner & 2 ? reach : -reach;
        rdz_pose_add(sums, rdz_place_offset(place, x, y),
                     (rdz_point){block->centre.x + x, block->centre.y + y}, weight);
    }
}

static void judge_ridges(const rdz_pair *pair, rdz_fit *fit)
{
    rdz_pose_sums sums = {0};
    float side = (float)(RDZ_BLOCK_SAMPLES * pair->spacing), overlap = 0, agreeing = 0;
    float detail_xy = 0, detail_xx = 0, detail_yy = 0;
    for (int i = 0; i < pair->columns * pair->rows; i++) {
        const rdz_ridge_block *block = &pair->blocks[i];
        if (!block->on_finger)
            continue;
        rdz_place place = rdz_stretch_place(&fit->stretch, &block->terms);
        rdz_comparison seen = rdz_compare_block(pair, block, &place);
        float agreement = fmaxf(seen.cosine, 0);
        overlap += seen.weight;
        agreeing += seen.weight * agreement;
        detail_xy += seen.detail_xy;
        detail_xx += seen.detail_xx;
        detail_yy += seen.detail_yy;
        add_to_pose(&sums, block, &place, side / 4, 1e-4 + seen.weight * agreement * agreement);
    }
    float period = pair->x->map.period;
    float points = side * side / (SQUARE_PERIODS_A_POINT * period * period);
    float detail = fminf(detail_xy / (sqrtf(detail_xx) * sqrtf(detail_yy) + 1), 0.99F);
    fit->pose = rdz_pose_fit(&sums);
    fit->agreement = agreeing / (overlap + 1e-3F);
    fit->score += points * (2 * agreeing - overlap);
    /* Fisher's z of the correlation. */
    if (detail > CHANCE_DETAIL)
        fit->score += DETAIL_WEIGHT * sqrtf(points * overlap) * (atanhf(detail) - CHANCE_DETAIL);
}

static float both_qualities(uint8_t first, uint8_t second)
{
    return (float)(first * second) / (UINT8_MAX * UINT8_MAX);
}

/* A minutia is missed only as far as the other print is clear at its place. */
static float unmatched_cost(const rdz_minutia *minutia, const rdz_ridge_map *other, rdz_point at)
{
    float sure = both_qualities(minutia->quality, rdz_ridge_at(other, at.x, at.y)->quality);
    return UNMATCHED_COST * sure * sure;
}

static void judge_minutiae(const rdz_pair *pair, rdz_fit *fit)
{
    const rdz_minutiae *of_x = &pair->x->minutiae, *of_y = &pair->y->minutiae;
    bool taken[RDZ_MAX_MINUTIAE] = {0};
    for (const rdz_minutia *own = of_x->at; own < of_x->at + of_x->count; own++) {
        rdz_terms terms = rdz_terms_at(&pair->basis, (rdz_point){own->x, own->y});
        rdz_place place = rdz_stretch_place(&fit->stretch, &terms);
        int partner = rdz_partner(pair, own, &place);
        if (partner >= 0 && !taken[partner]) {
            taken[partner] = true;
            fit->score += both_qualities(own->quality, of_y->at[partner].quality);
        } else {
            fit->score -= unmatched_cost(own, &pair->y->map, place.at);
        }
    }
    rdz_affine to_x = rdz_pose_affine(&fit->pose);
    for (int i = 0; i < of_y->count; i++) {
        rdz_point at = rdz_affine_apply(&to_x, (rdz_point){of_y->at[i].x, of_y->at[i].y});
        if (!taken[i])
            fit->score -= unmatched_cost(&of_y->at[i], &pair->x->map, at);
    }
}

static bool plausible(double scale)
{
    return scale > 1.0 / EXTREME_SCALE && scale < EXTREME_SCALE;
}

rdz_fit rdz_judge(const rdz_pair *pair, const rdz_stretch *stretch)
{
    rdz_fit fit = {.stretch = *stretch};
    judge_ridges(pair, &fit);
    judge_minutiae(pair, &fit);
    if (!plausible(fit.pose.scale_x) || !plausible(fit.pose.scale_y))
        fit.score = -INFINITY;
    return fit;
}
