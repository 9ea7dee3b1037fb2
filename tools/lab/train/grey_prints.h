/* The prints that the grey models train on: in ranks, and some with a mate as their reference. */
#ifndef TRAIN_GREY_PRINTS_H
#define TRAIN_GREY_PRINTS_H

#include "tools/common/collection.h"

typedef struct {
    ridgez_raster ranks; /* its maxval is the highest rank */
    uint16_t *reference; /* NULL, or a mate, warped onto the print and in the same ranks */
} grey_print;

typedef struct {
    grey_print *prints; /* those that are not held out */
    size_t count;
    size_t reference_count; /* of those that have a reference */
} grey_prints;

/* Every entry must be loaded and grey. Free the prints even if this fails. */
ridgez_status grey_prints_prepare(grey_prints *prints, const collection *set);
void grey_prints_free(grey_prints *prints);

#endif
