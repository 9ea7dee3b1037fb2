/* Seeds from the ridges alone, for prints with few or poor minutiae.
 *
 * A disc of the smaller print slides over the larger. At each place it is turned so that the flows
 * agree at its middle, which leaves two ways round. A few probes on its rim reject most places by
 * their flow. At the rest, the merit is how steady the difference of the two phases is over the
 * disc. That ignores a shift across the ridges, so the places may be half a period apart. */
#include "lib/align/seeds.h"

#include "lib/base/integer.h"

#include <stdlib.h>

#define DISC_RADIUS 3.6F /* in ridge periods */
#define PLACE_STEP 0.45F /* likewise */
#define GOLDEN_ANGLE 2.39996F
#define OVERHANG_COST 0.3F /* of a probe off the other finger; one that differs costs 1 */

enum {
    PROBES = 64,
    RIM_PROBES = RDZ_LANES,
    FLOW_TOLERANCE = 9, /* 13 degrees, on average over the rim */
    TILE = 4,           /* places a side, of which only the best is offered */
    MAX_PLACES = 6000   /* bounds the time; in a larger print they are further apart */
};

/* A print as it would look at X's scale. */
typedef struct {
    const rdz_ridge_map *map;
    rdz_point scale;
    rdz_ridge_point changes[RDZ_TURN]; /* for each normal, the bits of a point that change */
} scaled_print;

typedef struct {
    scaled_print small, large;
    bool small_is_x;
    float period;
    float offset_x[PROBES], offset_y[PROBES]; /* of the probes from the middle */
    /* The disc that is sliding. Its phases are those along the normal at its middle. */
    rdz_point centre;
    int normal;
    int phases[PROBES], normals[PROBES];
    float qualities[PROBES];
    float weight; /* the sum of their qualities */
} slider;

/* The disc laid on the larger print. */
typedef struct {
    rdz_point at;
    int turn;
    float merit;
    float lag; /* the disc's phase less that under it, in radians */
} placing;

static scaled_print scaled_by(const ridgez_print *print, double scale_x, double scale_y)
{
    scaled_print scaled = {&print->map, {(float)scale_x, (float)scale_y}, {0}};
    for (int i = 0; i < RDZ_TURN; i++) {
        int normal =
            rdz_turn_of(rdz_turn_cosine(i) / scaled.scale.x, rdz_turn_sine(i) / scaled.scale.y);
        scaled.changes[i] = rdz_ridge_pack(0, i ^ normal, 0, 0);
    }
    return scaled;
}

static inline rdz_ridge_point scaled_point(const scaled_print *scaled, int index)
{
    rdz_ridge_point point = scaled->map->points[index];
    return point ^ scaled->changes[rdz_normal(point)];
}

static inline rdz_ridge_point point_at(const scaled_print *scaled, rdz_point at)
{
    return scaled_point(
        scaled, rdz_ridge_index(scaled->map, at.x / scaled->scale.x, at.y / scaled->scale.y));
}

/* Reads the first `count` probes about a place, turned. */
static inline void probe(const slider *disc, const scaled_print *scaled, rdz_point at, int turn,
                         int count, rdz_ridge_point *restrict points)
{
    float cosine = rdz_turn_cosine(turn), sine = rdz_turn_sine(turn);
    rdz_point unscale = {1 / scaled->scale.x, 1 / scaled->scale.y};
    int indices[PROBES];
    for (int i = 0; i < count; i++) {
        float x = at.x + cosine * disc->offset_x[i] - sine * disc->offset_y[i];
        float y = at.y + sine * disc->offset_x[i] + cosine * disc->offset_y[i];
        indices[i] = rdz_ridge_index(scaled->map, x * unscale.x, y * unscale.y);
    }
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        points[i] = scaled_point(scaled, indices[i]);
}

static rdz_point extent(const scaled_print *scaled)
{
    return (rdz_point){(float)scaled->map->window.width * scaled->scale.x,
                       (float)scaled->map->window.height * scaled->scale.y};
}

/* The probes lie on a sunflower spiral, which covers a disc evenly, from the rim inwards. */
static void lay_probes(slider *disc)
{
    rdz_point size = extent(&disc->small);
    float radius = fminf(DISC_RADIUS * disc->period, fmaxf(size.x, size.y) / 2);
    for (int i = 0; i < PROBES; i++) {
        float distance = radius * sqrtf(1 - (float)i / PROBES), angle = GOLDEN_ANGLE * (float)i;
        disc->offset_x[i] = distance * cosf(angle);
        disc->offset_y[i] = distance * sinf(angle);
    }
}

/* False if there is no finger there. */
static bool cut_disc(slider *disc, rdz_point centre)
{
    rdz_ridge_point middle = point_at(&disc->small, centre);
    disc->centre = centre;
    disc->normal = rdz_normal(middle);
    disc->weight = 0;
    rdz_ridge_point points[PROBES];
    probe(disc, &disc->small, centre, 0, PROBES, points);
    for (int i = 0; i < PROBES; i++) {
        disc->phases[i] = rdz_phase_along(points[i], disc->normal);
        disc->normals[i] = rdz_normal(points[i]);
        disc->qualities[i] = (float)rdz_quality(points[i]);
        disc->weight += disc->qualities[i];
    }
    return rdz_quality(middle) && disc->weight > 0;
}

/* Whether the flows agree on the rim. Their mean difference corrects the turn. */
static inline bool rim_agrees(const slider *disc, placing *where)
{
    rdz_ridge_point under[RIM_PROBES];
    probe(disc, &disc->large, where->at, where->turn, RIM_PROBES, under);
    int count = 0, sum = 0, spread = 0;
    for (int i = 0; i < RIM_PROBES; i++) {
        int angle = rdz_turn_between_lines(rdz_normal(under[i]) - disc->normals[i] - where->turn);
        int both = (rdz_quality(under[i]) > 0) & (disc->qualities[i] > 0);
        count += both;
        sum += both * angle;
        spread += both * abs(angle);
    }
    where->turn += sum / (count + 1);
    return count > 1 && spread < FLOW_TOLERANCE * count;
}

static inline void compare_phases(const slider *disc, placing *where)
{
    rdz_ridge_point under[PROBES];
    probe(disc, &disc->large, where->at, where->turn, PROBES, under);
    float shared[PROBES], weights[PROBES], cosines[PROBES], sines[PROBES];
    int normal = disc->normal + where->turn;
    for (int i = 0; i < PROBES; i++) {
        int lag = disc->phases[i] - rdz_phase_along(under[i], normal);
        shared[i] = rdz_quality(under[i]) ? 1.0F : 0.0F;
        weights[i] = shared[i] * disc->qualities[i];
        cosines[i] = rdz_turn_cosine(lag);
        sines[i] = rdz_turn_sine(lag);
    }
    float cosine = rdz_dot(weights, cosines, PROBES), sine = rdz_dot(weights, sines, PROBES);
    float total = rdz_dot(shared, disc->qualities, PROBES);
    where->merit =
        sqrtf(cosine * cosine + sine * sine) / (total + OVERHANG_COST * (disc->weight - total));
    where->lag = rdz_radians_of(cosine, sine);
}

RDZ_VECTORIZED static void try_place(const slider *disc, rdz_point at, placing *best)
{
    rdz_ridge_point middle = point_at(&disc->large, at);
    for (int way = 0; rdz_quality(middle) && way < RDZ_TURN; way += RDZ_HALF_TURN) {
        placing here = {.at = at, .turn = rdz_normal(middle) - disc->normal + way};
        if (!rim_agrees(disc, &here))
            continue;
        compare_phases(disc, &here);
        if (here.merit > best->merit)
            *best = here;
    }
}

/* The disc is shifted across the ridges until the phases agree. */
static void offer(const slider *disc, const placing *where, rdz_seeds *seeds)
{
    int across = disc->normal + where->turn;
    float shift = where->lag / (2 * RDZ_PI) * disc->period;
    rdz_point in_large = {where->at.x + shift * rdz_turn_cosine(across),
                          where->at.y + shift * rdz_turn_sine(across)};
    rdz_point scale = (disc->small_is_x ? &disc->large : &disc->small)->scale;
    rdz_point in_y = disc->small_is_x ? in_large : disc->centre;
    double turn = (float)where->turn * RDZ_TURN_UNIT;
    rdz_seed seed = {.pose = {disc->small_is_x ? turn : -turn, scale.x, scale.y, 0, 0},
                     .anchor = disc->small_is_x ? disc->centre : in_large,
                     .merit = where->merit};
    rdz_pose_pin(&seed.pose, (rdz_point){in_y.x / scale.x, in_y.y / scale.y}, seed.anchor);
    rdz_seeds_offer(seeds, &seed);
}

static void slide(const slider *disc, rdz_seeds *seeds)
{
    rdz_point size = extent(&disc->large);
    float step = fmaxf(PLACE_STEP * disc->period, sqrtf(size.x * size.y / MAX_PLACES));
    for (int top = 0; (float)top * step < size.y; top += TILE) {
        for (int left = 0; (float)left * step < size.x; left += TILE) {
            placing best = {0};
            for (int row = top; row < top + TILE; row++)
                for (int column = left; column < left + TILE; column++)
                    try_place(disc, (rdz_point){(float)column * step, (float)row * step}, &best);
            if (best.merit > 0)
                offer(disc, &best, seeds);
        }
    }
}

void rdz_seed_by_ridges(const ridgez_print *x, const ridgez_print *y, double scale_x,
                        double scale_y, rdz_seeds *seeds)
{
    /* As shares of the window's sides. */
    static const rdz_point centres[] = {
        {0.5F, 0.5F}, {0.3F, 0.3F}, {0.7F, 0.3F}, {0.3F, 0.7F}, {0.7F, 0.7F}};
    scaled_print of_x = scaled_by(x, 1, 1), of_y = scaled_by(y, scale_x, scale_y);
    bool small_is_x = x->map.area <= y->map.area * scale_x * scale_y;
    slider disc = {.small = small_is_x ? of_x : of_y,
                   .large = small_is_x ? of_y : of_x,
                   .small_is_x = small_is_x,
                   .period = x->map.period};
    lay_probes(&disc);
    rdz_point size = extent(&disc.small);
    for (size_t i = 0; i < RDZ_COUNT(centres); i++) {
        /* A disc of plain ridges fits many places well, and must not crowd out the others. */
        rdz_seeds own = {.capacity = rdz_max(seeds->capacity / (int)RDZ_COUNT(centres), 1)};
        if (cut_disc(&disc, (rdz_point){centres[i].x * size.x, centres[i].y * size.y}))
            slide(&disc, &own);
        for (int j = 0; j < own.count; j++)
            rdz_seeds_offer(seeds, &own.at[j]);
    }
}
