/* The finger area of a print, and the window around it.
 *
 * The finger area is a bitmap with ink where the finger is; ridgez_finger_area() makes it. The
 * window is the area's bounding box, scaled down by a whole factor if it is large. Analysis looks
 * only at the window, so all of its positions and lengths are in window pixels. */
#ifndef RDZ_AREA_H
#define RDZ_AREA_H

#include "lib/base/plane.h"

enum {
    /* A finger area consists of square cells with this side, which is half a byte of a row. */
    RDZ_AREA_CELL = 4,
    /* These bound the time and memory of an analysis. A slap of four fingers at 500 ppi fits. */
    RDZ_WINDOW_MAX_PIXELS = 3 << 20,
    RDZ_WINDOW_MAX_SIDE = 4096
};

typedef struct {
    int left, top; /* in the print's pixels; `left` is a multiple of 8 */
    int reduction; /* the side of a window pixel, in the print's pixels */
    int width,
        height; /* in window pixels: multiples of RDZ_FLOW_CELL, or 0 if there is no finger */
} rdz_window;

/* Takes the least reduction, from `least_reduction` up, that keeps the window within the limits. */
rdz_window rdz_window_around(const ridgez_bitmap *area, int least_reduction);

/* Creates a plane with the share of ink in each window pixel. The window must not be empty. */
ridgez_status rdz_window_read(const rdz_window *window, const ridgez_bitmap *bitmap,
                              rdz_plane *plane);

#endif
