/* Random crops of grey prints, varied to look as if other sensors had made them. */
#ifndef TRAIN_GREY_CROPS_H
#define TRAIN_GREY_CROPS_H

#include "codec/grey/design.h"
#include "lib/base/random.h"
#include "tools/lab/train/grey_prints.h"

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
