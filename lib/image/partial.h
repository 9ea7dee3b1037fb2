/* Reads what can be read of a file, for a caller that keeps the file's bytes as well. */
#ifndef RDZ_PARTIAL_H
#define RDZ_PARTIAL_H

#include <ridgez_image.h>

/* Like ridgez_image_read, but an image that cannot be read fails the call only if no other can be.
 * Otherwise `listener` gets a warning that says what becomes of it. With the fate "is left out",
 * that is "image 2 is left out: " and the cause.
 * With no_colour, colour images are passed over, as lossy ones are with skip_lossy. */
ridgez_status rdz_image_read_partly(const uint8_t *data, size_t size,
                                    const ridgez_read_options *options,
                                    const ridgez_monitor *listener, const char *fate,
                                    ridgez_image *image);

#endif
