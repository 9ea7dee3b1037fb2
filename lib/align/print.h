/* The inside of ridgez_print: all that the aligner can work out for a print before it meets
 * another. A print is aligned with many others, so this is done only once.
 *
 * The parts come from lib/print, except the basis, which belongs to the aligner's model of skin.
 * Their positions are in the pixels of the print's window (lib/print/area.h). */
#ifndef RDZ_ALIGN_PRINT_H
#define RDZ_ALIGN_PRINT_H

#include "lib/align/stretch/stretch.h"
#include "lib/print/minutiae.h"
#include <ridgez_binarize.h>

struct ridgez_print {
    ridgez_bitmap bitmap;
    ridgez_binarizer binarizer; /* that drew the bitmap; its scale is 0 if the page was bi-level */
    bool lossy;                 /* as the page was */
    double ppi_x, ppi_y;        /* 0 if not known */
    rdz_ridge_map map;
    bool usable; /* it shows enough of a finger to be searched; if not, all that follows is empty */
    rdz_minutiae minutiae;
    rdz_minutia_neighbourhood *neighbourhoods; /* one for each minutia, at the print's own scale */
    rdz_ridge_blocks blocks;
    rdz_stretch_basis basis; /* of the stretches that start from this print */
};

/* The maps between the pixels of the print's window and those of its bitmap. */
rdz_affine rdz_window_to_bitmap(const ridgez_print *print);
rdz_affine rdz_bitmap_to_window(const ridgez_print *print);

#endif
