/* The skeleton is all of a file but its pieces: headers, metadata, and whatever is not understood.
 *
 * It is one raw Deflate stream, which is written and read a gap at a time. The stream starts with a
 * dictionary of what such bytes often hold, since most skeletons are too short to
 * compress alone. */
#ifndef RDZ_SKELETON_H
#define RDZ_SKELETON_H

#include "lib/base/bytes.h"

#define ZLIB_CONST
#include <zlib.h>

/* The stream starts zeroed. End it with deflateEnd, even if this fails. */
ridgez_status rdz_skeleton_start_writing(z_stream *stream, const ridgez_image *image);
void rdz_skeleton_write(z_stream *stream, const uint8_t *bytes, size_t count, bool last,
                        rdz_writer *out);

/* The stream starts zeroed. End it with inflateEnd, even if this fails. */
ridgez_status rdz_skeleton_start_reading(z_stream *stream, const ridgez_image *image,
                                         const uint8_t *deflated, size_t size);
/* RIDGEZ_ERROR_DAMAGED if fewer than `count` bytes are left, or if any follow the `last`. */
ridgez_status rdz_skeleton_read(z_stream *stream, uint8_t *bytes, size_t count, bool last);

#endif
