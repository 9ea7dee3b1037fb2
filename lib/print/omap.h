/* The orientation map (OMAP): the ridge direction in each square cell of a bi-level print.
 *
 * A stream may hold the map as context for its pixels. It is therefore estimated in integers, so
 * that an image gives the same stream on every machine. A fine map is too large for a stream to
 * hold. It is given to the encoder and the decoder alike, so it may be estimated in any way. */
#ifndef RDZ_OMAP_H
#define RDZ_OMAP_H

#include <ridgez_types.h>

enum {
    RDZ_OMAP_ANGLES = 16,            /* over half a turn, from +x towards +y */
    RDZ_OMAP_FLAT = RDZ_OMAP_ANGLES, /* the "angle" of a cell with too few edges to have one */
    RDZ_OMAP_FINE = 2,               /* the `cell_bits` of a fine map */
    RDZ_OMAP_FINEST = 4,             /* the least of a map in a stream */
    RDZ_OMAP_COARSEST = 6,           /* the greatest */
    RDZ_OMAP_LENGTH = 63             /* of an rdz_direction */
};

/* The Gaussian blurs, in pixels, behind a fine map. */
enum {
    RDZ_OMAP_EDGE_SIGMA = 1, /* of the picture, before its gradients are taken */
    RDZ_OMAP_SIGMA = 5       /* of their directions, as a rule */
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
static inline rdz_direction rdz_omap_direction(unsigned angle)
{
    static const int8_t cosines[RDZ_OMAP_FLAT + 1] = {63,  58,  45,  24,  0, -24, -45, -58,
                                                      -63, -58, -45, -24, 0, 24,  45,  58};
    static const int8_t sines[RDZ_OMAP_FLAT + 1] = {0, 24,  45,  58,  63,  58,  45,  24,
                                                    0, -24, -45, -58, -63, -58, -45, -24};
    return (rdz_direction){cosines[angle], sines[angle]};
}

/* Returns the angle whose direction is nearest to the vector (x, y), which may have any length. */
unsigned rdz_omap_nearest_angle(int64_t x, int64_t y);

/* Creates a map whose cells are all flat, for a print of the given size. */
ridgez_status rdz_omap_create(rdz_omap *map, uint32_t width, uint32_t height, unsigned cell_bits);
/* Creates the map of a print. */
ridgez_status rdz_omap_estimate(rdz_omap *map, const ridgez_bitmap *bitmap, unsigned cell_bits);
/* Creates the fine map of a print, from its flow within a Gaussian of `sigma` pixels. No cell of it
 * is flat. */
ridgez_status rdz_omap_estimate_fine(rdz_omap *map, const ridgez_bitmap *bitmap, float sigma);
void rdz_omap_free(rdz_omap *map);

/* omap_image.c: creates a fine map from an image of degrees, for a print of the given size. An
 * image that is no such map is RIDGEZ_ERROR_WRONG_REFERENCE, and the monitor is told why. */
ridgez_status rdz_omap_from_image(rdz_omap *map, const ridgez_image *image, uint32_t width,
                                  uint32_t height, const ridgez_monitor *monitor);

/* omap_fit.c: warns the monitor if a fine map does not follow the print's ridges. */
ridgez_status rdz_omap_warn_of_misfit(const rdz_omap *map, const ridgez_bitmap *print,
                                      const ridgez_monitor *monitor);

#endif
