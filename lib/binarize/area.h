/* Joins the cells in which ridges were seen into the area of the fingers. */
#ifndef RDZ_BINARIZE_AREA_H
#define RDZ_BINARIZE_AREA_H

#include "lib/ridgez_types.h"

/* A cell stands for 4x4 pixels at 500 ppi. It is 1 if ridges were seen in it and else 0, and
 * becomes 1 if it lies on a finger. Decoders repeat this, so ridgez(5) fixes the result. */
ridgez_status rdz_join_cells(uint8_t *cells, int width, int height);

#endif
