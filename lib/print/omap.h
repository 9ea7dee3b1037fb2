/* The orientation map (OMAP): the ridge direction in each square cell of a bi-level print.
 *
 * A stream may hold the map as context for its pixels. It is therefore estimated in integers, so
 * that an image gives the same stream on every machine. */
#ifndef RDZ_OMAP_H
#define RDZ_OMAP_H

#include <ridgez_types.h>

enum {
    RDZ_OMAP_ANGLES = 16,            /* over half a turn */
    RDZ_OMAP_FLAT = RDZ_OMAP_ANGLES, /* the "angle" of a cell with too few edges to have one */
    RDZ_OMAP_FINEST = 4,             /* the least `cell_bits` */
    RDZ_OMAP_COARSEST = 6,           /* the greatest */
    RDZ_OMAP_LENGTH = 63             /* of an rdz_direction */
};

/* A zeroed struct stands for no map. */
typedef struct {
    unsigned cell_bits; /* log2 of a cell's side */
    int32_t columns, rows;
    uint8_t *angles; /* by rows */
} rdz_omap;

/* The cosine and sine of twice an angle. A ridge at 0 degrees is the same as one at 180, so angles
 * themselves cannot be averaged, but these vectors can. */
typedef struct {
    int32_t x, y;
} rdz_direction;

/* RDZ_OMAP_FLAT gives the zero vector. */
rdz_direction rdz_omap_direction(unsigned angle);
/* Returns the angle whose direction is nearest to the vector (x, y), which may have any length. */
unsigned rdz_omap_nearest_angle(int64_t x, int64_t y);

/* Creates a map whose cells are all flat, for a print of the given size. */
ridgez_status rdz_omap_create(rdz_omap *map, uint32_t width, uint32_t height, unsigned cell_bits);
/* Creates the map of a print. */
ridgez_status rdz_omap_estimate(rdz_omap *map, const ridgez_bitmap *bitmap, unsigned cell_bits);
void rdz_omap_free(rdz_omap *map);

#endif
