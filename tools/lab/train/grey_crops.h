/* Random crops of grey prints, varied to look as if other sensors had made them. */
#ifndef TRAIN_GREY_CROPS_H
#define TRAIN_GREY_CROPS_H

#include "codec/grey/walk.h"
#include "lib/base/random.h"

enum {
    CROP_WIDTH = 160,
    CROP_HEIGHT = 112,
    CROP_STRIDE = CROP_WIDTH + 2 * GREY_MARGIN,
    CROP_ROWS = CROP_HEIGHT + 2 * GREY_MARGIN,
    CROP_FIRST = GREY_MARGIN * (CROP_STRIDE + 1) /* the index of the first pixel */
};

typedef struct {
    ridgez_raster levels; /* its maxval is the highest level */
    uint16_t *mate;       /* NULL, or another impression, warped, in the same levels */
} grey_print;

typedef struct {
    int32_t top;
    grey_sides sides; /* which point into the crop */
    uint16_t levels[CROP_ROWS * CROP_STRIDE], mate[CROP_ROWS * CROP_STRIDE];
} grey_crop;

ridgez_status grey_crop_draw(grey_crop *crop, const grey_print *prints, size_t count,
                             rdz_random *random);

#endif
