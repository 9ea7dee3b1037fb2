/* The part of a print that analysis looks at: the finger's bounding box, reduced if large. */
#ifndef RDZ_WINDOW_H
#define RDZ_WINDOW_H

#include "lib/base/plane.h"

enum {
    RDZ_WINDOW_MAX_PIXELS = 1 << 20,
    RDZ_WINDOW_MAX_SIDE = 2048
};

typedef struct {
    int left, top;     /* in the print */
    int reduction;     /* the side of a window pixel, in the print's pixels */
    int width, height; /* in window pixels; 0 if there is no finger */
} rdz_window;

/* Reduces as little as the limits allow, but by `least_reduction` at least. */
rdz_window rdz_window_around(const ridgez_bitmap *area, int least_reduction);

/* The share of ink in each pixel of a window that is not empty. */
ridgez_status rdz_window_read(const rdz_window *window, const ridgez_bitmap *bitmap,
                              rdz_plane *plane);

#endif
