/* Minutiae are the points about which the phase of the ridges winds by a whole turn. Pores and
 * breaks, smoothed along the ridges, leave either no such point or a close pair that cancels. */
#include "lib/print/minutiae.h"

#include "lib/base/integer.h"

#include <stdlib.h>

#define EDGE_MARGIN 0.9F /* in ridge periods */
#define FLAW_LENGTH 0.8F /* likewise */
#define CROWDED 0.8F     /* the share of its quality that a minutia keeps */

enum {
    MAX_VORTICES = 2048,
    MAX_BEND = 28, /* between neighbouring normals; more is a core or a delta */
    MIN_QUALITY = 70
};

/* The turns that the phase makes around the square whose top left corner is `corner`. */
static int winding(const rdz_ridge_point *corner, int width)
{
    enum {
        CORNERS = 4
    };
    const rdz_ridge_point *loop[CORNERS] = {corner + 1, corner + width + 1, corner + width, corner};
    int total = 0, previous = corner->phase;
    for (int i = 0; i < CORNERS; i++) {
        int phase = rdz_phase_along(loop[i], corner->normal);
        total += rdz_turn_signed(phase - previous);
        previous = phase;
    }
    for (int i = 0; total && i < CORNERS; i++)
        if (!loop[i]->quality ||
            abs(rdz_turn_between_lines(loop[i]->normal - corner->normal)) > MAX_BEND)
            return 0;
    return total / RDZ_TURN;
}

/* The quality around a place, or 0 near the edge of the finger. */
static uint8_t quality_around(const rdz_ridge_map *map, float x, float y)
{
    enum {
        PROBES = 8
    };
    float radius = EDGE_MARGIN * map->period;
    int total = 0;
    for (int i = 0; i < PROBES; i++) {
        float angle = (float)i * (2 * RDZ_PI / PROBES);
        int quality =
            rdz_ridge_at(map, x + radius * cosf(angle), y + radius * sinf(angle))->quality;
        if (!quality)
            return 0;
        total += quality;
    }
    return (uint8_t)(total / PROBES);
}

static rdz_minutia describe(const rdz_ridge_map *map, int x, int y, int turns)
{
    rdz_minutia found = {.x = (float)x + 0.5F, .y = (float)y + 0.5F};
    found.direction = (uint8_t)(rdz_ridge_row(map, y)[x].normal - turns * RDZ_QUARTER_TURN);
    found.quality = quality_around(map, found.x, found.y);
    float angle = (float)found.direction * RDZ_TURN_UNIT, step = map->period / 2;
    found.cosine = cosf(angle);
    found.sine = sinf(angle);
    const rdz_ridge_point *added =
        rdz_ridge_at(map, found.x + step * found.cosine, found.y + step * found.sine);
    found.bifurcation = rdz_turn_opposed(added->phase);
    return found;
}

/* A pair that face each other closely is a flaw; a crowd is a poor patch. */
static void discount_neighbours(rdz_minutia *found, int count, float period)
{
    for (int i = 0; i < count; i++) {
        for (int j = i + 1; j < count && found[j].y - found[i].y < 2 * period; j++) {
            float distance = hypotf(found[j].x - found[i].x, found[j].y - found[i].y) / period;
            if (distance > 2 || !rdz_turn_opposed(found[i].direction - found[j].direction))
                continue;
            float kept = distance < FLAW_LENGTH ? 0 : CROWDED;
            found[i].quality = (uint8_t)((float)found[i].quality * kept);
            found[j].quality = (uint8_t)((float)found[j].quality * kept);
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
    rdz_minutia *found = calloc(MAX_VORTICES, sizeof *found);
    if (!found)
        return RIDGEZ_ERROR_MEMORY;
    int count = 0, width = map->window.width;
    for (int y = 0; y + 1 < map->window.height; y++) {
        const rdz_ridge_point *row = rdz_ridge_row(map, y);
        for (int x = 0; x + 1 < width && count < MAX_VORTICES; x++) {
            int turns = row[x].quality > MIN_QUALITY / 2 ? winding(row + x, width) : 0;
            if (turns)
                found[count++] = describe(map, x, y, turns);
        }
    }
    discount_neighbours(found, count, map->period);
    qsort(found, (size_t)count, sizeof *found, surest_first);
    minutiae->count = 0;
    for (int i = 0; i < rdz_min(count, RDZ_MAX_MINUTIAE) && found[i].quality >= MIN_QUALITY; i++)
        minutiae->at[minutiae->count++] = found[i];
    free(found);
    return RIDGEZ_OK;
}
