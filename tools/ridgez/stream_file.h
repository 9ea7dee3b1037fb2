/* Reading and decoding the file of a stream, and telling it from an archive. */
#ifndef TOOLS_RIDGEZ_STREAM_FILE_H
#define TOOLS_RIDGEZ_STREAM_FILE_H

#include "tools/ridgez/coder.h"

/* Knows an archive by its first bytes or, should they be lost, its name. It fails only if a regular
 * file cannot be read. */
bool probe_for_archive(const char *path, bool *is_archive);

/* Reads a stream and checks its headers. Free the file with input_free. */
bool read_stream(const char *path, uint64_t max_pixels, input_file *file, ridgez_info *info);

/* Decodes to the image, or if that is NULL to the bytes of the file. */
bool decode_stream(const coder *coding, const input_file *file, const ridgez_info *info,
                   ridgez_image *image, ridgez_buffer *bytes);

#endif
