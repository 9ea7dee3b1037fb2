/* Prepares a collection for training the grey models: ranks its samples, and warps a mate onto some
 * prints. */
#ifndef TRAIN_GREY_PRINTS_H
#define TRAIN_GREY_PRINTS_H

#include "tools/common/collection.h"
#include "tools/lab/train/grey_crops.h"

typedef struct {
    grey_print *prints; /* those that are not held out */
    size_t count;
    size_t mate_count;
} grey_prints;

/* Every entry must be loaded and grey. Free the prints even if it fails. */
ridgez_status grey_prints_prepare(grey_prints *prints, const collection *set);
void grey_prints_free(grey_prints *prints);

#endif
