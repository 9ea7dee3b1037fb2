/* The parts of `ridgez omap`, which omap.c drives. */
#ifndef TOOLS_RIDGEZ_OMAP_H
#define TOOLS_RIDGEZ_OMAP_H

#include <ridgez.h>

/* omap_overlay.c: draws the map's flow and the minutiae on the print, as a colour page of its size.
 * Free the picture even after a failure. */
ridgez_status draw_flow_overlay(const ridgez_bitmap *print, const ridgez_raster *degrees,
                                const ridgez_minutia_list *minutiae, ridgez_image *picture);

#endif
