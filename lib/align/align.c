/* The order of the search: the likeliest scale first, and costlier ways only while in doubt. */
#include "lib/align/align.h"

#include "lib/align/refine.h"
#include "lib/align/score.h"
#include "lib/align/seeds.h"
#include "lib/base/integer.h"
#include "lib/base/monitor.h"

#include <string.h>

#define SURE_SCORE 16
#define WHOLE_AGREEMENT 0.7F /* with less, part of the fit may have slipped a ridge */
#define PERIOD_DOUBT 0.15    /* between impressions, as a logarithm */
#define SAME_PLACE 0.4F      /* in ridge periods */

enum {
    FEW_MINUTIAE = 8
};

typedef struct {
    rdz_pair pair;
    rdz_fit best;
    rdz_point anchor; /* from which it was tracked */
} search;

/* Whether tracking a seed would only find a fit again. */
static bool lies_on(const rdz_pair *pair, const rdz_seed *seed, const rdz_stretch *stretch)
{
    rdz_terms terms = rdz_terms_at(&pair->basis, seed->anchor);
    rdz_affine to_x = rdz_pose_affine(&seed->pose);
    rdz_point back = rdz_affine_apply(&to_x, rdz_stretch_place(stretch, &terms).at);
    return hypotf(back.x - seed->anchor.x, back.y - seed->anchor.y) <
           SAME_PLACE * pair->x->map.period;
}

static bool settled(const search *state)
{
    return state->best.score >= SURE_SCORE && state->best.agreement >= WHOLE_AGREEMENT;
}

static void try_seed(search *state, const rdz_seed *seed)
{
    rdz_stretch stretch = rdz_track(&state->pair, seed);
    rdz_fit fit = rdz_judge(&state->pair, &stretch);
    if (fit.score > state->best.score) {
        state->best = fit;
        state->anchor = seed->anchor;
    }
}

/* A seed's rough angle and scales pull on the whole fit; those fitted since are truer. */
static void track_again(search *state)
{
    rdz_seed seed = {.pose = state->best.pose, .anchor = state->anchor};
    rdz_terms terms = rdz_terms_at(&state->pair.basis, seed.anchor);
    rdz_pose_pin(&seed.pose, rdz_stretch_place(&state->best.stretch, &terms).at, seed.anchor);
    try_seed(state, &seed);
}

/* Ranks the seeds by the ridges near each, and tracks the best few to the end. */
static void verify(search *state, const rdz_seeds *seeds, int most_tracks)
{
    rdz_seeds ranked = {.capacity = RDZ_MAX_SEEDS};
    for (int i = 0; i < seeds->count; i++) {
        rdz_seed seed = seeds->at[i];
        seed.merit = 4 * seed.merit + rdz_track_nearby(&state->pair, &seed);
        rdz_seeds_offer(&ranked, &seed);
    }
    for (int i = 0; i < ranked.count && most_tracks; i++) {
        if (settled(state) && lies_on(&state->pair, &ranked.at[i], &state->best.stretch))
            continue;
        most_tracks--;
        try_seed(state, &ranked.at[i]);
    }
}

/* By the resolutions, or else 1, unless the ridge periods say otherwise. */
static ridgez_pose expected_scale(const ridgez_print *x, const ridgez_print *y)
{
    double same = (double)y->map.window.reduction / x->map.window.reduction;
    double by_period = x->map.period / y->map.period;
    if (x->ppi_x > 0 && y->ppi_x > 0) {
        double scale_x = same * x->ppi_x / y->ppi_x, scale_y = same * x->ppi_y / y->ppi_y;
        if (fabs(log(sqrt(scale_x * scale_y) / by_period)) < PERIOD_DOUBT &&
            fabs(log(scale_x / scale_y)) < 1)
            return (ridgez_pose){.scale_x = scale_x, .scale_y = scale_y};
    }
    double scale = fabs(log(same / by_period)) < 1.5 * PERIOD_DOUBT ? same : by_period;
    return (ridgez_pose){.scale_x = scale, .scale_y = scale};
}

static void search_at_scale(search *state, const ridgez_pose *scale, bool quick)
{
    const rdz_pair *pair = &state->pair;
    rdz_seeds seeds = {.capacity = quick ? 8 : 24};
    rdz_seed_by_minutiae(pair, scale->scale_x, scale->scale_y, &seeds);
    verify(state, &seeds, quick ? 2 : 4);
    bool few = rdz_min(pair->x->minutiae.count, pair->y->minutiae.count) < FEW_MINUTIAE;
    if (state->best.score >= SURE_SCORE || (quick && !few))
        return;
    seeds = (rdz_seeds){.capacity = few && !quick ? 80 : 12};
    rdz_seed_by_ridges(pair, scale->scale_x, scale->scale_y, &seeds);
    verify(state, &seeds, seeds.capacity / 6);
}

static ridgez_status polish(search *state)
{
    rdz_stretch stretch = state->best.stretch;
    ridgez_status status = rdz_refine_stretch(&state->pair, &stretch);
    rdz_fit fit = rdz_judge(&state->pair, &stretch);
    if (isfinite(fit.score))
        state->best = fit;
    return status;
}

static ridgez_status find_best(search *state, bool quick)
{
    ridgez_pose scale = expected_scale(state->pair.x, state->pair.y);
    state->best = (rdz_fit){-INFINITY, 0, scale, rdz_pose_stretch(&state->pair.basis, &scale)};
    search_at_scale(state, &scale, quick);
    if (quick)
        return RIDGEZ_OK;
    if (!settled(state)) {
        rdz_seeds seeds = {.capacity = RDZ_MAX_SEEDS};
        ridgez_status status = rdz_seed_by_likelihood(&state->pair, &seeds);
        if (status)
            return status;
        verify(state, &seeds, 4);
    }
    track_again(state);
    return polish(state);
}

static void report(const search *state, ridgez_alignment *alignment)
{
    const ridgez_print *x = state->pair.x, *y = state->pair.y;
    const ridgez_pose *pose = &state->best.pose;
    rdz_affine whole =
        rdz_affine_chain(rdz_affine_invert(rdz_print_frame(y)), rdz_pose_affine(pose));
    whole = rdz_affine_chain(whole, rdz_print_frame(x));
    double reduced = (double)x->map.window.reduction / y->map.window.reduction;
    alignment->pose = (ridgez_pose){pose->angle, pose->scale_x * reduced, pose->scale_y * reduced,
                                    whole.m[2], whole.m[5]};
    memcpy(alignment->matrix, whole.m, sizeof whole.m);
    memcpy(alignment->stretch, &state->best.stretch, sizeof alignment->stretch);
    alignment->score = fmaxf(state->best.score, 0);
    alignment->aligned = alignment->score >= RIDGEZ_ALIGNED_SCORE;
    if (!alignment->aligned)
        alignment->reason = "no pose makes enough of the ridges agree";
}

static const char *obstacle(const ridgez_print *x, const ridgez_print *y)
{
    if (!x->map.points)
        return y->map.points ? "X is blank: it shows no ridges"
                             : "X and Y are blank: they show no ridges";
    if (!y->map.points)
        return "Y is blank: it shows no ridges";
    if (!rdz_print_usable(x))
        return "X shows too little of a finger";
    return rdz_print_usable(y) ? NULL : "Y shows too little of a finger";
}

static ridgez_status align(const ridgez_print *x, const ridgez_print *y, bool quick,
                           ridgez_alignment *alignment)
{
    *alignment = (ridgez_alignment){.reason = obstacle(x, y),
                                    .pose = {.scale_x = 1, .scale_y = 1},
                                    .matrix = {1, 0, 0, 0, 1, 0}};
    if (alignment->reason)
        return RIDGEZ_OK;
    search state = {0};
    ridgez_status status = rdz_pair_init(&state.pair, x, y);
    if (!status)
        status = find_best(&state, quick);
    if (!status)
        report(&state, alignment);
    rdz_pair_free(&state.pair);
    return status;
}

ridgez_status ridgez_align(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_monitor *monitor, ridgez_alignment *alignment)
{
    if (alignment)
        *alignment = (ridgez_alignment){0};
    if (!x || !y || !alignment)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_progress(monitor, "aligning", 0, 1);
    return status ? status : align(x, y, false, alignment);
}

ridgez_status rdz_align_quickly(const ridgez_print *x, const ridgez_print *y,
                                ridgez_alignment *alignment)
{
    return align(x, y, true, alignment);
}
