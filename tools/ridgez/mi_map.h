/* A picture of where two prints share information. */
#ifndef TOOLS_RIDGEZ_MI_MAP_H
#define TOOLS_RIDGEZ_MI_MAP_H

#include "tools/common/mutual.h"

/* X in faint grey, and the overlap tinted: orange where Y saves bits and blue where it costs them.
 * It smooths the result's map. */
ridgez_status mi_map_draw(const ridgez_bitmap *x, mutual_result *result, ridgez_buffer *png);

#endif
