/* The window of a print: the box around its finger area, which is all that analysis looks at. */
#ifndef RDZ_AREA_H
#define RDZ_AREA_H

#include "lib/base/plane.h"

/* These bound the time and memory of an analysis. A slap of four fingers at 500 ppi is within. */
enum {
    RDZ_WINDOW_MAX_PIXELS = 3 << 20,
    RDZ_WINDOW_MAX_SIDE = 4096
};

typedef struct {
    int left, top;     /* in the print */
    int reduction;     /* the side of a window pixel, in the print's pixels */
    int width, height; /* in window pixels: whole flow cells, and 0 if there is no finger */
} rdz_window;

/* Reduces as little as the limits allow, but by `least_reduction` at least. */
rdz_window rdz_window_around(const ridgez_bitmap *area, int least_reduction);

/* The share of ink in each pixel of a window that is not empty. */
ridgez_status rdz_window_read(const rdz_window *window, const ridgez_bitmap *bitmap,
                              rdz_plane *plane);

#endif
