/* Images in memory: pages with their palette, resolution and text. */
#ifndef RDZ_IMAGE_H
#define RDZ_IMAGE_H

#include "lib/ridgez_types.h"

#include <stdbool.h>

/* Compares all that a stream keeps, on every page. */
bool rdz_image_equal(const ridgez_image *a, const ridgez_image *b);

/* Pixels per inch by axis; false if the resolution does not tell. */
bool rdz_resolution_ppi(const ridgez_resolution *resolution, double *x, double *y);

#endif
