/* Bi-level prints from grey ones, whose ridges are dark. */
#ifndef RDZ_BINARIZE_H
#define RDZ_BINARIZE_H

#include "lib/image/image_file.h"

typedef enum {
    RDZ_BINARIZE_NONE = 0,
    RDZ_BINARIZE_LOCAL, /* keeps pores and ridge edges */
    RDZ_BINARIZE_RIDGE, /* smooths along the ridges */
    RDZ_BINARIZE_OTSU   /* one threshold for the whole finger */
} rdz_binarize_method;

/* As rdz_image_read, but a page of more than two values is binarized, unless the method is none.
 * All around the finger becomes paper. A page that is bi-level already stays as it is.
 * The filters' size follows `resolution` if it has a unit, else the file's tag. */
ridgez_status rdz_image_read_binarized(const uint8_t *data, size_t size, uint64_t max_pixels,
                                       rdz_binarize_method method,
                                       const ridgez_resolution *resolution, ridgez_image *image,
                                       rdz_remark *remark);

#endif
