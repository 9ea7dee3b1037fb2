/* Judging an elastic fit. */
#include "lib/align/score.h"

#include "lib/base/integer.h"
#include <stdlib.h>

static void judge_ridges(const rdz_pair *pair, rdz_fit *fit)
{
    rdz_pose_sums sums = {0};
    float side = (float)(RDZ_BLOCK_SAMPLES * pair->spacing), unit = side / pair->x->map.period;
    unit = unit * unit / 30;
    for (int i = 0; i < pair->columns * pair->rows; i++) {
        const rdz_block *block = &pair->blocks[i];
        if (!block->on_finger)
            continue;
        rdz_place place = rdz_stretch_place(&fit->stretch, &block->terms);
        rdz_comparison seen = rdz_compare_block(pair, block, &place);
        float w = seen.weight * unit, c = fmaxf(seen.cosine, 0);
        float coh = sqrtf(seen.cosine * seen.cosine + seen.sine * seen.sine);
        fit->f[0] += w;
        fit->f[1] += w * c;
        fit->f[2] += w * c * c * c * c;
        fit->f[3] += w * seen.weight * seen.weight * (1 - c);
        fit->f[4] += w * coh;
        fit->f[5] += w * fminf(seen.bend * 4, 1);
        double weight = 1e-4 + seen.weight * c * c;
        for (int corner = 0; corner < 4; corner++) {
            float x = corner & 1 ? side / 4 : -side / 4, y = corner & 2 ? side / 4 : -side / 4;
            rdz_pose_add(&sums, rdz_place_offset(&place, x, y),
                         (rdz_point){block->centre.x + x, block->centre.y + y}, weight);
        }
    }
    fit->pose = rdz_pose_fit(&sums);
}

static void judge_minutiae(const rdz_pair *pair, rdz_fit *fit)
{
    bool taken[RDZ_MAX_MINUTIAE] = {0};
    for (int i = 0; i < pair->x->minutiae.count; i++) {
        const rdz_minutia *own = &pair->x->minutiae.at[i];
        rdz_terms terms = rdz_terms_at(&pair->basis, (rdz_point){own->x, own->y});
        rdz_place place = rdz_stretch_place(&fit->stretch, &terms);
        int partner = rdz_partner(pair, own, &place);
        float q = (float)own->quality / 255;
        if (partner >= 0 && !taken[partner]) {
            const rdz_minutia *other = &pair->y->minutiae.at[partner];
            taken[partner] = true;
            float d = hypotf(other->x - place.at.x, other->y - place.at.y) / pair->y->map.period;
            q *= (float)other->quality / 255;
            fit->f[6] += q;
            fit->f[7] += q * d;
            fit->f[8] += q * (float)(own->bifurcation != other->bifurcation);
        } else {
            q *= (float)rdz_ridge_at(&pair->y->map, place.at.x, place.at.y)->quality / 255;
            fit->f[9] += q * q;
        }
    }
    rdz_affine to_x = rdz_pose_affine(&fit->pose);
    for (int i = 0; i < pair->y->minutiae.count; i++) {
        const rdz_minutia *own = &pair->y->minutiae.at[i];
        rdz_point at = rdz_affine_apply(&to_x, (rdz_point){own->x, own->y});
        float q = (float)(own->quality * rdz_ridge_at(&pair->x->map, at.x, at.y)->quality) / 65025;
        if (!taken[i])
            fit->f[9] += q * q;
    }
}

rdz_fit rdz_judge(const rdz_pair *pair, const rdz_stretch *stretch)
{
    rdz_fit fit = {.stretch = *stretch};
    judge_ridges(pair, &fit);
    judge_minutiae(pair, &fit);
    for (int axis = 0; axis < 2; axis++)
        for (int i = RDZ_AFFINE_TERMS; i < RDZ_STRETCH_TERMS; i++)
            fit.f[10] +=
                stretch->weights[axis][i] * stretch->weights[axis][i] / pair->prior[i] / 10;
    fit.f[11] = (float)fabs(log(fabs(fit.pose.scale_x) + 1e-3)) * 10 +
                (float)fabs(log(fabs(fit.pose.scale_y) + 1e-3)) * 10;
    fit.score = 2 * fit.f[1] - 1.0F * fit.f[0] + fit.f[6] - 0.25F * fit.f[9];
    return fit;
}
