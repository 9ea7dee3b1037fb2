/* Aligning two prints: the order of the search.
 *
 * Skin stretches by more than the width of a ridge, so no pose lays one whole impression on
 * another. The search therefore has three steps:
 *
 *   1. Find seeds: poses that may be right near one point, the anchor (seeds.h).
 *   2. Track a seed: grow from its anchor a stretch, an elastic map from X to Y (track.h).
 *   3. Score the stretch (score.h). A stretch with its score is a fit, and the best fit wins.
 *
 * There are three sources of seeds, and each is used only if the cheaper ones leave doubt. The best
 * fit is then tried in the other polarity, and refined on the pixels (refine.h). Copies are seen
 * before the search if they fill the same frame, and otherwise after it (copy.h).
 *
 * Mates are impressions of one finger, and strangers those of two. A pair's polarity is whether
 * ridges are ink in both, or one is a negative. Until the result is reported, all places are in the
 * pixels of the prints' windows (print.h). */
#include "lib/align/align.h"

#include "lib/align/copy.h"
#include "lib/align/refine.h"
#include "lib/align/score.h"
#include "lib/align/seeds.h"
#include "lib/base/integer.h"
#include "lib/base/monitor.h"

#include <string.h>

/* None of these constants is part of the format. They were chosen on real prints. */

#define SURE_SCORE 16        /* three times what strangers reach */
#define WHOLE_AGREEMENT 0.7F /* with less, part of a fit may have slipped by a ridge */
#define SAME_PLACE 0.4F      /* in ridge periods: nearer than this is on the same ridge */

#define POLARITY_COST 1  /* off the score of a fit whose polarity is not the one expected */
#define SURE_DETAIL 0.2F /* pores and edges correlate so well only in the right polarity */
#define HOPELESS_SCORE 2 /* below this, the other polarity would not align either */

/* The ratio of two prints' ridge periods tells their scale only roughly. These are how far it may
 * be, as a logarithm, from what the resolution tags say, and from equal resolutions, before they
 * are disbelieved. */
#define TAGS_TOLERANCE 0.15
#define EQUAL_TOLERANCE 0.225
#define MAX_TAG_ASPECT 2.7 /* tags that scale one axis by so much more than the other are wrong */

#define REVERSE_RATIO 2 /* if x's window is so many times y's, the search runs from y to x */

/* A seed's rank is its merit times this, plus the result of tracking it near its anchor. The two
 * then count about alike. */
#define MERIT_WEIGHT 4

enum {
    FEW_MINUTIAE = 8 /* with fewer, only its ridges can find a print */
};

/* How hard a source of seeds is worked. */
typedef struct {
    int seeds;        /* so many are ranked */
    int tracks;       /* the best so many of those are tracked to the end and scored */
    float least_rank; /* but none that ranks below this */
} budget;

/* With four times these, under 1% more of the hardest mates align. */
static const budget MINUTIAE = {32, 4, -INFINITY};
static const budget MINUTIAE_IN_OTHER_POLARITY = {12, 2, -INFINITY};
static const budget RIDGES = {20, 2, -INFINITY};
static const budget RIDGES_ALONE = {RDZ_MAX_SEEDS, 16, -INFINITY};
static const budget OTHER_SCALES = {RDZ_MAX_SEEDS, 4, -INFINITY};
/* Five strangers in six have no seed of this rank, and so are never tracked. */
static const budget QUICK_MINUTIAE = {8, 2, 6.5F};
static const budget QUICK_RIDGES = {15, 2, -INFINITY};

typedef struct {
    const ridgez_print *x, *y;
    const ridgez_monitor *monitor;
    ridgez_pose expected_scale; /* a pose that only scales */
    bool expect_negated;
    rdz_fit best;     /* its score is -INFINITY until a seed has been tracked */
    rdz_point anchor; /* from which the best was tracked */
} search;

/* From Y's window to X's. The resolution tags are believed if the ridge periods bear them out; else
 * equal resolutions, likewise; else the periods themselves. A window may be a reduced print. */
static ridgez_pose expected_scale(const ridgez_print *x, const ridgez_print *y)
{
    double equal = (double)y->map.window.reduction / x->map.window.reduction;
    double by_period = x->map.period / y->map.period;
    if (x->ppi_x > 0 && y->ppi_x > 0) {
        double scale_x = equal * x->ppi_x / y->ppi_x, scale_y = equal * x->ppi_y / y->ppi_y;
        if (fabs(log(sqrt(scale_x * scale_y) / by_period)) < TAGS_TOLERANCE &&
            fmax(scale_x / scale_y, scale_y / scale_x) < MAX_TAG_ASPECT)
            return (ridgez_pose){.scale_x = scale_x, .scale_y = scale_y};
    }
    double scale = fabs(log(equal / by_period)) < EQUAL_TOLERANCE ? equal : by_period;
    return (ridgez_pose){.scale_x = scale, .scale_y = scale};
}

static search start_search(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_monitor *monitor)
{
    search state = {.x = x, .y = y, .monitor = monitor, .expected_scale = expected_scale(x, y)};
    /* A negative has a dark ground. A print that fills its frame shows none, so this may be wrong.
     */
    state.expect_negated = x->map.dark_ground != y->map.dark_ground;
    state.best.score = -INFINITY;
    return state;
}

/* The prints are surely of one finger. */
static bool is_sure(const search *state)
{
    return state->best.score >= SURE_SCORE;
}

/* And the best fit is right all over, so that no other can be much better. */
static bool is_settled(const search *state)
{
    return is_sure(state) && state->best.agreement >= WHOLE_AGREEMENT;
}

/* Where the best fit takes a point of X. */
static rdz_point best_place(const search *state, rdz_point at)
{
    return rdz_stretch_place(&state->x->blocks, &state->best.stretch, at).at;
}

/* Whether tracking a seed would only find the best fit again. */
static bool repeats_best(const search *state, const rdz_seed *seed)
{
    rdz_affine to_x = rdz_pose_affine(&seed->pose);
    rdz_point back = rdz_affine_apply(&to_x, best_place(state, seed->anchor));
    return seed->negated == state->best.negated &&
           hypotf(back.x - seed->anchor.x, back.y - seed->anchor.y) <
               SAME_PLACE * state->x->map.period;
}

/* With the cost of an unexpected polarity. */
static rdz_fit score(const search *state, const rdz_stretch *stretch, bool negated)
{
    rdz_fit fit = rdz_score(state->x, state->y, stretch, negated);
    fit.score -= negated != state->expect_negated ? POLARITY_COST : 0;
    return fit;
}

/* Steps 2 and 3. */
static void try_seed(search *state, const rdz_seed *seed)
{
    rdz_stretch stretch = rdz_track(state->x, state->y, seed);
    rdz_fit fit = score(state, &stretch, seed->negated);
    if (fit.score > state->best.score) {
        state->best = fit;
        state->anchor = seed->anchor;
    }
}

/* Ranks seeds by the ridges near their anchors, and tracks the best few to the end. */
static void try_seeds(search *state, const rdz_seeds *seeds, bool negated, budget work)
{
    rdz_seeds ranked = {.capacity = RDZ_MAX_SEEDS};
    for (int i = 0; i < seeds->count; i++) {
        rdz_seed seed = seeds->at[i];
        seed.negated = negated;
        seed.merit = MERIT_WEIGHT * seed.merit + rdz_track_nearby(state->x, state->y, &seed);
        if (seed.merit >= work.least_rank)
            rdz_seeds_offer(&ranked, &seed);
    }
    for (int i = 0; i < ranked.count && work.tracks; i++) {
        if (is_settled(state) && repeats_best(state, &ranked.at[i]))
            continue;
        work.tracks--;
        try_seed(state, &ranked.at[i]);
    }
}

static ridgez_status try_minutiae(search *state, bool negated, budget work)
{
    rdz_seeds seeds = {.capacity = work.seeds};
    ridgez_status status = rdz_seed_by_minutiae(state->x, state->y, state->expected_scale.scale_x,
                                                state->expected_scale.scale_y, &seeds);
    try_seeds(state, &seeds, negated, work);
    return status;
}

static void try_ridges(search *state, budget work)
{
    rdz_seeds seeds = {.capacity = work.seeds};
    rdz_seed_by_ridges(state->x, state->y, state->expected_scale.scale_x,
                       state->expected_scale.scale_y, &seeds);
    try_seeds(state, &seeds, state->expect_negated, work);
}

static ridgez_status try_other_scales(search *state, budget work)
{
    rdz_seeds seeds = {.capacity = work.seeds};
    ridgez_status status = rdz_seed_by_likelihood(state->x, state->y, &seeds);
    try_seeds(state, &seeds, is_sure(state) ? state->best.negated : state->expect_negated, work);
    return status;
}

/* A seed with the best fit's angle, scales and anchor. It lays the anchor on the point of Y that
 * the best fit gives for `at`. */
static rdz_seed seed_from_best(const search *state, rdz_point at)
{
    rdz_seed seed = {
        .pose = state->best.pose, .anchor = state->anchor, .negated = state->best.negated};
    rdz_pose_pin(&seed.pose, best_place(state, at), seed.anchor);
    return seed;
}

/* A print also fits its mate's negative, half a ridge off, with each ridge in a valley. So a fit
 * may be such a one, and the right fit half a ridge to either side of it. */
static void try_other_polarity(search *state)
{
    if (state->best.detail >= SURE_DETAIL || state->best.score < HOPELESS_SCORE)
        return;
    const rdz_ridge_map *map = &state->x->map;
    rdz_point at = state->anchor;
    int normal = rdz_normal(rdz_ridge_at(map, at.x, at.y));
    rdz_point half = {map->period / 2 * rdz_turn_cosine(normal),
                      map->period / 2 * rdz_turn_sine(normal)};
    rdz_seed sides[] = {seed_from_best(state, (rdz_point){at.x + half.x, at.y + half.y}),
                        seed_from_best(state, (rdz_point){at.x - half.x, at.y - half.y})};
    for (size_t i = 0; i < RDZ_COUNT(sides); i++) {
        sides[i].negated = !sides[i].negated;
        try_seed(state, &sides[i]);
    }
}

/* A seed's rough angle and scales pull on the whole fit; those fitted since are truer. */
static void track_again(search *state)
{
    rdz_seed seed = seed_from_best(state, state->anchor);
    try_seed(state, &seed);
}

/* The refined stretch is the truer one, so it stands even if it scores a little less. */
static ridgez_status refine(search *state)
{
    rdz_stretch stretch = state->best.stretch;
    ridgez_status status = rdz_refine_stretch(state->x, state->y, state->best.negated, &stretch);
    rdz_fit fit = score(state, &stretch, state->best.negated);
    if (isfinite(fit.score))
        state->best = fit;
    return status;
}

static bool has_few_minutiae(const search *state)
{
    return rdz_min(state->x->minutiae.count, state->y->minutiae.count) < FEW_MINUTIAE;
}

static ridgez_status search_quickly(search *state)
{
    ridgez_status status = try_minutiae(state, state->expect_negated, QUICK_MINUTIAE);
    if (!is_sure(state) && has_few_minutiae(state))
        try_ridges(state, QUICK_RIDGES);
    if (state->best.score >= RIDGEZ_ALIGNED_SCORE)
        try_other_polarity(state);
    return status;
}

static ridgez_status search_thoroughly(search *state)
{
    ridgez_status status = rdz_progress(state->monitor, "aligning", 0, 2);
    if (!status)
        status = try_minutiae(state, state->expect_negated, MINUTIAE);
    if (!status && !is_sure(state))
        status = try_minutiae(state, !state->expect_negated, MINUTIAE_IN_OTHER_POLARITY);
    if (!status && !is_sure(state))
        try_ridges(state, has_few_minutiae(state) ? RIDGES_ALONE : RIDGES);
    if (!status)
        status = rdz_progress(state->monitor, "aligning", 1, 2);
    if (!status && !is_settled(state))
        status = try_other_scales(state, OTHER_SCALES);
    if (status || !isfinite(state->best.score))
        return status;
    track_again(state);
    try_other_polarity(state);
    /* A fit in the wrong polarity can win by being tracked better. Then so can the right one. */
    if (state->best.negated != state->expect_negated)
        try_other_polarity(state);
    return refine(state);
}

/* Restates the best fit in the pixels of the bitmaps. With `reversed`, the search's X is the
 * caller's y. */
static void report(const search *state, bool reversed, ridgez_alignment *alignment)
{
    const rdz_fit *best = &state->best;
    if (!isfinite(best->score))
        return;
    const ridgez_print *x = reversed ? state->y : state->x, *y = reversed ? state->x : state->y;
    ridgez_pose pose = rdz_pose_fit(&best->pairs, reversed ? 0 : 1);
    /* From y's bitmap to its window, to x's window, to x's bitmap. */
    rdz_affine whole =
        rdz_affine_chain(rdz_affine_invert(rdz_print_frame(y)), rdz_pose_affine(&pose));
    whole = rdz_affine_chain(whole, rdz_print_frame(x));
    double reduced = (double)x->map.window.reduction / y->map.window.reduction;
    alignment->pose = (ridgez_pose){pose.angle, pose.scale_x * reduced, pose.scale_y * reduced,
                                    whole.m[2], whole.m[5]};
    memcpy(alignment->matrix, whole.m, sizeof whole.m);
    memcpy(alignment->stretch, &best->stretch, sizeof alignment->stretch);
    alignment->rigid = false;
    alignment->reversed = reversed;
    alignment->negated = best->negated;
    alignment->score = fmaxf(best->score, 0);
}

/* A copy is aligned whatever it shows. If that is a finger, it scores as any other fit would. */
static double score_of_copy(const ridgez_print *x, const ridgez_print *y,
                            const ridgez_alignment *alignment)
{
    if (!x->usable || !y->usable)
        return RIDGEZ_ALIGNED_SCORE;
    rdz_affine to_x = rdz_affine_invert(rdz_mapping_of(x, y, alignment).to_y);
    rdz_stretch stretch = rdz_affine_stretch(&x->blocks, to_x);
    return fmaxf(rdz_score(x, y, &stretch, alignment->negated).score, RIDGEZ_ALIGNED_SCORE);
}

static const char *why_not_aligned(const ridgez_print *x, const ridgez_print *y)
{
    if (!x->map.points)
        return y->map.points ? "X is blank: it shows no ridges"
                             : "X and Y are blank: they show no ridges";
    if (!y->map.points)
        return "Y is blank: it shows no ridges";
    if (!x->usable)
        return "X shows too little of a finger";
    return y->usable ? "no pose makes enough of the ridges agree"
                     : "Y shows too little of a finger";
}

/* The size of a window. */
static float square_periods(const ridgez_print *print)
{
    const rdz_window *window = &print->map.window;
    return (float)(window->width * window->height) / (print->map.period * print->map.period);
}

static ridgez_status align(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_monitor *monitor, ridgez_status (*strategy)(search *),
                           ridgez_alignment *alignment)
{
    /* Where nothing is found, the pose is the identity. */
    ridgez_alignment found = {
        .rigid = true, .pose = {.scale_x = 1, .scale_y = 1}, .matrix = {1, 0, 0, 0, 1, 0}};
    if (rdz_find_copy(&x->bitmap, &y->bitmap, &found)) {
        found.score = score_of_copy(x, y, &found);
    } else if (x->usable && y->usable) {
        /* A stretch spreads its few terms over all of the print that it starts from. So a slap is
         * searched from its finger, whichever of them is x. */
        bool reversed = square_periods(x) > REVERSE_RATIO * square_periods(y);
        search state = reversed ? start_search(y, x, monitor) : start_search(x, y, monitor);
        ridgez_status status = strategy(&state);
        if (status)
            return status;
        report(&state, reversed, &found);
        if (found.score >= RIDGEZ_ALIGNED_SCORE)
            rdz_snap_to_pixels(x, y, &found);
    }
    found.aligned = found.score >= RIDGEZ_ALIGNED_SCORE;
    found.reason = found.aligned ? NULL : why_not_aligned(x, y);
    *alignment = found;
    return RIDGEZ_OK;
}

ridgez_status ridgez_align(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_monitor *monitor, ridgez_alignment *alignment)
{
    if (alignment)
        *alignment = (ridgez_alignment){0};
    if (!x || !y || !alignment)
        return RIDGEZ_ERROR_ARGUMENT;
    return align(x, y, monitor, search_thoroughly, alignment);
}

ridgez_status rdz_align_quickly(const ridgez_print *x, const ridgez_print *y,
                                ridgez_alignment *alignment)
{
    *alignment = (ridgez_alignment){0};
    return align(x, y, NULL, search_quickly, alignment);
}

void rdz_alignment_reverse(ridgez_alignment *alignment)
{
    rdz_affine inverse = rdz_affine_invert(rdz_affine_of(alignment->matrix));
    memcpy(alignment->matrix, inverse.m, sizeof inverse.m);
    alignment->pose = rdz_affine_pose(&inverse);
    alignment->reversed = !alignment->reversed;
}
