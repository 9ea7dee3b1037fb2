/* Finds minutiae as the vortices of the phase, without thinning the ridges.
 *
 * A loop around the end of a ridge crosses one more ridge on one side than on the other, so the
 * phase gains a whole turn along it. Every square of four pixels is tested as such a loop. The map
 * was smoothed along the ridges, so a pore or a break leaves either no vortex, or a close pair that
 * point opposite ways. Such pairs are dropped. */
#include "lib/print/minutiae.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include "lib/sys/array.h"

/* Distances, in ridge periods. */
#define EDGE_MARGIN 0.9F  /* nearer than this to the finger's edge, every ridge seems to end */
#define BREAK_LENGTH 0.8F /* two opposite vortices within this are the ends of a broken ridge */
#define DOUBT_RADIUS 2    /* and within this, they may be */

#define DOUBT_DISCOUNT 0.8F /* the share of its quality that a doubtful minutia keeps */

/* A print keeps only its best minutiae: USUAL_LIMIT of them, or one for each so many square periods
 * if that is more. Real minutiae are under half as dense. */
#define SQUARE_PERIODS_EACH 16

enum {
    USUAL_LIMIT = 128,
    MAX_BEND = 28, /* 40 degrees between neighbouring normals; more is a core or a delta */
    MIN_QUALITY = 70
};

/* The change of the phase from one point to the next, with both taken along `direction`. */
static inline int phase_step(rdz_ridge_point from, rdz_ridge_point to, int direction)
{
    return rdz_turn_signed(rdz_phase_along(to, direction) - rdz_phase_along(from, direction));
}

/* For each square of four points along a row, counts the turns that the phase makes around it.
 * Every side is measured rightwards or downwards, so that two squares which share a side agree even
 * on a step of exactly half a turn. */
RDZ_VECTORIZED static void find_windings(const rdz_ridge_point *upper, int width,
                                         int *restrict windings)
{
    const rdz_ridge_point *lower = upper + width;
    for (ptrdiff_t x = 0; x < width - 1; x++) {
        int normal = rdz_normal(upper[x]);
        int top = phase_step(upper[x], upper[x + 1], normal);
        int right = phase_step(upper[x + 1], lower[x + 1], normal);
        int bottom = phase_step(lower[x], lower[x + 1], normal);
        int left = phase_step(upper[x], lower[x], normal);
        int turns = (top + right - bottom - left) >> RDZ_TURN_BITS;
        windings[x] = rdz_quality(upper[x]) > MIN_QUALITY / 2 ? turns : 0;
    }
}

/* Whether a square of four points is on the finger, and their normals agree. */
static bool flows_smoothly(const rdz_ridge_point *corner, int width)
{
    const rdz_ridge_point others[] = {corner[1], corner[width], corner[width + 1]};
    for (size_t i = 0; i < RDZ_COUNT(others); i++) {
        int bend = rdz_turn_between_lines(rdz_normal(others[i]) - rdz_normal(*corner));
        if (!rdz_quality(others[i]) || abs(bend) > MAX_BEND)
            return false;
    }
    return true;
}

/* Returns the mean quality on a circle around a point, or 0 if the circle leaves the finger. */
static uint8_t quality_around(const rdz_ridge_map *map, rdz_point centre)
{
    enum {
        PROBES = 8
    };
    float radius = EDGE_MARGIN * map->period;
    int total = 0;
    for (int angle = 0; angle < RDZ_TURN; angle += RDZ_TURN / PROBES) {
        int quality = rdz_quality(rdz_ridge_at(map, rdz_point_towards(centre, angle, radius)));
        if (!quality)
            return 0;
        total += quality;
    }
    return (uint8_t)(total / PROBES);
}

/* Makes a minutia of the vortex in the square whose top left pixel is (x, y). The sign of the
 * winding tells on which side the extra ridge lies. */
static rdz_minutia minutia_of_vortex(const rdz_ridge_map *map, int x, int y, int winding)
{
    rdz_minutia minutia = {.at = {(float)x + 0.5F, (float)y + 0.5F}};
    int normal = rdz_normal(rdz_ridge_row(map, y)[x]);
    minutia.direction = (uint8_t)(normal - winding * RDZ_QUARTER_TURN);
    minutia.cosine = rdz_turn_cosine(minutia.direction);
    minutia.sine = rdz_turn_sine(minutia.direction);
    minutia.quality = quality_around(map, minutia.at);
    /* A ridge starts at an ending, and a valley starts at a bifurcation. In a valley the phase is
     * near half a turn. */
    rdz_point ahead = rdz_point_towards(minutia.at, minutia.direction, map->period / 2);
    minutia.bifurcation = rdz_turn_opposed(rdz_phase(rdz_ridge_at(map, ahead)));
    return minutia;
}

typedef struct {
    rdz_minutia *list;
    size_t count, capacity;
} candidates;

/* Lists the vortices from the top down. */
static ridgez_status find_vortices(const rdz_ridge_map *map, candidates *found)
{
    static const int no_windings[RDZ_LANES];
    int width = map->window.width;
    int windings[RDZ_WINDOW_MAX_SIDE + RDZ_LANES] = {0};
    for (int y = 0; y + 1 < map->window.height; y++) {
        const rdz_ridge_point *row = rdz_ridge_row(map, y);
        find_windings(row, width, windings);
        for (int first = 0; first < width; first += RDZ_LANES) {
            /* Vortices are rare, so most squares are skipped a vector at a time. */
            if (memcmp(windings + first, no_windings, sizeof no_windings) == 0)
                continue;
            for (int x = first; x < first + RDZ_LANES; x++) {
                if (!windings[x] || !flows_smoothly(row + x, width))
                    continue;
                rdz_minutia minutia = minutia_of_vortex(map, x, y, windings[x]);
                if (!ARRAY_APPEND(found->list, found->count, found->capacity, minutia))
                    return RIDGEZ_ERROR_MEMORY;
            }
        }
    }
    return RIDGEZ_OK;
}

/* Lowers the quality of close pairs that point opposite ways. The list runs from the top down. */
static void discount_pairs(const candidates *found, float period)
{
    float radius = DOUBT_RADIUS * period;
    float break_length = BREAK_LENGTH * period;
    rdz_minutia *end = found->list + found->count;
    for (rdz_minutia *upper = found->list; upper < end; upper++) {
        for (rdz_minutia *lower = upper + 1; lower < end; lower++) {
            rdz_point gap = rdz_point_minus(lower->at, upper->at);
            if (gap.y >= radius)
                break;
            float square = rdz_squared_length(gap);
            if (square > radius * radius || !rdz_turn_opposed(upper->direction - lower->direction))
                continue;
            float kept = square < break_length * break_length ? 0 : DOUBT_DISCOUNT;
            upper->quality = (uint8_t)((float)upper->quality * kept);
            lower->quality = (uint8_t)((float)lower->quality * kept);
        }
    }
}

/* Ties go by position, so that the order does not depend on the C library's qsort. */
static int by_falling_quality(const void *first, const void *second)
{
    const rdz_minutia *a = first, *b = second;
    if (a->quality != b->quality)
        return b->quality - a->quality;
    if (a->at.y != b->at.y)
        return (int)(a->at.y - b->at.y);
    return (int)(a->at.x - b->at.x);
}

static void keep_best(const candidates *found, const rdz_ridge_map *map, rdz_minutiae *minutiae)
{
    qsort(found->list, found->count, sizeof *found->list, by_falling_quality);
    int by_area = (int)(map->area / (SQUARE_PERIODS_EACH * map->period * map->period));
    int limit = rdz_clamp(by_area, USUAL_LIMIT, RDZ_MAX_MINUTIAE);
    limit = rdz_min(limit, (int)found->count);
    for (int i = 0; i < limit && found->list[i].quality >= MIN_QUALITY; i++)
        minutiae->list[minutiae->count++] = found->list[i];
}

ridgez_status rdz_find_minutiae(const rdz_ridge_map *map, rdz_minutiae *minutiae)
{
    minutiae->count = 0;
    candidates found = {0};
    ridgez_status status = find_vortices(map, &found);
    if (!status && found.count) {
        discount_pairs(&found, map->period);
        keep_best(&found, map, minutiae);
    }
    free(found.list);
    return status;
}
