/* Writing a stream once all is chosen. */
#ifndef RDZ_ENCODE_H
#define RDZ_ENCODE_H

#include "codec/stream/content.h"
#include "lib/align/warp.h"

/* Codes the first page given the other print under the warp, whether or not that saves bytes. With
 * a NULL warp it is coded alone. */
ridgez_status rdz_encode_pages(const rdz_content *content, const ridgez_options *options,
                               const rdz_warp *warp, ridgez_buffer *stream);

/* The same for an image alone. */
static inline ridgez_status rdz_compress_warped(const ridgez_image *image,
                                                const ridgez_options *options, const rdz_warp *warp,
                                                ridgez_buffer *stream)
{
    return rdz_encode_pages(&(rdz_content){.image = *image}, options, warp, stream);
}

/* RIDGEZ_OK if the image and the options are within their ranges. */
ridgez_status rdz_check_request(const ridgez_image *image, const ridgez_options *options);

/* A stream of a file's bytes, deflated if that is smaller. */
ridgez_status rdz_encode_bytes(const ridgez_buffer *file, ridgez_buffer *stream);

#endif
