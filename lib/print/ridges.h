/* A print as a wave: the phase, direction and period of its ridges at every pixel. */
#ifndef RDZ_RIDGES_H
#define RDZ_RIDGES_H

#include "lib/print/turn.h"
#include "lib/print/window.h"

#include <stdbool.h>

enum {
    RDZ_PERIOD_UNIT = 8 /* steps to the pixel */
};

typedef struct {
    uint8_t phase;   /* 0 on a ridge's crest; it rises along the normal, a turn to each ridge */
    uint8_t normal;  /* across the ridges */
    uint8_t period;  /* in 1 / RDZ_PERIOD_UNIT pixel */
    uint8_t quality; /* how like clean ridges the surroundings are; 0 only outside the finger */
    uint8_t grey;    /* the ink, slightly blurred */
    int8_t detail;   /* what smoothing along the ridges removes: pores and ragged edges */
} rdz_ridge_point;

typedef struct {
    rdz_window window;
    float period; /* the mean, in window pixels */
    float area;   /* of the finger, in window pixels */
    rdz_ridge_point *points;
} rdz_ridge_map;

/* A print without a finger gives an empty map. */
ridgez_status rdz_ridge_map_create(rdz_ridge_map *map, const ridgez_bitmap *print);
void rdz_ridge_map_free(rdz_ridge_map *map);

static inline rdz_ridge_point *rdz_ridge_row(const rdz_ridge_map *map, int y)
{
    return map->points + (ptrdiff_t)y * map->window.width;
}

/* The nearest point, or one of no quality outside the window. */
static inline const rdz_ridge_point *rdz_ridge_at(const rdz_ridge_map *map, float x, float y)
{
    static const rdz_ridge_point outside = {.period = UINT8_MAX};
    x += 0.5F;
    y += 0.5F;
    bool inside = x >= 0 && y >= 0 && x < (float)map->window.width && y < (float)map->window.height;
    return inside ? rdz_ridge_row(map, (int)y) + (int)x : &outside;
}

/* The phase at a point as if its normal were the one nearer to `direction`. */
static inline int rdz_phase_along(const rdz_ridge_point *point, int direction)
{
    return rdz_turn_opposed(point->normal - direction) ? -point->phase : point->phase;
}

#endif
