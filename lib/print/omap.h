/* The OMAP: the ridge direction in square cells. It is all integers, so that an image gives the
 * same stream everywhere. */
#ifndef RDZ_OMAP_H
#define RDZ_OMAP_H

#include <ridgez_types.h>

enum {
    RDZ_OMAP_ANGLES = 16,            /* over half a turn */
    RDZ_OMAP_FLAT = RDZ_OMAP_ANGLES, /* a cell with too few edges to have a direction */
    RDZ_OMAP_FINEST = 4,             /* log2 of a cell's side */
    RDZ_OMAP_COARSEST = 6,
    RDZ_OMAP_LENGTH = 63 /* of a direction */
};

/* A zeroed one is no map. */
typedef struct {
    unsigned cell_bits;
    int32_t columns, rows;
    uint8_t *angles;
} rdz_omap;

/* Cosine and sine of twice the angle, which average properly; zero for a flat cell. */
typedef struct {
    int32_t x, y;
} rdz_direction;

rdz_direction rdz_omap_direction(unsigned angle);
/* To a direction of any length. */
unsigned rdz_omap_nearest_angle(int64_t x, int64_t y);

/* All flat. */
ridgez_status rdz_omap_create(rdz_omap *map, uint32_t width, uint32_t height, unsigned cell_bits);
ridgez_status rdz_omap_estimate(rdz_omap *map, const ridgez_bitmap *bitmap, unsigned cell_bits);
void rdz_omap_free(rdz_omap *map);

#endif
