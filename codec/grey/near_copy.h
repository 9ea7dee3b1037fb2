/* Pages that take many pixels unchanged from their reference, as an altered or annotated print
 * does.
 *
 * The network needs thousands of pixels to trust an exact match, and is then badly wrong wherever
 * the page was altered. So such a NEAR COPY has a flag for each pixel, which says whether it is
 * COPIED. The flags form large areas, so each is coded by those around it, for next to nothing.
 *
 * A copied pixel is not coded, but the model still learns from it, as if there were no reference.
 * So it knows the page's ridges by the time that it meets an altered area.
 *
 * These are an encoder's choices, and no part of the format. row.h codes the flags. */
#ifndef RDZ_GREY_NEAR_COPY_H
#define RDZ_GREY_NEAR_COPY_H

#include "codec/grey/ranks.h"
#include "codec/grey/walk.h"

bool rdz_grey_is_near_copy(const ridgez_raster *raster, const grey_ranks *ranks,
                           const grey_sides *sides);

/* Sets the flags of the walk's next row, whose ranks are given. */
void rdz_grey_choose_copied(const grey_walk *walk, const uint16_t *ranks);

#endif
