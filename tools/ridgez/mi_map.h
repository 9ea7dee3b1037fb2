/* A picture of where two prints share information. */
#ifndef TOOLS_RIDGEZ_MI_MAP_H
#define TOOLS_RIDGEZ_MI_MAP_H

#include <ridgez.h>

/* X in faint grey, and the overlap tinted: orange where Y saves bits and blue where it costs them.
 * It uses the costs of the details as scratch space. */
ridgez_status mi_map_draw(const ridgez_bitmap *x, const ridgez_mi_details *details,
                          ridgez_buffer *png);

#endif
