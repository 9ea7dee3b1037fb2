/* BINARIZING in ridgez(5), step for step and with no care for speed. */
#ifndef REFERENCE_BINARIZE_H
#define REFERENCE_BINARIZE_H

#include "notation.h"

#include <stdbool.h>

typedef struct {
    Int width, height, maxval, channels; /* 1 or 4 */
    const uint16_t *samples;
    Int own_ppi, stated_ppi; /* of both axes; 0 for none */
    Int method;              /* local, ridge, otsu */
    bool no_mask, invert;
    Int scale; /* from a stream's binarizer part, or 0 */
} Order;

/* Fills in a byte for each pixel, which is 1 for ink. */
void binarize_by_the_manual(const Order *order, uint8_t *print);

#endif
