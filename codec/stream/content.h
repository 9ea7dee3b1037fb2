/* What a stream holds, decoded: an image, an image with the recipe for its file, or a file's bytes.
 *
 *     file <-> content <-> stream
 *
 * An archive recodes an entry by the right half alone. Options are never NULL here. */
#ifndef RDZ_CONTENT_H
#define RDZ_CONTENT_H

#include <ridgez.h>

typedef struct {
    ridgez_content holds;
    ridgez_image image;                /* unless it holds bytes */
    ridgez_buffer recipe;              /* for a file; empty if that is plain Netpbm */
    uint32_t file_size, file_checksum; /* where there is a recipe */
    ridgez_buffer bytes;
} rdz_content;

/* Reads a file as ridgez_compress_file describes, and proves its recipe. */
ridgez_status rdz_content_from_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                    rdz_content *content);

/* For one that holds pages and their file. */
uint64_t rdz_content_file_size(const rdz_content *content);

/* Gives the file, verified. For an image alone, it writes one in the image's format. */
ridgez_status rdz_content_to_file(const rdz_content *content, const ridgez_options *options,
                                  ridgez_buffer *file);

/* False for bytes, and for a record: its lossy, colour and unreadable images are in its recipe. */
bool rdz_content_has_all_pages(const rdz_content *content);

/* Reads the images of a file that was stored. Unless options->strict is set, an unreadable image of
 * a record is left out with a warning: an older release may have passed over its type, and so have
 * given the others. */
ridgez_status rdz_read_stored_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                   ridgez_image *image);

/* Rebuilds the file, and reads it in that way. */
ridgez_status rdz_content_read_image(const rdz_content *content, const ridgez_options *options,
                                     ridgez_image *image);

/* Gives all the pages that the file has, and frees the content whether or not that works. */
ridgez_status rdz_content_take_image(rdz_content *content, const ridgez_options *options,
                                     ridgez_image *image);

void rdz_content_free(rdz_content *content);

/* As ridgez_compress. A file whose own bytes are smaller becomes a stream of bytes, unless
 * options->force is set; ridgez_inspect tells. With `force` and `alignment` it codes only once. */
ridgez_status rdz_content_encode(const rdz_content *content, const ridgez_options *options,
                                 ridgez_buffer *stream);

/* Verifies all checksums but that of a file which a recipe rebuilds. `cost` may be NULL; so may
 * `pixel_costs`, which otherwise gets the ideal bits of each pixel of the first page. */
ridgez_status rdz_content_decode(const uint8_t *stream, size_t size, const ridgez_options *options,
                                 rdz_content *content, ridgez_cost *cost, float *pixel_costs);

#endif
