/* Bi-level prints from grey ones. */
#ifndef RDZ_BINARIZE_H
#define RDZ_BINARIZE_H

#include "lib/image/image_file.h"

#include <stdbool.h>

typedef enum {
    RDZ_BINARIZE_NONE = 0,
    RDZ_BINARIZE_LOCAL, /* keeps pores and ridge edges */
    RDZ_BINARIZE_RIDGE, /* smooths along the ridges */
    RDZ_BINARIZE_OTSU   /* one threshold for the whole finger */
} rdz_binarize_method;

/* From "none", "local", "ridge" or "otsu". */
bool rdz_binarize_parse(const char *name, rdz_binarize_method *method);

/* As rdz_image_read, but a page of more than two values is binarized, unless the method is none.
 * A page that is bi-level already stays as it is. */
ridgez_status rdz_image_read_binarized(const uint8_t *data, size_t size, uint64_t max_pixels,
                                       rdz_binarize_method method, ridgez_image *image,
                                       rdz_remark *remark);

#endif
