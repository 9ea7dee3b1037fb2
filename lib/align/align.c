/* The order of the search: likely scales first, and costlier ways only while in doubt. */
#include "lib/align/align.h"

#include "lib/align/score.h"
#include "lib/align/seeds.h"
#include "lib/base/integer.h"

#include <string.h>

#define ALIGNED_SCORE 8
#define SURE_SCORE 16

typedef struct {
    rdz_pair pair;
    rdz_fit best;
} search;

/* Whether tracking a seed would only find a fit again. */
static bool lies_on(const rdz_pair *pair, const rdz_seed *seed, const rdz_stretch *stretch)
{
    rdz_terms terms = rdz_terms_at(&pair->basis, seed->anchor);
    rdz_affine to_x = rdz_pose_affine(&seed->pose);
    rdz_point back = rdz_affine_apply(&to_x, rdz_stretch_place(stretch, &terms).at);
    return hypotf(back.x - seed->anchor.x, back.y - seed->anchor.y) < 0.4F * pair->x->map.period;
}

static void verify(search *state, const rdz_seeds *seeds, int most_tracks)
{
    rdz_seeds ranked = {.capacity = RDZ_MAX_SEEDS};
    for (int i = 0; i < seeds->count; i++) {
        rdz_seed seed = seeds->at[i];
        seed.merit = 4 * seed.merit + rdz_track_nearby(&state->pair, &seed);
        rdz_seeds_offer(&ranked, &seed);
    }
    for (int i = 0; i < ranked.count && most_tracks; i++) {
        if (state->best.score > SURE_SCORE &&
            lies_on(&state->pair, &ranked.at[i], &state->best.stretch))
            continue;
        most_tracks--;
        rdz_stretch stretch = rdz_track(&state->pair, &ranked.at[i]);
        rdz_fit fit = rdz_judge(&state->pair, &stretch);
        if (fit.score > state->best.score)
            state->best = fit;
    }
}

static void report(const search *state, rdz_alignment *alignment)
{
    const rdz_print *x = state->pair.x, *y = state->pair.y;
    rdz_affine whole =
        rdz_affine_chain(rdz_affine_invert(rdz_print_frame(y)), rdz_pose_affine(&state->best.pose));
    whole = rdz_affine_chain(whole, rdz_print_frame(x));
    double reduced = (double)x->map.window.reduction / y->map.window.reduction;
    const rdz_pose *pose = &state->best.pose;
    alignment->pose = (rdz_pose){pose->angle, pose->scale_x * reduced, pose->scale_y * reduced,
                                 whole.m[2], whole.m[5]};
    memcpy(alignment->matrix, whole.m, sizeof whole.m);
    memcpy(alignment->stretch, &state->best.stretch, sizeof alignment->stretch);
    alignment->score = state->best.score;
    alignment->aligned = alignment->score >= ALIGNED_SCORE;
    alignment->reason = alignment->aligned ? NULL : "the ridges agree in no pose";
}

ridgez_status rdz_align(const rdz_print *x, const rdz_print *y, rdz_align_effort effort,
                        rdz_alignment *alignment)
{
    *alignment =
        (rdz_alignment){.pose = {.scale_x = 1, .scale_y = 1}, .matrix = {1, 0, 0, 0, 1, 0}};
    if (!x->map.points || !y->map.points) {
        alignment->reason = x->map.points ? "Y shows no ridges" : "X shows no ridges";
        return RIDGEZ_OK;
    }
    search state = {.best.score = -INFINITY};
    ridgez_status status = rdz_pair_init(&state.pair, x, y);
    if (status)
        return status;
    rdz_seeds seeds = {.capacity = effort == RDZ_ALIGN_QUICK ? 8 : 32};
    double scale = (double)y->map.window.reduction / x->map.window.reduction;
    rdz_seed_by_minutiae(&state.pair, scale, scale, &seeds);
    if (!seeds.count)
        rdz_seeds_offer(&seeds, &(rdz_seed){.pose = {.scale_x = scale, .scale_y = scale}});
    verify(&state, &seeds, effort == RDZ_ALIGN_QUICK ? 2 : 5);
    report(&state, alignment);
    rdz_pair_free(&state.pair);
    return RIDGEZ_OK;
}
