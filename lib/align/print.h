/* The inside of ridgez_print: all that can be known of a print before it meets another.
 *
 * The aligner works in the pixels of each print's window (lib/print/area.h). Only an alignment's
 * pose and matrix are in those of the bitmaps. */
#ifndef RDZ_ALIGN_PRINT_H
#define RDZ_ALIGN_PRINT_H

#include "lib/align/blocks.h"
#include <ridgez_binarize.h>

struct ridgez_print {
    ridgez_bitmap bitmap;
    ridgez_binarizer binarizer; /* that drew the bitmap; its scale is 0 for a bi-level page */
    bool lossy;                 /* as the page was */
    double ppi_x, ppi_y;        /* 0 if not known */
    rdz_ridge_map map;
    bool usable; /* it shows enough of a finger to be searched; if not, the rest is empty */
    rdz_minutiae minutiae;
    struct rdz_surroundings *surroundings; /* of each minutia */
    rdz_blocks blocks;
};

/* From the pixels of the window to those of the bitmap. */
rdz_affine rdz_print_frame(const ridgez_print *print);

/* An alignment of two usable prints, as a function from X's window to Y's. */
typedef struct {
    const ridgez_print *x, *y;
    bool negated;
    bool rigid;    /* there is no stretch */
    bool reversed; /* the stretch runs from Y to X */
    rdz_affine to_y;
    rdz_stretch stretch;
} rdz_mapping;

rdz_mapping rdz_mapping_of(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_alignment *alignment);
rdz_point rdz_mapping_apply(const rdz_mapping *mapping, rdz_point at);

#endif
