/* The pattern that a sensor leaves on every print: for each pixel, how far it tends to lie from
 * its prediction, and how widely it scatters. */
#ifndef RDZ_GREY_PATTERN_H
#define RDZ_GREY_PATTERN_H

#include "codec/grey/walk.h"
#include "codec/ridgez.h"

enum {
    /* No pixel of a pattern comes from fewer different touches, so that none shows in it. */
    RDZ_PATTERN_LEAST_TOUCHES = 16,
    GREY_PATTERN_PLANES = 2, /* the bias and the spread */
    GREY_PATTERN_ZERO = 128, /* the sample that stands for 0 in a plane */
    GREY_PATTERN_MAXVAL = 255,
    GREY_PATTERN_MAX_MARK = 8 * GREY_ONE
};

typedef struct ridgez_pattern {
    uint32_t width, height;
    ptrdiff_t stride;
    grey_mark *marks; /* the first pixel's, in a margin of zeros */
    grey_mark memory[];
} ridgez_pattern;

/* Learns from pages of one size, which the caller takes evenly from many fingers. The bytes are
 * empty if the pages share no pattern, or show too few different touches. */
ridgez_status rdz_pattern_learn(const ridgez_raster *const *pages, size_t count,
                                const ridgez_monitor *monitor, ridgez_buffer *bytes);

/* Threads may share a pattern. */
ridgez_status rdz_pattern_load(const uint8_t *bytes, size_t size, uint64_t max_pixels,
                               ridgez_pattern **pattern);
void rdz_pattern_free(ridgez_pattern *pattern);

/* Estimates from a sample of its rows how many bytes a page saves. It is 0 for a page of another
 * size or sensor. */
double rdz_pattern_saving(const ridgez_pattern *pattern, const ridgez_raster *page);

#endif
