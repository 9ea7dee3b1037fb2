/* The map features: the ridge direction at a step, from the page's orientation map.
 *
 * The map has one direction for each square cell, and a step gets the bilinear blend of the four
 * nearest cells. The blend between two rows of cells is made once for each row of pixels, which
 * leaves only the blend across for each step. The format fixes the arithmetic. */
#ifndef RDZ_MAP_H
#define RDZ_MAP_H

#include "codec/bilevel/context/shape.h"

enum {
    /* A direction is the cosine and sine of twice the ridges' angle. */
    RDZ_MAP_DIRECTION_X,
    RDZ_MAP_DIRECTION_Y,
    /* The same vector at twice its angle again. */
    RDZ_MAP_DOUBLED_X,
    RDZ_MAP_DOUBLED_Y,
    /* A bare shape leaves the rest at RDZ_MID_INPUT. */
    RDZ_MAP_CHANGE_X, /* of the direction, from the cell above to the one below */
    RDZ_MAP_CHANGE_Y,
    RDZ_MAP_FINENESS, /* higher for smaller cells */
    RDZ_MAP_PRESENT
};

enum {
    RDZ_DIRECTION_FEATURES = RDZ_MAP_DOUBLED_Y + 1
};

/* Writes those first features, which tell only a direction. */
void rdz_direction_features(rdz_direction direction, uint8_t *features);

/* One column of cells, blended for the current row of pixels. */
typedef struct {
    rdz_direction direction;
    rdz_direction change;
} rdz_map_column;

/* Fills an entry of `columns` for each column of the map. */
void rdz_map_blend_row(const rdz_omap *map, uint32_t y, rdz_map_column *columns);

/* Writes the features at x in that row. */
void rdz_map_features(const rdz_omap *map, const rdz_map_column *columns, uint32_t x, bool bare,
                      uint8_t *features);

#endif
