/* The pattern that a sensor leaves on every print: for each pixel, how far it tends to lie from
 * its prediction, and how widely it scatters.
 *
 * Only archives of format version 2 hold patterns. None is learned any more, because a pattern
 * shows whose prints it was learned from, even after they are erased. */
#ifndef RDZ_GREY_PATTERN_H
#define RDZ_GREY_PATTERN_H

#include "codec/grey/walk.h"
#include <ridgez.h>

enum {
    GREY_PATTERN_PLANES = 2, /* the bias and the spread */
    GREY_PATTERN_ZERO = 128, /* the sample that stands for 0 in a plane */
    GREY_PATTERN_MAXVAL = 255,
    GREY_PATTERN_MAX_MARK = 8 * GREY_ONE
};

typedef struct rdz_pattern {
    uint32_t width, height;
    ptrdiff_t stride;
    grey_mark *marks; /* the first pixel's, in a margin of zeros */
    grey_mark memory[];
} rdz_pattern;

/* Threads may share a pattern. */
ridgez_status rdz_pattern_load(const uint8_t *bytes, size_t size, uint64_t max_pixels,
                               rdz_pattern **pattern);
void rdz_pattern_free(rdz_pattern *pattern);

#endif
