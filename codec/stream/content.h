/* A stream (.rdz) holds one file or image. Start here.
 *
 * Its CONTENT is what it holds, in decoded form: an image, an image with the recipe that rebuilds
 * its file, or just a file's bytes. A file's WSQ images are cut out first (codec/wsq/wsq.h), and
 * the recipe or the bytes are then of the rest. Like a recipe, those images stay coded in a
 * content, so that coding it again costs them no time.
 *
 *     file <-> content <-> stream
 *
 * from_file.c and content.c have the left half. In the right half, compress.c chooses what to code,
 * with the help of reference.h and given_map.h; encode.c codes each page; and decode.c reverses
 * that. Each page is a header (header.h) and a payload (payload/payload.h). Pages, the bands of
 * a large one, and WSQ images are coded side by side (payload/jobs.h). An archive needs only the
 * right half to code an entry again.
 *
 * Something new goes in one of four places, and needs no new format version, since older readers
 * call each of them newer:
 *
 *  - Better weights for pixels that a codec already takes: a row in that codec's table of models.
 *  - Data that goes with a page, and is not its samples: a part (parts.h).
 *  - Another way to code a page's samples: a codec (codecs.h).
 *  - Another way to code a whole file without its pixels: a number after RDZ_BYTES_WITH_WSQ
 *    (header.h), which rdz_encode_bytes chooses, decode.c runs, and inspect.c names. An archive
 *    holds such a stream as it is, where its chunks (archive/format/chunk.c) would not do.
 *
 * Options are never NULL in this file's calls. */
#ifndef RDZ_CONTENT_H
#define RDZ_CONTENT_H

#include "lib/align/warp.h"
#include <ridgez.h>

typedef struct {
    ridgez_content holds;
    ridgez_image image;                /* unless it holds bytes */
    ridgez_buffer recipe;              /* for a file; empty if that is plain Netpbm */
    uint32_t file_size, file_checksum; /* of the whole file, where there is a recipe or `wsq` */
    ridgez_buffer bytes;
    ridgez_buffer wsq; /* the list of the file's WSQ images; empty if none is cut out */
} rdz_content;

/* Reads a file as ridgez_compress_file describes, and proves its recipe and its WSQ images. */
ridgez_status rdz_content_from_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                    rdz_content *content);

/* The first step of that, which codes nothing. It leaves the image empty if the file is to be kept
 * as bytes. */
ridgez_status rdz_read_file_pages(const uint8_t *data, size_t size, const ridgez_options *options,
                                  ridgez_image *image);

/* The size of the file, for a content that holds RIDGEZ_CONTENT_FILE. */
uint64_t rdz_content_file_size(const rdz_content *content);

/* The size of the file without its WSQ images, for such a content. */
uint64_t rdz_content_rest_size(const rdz_content *content);

/* A small stream must not make a decoder take much memory, so a recipe may claim only a rest that
 * it and the pages could fill. */
bool rdz_content_is_plausible(const rdz_content *content);

/* Gives the file, verified. For an image alone, it writes one in the image's format. */
ridgez_status rdz_content_to_file(const rdz_content *content, const ridgez_options *options,
                                  ridgez_buffer *file);

/* Gives the content that holds the same file as bytes. Its WSQ images stay coded. The caller frees
 * it, even after a failure. */
ridgez_status rdz_content_as_bytes(const rdz_content *content, rdz_content *as_bytes);

/* False for bytes, and for a record: its lossy, colour and unreadable images are not pages. */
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

/* Makes a deep copy of a content that has pages. The caller frees it, even after a failure. */
ridgez_status rdz_content_copy(const rdz_content *content, rdz_content *copy);

void rdz_content_free(rdz_content *content);

/* Makes a stream of the content, as compress.c chooses. For a file, that may be one of bytes. */
ridgez_status rdz_content_encode(const rdz_content *content, const ridgez_options *options,
                                 ridgez_buffer *stream);

/* The same, but never a stream of bytes, so the content must have pages. With options->force and a
 * reference, the pixels are coded only once. */
ridgez_status rdz_content_encode_pixels(const rdz_content *content, const ridgez_options *options,
                                        ridgez_buffer *stream);

/* Verifies every checksum but that of a file with a recipe or WSQ images, which rdz_content_to_file
 * verifies. `cost` may be NULL. So may `pixel_costs`, which otherwise gets the ideal bits of each
 * pixel of the first page. */
ridgez_status rdz_content_decode(const uint8_t *stream, size_t size, const ridgez_options *options,
                                 rdz_content *content, ridgez_cost *cost, float *pixel_costs);

/* The same for an entry of an archive of format version 2, which may need its sensor's pattern.
 * The pattern may be NULL. */
struct rdz_pattern;
ridgez_status rdz_content_decode_with_pattern(const uint8_t *stream, size_t size,
                                              const ridgez_options *options,
                                              const struct rdz_pattern *pattern,
                                              rdz_content *content);

/* encode.c: writing a stream once its reference and warp are chosen. compress.c makes those
 * choices. */

/* RIDGEZ_OK if a stream can hold the image, and the options are within their ranges. */
ridgez_status rdz_check_request(const ridgez_image *image, const ridgez_options *options);

/* Codes the first page by the options' reference under the warp, whether or not that saves bytes.
 * With a NULL warp it is coded alone, as the other pages always are. Each page is cut into so many
 * bands, or with 0 into as many as suit it. The caller has run rdz_check_request. */
ridgez_status rdz_encode_in_bands(const rdz_content *content, const ridgez_options *options,
                                  const rdz_warp *warp, unsigned band_count, ridgez_buffer *stream);

/* The same with the bands that suit each page. */
static inline ridgez_status rdz_encode_pages(const rdz_content *content,
                                             const ridgez_options *options, const rdz_warp *warp,
                                             ridgez_buffer *stream)
{
    return rdz_encode_in_bands(content, options, warp, 0, stream);
}

/* The same for an image that has no file. */
static inline ridgez_status rdz_compress_warped(const ridgez_image *image,
                                                const ridgez_options *options, const rdz_warp *warp,
                                                ridgez_buffer *stream)
{
    return rdz_encode_pages(&(rdz_content){.image = *image}, options, warp, stream);
}

/* Makes a stream of a content that holds bytes. They are deflated if that is smaller. */
ridgez_status rdz_encode_bytes(const rdz_content *content, ridgez_buffer *stream);

#endif
