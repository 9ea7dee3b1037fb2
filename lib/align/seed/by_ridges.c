/* Finds seeds from the ridges alone, for prints with few or poor minutiae.
 *
 * A disc is cut from the smaller print, and slides over the larger. At each position it is turned
 * so that the two flows agree at its centre, which leaves two choices half a turn apart. A few
 * probes on its rim then reject most positions by their flow. At the rest, the merit is how steady
 * the lag between the two phases is over the whole disc. A shift across the ridges changes the lag
 * but not its steadiness, so the positions can be almost half a period apart.
 *
 * Five discs are tried, at about MAX_POSITIONS positions each at most. All lengths are in X's
 * pixels; Y is read as if it had been scaled to match. */
#include "lib/align/seed/seeds.h"

#include "lib/base/integer.h"

#include <stdlib.h>

/* In ridge periods. */
#define DISC_RADIUS 3.6F
#define POSITION_STEP 0.45F

#define GOLDEN_ANGLE 2.39996F
/* The cost of a probe that is off the other finger. One that disagrees costs 1. */
#define OVERHANG_COST 0.3F

enum {
    PROBES = 64,
    RIM_PROBES = RDZ_LANES, /* the first so many, which are the outermost */
    FLOW_TOLERANCE = 9,     /* 13 degrees, on average over the rim */
    TILE = 4,            /* of each square of so many positions a side, only the best is offered */
    MAX_POSITIONS = 6000 /* in a larger print, the positions are further apart */
};

/* A print as it would look at X's scale. */
typedef struct {
    const rdz_ridge_map *map;
    rdz_point scale;
    /* Unequal scales turn the normals. For each normal, an XOR with this gives the turned point. */
    rdz_ridge_point normal_changes[RDZ_TURN];
} scaled_print;

/* The samples of the smaller print under the probes. */
typedef struct {
    rdz_point centre;
    int normal;         /* at the centre */
    int phases[PROBES]; /* along that normal */
    int normals[PROBES];
    float qualities[PROBES];
    float total_quality;
} sampled_disc;

typedef struct {
    scaled_print smaller, larger;
    bool smaller_is_x;
    float period;
    float probe_x[PROBES], probe_y[PROBES]; /* the offsets from a disc's centre */
    sampled_disc disc;                      /* the one that is sliding */
} disc_search;

/* The disc, laid on the larger print. */
typedef struct {
    rdz_point at;
    int turn;
    float merit;
    float lag; /* the disc's phase less the phase under it, in radians */
} placement;

static scaled_print scaled_by(const ridgez_print *print, rdz_scales scales)
{
    scaled_print scaled = {.map = &print->map, .scale = {(float)scales.x, (float)scales.y}};
    for (int normal = 0; normal < RDZ_TURN; normal++) {
        /* A normal is a gradient, so it is divided by the scales. */
        int turned = rdz_turn_of(rdz_turn_cosine(normal) / scaled.scale.x,
                                 rdz_turn_sine(normal) / scaled.scale.y);
        scaled.normal_changes[normal] = rdz_ridge_pack(0, normal ^ turned, 0, 0);
    }
    return scaled;
}

static rdz_point scaled_size(const scaled_print *scaled)
{
    return (rdz_point){(float)scaled->map->window.width * scaled->scale.x,
                       (float)scaled->map->window.height * scaled->scale.y};
}

/* Takes a point of the scaled print back to the print's own window. */
static inline rdz_point unscaled(const scaled_print *scaled, rdz_point at)
{
    return (rdz_point){at.x / scaled->scale.x, at.y / scaled->scale.y};
}

static inline rdz_ridge_point point_by_index(const scaled_print *scaled, int index)
{
    rdz_ridge_point point = scaled->map->points[index];
    return point ^ scaled->normal_changes[rdz_normal(point)];
}

static inline rdz_ridge_point point_at(const scaled_print *scaled, rdz_point at)
{
    return point_by_index(scaled, rdz_ridge_index(scaled->map, unscaled(scaled, at)));
}

/* Reads the first `count` probes of a disc with the given centre and turn. */
static inline void read_probes(const disc_search *search, const scaled_print *scaled,
                               rdz_point centre, int turn, int count,
                               rdz_ridge_point *restrict points)
{
    float cosine = rdz_turn_cosine(turn);
    float sine = rdz_turn_sine(turn);
    rdz_point inverse_scale = {1 / scaled->scale.x, 1 / scaled->scale.y};
    int indices[PROBES];
    for (int i = 0; i < count; i++) {
        float x = centre.x + cosine * search->probe_x[i] - sine * search->probe_y[i];
        float y = centre.y + sine * search->probe_x[i] + cosine * search->probe_y[i];
        rdz_point in_window = {x * inverse_scale.x, y * inverse_scale.y};
        indices[i] = rdz_ridge_index(scaled->map, in_window);
    }
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        points[i] = point_by_index(scaled, indices[i]);
}

/* The probes lie on a sunflower spiral, from the rim inwards. It covers a disc evenly. */
static void lay_out_probes(disc_search *search)
{
    rdz_point size = scaled_size(&search->smaller);
    float radius = fminf(DISC_RADIUS * search->period, fmaxf(size.x, size.y) / 2);
    for (int i = 0; i < PROBES; i++) {
        float distance = radius * sqrtf(1 - (float)i / PROBES);
        float angle = GOLDEN_ANGLE * (float)i;
        search->probe_x[i] = distance * cosf(angle);
        search->probe_y[i] = distance * sinf(angle);
    }
}

/* Samples the disc from the smaller print. Returns false if there is no finger at `centre`. */
static bool cut_disc(disc_search *search, rdz_point centre)
{
    sampled_disc *disc = &search->disc;
    rdz_ridge_point at_centre = point_at(&search->smaller, centre);
    disc->centre = centre;
    disc->normal = rdz_normal(at_centre);
    disc->total_quality = 0;
    rdz_ridge_point points[PROBES];
    read_probes(search, &search->smaller, centre, 0, PROBES, points);
    for (int i = 0; i < PROBES; i++) {
        disc->phases[i] = rdz_phase_along(points[i], disc->normal);
        disc->normals[i] = rdz_normal(points[i]);
        disc->qualities[i] = (float)rdz_quality(points[i]);
        disc->total_quality += disc->qualities[i];
    }
    return rdz_quality(at_centre) && disc->total_quality > 0;
}

/* Returns whether the flows agree on the rim, and corrects the turn by their mean difference. */
static inline bool fit_rim(const disc_search *search, placement *placed)
{
    const sampled_disc *disc = &search->disc;
    rdz_ridge_point under[RIM_PROBES];
    read_probes(search, &search->larger, placed->at, placed->turn, RIM_PROBES, under);
    int count = 0, angles = 0, magnitudes = 0;
    for (int i = 0; i < RIM_PROBES; i++) {
        int angle = rdz_turn_between_lines(rdz_normal(under[i]) - disc->normals[i] - placed->turn);
        int on_both = (rdz_quality(under[i]) > 0) & (disc->qualities[i] > 0);
        count += on_both;
        angles += on_both * angle;
        magnitudes += on_both * abs(angle);
    }
    /* The centre counts as one more probe, whose angle is 0. */
    placed->turn += angles / (count + 1);
    return count > 1 && magnitudes < FLOW_TOLERANCE * count;
}

/* Sets the merit and the lag, which are the length and the angle of the probes' mean lag vector. */
static inline void compare_phases(const disc_search *search, placement *placed)
{
    const sampled_disc *disc = &search->disc;
    rdz_ridge_point under[PROBES];
    read_probes(search, &search->larger, placed->at, placed->turn, PROBES, under);
    int normal = disc->normal + placed->turn;
    float on_finger[PROBES], weights[PROBES], cosines[PROBES], sines[PROBES];
    for (int i = 0; i < PROBES; i++) {
        int lag = disc->phases[i] - rdz_phase_along(under[i], normal);
        on_finger[i] = rdz_quality(under[i]) ? 1.0F : 0.0F;
        weights[i] = on_finger[i] * disc->qualities[i];
        cosines[i] = rdz_turn_cosine(lag);
        sines[i] = rdz_turn_sine(lag);
    }
    float cosine = rdz_dot(weights, cosines, PROBES);
    float sine = rdz_dot(weights, sines, PROBES);
    float overlap = rdz_dot(on_finger, disc->qualities, PROBES);
    float overhang = disc->total_quality - overlap;
    placed->merit = sqrtf(cosine * cosine + sine * sine) / (overlap + OVERHANG_COST * overhang);
    placed->lag = rdz_radians_of(cosine, sine);
}

/* Tries the disc both ways round, and replaces `best` if either has more merit. */
RDZ_VECTORIZED static void try_position(const disc_search *search, rdz_point at, placement *best)
{
    rdz_ridge_point at_centre = point_at(&search->larger, at);
    if (!rdz_quality(at_centre))
        return;
    for (int flip = 0; flip < RDZ_TURN; flip += RDZ_HALF_TURN) {
        placement placed = {.at = at, .turn = rdz_normal(at_centre) - search->disc.normal + flip};
        if (!fit_rim(search, &placed))
            continue;
        compare_phases(search, &placed);
        if (placed.merit > best->merit)
            *best = placed;
    }
}

static rdz_seed seed_of(const disc_search *search, const placement *placed)
{
    /* The disc is first shifted across the ridges, so that its lag becomes zero. */
    float shift = placed->lag / (2 * RDZ_PI) * search->period;
    rdz_point in_larger = rdz_point_towards(placed->at, search->disc.normal + placed->turn, shift);
    rdz_point in_smaller = search->disc.centre;
    double turn = (float)placed->turn * RDZ_TURN_UNIT;

    bool smaller_is_x = search->smaller_is_x;
    const scaled_print *y = smaller_is_x ? &search->larger : &search->smaller;
    rdz_point in_x = smaller_is_x ? in_smaller : in_larger;
    rdz_point in_y = smaller_is_x ? in_larger : in_smaller;
    double angle = smaller_is_x ? turn : -turn;
    rdz_seed seed = {.pose = {.angle = angle, .scale_x = y->scale.x, .scale_y = y->scale.y},
                     .anchor = in_x,
                     .merit = placed->merit};
    rdz_pose_pin(&seed.pose, unscaled(y, in_y), in_x);
    return seed;
}

/* `left` and `top` count positions, which are `step` pixels apart. */
static placement best_in_tile(const disc_search *search, int left, int top, float step)
{
    placement best = {0};
    for (int row = top; row < top + TILE; row++)
        for (int column = left; column < left + TILE; column++)
            try_position(search, (rdz_point){(float)column * step, (float)row * step}, &best);
    return best;
}

static void slide_disc(const disc_search *search, rdz_seeds *seeds)
{
    rdz_point size = scaled_size(&search->larger);
    float step = fmaxf(POSITION_STEP * search->period, sqrtf(size.x * size.y / MAX_POSITIONS));
    for (int top = 0; (float)top * step < size.y; top += TILE) {
        for (int left = 0; (float)left * step < size.x; left += TILE) {
            placement best = best_in_tile(search, left, top, step);
            if (best.merit > 0) {
                rdz_seed seed = seed_of(search, &best);
                rdz_seeds_offer(seeds, &seed);
            }
        }
    }
}

void rdz_seed_by_ridges(const ridgez_print *x, const ridgez_print *y, rdz_scales scales,
                        rdz_seeds *seeds)
{
    /* The discs' centres, as shares of the smaller window's sides. */
    static const rdz_point centres[] = {
        {0.5F, 0.5F}, {0.3F, 0.3F}, {0.7F, 0.3F}, {0.3F, 0.7F}, {0.7F, 0.7F}};
    scaled_print of_x = scaled_by(x, (rdz_scales){1, 1});
    scaled_print of_y = scaled_by(y, scales);
    bool smaller_is_x = x->map.area <= y->map.area * scales.x * scales.y;
    disc_search search = {.smaller = smaller_is_x ? of_x : of_y,
                          .larger = smaller_is_x ? of_y : of_x,
                          .smaller_is_x = smaller_is_x,
                          .period = x->map.period};
    lay_out_probes(&search);
    rdz_point size = scaled_size(&search.smaller);
    /* A disc of straight ridges fits well at many positions. Each disc has its own quota of seeds,
     * so that such a disc cannot crowd out the others. */
    int quota = rdz_max(seeds->capacity / (int)RDZ_COUNT(centres), 1);
    for (size_t i = 0; i < RDZ_COUNT(centres); i++) {
        if (!cut_disc(&search, (rdz_point){centres[i].x * size.x, centres[i].y * size.y}))
            continue;
        rdz_seeds of_disc = {.capacity = quota, .max_angle = seeds->max_angle};
        slide_disc(&search, &of_disc);
        for (int j = 0; j < of_disc.count; j++)
            rdz_seeds_offer(seeds, &of_disc.list[j]);
    }
}
