/* JPEG 2000, which ridgez only reads: as a JP2 file, which wraps a codestream in boxes, or as a
 * bare codestream.
 *
 * OpenJPEG decodes it, but draws a missing tile as black, with no warning. It also sets aside
 * memory for every tile and precinct that the header announces, however little data follows. So
 * survey.c checks the framing before OpenJPEG sees the file. */
#ifndef RDZ_JPEG2000_H
#define RDZ_JPEG2000_H

#include "lib/image/page_sink.h"

rdz_format_reader rdz_jpeg2000_read;

enum {
    RDZ_JPEG2000_MAX_COMPONENTS = 4
};

/* Takes a file with either signature. That of a codestream begins with a marker. */
static inline bool rdz_jpeg2000_has_boxes(const uint8_t *data)
{
    return data[0] != 0xff;
}

typedef struct {
    ridgez_resolution resolution;
    /* Where the codestream ends. If it is broken, this is where its last sound header ends. */
    size_t end;
    bool has_eph; /* the coded data has a marker for the end of a packet's header */
} rdz_jpeg2000_survey;

/* Fails if a tile or a part of one is missing, or if the image or the number of its parts is over
 * the limits. It takes the limits from the sink, and gives it no page. */
ridgez_status rdz_survey_jpeg2000(const uint8_t *data, size_t size, const rdz_sink *sink,
                                  rdz_jpeg2000_survey *survey);

/* Fails with the message that ridgez does not read a JPEG 2000 with this feature. */
ridgez_status rdz_jpeg2000_unsupported(const rdz_sink *sink, const char *feature);

#endif
