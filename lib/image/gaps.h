/* The images of a file that gave no page, because they failed or were passed over.
 *
 * One bad image must not block the others, or change their numbers. So a reader notes it as a gap
 * between the sink's pages, and goes on. */
#ifndef RDZ_GAPS_H
#define RDZ_GAPS_H

#include "lib/image/sink.h"

typedef struct {
    const ridgez_image *after; /* the page before it; NULL if there is none */
    ridgez_status status;      /* RIDGEZ_ERROR_NOT_FOUND if it was passed over */
    char *cause;               /* from malloc */
} rdz_gap;

/* Starts zeroed. */
typedef struct rdz_gaps {
    rdz_gap *items;
    size_t count, capacity;
    /* Of the images that failed while they were decoded. These have a limit of their own, so that
     * they take nothing from the good images and still cannot take unbounded time. */
    uint64_t wasted_pixels;
    bool exhausted; /* that limit was passed, which ends the reading */
} rdz_gaps;

/* Takes the status of reading one image. If the failure concerns that image alone, this notes a
 * gap, clears the sink for the next image and returns RIDGEZ_OK. Any other status is returned, and
 * ends the reading. */
ridgez_status rdz_end_image(rdz_sink *sink, ridgez_status status);

/* Notes a gap for an image that skip_lossy passes over. */
ridgez_status rdz_skip_lossy_image(rdz_sink *sink);

/* Keeps only the first `count` gaps. */
void rdz_gaps_truncate(rdz_gaps *gaps, size_t count);
void rdz_gaps_free(rdz_gaps *gaps);

#endif
