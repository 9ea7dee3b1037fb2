/* Finding minutiae. A loop around the end of a ridge crosses one more ridge on one side than on the
 * other, so the phase gains a whole turn along it: minutiae are the vortices of the phase. Pores
 * and breaks, smoothed along the ridges, leave either no vortex or a close pair that cancels. */
#include "lib/print/minutiae.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include "lib/sys/array.h"

/* Distances, in ridge periods. */
#define EDGE_MARGIN 0.9F /* nearer to the finger's edge, every ridge seems to end */
#define FLAW_LENGTH 0.8F /* two vortices that face each other within this are one broken ridge */
#define CROWD_RADIUS 2   /* and within this, they are in doubt */

#define CROWD_DISCOUNT 0.8F /* the share of its quality that a minutia in doubt keeps */
/* A print keeps its surest minutiae: USUAL_MOST, or one for each so many square periods if that is
 * more. Real ones are under half as dense. */
#define SQUARE_PERIODS_EACH 16

enum {
    USUAL_MOST = 128,
    TURN_BITS = 8,
    MAX_BEND = 28, /* 40 degrees between neighbouring normals; more is a core or a delta */
    MIN_QUALITY = 70
};

/* The change of the phase from one point to the next, for the normals nearer to `direction`. */
static inline int phase_step(rdz_ridge_point from, rdz_ridge_point to, int direction)
{
    return rdz_turn_signed(rdz_phase_along(to, direction) - rdz_phase_along(from, direction));
}

/* For each square of four points along a row, the turns that the phase makes around it. Every side
 * is taken rightwards or down, so that two squares agree on a step of exactly half a turn. */
RDZ_VECTORIZED static void find_windings(const rdz_ridge_point *upper, int width,
                                         int *restrict turns)
{
    const rdz_ridge_point *lower = upper + width;
    for (ptrdiff_t x = 0; x < width - 1; x++) {
        int normal = rdz_normal(upper[x]);
        int total = phase_step(upper[x], upper[x + 1], normal) +
                    phase_step(upper[x + 1], lower[x + 1], normal) -
                    phase_step(lower[x], lower[x + 1], normal) -
                    phase_step(upper[x], lower[x], normal);
        turns[x] = rdz_quality(upper[x]) > MIN_QUALITY / 2 ? total >> TURN_BITS : 0;
    }
}

/* Whether a square of four points is on the finger, and their normals agree. */
static bool flows_smoothly(const rdz_ridge_point *corner, int width)
{
    const rdz_ridge_point others[] = {corner[1], corner[width], corner[width + 1]};
    for (size_t i = 0; i < RDZ_COUNT(others); i++)
        if (!rdz_quality(others[i]) ||
            abs(rdz_turn_between_lines(rdz_normal(others[i]) - rdz_normal(*corner))) > MAX_BEND)
            return false;
    return true;
}

/* The quality around a place, or 0 near the edge of the finger. */
static uint8_t quality_around(const rdz_ridge_map *map, float x, float y)
{
    enum {
        PROBES = 8
    };
    float radius = EDGE_MARGIN * map->period;
    int total = 0;
    for (int angle = 0; angle < RDZ_TURN; angle += RDZ_TURN / PROBES) {
        int quality = rdz_quality(rdz_ridge_at(map, x + radius * rdz_turn_cosine(angle),
                                               y + radius * rdz_turn_sine(angle)));
        if (!quality)
            return 0;
        total += quality;
    }
    return (uint8_t)(total / PROBES);
}

static rdz_minutia describe(const rdz_ridge_map *map, int x, int y, int turns)
{
    rdz_minutia found = {.x = (float)x + 0.5F, .y = (float)y + 0.5F};
    found.direction = (uint8_t)(rdz_normal(rdz_ridge_row(map, y)[x]) - turns * RDZ_QUARTER_TURN);
    found.quality = quality_around(map, found.x, found.y);
    found.cosine = rdz_turn_cosine(found.direction);
    found.sine = rdz_turn_sine(found.direction);
    /* What starts at an ending is a ridge, and what starts at a bifurcation is a valley. */
    float step = map->period / 2;
    rdz_ridge_point added =
        rdz_ridge_at(map, found.x + step * found.cosine, found.y + step * found.sine);
    found.bifurcation = rdz_turn_opposed(rdz_phase(added));
    return found;
}

typedef struct {
    rdz_minutia *at;
    size_t count, capacity;
} vortices;

/* From the top down. False if memory ran out. */
static bool find_vortices(const rdz_ridge_map *map, vortices *found)
{
    static const int none[RDZ_LANES];
    int width = map->window.width;
    int turns[RDZ_WINDOW_MAX_SIDE + RDZ_LANES] = {0};
    for (int y = 0; y + 1 < map->window.height; y++) {
        const rdz_ridge_point *row = rdz_ridge_row(map, y);
        find_windings(row, width, turns);
        for (int first = 0; first < width; first += RDZ_LANES) {
            if (memcmp(turns + first, none, sizeof none) == 0)
                continue;
            for (int x = first; x < first + RDZ_LANES; x++)
                if (turns[x] && flows_smoothly(row + x, width) &&
                    !ARRAY_APPEND(found->at, found->count, found->capacity,
                                  describe(map, x, y, turns[x])))
                    return false;
        }
    }
    return true;
}

/* Lowers the quality of close pairs that point opposite ways. */
static void discount_pairs(const vortices *found, float period)
{
    float radius = CROWD_RADIUS * period, flaw = FLAW_LENGTH * period;
    rdz_minutia *end = found->at + found->count;
    for (rdz_minutia *a = found->at; a < end; a++) {
        for (rdz_minutia *b = a + 1; b < end && b->y - a->y < radius; b++) {
            float square = (b->x - a->x) * (b->x - a->x) + (b->y - a->y) * (b->y - a->y);
            if (square > radius * radius || !rdz_turn_opposed(a->direction - b->direction))
                continue;
            float kept = square < flaw * flaw ? 0 : CROWD_DISCOUNT;
            a->quality = (uint8_t)((float)a->quality * kept);
            b->quality = (uint8_t)((float)b->quality * kept);
        }
    }
}

static int surest_first(const void *first, const void *second)
{
    const rdz_minutia *a = first, *b = second;
    if (a->quality != b->quality)
        return b->quality - a->quality;
    return (int)(a->y != b->y ? a->y - b->y : a->x - b->x);
}

ridgez_status rdz_find_minutiae(const rdz_ridge_map *map, rdz_minutiae *minutiae)
{
    vortices found = {0};
    bool done = find_vortices(map, &found);
    minutiae->count = 0;
    if (done && found.count) {
        discount_pairs(&found, map->period);
        qsort(found.at, found.count, sizeof *found.at, surest_first);
        int most = (int)(map->area / (SQUARE_PERIODS_EACH * map->period * map->period));
        most = rdz_min(rdz_clamp(most, USUAL_MOST, RDZ_MAX_MINUTIAE), (int)found.count);
        for (int i = 0; i < most && found.at[i].quality >= MIN_QUALITY; i++)
            minutiae->at[minutiae->count++] = found.at[i];
    }
    free(found.at);
    return done ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}
