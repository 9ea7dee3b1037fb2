/* The orientation map (OMAP) and the minutiae of a print. Programs include ridgez.h. */
#ifndef RIDGEZ_OMAP_H
#define RIDGEZ_OMAP_H

#include "ridgez_print.h"
#include "ridgez_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RIDGEZ_OMAP_CELL 4           /* the side of a map's square cells, in pixels */
#define RIDGEZ_OMAP_NO_DIRECTION 255 /* the sample of a cell that shows no ridges */

/* Makes a print's map: a grey page of maxval 255, with a sample for each cell. The cells start at
 * the top left corner, and those at the right and the bottom may reach beyond the print. A sample
 * is the direction along the ridges in degrees, from 0 to 179, anticlockwise on the screen from the
 * horizontal. Every cell gets one of 16 directions, from the gradients in a Gaussian of 5 pixels.
 *
 * A stream that is coded by a map needs it for decoding, so keep it. Another build may round a few
 * cells the other way.
 *
 * ridgez_options.given_map also takes the maps of other tools. Their cells may have a side of 1, 2,
 * 4, 8, 16 or 32 pixels, and partial cells may be left out. A sample is in degrees whatever the
 * maxval, and 180 stands for 0. RIDGEZ_OMAP_NO_DIRECTION marks a cell that has no direction, and so
 * does transparency. ridgez(5) has the exact rules. */
ridgez_status ridgez_omap_make(const ridgez_bitmap *print, ridgez_image *map);

/* A point where a ridge of ink ends or forks. */
typedef struct {
    double x, y; /* the column and the row in ridgez_print_bitmap; a pixel's centre is whole */
    /* Radians from 0 to under 2 pi, anticlockwise on the screen from the right. It points into the
     * ridge of an ending, and between the two branches of a bifurcation. */
    double angle;
    double quality;   /* how clear the ridges nearby are, from 0 to 1 */
    bool bifurcation; /* or else an ending */
    uint64_t reserved[2];
} ridgez_minutia;

typedef struct {
    ridgez_minutia *minutiae; /* from malloc, by falling quality */
    size_t count;
} ridgez_minutia_list;

/* Lists the minutiae that the aligner uses. A print that shows too little of a finger has none. */
ridgez_status ridgez_print_minutiae(const ridgez_print *print, ridgez_minutia_list *list);
void ridgez_minutia_list_free(ridgez_minutia_list *list);

#ifdef __cplusplus
}
#endif

#endif
