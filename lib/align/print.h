/* The inside of ridgez_print. Alignment works in the pixels of each print's window. */
#ifndef RDZ_ALIGN_PRINT_H
#define RDZ_ALIGN_PRINT_H

#include "lib/align/pose.h"
#include "lib/print/minutiae.h"

struct ridgez_print {
    ridgez_bitmap bitmap;
    double ppi_x, ppi_y; /* 0 if not known */
    rdz_ridge_map map;
    rdz_minutiae minutiae;
};

/* From the pixels of the window to those of the bitmap. */
rdz_affine rdz_print_frame(const ridgez_print *print);

/* Whether it shows enough of a finger to be searched. */
bool rdz_print_usable(const ridgez_print *print);

#endif
