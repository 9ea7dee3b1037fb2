/* The reader and the writer of each format. */
#ifndef RDZ_FORMATS_H
#define RDZ_FORMATS_H

#include "lib/image/source.h"
#include <ridgez_image.h>

/* A reader gives every page to the sink. If its format holds several images, it notes each one that
 * fails with rdz_end_image and goes on to the next. */
typedef ridgez_status rdz_format_reader(const uint8_t *data, size_t size, rdz_sink *sink);

/* A writer answers RIDGEZ_ERROR_UNSUPPORTED if its format cannot hold the colours. */
typedef ridgez_status rdz_format_writer(const ridgez_image *image, ridgez_format format,
                                        rdz_writer *file, rdz_remark *remark);

rdz_format_reader rdz_pnm_read, rdz_png_read, rdz_tiff_read, rdz_bmp_read, rdz_wsq_read,
    rdz_jpeg_read, rdz_jpeg2000_read, rdz_record_read;
rdz_format_writer rdz_pnm_write, rdz_png_write, rdz_tiff_write, rdz_bmp_write;

enum {
    RDZ_HOLDS_PAGES = 1,
    RDZ_HOLDS_TEXT = 2,
    RDZ_HOLDS_RESOLUTION = 4,
    RDZ_HOLDS_ASPECT = 8
};

typedef struct {
    const char *name, *extension, *title;
    rdz_format_reader *read; /* both NULL if this build lacks the library */
    rdz_format_writer *write;
    unsigned holds; /* 0 if the format is only read */
} rdz_format_entry;

const rdz_format_entry *rdz_format_entry_of(ridgez_format format);
/* Says that this build lacks the format's library. */
ridgez_status rdz_fail_unbuilt(const rdz_format_entry *format, rdz_remark *remark);

/* Knows all formats but PNM, whose signature is too short to be searched for. */
ridgez_format rdz_detect_binary(const uint8_t *data, size_t size);
ridgez_format rdz_pnm_detect(const uint8_t *data, size_t size);
bool rdz_is_bmp(const uint8_t *data, size_t size);
bool rdz_is_wsq(const uint8_t *data, size_t size);
bool rdz_is_ansi_nist(const uint8_t *data, size_t size);

/* Whether its decoder may give other pixels in another version or on another CPU. */
static inline bool rdz_format_is_lossy(ridgez_format format)
{
    return format == RIDGEZ_FORMAT_WSQ || format == RIDGEZ_FORMAT_JPEG ||
           format == RIDGEZ_FORMAT_JPEG2000;
}

static inline bool rdz_format_is_record(ridgez_format format)
{
    return format == RIDGEZ_FORMAT_ANSI_NIST || format == RIDGEZ_FORMAT_ISO_19794;
}

/* Reads a file of any format, and all the files that are joined to it. */
rdz_format_reader rdz_read_joined;

/* Calls the format's reader, if this build has it. */
ridgez_status rdz_read_format(ridgez_format format, const uint8_t *data, size_t size,
                              rdz_sink *sink);

/* Takes a comment of a WSQ or JPEG file as text. NIST's comment also gives the resolution. */
ridgez_status rdz_take_comment(rdz_sink *sink, const uint8_t *comment, size_t size);

/* The resolution in the content of a JPEG's APP1 segment, if that is Exif and states one. */
ridgez_status rdz_exif_resolution(const uint8_t *data, size_t size, ridgez_resolution *resolution);

/* What a file that no reader takes is, and what to do with it. */
const char *rdz_describe_foreign(const uint8_t *data, size_t size);

#endif
