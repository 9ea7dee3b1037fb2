/* The mutual information of two prints, from the ideal bits of streams that were decoded. */
#ifndef TOOLS_MUTUAL_H
#define TOOLS_MUTUAL_H

#include "codec/ridgez.h"
#include "lib/base/plane.h"

#include <stdbool.h>

/* Zero is the default of every member. */
typedef struct {
    ridgez_options options; /* `given` is ignored */
    bool force;             /* use the best pose however poor, and let the difference be negative */
    const double *matrix;   /* a pose in place of the aligner's, as ridgez_alignment has it */
    bool keep_map;
} mutual_request;

/* Sums over the overlap, so that pairs can be pooled. All three are 0 if there is none. */
typedef struct {
    uint64_t pairs, aligned;
    uint64_t bytes_alone, bytes_given; /* whole streams */
    uint64_t overlap_pixels;
    double bits_alone, bits_given;
    double warp_bits; /* a part of bits_given */
} mutual_sums;

typedef struct {
    mutual_sums sums;
    ridgez_buffer alone, given; /* the streams; the second is empty if no pose was used */
    /* With keep_map: the bits saved at each pixel of X, 0 outside the overlap. */
    rdz_plane saved;
    ridgez_bitmap overlap;
} mutual_result;

/* X is one page. A matrix that no warp can hold is RIDGEZ_ERROR_ARGUMENT. */
ridgez_status mutual_measure(const ridgez_image *x, const ridgez_bitmap *y,
                             const mutual_request *request, mutual_result *result);
void mutual_free(mutual_result *result);

void mutual_add(mutual_sums *total, const mutual_sums *part);

#endif
