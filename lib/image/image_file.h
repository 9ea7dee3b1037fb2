/* Image files in memory, known by their content. */
#ifndef RDZ_IMAGE_FILE_H
#define RDZ_IMAGE_FILE_H

#include "lib/ridgez_types.h"

/* For the user: the cause of a failure or, after a success, what was lost. Empty if nothing. */
typedef struct {
    char text[256];
} rdz_remark;

/* Reads every page of a bi-level file. A max_pixels of 0 is the default limit. */
ridgez_status rdz_image_read(const uint8_t *data, size_t size, uint64_t max_pixels,
                             ridgez_image *image, rdz_remark *remark);

/* Writes every page, and fails if the format cannot hold the pages or the colours. */
ridgez_status rdz_image_write(const ridgez_image *image, ridgez_format format, ridgez_buffer *file,
                              rdz_remark *remark);

/* "png", "pbm", "plain-pbm" and so on. */
const char *rdz_format_name(ridgez_format format);
/* Without the dot. */
const char *rdz_format_extension(ridgez_format format);
/* From a name or an extension in any case; RIDGEZ_FORMAT_UNKNOWN if it is neither. */
ridgez_format rdz_format_parse(const char *name);

#endif
