/* The skeleton is all of a file but its pieces: headers, metadata, and what is not understood. It
 * is deflated, with a dictionary of what such bytes often hold. */
#ifndef RDZ_SKELETON_H
#define RDZ_SKELETON_H

#include "lib/base/bytes.h"

#define ZLIB_CONST
#include <zlib.h>

ridgez_status rdz_skeleton_start_writing(z_stream *z, const ridgez_image *image);
void rdz_skeleton_write(z_stream *z, const uint8_t *bytes, size_t count, bool last,
                        rdz_writer *out);

ridgez_status rdz_skeleton_start_reading(z_stream *z, const ridgez_image *image,
                                         const uint8_t *packed, size_t size);
/* Damaged unless it has so many bytes more and, if they are the last, nothing else. */
ridgez_status rdz_skeleton_read(z_stream *z, uint8_t *bytes, size_t count, bool last);

#endif
