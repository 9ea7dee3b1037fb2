/* The ridge map: a print seen as a wave, with the phase and the direction of its ridges at every
 * pixel of its window (area.h). Minutiae are found in it, and the aligner compares two of them. */
#ifndef RDZ_RIDGES_H
#define RDZ_RIDGES_H

#include "lib/print/area.h"
#include "lib/print/geometry.h"

#include <stdbool.h>

enum {
    /* So many pixels of 0 lie around the map's greys, so that a reader may overrun the edge. */
    RDZ_RIDGE_MAP_MARGIN = 20
};

/* What the map knows of one pixel: its phase, normal, quality and detail, a byte each. They share a
 * word so that a vector holds as many of them as it does floats. */
typedef uint32_t rdz_ridge_point;

enum {
    RDZ_NORMAL_SHIFT = 8,
    RDZ_QUALITY_SHIFT = 16,
    RDZ_DETAIL_SHIFT = 24
};

/* The phase is 0 on a ridge's crest. It rises along the normal, by one turn from ridge to ridge. */
static inline int rdz_phase(rdz_ridge_point point)
{
    return (int)(point & UINT8_MAX);
}

/* The normal is the direction across the ridges. */
static inline int rdz_normal(rdz_ridge_point point)
{
    return (int)(point >> RDZ_NORMAL_SHIFT & UINT8_MAX);
}

/* The quality says how clear the ridges nearby are, up to 255. It is 0 only outside the finger. */
static inline int rdz_quality(rdz_ridge_point point)
{
    return (int)(point >> RDZ_QUALITY_SHIFT & UINT8_MAX);
}

/* The detail is what smoothing along the ridges removes, namely pores and ragged edges. It runs
 * from -128 to 127. */
static inline int rdz_detail(rdz_ridge_point point)
{
    return (int32_t)point >> RDZ_DETAIL_SHIFT;
}

/* The two angles may have any value, and are wrapped. */
static inline rdz_ridge_point rdz_ridge_pack(int phase, int normal, int quality, int detail)
{
    return ((uint32_t)phase & UINT8_MAX) | ((uint32_t)normal & UINT8_MAX) << RDZ_NORMAL_SHIFT |
           (uint32_t)quality << RDZ_QUALITY_SHIFT | (uint32_t)detail << RDZ_DETAIL_SHIFT;
}

/* Either of two opposite normals would describe a ridge, and the phase changes sign with the
 * choice. Two phases can therefore be compared only if both are taken along one direction. This
 * returns the phase for the normal that is nearer to `direction`. */
static inline int rdz_phase_along(rdz_ridge_point point, int direction)
{
    return rdz_turn_opposed(rdz_normal(point) - direction) ? -rdz_phase(point) : rdz_phase(point);
}

typedef struct rdz_ridge_map {
    ridgez_bitmap finger; /* the finger area, in the print's own pixels */
    rdz_window window;
    float period;         /* the mean distance between ridges, in window pixels */
    float area;           /* of the finger, in window pixels */
    bool dark_background; /* what lies around the finger is mostly ink, as in a negative */
    rdz_ridge_point
        *points;    /* by rows; one more, of quality 0, stands for all outside the window */
    uint8_t *greys; /* the ink, slightly blurred: 1 to 255, or 0 outside the finger */
} rdz_ridge_map;

/* If the print shows no finger, `points` is NULL. */
ridgez_status rdz_ridge_map_create(rdz_ridge_map *map, const ridgez_bitmap *print);
void rdz_ridge_map_free(rdz_ridge_map *map);

static inline rdz_ridge_point *rdz_ridge_row(const rdz_ridge_map *map, int y)
{
    return map->points + (ptrdiff_t)y * map->window.width;
}

static inline int rdz_grey_stride(const rdz_ridge_map *map)
{
    return map->window.width + 2 * RDZ_RIDGE_MAP_MARGIN;
}

static inline uint8_t *rdz_grey_row(const rdz_ridge_map *map, int y)
{
    return map->greys + (ptrdiff_t)(y + RDZ_RIDGE_MAP_MARGIN) * rdz_grey_stride(map) +
           RDZ_RIDGE_MAP_MARGIN;
}

/* Returns the index in `points` for any position, inside the window or not. It compiles without a
 * branch, so that a loop can find many indices in vector code before it reads the points. */
static inline int rdz_ridge_index(const rdz_ridge_map *map, rdz_point at)
{
    int width = map->window.width;
    int height = map->window.height;
    float x = at.x + 0.5F;
    float y = at.y + 0.5F;
    bool inside = (x >= 0) & (y >= 0) & (x < (float)width) & (y < (float)height);
    int row = (int)(inside ? y : (float)height);
    int column = (int)(inside ? x : 0);
    return row * width + column;
}

static inline rdz_ridge_point rdz_ridge_at(const rdz_ridge_map *map, rdz_point at)
{
    return map->points[rdz_ridge_index(map, at)];
}

static inline bool rdz_on_finger(const rdz_ridge_map *map, rdz_point at)
{
    return rdz_quality(rdz_ridge_at(map, at)) > 0;
}

#endif
