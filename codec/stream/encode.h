/* Writing a stream once its reference and warp are chosen. compress.c makes those choices. */
#ifndef RDZ_ENCODE_H
#define RDZ_ENCODE_H

#include "codec/stream/content.h"
#include "lib/align/warp.h"

/* RIDGEZ_OK if a stream can hold the image, and the options are within their ranges. */
ridgez_status rdz_check_request(const ridgez_image *image, const ridgez_options *options);

/* Codes the first page by the options' reference under the warp, whether or not that saves bytes.
 * With a NULL warp it is coded alone, as the other pages always are. */
ridgez_status rdz_encode_pages(const rdz_content *content, const ridgez_options *options,
                               const rdz_warp *warp, ridgez_buffer *stream);

/* The same for an image that has no file. */
static inline ridgez_status rdz_compress_warped(const ridgez_image *image,
                                                const ridgez_options *options, const rdz_warp *warp,
                                                ridgez_buffer *stream)
{
    return rdz_encode_pages(&(rdz_content){.image = *image}, options, warp, stream);
}

/* Makes a stream of a file's bytes, deflated if that is smaller. */
ridgez_status rdz_encode_bytes(const ridgez_buffer *file, ridgez_buffer *stream);

#endif
