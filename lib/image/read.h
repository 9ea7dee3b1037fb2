/* The library's own way to read an image file, beside the public ones in ridgez_image.h. */
#ifndef RDZ_IMAGE_READ_H
#define RDZ_IMAGE_READ_H

#include <ridgez_image.h>

/* Like ridgez_image_read, but an image that cannot be read fails the call only if no other image
 * can be read. Otherwise `listener` gets a warning, in which `fate` says what becomes of the image:
 * "is left out" gives "image 2 is left out: " and the cause.
 *
 * With no_colour, colour images are skipped, as lossy ones are with skip_lossy. */
ridgez_status rdz_image_read_partly(const uint8_t *data, size_t size,
                                    const ridgez_read_options *options,
                                    const ridgez_monitor *listener, const char *fate,
                                    ridgez_image *image);

#endif
