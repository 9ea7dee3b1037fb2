/* Trains the weights that a grey model starts from.
 *
 *     grey_prints.c   turns the prints into ranks, and gives some a mate as their reference
 *     grey_crops.c    draws random crops, varied to look as if other sensors had made them
 *     grey_trainer.c  takes the walk over those crops, for online.h */
#ifndef TRAIN_GREY_H
#define TRAIN_GREY_H

#include "codec/grey/design.h"
#include "lib/base/random.h"
#include "tools/common/collection.h"

/* ---- grey_prints.c */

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

/* ---- grey_crops.c */

/* A crop is stored with the margin that a walk reads around a reference. */
enum {
    CROP_WIDTH = 160,
    CROP_HEIGHT = 112,
    CROP_STRIDE = CROP_WIDTH + 2 * GREY_MARGIN,
    CROP_ROWS = CROP_HEIGHT + 2 * GREY_MARGIN,
    CROP_PIXELS = CROP_ROWS * CROP_STRIDE,
    CROP_FIRST = GREY_MARGIN * CROP_STRIDE + GREY_MARGIN /* the first pixel within the margin */
};

typedef struct {
    int32_t top; /* the highest rank */
    bool has_reference;
    uint16_t ranks[CROP_PIXELS];
    uint16_t reference[CROP_PIXELS];
} grey_crop;

ridgez_status grey_crop_draw(grey_crop *crop, const grey_prints *prints, rdz_random *random);

#endif
