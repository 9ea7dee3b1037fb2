/* Decides which seeds to try, and in which order. The three plans are at the end of the file.
 * A small print has a plan of its own, in search_small.c.
 *
 * Tracking a seed over the whole print is costly, and most seeds are wrong. So each source of seeds
 * gets a budget: its best seeds are tracked over a few blocks, and only the best of those are
 * tracked to the end and scored. The three sources are taken from the cheapest up, and each is used
 * only if those before it leave doubt.
 *
 * The search also finds the pair's polarity: whether the ridges are ink in both prints, or one
 * print is a negative. It starts with the polarity that the backgrounds suggest, and checks the
 * other at the end.
 *
 * None of the constants is part of the format. They were chosen on real prints. */
#include "lib/align/search.h"

#include "lib/align/refine/refine.h"
#include "lib/align/seed/seeds.h"
#include "lib/base/integer.h"
#include "lib/base/monitor.h"

#define SURE_SCORE 16        /* three times what non-mates reach */
#define WHOLE_AGREEMENT 0.7F /* with less, a part of the fit may have slipped by a ridge */
#define SAME_RIDGE 0.4F      /* points closer than so many ridge periods are on the same ridge */

#define POLARITY_COST 1       /* is taken off the score of a fit with the unexpected polarity */
#define SURE_DETAIL 0.2F      /* pores and edges correlate this well only in the right polarity */
#define LEAST_SCORE_TO_FLIP 2 /* below this, the other polarity would not align either */

/* The ratio of two prints' ridge periods tells their scale only roughly. A scale from the
 * resolution tags, or from assuming equal resolutions, is believed if its logarithm is this near
 * the ratio's. */
#define TAGS_TOLERANCE 0.15
#define EQUAL_TOLERANCE 0.225
#define MAX_TAG_ASPECT 2.7 /* tags that scale one axis so much more than the other are wrong */

#define NEAR_START 3 /* in ridge periods: how far a seed may lie from a pose that is given */
#define NEAR_START_ANGLE 0.35 /* the same for its angle: 20 degrees */

enum {
    START_GRID = 10, /* a given pose is tried at so many anchors along each side of X */
    FEW_MINUTIAE = 8 /* a print with fewer can be found only by its ridges */
};

/* The work that is spent on one source of seeds. */
typedef struct {
    int seeds;            /* so many are tracked near their anchors, which gives their priority */
    int tracks;           /* the best so many of those are tracked to the end and scored */
    float least_priority; /* but none with a lower priority than this */
} seed_budget;

/* Budgets four times as large align under 1% more of the hardest mates. */
static const seed_budget MINUTIAE = {32, 4, -INFINITY};
static const seed_budget MINUTIAE_IN_OTHER_POLARITY = {12, 2, -INFINITY};
static const seed_budget RIDGES = {20, 2, -INFINITY};
static const seed_budget RIDGES_WITHOUT_MINUTIAE = {RDZ_MAX_SEEDS, 16, -INFINITY};
static const seed_budget OTHER_SCALES = {RDZ_MAX_SEEDS, 4, -INFINITY};
static const seed_budget FROM_START = {RDZ_MAX_SEEDS, 4, -INFINITY};
/* Five in six pairs of non-mates have no seed of this priority, and so end early. */
static const seed_budget QUICK_MINUTIAE = {8, 2, 6.5F};
static const seed_budget QUICK_RIDGES = {15, 2, -INFINITY};

typedef struct {
    const ridgez_print *x, *y;
    rdz_scales expected_scales;
    bool expect_negated;
    double max_angle;
    rdz_stretch_fit best; /* its score is -INFINITY until a seed has been tracked */
    rdz_point anchor;     /* from which the best fit was tracked */
} search_state;

rdz_scales rdz_expected_scales(const ridgez_print *x, const ridgez_print *y, double leeway)
{
    double if_equal = (double)y->map.window.reduction / x->map.window.reduction;
    double by_periods = x->map.period / y->map.period;
    if (x->ppi_x > 0 && y->ppi_x > 0) {
        rdz_scales by_tags = {if_equal * x->ppi_x / y->ppi_x, if_equal * x->ppi_y / y->ppi_y};
        double mean = sqrt(by_tags.x * by_tags.y);
        double aspect = fmax(by_tags.x / by_tags.y, by_tags.y / by_tags.x);
        if (fabs(log(mean / by_periods)) < TAGS_TOLERANCE + leeway && aspect < MAX_TAG_ASPECT)
            return by_tags;
    }
    if (fabs(log(if_equal / by_periods)) < EQUAL_TOLERANCE + leeway)
        return (rdz_scales){if_equal, if_equal};
    return (rdz_scales){by_periods, by_periods};
}

/* Whether the prints are surely mates. */
static bool is_sure(const search_state *search)
{
    return search->best.score >= SURE_SCORE;
}

/* Whether the best fit is also right all over, so that no other can be much better. */
static bool is_settled(const search_state *search)
{
    return is_sure(search) && search->best.agreement >= WHOLE_AGREEMENT;
}

static bool has_few_minutiae(const search_state *search)
{
    return rdz_min(search->x->minutiae.count, search->y->minutiae.count) < FEW_MINUTIAE;
}

/* The point of Y to which the best fit takes a point of X. */
static rdz_point best_in_y(const search_state *search, rdz_point in_x)
{
    return rdz_stretch_at(&search->x->basis, &search->best.stretch, in_x).at;
}

/* Whether tracking a seed would only find the best fit again. */
static bool repeats_best(const search_state *search, const rdz_seed *seed)
{
    rdz_affine to_x = rdz_pose_affine(&seed->pose);
    rdz_point back_in_x = rdz_affine_apply(&to_x, best_in_y(search, seed->anchor));
    rdz_point gap = rdz_point_minus(back_in_x, seed->anchor);
    return seed->negated == search->best.negated &&
           hypotf(gap.x, gap.y) < SAME_RIDGE * search->x->map.period;
}

static rdz_stretch_fit score(const search_state *search, const rdz_stretch *stretch, bool negated)
{
    rdz_stretch_fit fit = rdz_score_stretch(search->x, search->y, stretch, negated);
    if (negated != search->expect_negated)
        fit.score -= POLARITY_COST;
    return fit;
}

/* Tracks a seed to the end, scores it, and keeps the fit if it is the best so far. */
static void try_seed(search_state *search, const rdz_seed *seed)
{
    rdz_stretch stretch = rdz_track(search->x, search->y, seed);
    rdz_stretch_fit fit = score(search, &stretch, seed->negated);
    if (fit.score > search->best.score && rdz_angle_is_within(fit.pose.angle, search->max_angle)) {
        search->best = fit;
        search->anchor = seed->anchor;
    }
}

/* Orders the seeds by priority, and tries the first few. */
static void try_seeds(search_state *search, const rdz_seeds *seeds, bool negated,
                      seed_budget budget)
{
    rdz_seeds by_priority = {.capacity = RDZ_MAX_SEEDS};
    rdz_prioritize_seeds(search->x, search->y, seeds, negated, &by_priority);
    int tracked = 0;
    for (int i = 0; i < by_priority.count && tracked < budget.tracks; i++) {
        const rdz_seed *seed = &by_priority.list[i];
        if (seed->merit < budget.least_priority)
            break;
        if (is_settled(search) && repeats_best(search, seed))
            continue;
        try_seed(search, seed);
        tracked++;
    }
}

static ridgez_status try_minutiae(search_state *search, bool negated, seed_budget budget)
{
    rdz_seeds seeds = {.capacity = budget.seeds, .max_angle = search->max_angle};
    ridgez_status status =
        rdz_seed_by_minutiae(search->x, search->y, search->expected_scales, &seeds);
    if (!status)
        try_seeds(search, &seeds, negated, budget);
    return status;
}

static void try_ridges(search_state *search, seed_budget budget)
{
    rdz_seeds seeds = {.capacity = budget.seeds, .max_angle = search->max_angle};
    rdz_seed_by_ridges(search->x, search->y, search->expected_scales, &seeds);
    try_seeds(search, &seeds, search->expect_negated, budget);
}

static ridgez_status try_other_scales(search_state *search, seed_budget budget)
{
    rdz_seeds seeds = {.capacity = budget.seeds, .max_angle = search->max_angle};
    ridgez_status status = rdz_seed_by_likelihood(search->x, search->y, &seeds);
    bool negated = is_sure(search) ? search->best.negated : search->expect_negated;
    if (!status)
        try_seeds(search, &seeds, negated, budget);
    return status;
}

/* Makes a seed with the best fit's angle, scales, polarity and anchor. The seed lays its anchor on
 * the point of Y where the best fit puts `in_x`. */
static rdz_seed seed_from_best(const search_state *search, rdz_point in_x)
{
    rdz_seed seed = {
        .pose = search->best.pose, .anchor = search->anchor, .negated = search->best.negated};
    rdz_pose_pin(&seed.pose, best_in_y(search, in_x), seed.anchor);
    return seed;
}

/* The rough angle and scales of a seed bias its whole fit. This tracks the best fit once more, from
 * the better ones that have been fitted since. */
static void track_best_again(search_state *search)
{
    rdz_seed seed = seed_from_best(search, search->anchor);
    try_seed(search, &seed);
}

/* A print also fits its mate in the wrong polarity, half a period off, with each ridge in a valley.
 * If the best fit is of that kind, the right one lies half a period to either side. */
static void try_other_polarity(search_state *search)
{
    if (search->best.detail >= SURE_DETAIL || search->best.score < LEAST_SCORE_TO_FLIP)
        return;
    const rdz_ridge_map *map = &search->x->map;
    int normal = rdz_normal(rdz_ridge_at(map, search->anchor));
    float half_period = map->period / 2;
    /* Both seeds are made first, since trying one may replace the best fit. */
    rdz_seed seeds[] = {
        seed_from_best(search, rdz_point_towards(search->anchor, normal, half_period)),
        seed_from_best(search, rdz_point_towards(search->anchor, normal, -half_period))};
    for (size_t i = 0; i < RDZ_COUNT(seeds); i++) {
        seeds[i].negated = !seeds[i].negated;
        try_seed(search, &seeds[i]);
    }
}

/* The refined stretch is the more accurate, so it replaces the best even if it scores less. */
static ridgez_status refine_best(search_state *search)
{
    rdz_stretch stretch = search->best.stretch;
    bool negated = search->best.negated;
    ridgez_status status =
        rdz_refine_stretch(search->x, search->y, negated, RDZ_STRETCH_TERMS, &stretch);
    if (status)
        return status;
    rdz_stretch_fit fit = score(search, &stretch, negated);
    if (isfinite(fit.score) && rdz_angle_is_within(fit.pose.angle, search->max_angle))
        search->best = fit;
    return RIDGEZ_OK;
}

/* Improves the best fit, if there is one. */
static ridgez_status finish(search_state *search)
{
    if (!isfinite(search->best.score))
        return RIDGEZ_OK;
    track_best_again(search);
    try_other_polarity(search);
    /* A fit in the wrong polarity may have won only because it was tracked from a better seed. The
     * expected polarity therefore gets one more try, from that fit. */
    if (search->best.negated != search->expect_negated)
        try_other_polarity(search);
    return refine_best(search);
}

static bool is_near(const search_state *search, const rdz_seed *seed, const ridgez_pose *start)
{
    rdz_affine to_y = rdz_affine_invert(rdz_pose_affine(&seed->pose));
    rdz_affine there_and_back = rdz_affine_chain(to_y, rdz_pose_affine(start));
    rdz_point gap = rdz_point_minus(rdz_affine_apply(&there_and_back, seed->anchor), seed->anchor);
    return hypotf(gap.x, gap.y) < NEAR_START * search->x->map.period &&
           rdz_angle_is_within(seed->pose.angle - start->angle, NEAR_START_ANGLE);
}

/* A pose is right only in some parts of a print, so it is a seed at each anchor of a grid. It may
 * be a ridge off everywhere, so the seeds from minutiae count too if they are near it. */
static ridgez_status search_from(search_state *search, const ridgez_pose *start)
{
    rdz_seeds by_minutiae = {.capacity = MINUTIAE.seeds};
    rdz_scales scales = {start->scale_x, start->scale_y};
    ridgez_status status = rdz_seed_by_minutiae(search->x, search->y, scales, &by_minutiae);
    if (status)
        return status;
    rdz_seeds seeds = {.capacity = FROM_START.seeds};
    for (int i = 0; i < by_minutiae.count; i++)
        if (is_near(search, &by_minutiae.list[i], start))
            rdz_seeds_offer(&seeds, &by_minutiae.list[i]);
    const rdz_ridge_map *map = &search->x->map;
    for (int row = 0; row < START_GRID; row++) {
        for (int column = 0; column < START_GRID; column++) {
            rdz_point anchor = {((float)column + 0.5F) * (float)map->window.width / START_GRID,
                                ((float)row + 0.5F) * (float)map->window.height / START_GRID};
            if (rdz_on_finger(map, anchor))
                rdz_seeds_offer(&seeds, &(rdz_seed){.pose = *start, .anchor = anchor});
        }
    }
    try_seeds(search, &seeds, search->expect_negated, FROM_START);
    if (!is_sure(search))
        try_seeds(search, &seeds, !search->expect_negated, FROM_START);
    return finish(search);
}

static ridgez_status search_quickly(search_state *search)
{
    ridgez_status status = try_minutiae(search, search->expect_negated, QUICK_MINUTIAE);
    if (status)
        return status;
    if (!is_sure(search) && has_few_minutiae(search))
        try_ridges(search, QUICK_RIDGES);
    if (search->best.score >= RIDGEZ_ALIGNED_SCORE)
        try_other_polarity(search);
    return RIDGEZ_OK;
}

static ridgez_status search_thoroughly(search_state *search, const ridgez_monitor *monitor)
{
    /* First, seeds at the expected scale. */
    ridgez_status status = rdz_progress(monitor, "aligning", 0, 2);
    if (!status)
        status = try_minutiae(search, search->expect_negated, MINUTIAE);
    if (!status && !is_sure(search))
        status = try_minutiae(search, !search->expect_negated, MINUTIAE_IN_OTHER_POLARITY);
    if (status)
        return status;
    if (!is_sure(search))
        try_ridges(search, has_few_minutiae(search) ? RIDGES_WITHOUT_MINUTIAE : RIDGES);

    /* Then, seeds at any scale. */
    status = rdz_progress(monitor, "aligning", 1, 2);
    if (!status && !is_settled(search))
        status = try_other_scales(search, OTHER_SCALES);
    return status ? status : finish(search);
}

ridgez_status rdz_search_fit(const ridgez_print *x, const ridgez_print *y,
                             const rdz_search_options *options, rdz_stretch_fit *fit)
{
    bool is_quick = options->effort == RDZ_SEARCH_QUICK;
    if (!is_quick && !options->start && rdz_print_is_small(x))
        return rdz_search_small(x, y, options, fit);
    /* A negative has a dark background. A print that fills its frame shows no background, so this
     * guess may be wrong. */
    bool expect_negated = x->map.dark_background != y->map.dark_background;
    search_state search = {.x = x,
                           .y = y,
                           .expected_scales = rdz_expected_scales(x, y, 0),
                           .expect_negated = expect_negated,
                           .max_angle = options->max_angle,
                           .best = {.score = -INFINITY}};
    ridgez_status status;
    if (options->start)
        status = search_from(&search, options->start);
    else if (is_quick)
        status = search_quickly(&search);
    else
        status = search_thoroughly(&search, options->monitor);
    *fit = search.best;
    return status;
}
