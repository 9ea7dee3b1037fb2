/* Mirrored, turned and cropped copies of a print, which multiply the training data. */
#ifndef TRAIN_VARY_H
#define TRAIN_VARY_H

#include "codec/bilevel/context/reference.h"
#include "lib/base/random.h"

/* Pixel (x, y) of the copy is pixel  origin + x * across + y * down  of the print. */
typedef struct {
    uint32_t width, height;
    int32_t origin[2], across[2], down[2];
} variation;

variation variation_none(const ridgez_bitmap *print);
variation variation_pick(const ridgez_bitmap *print, rdz_random *random);

ridgez_status vary_bitmap(const variation *view, const ridgez_bitmap *print, ridgez_bitmap *copy);
ridgez_status vary_reference(const variation *view, const rdz_reference *reference,
                             rdz_reference *copy);

#endif
