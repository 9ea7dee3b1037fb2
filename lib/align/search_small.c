/* The search for a small print X, such as a patch of 52 pixels a side.
 *
 * A whole print proves its fit by its many minutiae and its wide field of ridges. A small one has
 * neither: its ridges fit any finger somewhere. The evidence lies in its pixels instead. So the
 * seeds come mostly from correlating those, and each seed is refined before it is scored, since
 * fine detail agrees only under an exact fit. That is affordable because X is small.
 *
 * A smudged print has little detail left, so a second pass takes its seeds from the ridges.
 *
 * None of the constants is part of the format. The weights of the score are rounded from a logistic
 * regression on crops of real prints, of 36 to 128 pixels a side and from three binarizers. */
#include "lib/align/search.h"

#include "lib/align/refine/refine.h"
#include "lib/base/integer.h"
#include "lib/base/monitor.h"

#define SMALL_AREA 200 /* in square ridge periods: 127 pixels a side at 500 ppi */

/* The score is the sum of these terms. Its unit is about two nats of evidence. */
#define BASE_SCORE 1.8F
#define RIDGES_WEIGHT 0.2F /* of the score that a whole print would get (stretch/score.c) */
#define STRAIN_COST 11.5F  /* for changing the scale or the shape by a factor of e */
#define POLARITY_COST 1
/* A correlation counts by Fisher's z, times the side of the overlap in units of UNIT_SIDE. The
 * greys count against the edges, since what the two have in common is the stripes of any print. */
#define UNIT_SIDE 50
#define CHANCE_LIKENESS 2.75F /* what the weighted z of non-mates comes to */
static const float LIKENESS_WEIGHTS[RDZ_LIKENESSES] = {
    [RDZ_LIKENESS_GREYS] = -2.5F, [RDZ_LIKENESS_EDGES] = 5, [RDZ_LIKENESS_CONTOURS] = 24};

#define SURE_SCORE 10

/* The period of a few ridges differs from the mean period of their own finger by 11%, so it tells
 * little of the scale. The usual scale therefore gets this much more leeway, as a logarithm. If
 * the ratio of the periods is further from it than the gap, that ratio is tried as well. */
#define SCALE_LEEWAY 0.35
#define OTHER_SCALE_GAP 0.225
#define SAME_SCALE 0.03 /* one search covers scales that are this near */

enum {
    TERMS = RDZ_LANES, /* of the stretch; so small a patch of skin bends little */
    /* A seed takes as long as X is large, and the larger X is, the sooner the right one comes. So
     * the seeds from correlation share so many pixels. */
    CORRELATION_PIXELS = 90000,
    MOST_CORRELATION_SEEDS = 14,
    LEAST_CORRELATION_SEEDS = 4,
    DETAIL_GAIN = 8,
    MINUTIA_SEEDS = 16,
    TRACKS = 2,             /* of the seeds from minutiae, in each polarity */
    SCALE_SEEDS = 32,       /* of those at any scale */
    MINUTIAE_TO_SCALE = 10, /* fewer fit a print at every scale */

    /* The second pass. */
    FAINT_DETAIL_GAIN = 2,
    RIDGE_SEEDS = 40,
    RIDGE_TRACKS = 4
};

typedef struct {
    const ridgez_print *x, *y;
    double max_angle;
    bool expect_negated;
    rdz_scales scales; /* that are being tried */
    rdz_stretch_fit best;
} small_search;

bool rdz_print_is_small(const ridgez_print *print)
{
    return print->map.area < SMALL_AREA * print->map.period * print->map.period;
}

/* How far the stretch, in the middle of X, is from a mere turn at the scales that are being tried.
 * It is the root of the squared logarithm of the change in size, plus the squared shear. */
static float strain_of(const small_search *search, const rdz_stretch *stretch)
{
    const ridgez_print *x = search->x;
    rdz_local_map map = rdz_stretch_at(&x->basis, stretch, rdz_basis_middle(&x->basis.terms));
    rdz_point scale = {(float)search->scales.x, (float)search->scales.y};
    map.by_x = (rdz_point){map.by_x.x * scale.x, map.by_x.y * scale.y};
    map.by_y = (rdz_point){map.by_y.x * scale.x, map.by_y.y * scale.y};
    float area = rdz_local_map_area(&map);
    if (!(area > 0))
        return INFINITY;
    float swelling = logf(area) / 2;
    rdz_point shear = {(map.by_x.x - map.by_y.y) / 2, (map.by_x.y + map.by_y.x) / 2};
    return sqrtf(swelling * swelling + rdz_squared_length(shear) / area);
}

static float likeness_score(const rdz_likeness *likeness)
{
    float weighted_z = -CHANCE_LIKENESS;
    for (int kind = 0; kind < RDZ_LIKENESSES; kind++)
        weighted_z += LIKENESS_WEIGHTS[kind] * atanhf(likeness->correlations[kind]);
    return weighted_z * sqrtf(likeness->pixels) / UNIT_SIDE;
}

/* Refines a stretch, scores it, and keeps the fit if it is the best so far. */
static ridgez_status try_stretch(small_search *search, rdz_stretch stretch, bool negated)
{
    const ridgez_print *x = search->x, *y = search->y;
    ridgez_status status = rdz_refine_stretch(x, y, negated, TERMS, &stretch);
    if (status)
        return status;
    rdz_stretch_fit fit = rdz_score_stretch(x, y, &stretch, negated);
    if (!isfinite(fit.score) || !rdz_angle_is_within(fit.pose.angle, search->max_angle))
        return RIDGEZ_OK;
    const rdz_mapping mapping = {
        .x = x, .y = y, .negated = negated, .form = RDZ_MAPPING_FORWARD, .stretch = stretch};
    rdz_likeness likeness;
    status = rdz_measure_likeness(&mapping, &likeness);
    fit.score = BASE_SCORE + RIDGES_WEIGHT * fit.score + likeness_score(&likeness);
    fit.score -= STRAIN_COST * strain_of(search, &stretch);
    if (negated != search->expect_negated)
        fit.score -= POLARITY_COST;
    if (!status && fit.score > search->best.score)
        search->best = fit;
    return status;
}

static bool is_sure(const small_search *search)
{
    return search->best.score >= SURE_SCORE;
}

static ridgez_status correlate(const small_search *search, int detail_gain, rdz_seeds *seeds)
{
    int affordable = CORRELATION_PIXELS / (int)search->x->map.area;
    seeds->capacity = rdz_clamp(affordable, LEAST_CORRELATION_SEEDS, MOST_CORRELATION_SEEDS);
    seeds->max_angle = search->max_angle;
    const rdz_correlation how = {search->scales, search->expect_negated, detail_gain};
    return rdz_seed_by_correlation(search->x, search->y, how, seeds);
}

/* Where the detail correlates, a seed is exact enough to be refined without tracking. */
static ridgez_status try_correlation(small_search *search)
{
    rdz_seeds seeds = {0};
    ridgez_status status = correlate(search, DETAIL_GAIN, &seeds);
    for (int i = 0; i < seeds.count && !status && !is_sure(search); i++) {
        const rdz_seed *seed = &seeds.list[i];
        rdz_stretch rigid = rdz_affine_stretch(&search->x->basis, rdz_pose_affine(&seed->pose));
        status = try_stretch(search, rigid, seed->negated);
    }
    return status;
}

static ridgez_status track_all(small_search *search, const rdz_seeds *seeds)
{
    ridgez_status status = RIDGEZ_OK;
    for (const rdz_seed *seed = seeds->list; seed < seeds->list + seeds->count && !status; seed++)
        status = try_stretch(search, rdz_track(search->x, search->y, seed), seed->negated);
    return status;
}

/* Seeds from minutiae or ridges are rough, and many, so the likeliest are tracked first. They find
 * the prints that have stretched too far for a rigid disc to correlate. */
static ridgez_status track_best(small_search *search, const rdz_seeds *seeds, bool negated,
                                int count)
{
    rdz_seeds by_priority = {.capacity = count};
    rdz_prioritize_seeds(search->x, search->y, seeds, negated, &by_priority);
    return track_all(search, &by_priority);
}

static ridgez_status try_scales(small_search *search, rdz_scales scales)
{
    search->scales = scales;
    rdz_seeds seeds = {.capacity = MINUTIA_SEEDS, .max_angle = search->max_angle};
    ridgez_status status = try_correlation(search);
    if (!status)
        status = rdz_seed_by_minutiae(search->x, search->y, scales, &seeds);
    if (!status)
        status = track_best(search, &seeds, search->expect_negated, TRACKS);
    if (!status && !is_sure(search))
        status = track_best(search, &seeds, !search->expect_negated, TRACKS);
    return status;
}

static ridgez_status try_any_scale(small_search *search)
{
    rdz_seeds seeds = {.capacity = SCALE_SEEDS, .max_angle = search->max_angle};
    ridgez_status status = rdz_seed_by_likelihood(search->x, search->y, &seeds);
    return status ? status : track_best(search, &seeds, search->expect_negated, TRACKS);
}

/* How far scales are from one factor, as the logarithm of a ratio. */
static double gap_between(rdz_scales scales, double factor)
{
    return fmax(fabs(log(scales.x / factor)), fabs(log(scales.y / factor)));
}

static ridgez_status search_by_detail(small_search *search)
{
    const ridgez_print *x = search->x, *y = search->y;
    rdz_scales expected = rdz_expected_scales(x, y, SCALE_LEEWAY);
    double if_equal = (double)y->map.window.reduction / x->map.window.reduction;
    double by_periods = x->map.period / y->map.period;
    ridgez_status status = try_scales(search, expected);
    /* So few ridges cannot show that the resolution tags are wrong. */
    if (!status && !is_sure(search) && gap_between(expected, if_equal) > SAME_SCALE &&
        fabs(log(if_equal / by_periods)) < OTHER_SCALE_GAP + SCALE_LEEWAY)
        status = try_scales(search, (rdz_scales){if_equal, if_equal});
    if (status || is_sure(search))
        return status;
    if (x->minutiae.count >= MINUTIAE_TO_SCALE) {
        search->scales = expected;
        return try_any_scale(search);
    }
    if (gap_between(expected, by_periods) > OTHER_SCALE_GAP)
        return try_scales(search, (rdz_scales){by_periods, by_periods});
    return RIDGEZ_OK;
}

static ridgez_status search_by_ridges(small_search *search)
{
    search->scales = rdz_expected_scales(search->x, search->y, SCALE_LEEWAY);
    rdz_seeds seeds = {0};
    ridgez_status status = correlate(search, FAINT_DETAIL_GAIN, &seeds);
    if (!status)
        status = track_all(search, &seeds);
    if (status || is_sure(search))
        return status;
    seeds = (rdz_seeds){.capacity = RIDGE_SEEDS, .max_angle = search->max_angle};
    rdz_seed_by_ridges(search->x, search->y, search->scales, &seeds);
    return track_best(search, &seeds, search->expect_negated, RIDGE_TRACKS);
}

ridgez_status rdz_search_small(const ridgez_print *x, const ridgez_print *y,
                               const rdz_search_options *options, rdz_stretch_fit *fit)
{
    /* A small print seldom shows its background, and is then taken to be of Y's polarity. */
    small_search search = {.x = x,
                           .y = y,
                           .max_angle = options->max_angle,
                           .expect_negated = x->map.dark_background && !y->map.dark_background,
                           .best = {.score = -INFINITY}};
    ridgez_status status = rdz_progress(options->monitor, "aligning", 0, 1);
    if (!status && options->effort != RDZ_SEARCH_BY_RIDGES)
        status = search_by_detail(&search);
    if (!status && options->effort != RDZ_SEARCH_BY_DETAIL && !is_sure(&search))
        status = search_by_ridges(&search);
    *fit = search.best;
    return status;
}
