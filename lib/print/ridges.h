/* A print as a wave: the phase and direction of its ridges at every pixel of its window. */
#ifndef RDZ_RIDGES_H
#define RDZ_RIDGES_H

#include "lib/print/area.h"
#include "lib/print/turn.h"

#include <stdbool.h>

enum {
    RDZ_GREY_MARGIN = 20 /* pixels of 0 around the greys, so that a patch can hang over the edge */
};

/* Four bytes in one word, so that a vector holds as many points as it does floats. */
typedef uint32_t rdz_ridge_point;

/* 0 on a ridge's crest; it rises along the normal, by a turn to each ridge. */
static inline int rdz_phase(rdz_ridge_point point)
{
    return (int)(point & UINT8_MAX);
}

/* The direction across the ridges. */
static inline int rdz_normal(rdz_ridge_point point)
{
    return (int)(point >> 8 & UINT8_MAX);
}

/* How like clean ridges the surroundings are, up to 255; it is 0 only outside the finger. */
static inline int rdz_quality(rdz_ridge_point point)
{
    return (int)(point >> 16 & UINT8_MAX);
}

/* What smoothing along the ridges removes, from -128 to 127: pores and ragged edges. */
static inline int rdz_detail(rdz_ridge_point point)
{
    return (int32_t)point >> 24;
}

/* The two angles wrap. */
static inline rdz_ridge_point rdz_ridge_pack(int phase, int normal, int quality, int detail)
{
    return ((uint32_t)phase & UINT8_MAX) | ((uint32_t)normal & UINT8_MAX) << 8 |
           (uint32_t)quality << 16 | (uint32_t)detail << 24;
}

typedef struct {
    rdz_window window;
    float period;            /* the mean distance between ridges, in window pixels */
    float area;              /* of the finger, in window pixels */
    bool dark_ground;        /* what lies around the finger is mostly ink, as in a negative */
    rdz_ridge_point *points; /* by rows, and then one of no quality for every place outside */
    uint8_t *greys;          /* the ink, slightly blurred: 1 to 255, and 0 outside the finger */
} rdz_ridge_map;

/* A print without a finger gives a map without points. */
ridgez_status rdz_ridge_map_create(rdz_ridge_map *map, const ridgez_bitmap *print);
void rdz_ridge_map_free(rdz_ridge_map *map);

static inline rdz_ridge_point *rdz_ridge_row(const rdz_ridge_map *map, int y)
{
    return map->points + (ptrdiff_t)y * map->window.width;
}

static inline int rdz_grey_stride(const rdz_ridge_map *map)
{
    return map->window.width + 2 * RDZ_GREY_MARGIN;
}

static inline uint8_t *rdz_grey_row(const rdz_ridge_map *map, int y)
{
    return map->greys + (ptrdiff_t)(y + RDZ_GREY_MARGIN) * rdz_grey_stride(map) + RDZ_GREY_MARGIN;
}

/* The index of the point nearest to any place. It has no branch, so that a loop can find many
 * indices in vector code before it reads the points. */
static inline int rdz_ridge_index(const rdz_ridge_map *map, float x, float y)
{
    int width = map->window.width, height = map->window.height;
    x += 0.5F;
    y += 0.5F;
    bool inside = (x >= 0) & (y >= 0) & (x < (float)width) & (y < (float)height);
    return (int)(inside ? y : (float)height) * width + (int)(inside ? x : 0);
}

static inline rdz_ridge_point rdz_ridge_at(const rdz_ridge_map *map, float x, float y)
{
    return map->points[rdz_ridge_index(map, x, y)];
}

/* Ridges have no sense of direction, so either of two opposite normals would do, and the phase
 * changes sign with the choice. This is the phase for the normal that is nearer to `direction`. */
static inline int rdz_phase_along(rdz_ridge_point point, int direction)
{
    return rdz_turn_opposed(rdz_normal(point) - direction) ? -rdz_phase(point) : rdz_phase(point);
}

#endif
