/* The reader and the writer of each format. */
#ifndef RDZ_FORMATS_H
#define RDZ_FORMATS_H

#include "lib/image/source.h"
#include "lib/ridgez_image.h"

/* A reader gives every page to the sink. */
typedef ridgez_status rdz_format_reader(const uint8_t *data, size_t size, rdz_sink *sink);

/* A writer answers RIDGEZ_ERROR_UNSUPPORTED if its format cannot hold the colours. */
typedef ridgez_status rdz_format_writer(const ridgez_image *image, ridgez_format format,
                                        rdz_writer *file, rdz_remark *remark);

rdz_format_reader rdz_pnm_read, rdz_png_read, rdz_tiff_read, rdz_bmp_read;
rdz_format_writer rdz_pnm_write, rdz_png_write, rdz_tiff_write, rdz_bmp_write;

ridgez_format rdz_pnm_detect(const uint8_t *data, size_t size);
bool rdz_is_bmp(const uint8_t *data, size_t size);

/* What a file that no reader takes is, and what to do with it. */
const char *rdz_describe_foreign(const uint8_t *data, size_t size);

#endif
