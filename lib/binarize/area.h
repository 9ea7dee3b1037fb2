/* Joins the cells in which ridges were seen into the area of the fingers. */
#ifndef RDZ_BINARIZE_AREA_H
#define RDZ_BINARIZE_AREA_H

#include <ridgez_types.h>

typedef enum {
    RDZ_CELL_OUTSIDE = 0,
    RDZ_CELL_RIDGED,
    RDZ_CELL_FILLED /* a gap or a blot between ridged cells */
} rdz_cell_kind;

/* A cell stands for 4x4 pixels at 500 ppi. It is 1 if ridges were seen in it and else 0, and
 * becomes an rdz_cell_kind. Decoders repeat this, so ridgez(5) fixes the result. */
ridgez_status rdz_join_cells(uint8_t *cells, int width, int height);

/* Of cells that are 0 or 1, clears those that are part of no patch as wide as a blot. */
void rdz_keep_wide_patches(uint8_t *cells, int width, int height);

#endif
