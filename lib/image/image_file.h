/* Image files in memory, known by their content. Every failure comes with a remark. */
#ifndef RDZ_IMAGE_FILE_H
#define RDZ_IMAGE_FILE_H

#include "lib/base/plane.h"
#include "lib/image/remark.h"
#include "lib/ridgez_image.h"

/* Reads every page of a bi-level file. max_pixels limits all the pages together, and 0 is the
 * default limit. */
ridgez_status rdz_image_read(const uint8_t *data, size_t size, uint64_t max_pixels,
                             ridgez_image *image, rdz_remark *remark);

/* Is given a page of more than two values, from 0 (black) to 255, which it may change. The page
 * comes with its resolution, text and format, and with a blank bitmap to draw on. */
typedef ridgez_status rdz_grey_handler(rdz_plane *grey, ridgez_image *page, void *context);

/* As rdz_image_read, but hands each grey or colour page to the handler instead of failing. */
ridgez_status rdz_image_read_grey(const uint8_t *data, size_t size, uint64_t max_pixels,
                                  rdz_grey_handler *handler, void *context, ridgez_image *image,
                                  rdz_remark *remark);

/* Writes every page, and fails if the format cannot hold the pages or the colours. */
ridgez_status rdz_image_write(const ridgez_image *image, ridgez_format format, ridgez_buffer *file,
                              rdz_remark *remark);

/* A picture of three bytes a pixel, as PNG. */
ridgez_status rdz_rgb_write_png(const uint8_t *rgb, uint32_t width, uint32_t height,
                                ridgez_buffer *file);

#endif
