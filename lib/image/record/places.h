/* Where the images of a biometric record lie, for rebuilding the record from its pages. */
#ifndef RDZ_PLACES_H
#define RDZ_PLACES_H

#include <ridgez_types.h>

typedef struct {
    size_t offset, size;
    /* The index of its first page, among those that rdz_image_read_partly gives with no_colour and
     * skip_lossy. */
    size_t page;
    /* Rows from the top, each padded to a byte, high bit and high byte first. Otherwise it is a
     * file with a signature. */
    bool raw;
    unsigned depth; /* bits a pixel, if raw */
} rdz_place;

/* Lists the images that give such pages within `max_pixels` in all, in an array from malloc.
 * RIDGEZ_ERROR_FORMAT if the file is no ANSI/NIST-ITL or ISO 19794-4 record. */
ridgez_status rdz_image_places(const uint8_t *data, size_t size, uint64_t max_pixels,
                               rdz_place **places, size_t *count);

#endif
