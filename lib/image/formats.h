/* The table of image formats. This is the place to start reading lib/image.
 *
 * Each format has a folder, with a header of the same name. The files beside the folders are shared
 * by all formats. Calls run from left to right:
 *
 *     read.c -> joined_files.c -> record/ -> formats.c -> FORMAT/read.c -> page_sink.c
 *     write.c -> formats.c -> FORMAT/write.c -> row_source.c
 *
 * signatures.c tells a file's format from its first bytes, and calls no reader.
 *
 * To add a format:
 *  1. Give it a number at the end of ridgez_format, in ridgez_types.h. Streams store that
 *     number, so list it in ridgez(5) too.
 *  2. Make its folder, with a reader (see page_sink.h) and perhaps a writer (see row_source.h), and
 *     list the files in local.am. The reader must set sink->page.format, and also
 *     sink->bytes_read, from where joined_files.c looks for a further file. bmp/ is a short
 *     example.
 *  3. Add its row to the table in formats.c.
 *  4. Add its signature to the table in signatures.c, and its name to the message at that file's
 *     end. The signature must lie within a file's first RIDGEZ_SIGNATURE_SIZE bytes.
 *
 * Its files then come back byte for byte from a stream. To become small, a file also needs a recipe
 * (codec/recipe/recipe.h). For that its pages must be bi-level or grey, and not lossy;
 * codec/recipe/find.c must know where their pixels lie; and if those are compressed, that method
 * needs a packing in codec/recipe/packings/. */
#ifndef RDZ_FORMATS_H
#define RDZ_FORMATS_H

#include "lib/image/page_sink.h"
#include "lib/image/row_source.h"
#include <ridgez_image.h>

/* What a format's writer can store besides the pixels of one page. */
enum {
    RDZ_HOLDS_PAGES = 1,
    RDZ_HOLDS_TEXT = 2,
    RDZ_HOLDS_RESOLUTION = 4,
    RDZ_HOLDS_ASPECT = 8
};

typedef struct {
    const char *name; /* as options take it */
    const char *extension;
    const char *title; /* as messages show it */
    /* Both are NULL if this build lacks the format's library. Records have no reader here either:
     * they contain files of the other formats, so record/ stands above this table. */
    rdz_format_reader *read;
    rdz_format_writer *write;
    bool writable; /* in a build with all libraries */
    unsigned holds;
    bool lossy; /* its decoder may give other pixels in another version or on another CPU */
} rdz_format_entry;

/* A number that is no format gives the row of RIDGEZ_FORMAT_UNKNOWN. */
const rdz_format_entry *rdz_format_entry_of(ridgez_format format);

/* Reads one file that is not a record, or skips it if it is lossy and the sink asks for that. */
ridgez_status rdz_read_format(ridgez_format format, const uint8_t *data, size_t size,
                              rdz_sink *sink);

/* Fails with the message that this build lacks the format's library. */
ridgez_status rdz_fail_without_library(const rdz_format_entry *format, rdz_messages *messages);

static inline bool rdz_format_is_record(ridgez_format format)
{
    return format == RIDGEZ_FORMAT_ANSI_NIST || format == RIDGEZ_FORMAT_ISO_19794;
}

#endif
