/* The orientation map in a stream. */
#ifndef RDZ_OMAP_CODE_H
#define RDZ_OMAP_CODE_H

#include "codec/coder/coder.h"
#include "lib/print/omap.h"

/* Codes the cell size, or that there is no map, and then the cells. A decoder creates the map. */
ridgez_status rdz_code_omap(rdz_coder *coder, rdz_omap *map, uint32_t width, uint32_t height);

#endif
