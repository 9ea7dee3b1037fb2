/* Checks the framing of a JPEG 2000 file before OpenJPEG sees it.
 *
 * OpenJPEG draws a missing tile as black, with no warning. It also sets aside memory for every tile
 * and precinct that the header announces, however little data follows. */
#ifndef RDZ_JPEG2000_SURVEY_H
#define RDZ_JPEG2000_SURVEY_H

#include "lib/image/sink.h"

typedef struct {
    ridgez_resolution resolution;
    /* Where the codestream ends. If it is broken, this is where its last sound header ends. */
    size_t end;
    bool has_eph; /* a marker that ends a packet's header occurs in it */
} rdz_jpeg2000_survey;

/* Takes a JP2 file or a bare codestream. Fails if a tile or a part of one is missing, or if the
 * image or the number of its parts is over the limits. It gives the sink no page. */
ridgez_status rdz_survey_jpeg2000(const uint8_t *data, size_t size, const rdz_sink *sink,
                                  rdz_jpeg2000_survey *survey);

#endif
