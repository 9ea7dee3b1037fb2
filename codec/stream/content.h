/* The content of a stream: what it holds, in decoded form. That is an image, an image with the
 * recipe that rebuilds its file, or just a file's bytes.
 *
 *     file <-> content <-> stream
 *
 * content.c has the left half, and compress.c and decode.c the right. An archive needs only the
 * right half to code an entry again. Options are never NULL here. */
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

/* The size of the file, for a content that holds RIDGEZ_CONTENT_FILE. */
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

/* Rebuilds the file, and reads it by rdz_read_stored_file. */
ridgez_status rdz_content_read_image(const rdz_content *content, const ridgez_options *options,
                                     ridgez_image *image);

/* Gives all the pages that the file has, and frees the content whether or not that works. */
ridgez_status rdz_content_take_image(rdz_content *content, const ridgez_options *options,
                                     ridgez_image *image);

void rdz_content_free(rdz_content *content);

/* Makes the smallest stream of the content. For a file, that may be a stream of its bytes. */
ridgez_status rdz_content_encode(const rdz_content *content, const ridgez_options *options,
                                 ridgez_buffer *stream);

/* The same, but never a stream of bytes, so the content must have pages. With options->force and a
 * reference, the pixels are coded only once. */
ridgez_status rdz_content_encode_pixels(const rdz_content *content, const ridgez_options *options,
                                        ridgez_buffer *stream);

/* Verifies every checksum but the file's, which rdz_content_to_file verifies. `cost` may be NULL.
 * So may `pixel_costs`, which otherwise gets the ideal bits of each pixel of the first page. */
ridgez_status rdz_content_decode(const uint8_t *stream, size_t size, const ridgez_options *options,
                                 rdz_content *content, ridgez_cost *cost, float *pixel_costs);

/* The same for an entry of an archive of format version 2, which may need its sensor's pattern.
 * The pattern may be NULL. */
struct rdz_pattern;
ridgez_status rdz_content_decode_with_pattern(const uint8_t *stream, size_t size,
                                              const ridgez_options *options,
                                              const struct rdz_pattern *pattern,
                                              rdz_content *content);

#endif
