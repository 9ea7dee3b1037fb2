/* The part of a bi-level print that shows a finger. */
#ifndef RDZ_AREA_H
#define RDZ_AREA_H

#include "lib/ridgez_types.h"

/* Makes a bitmap of the print's size with ink where the finger is. It looks only at edges between
 * ink and paper, so an inverted print has the same area. */
ridgez_status rdz_finger_area(const ridgez_bitmap *print, ridgez_bitmap *area);

#endif
