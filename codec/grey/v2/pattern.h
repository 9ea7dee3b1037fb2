/* The pattern that a sensor leaves on every print: for each pixel, how far it tends to lie from
 * its prediction, and how widely it scatters. patterned.h tells how a page is coded with one.
 *
 * Only archives that ridgez 0.2.0 wrote hold patterns. None is learned any more, because a pattern
 * shows whose prints it was learned from, even after they are erased. */
#ifndef RDZ_GREY_PATTERN_H
#define RDZ_GREY_PATTERN_H

#include "lib/learn/units.h"

#include <ridgez.h>

enum {
    GREY_PATTERN_MAXVAL = 255, /* of the planes in which a pattern is stored */
    GREY_PATTERN_ZERO = 128    /* the sample that stands for 0 in such a plane */
};

/* The pattern at one pixel. Both are ratios over the pixel's unit of error. */
typedef struct {
    int16_t bias;   /* the mean residual */
    int16_t spread; /* how much larger than usual the residual is */
} grey_mark;

typedef struct rdz_pattern {
    uint32_t width, height;
    ptrdiff_t stride;
    grey_mark *marks; /* points at the first pixel's, within a margin of zeros */
    grey_mark memory[];
} rdz_pattern;

/* With `max_pixels` 0, the default limit holds. Threads may share the pattern. */
ridgez_status rdz_pattern_load(const uint8_t *bytes, size_t size, uint64_t max_pixels,
                               rdz_pattern **pattern);
void rdz_pattern_free(rdz_pattern *pattern);

#endif
