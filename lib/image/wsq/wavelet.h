/* WSQ's wavelet transform: where its 64 subbands lie, and the synthesis of an image from them. */
#ifndef RDZ_WAVELET_H
#define RDZ_WAVELET_H

#include "lib/base/plane.h"

/* Fixed by the format. */
enum {
    RDZ_SUBBANDS = 64,
    RDZ_MAX_TAPS = 255
};

/* A symmetric or antisymmetric analysis filter, given from its centre to the right. */
typedef struct {
    int length;
    float half[(RDZ_MAX_TAPS + 1) / 2];
} rdz_filter;

typedef struct {
    int x, y, width, height;
} rdz_region;

/* The subbands tile a plane of the image's size. In a small image some are empty. */
void rdz_wavelet_subbands(int width, int height, rdz_region subbands[RDZ_SUBBANDS]);

/* Turns the subbands into the image, in place. The lengths are both odd or both even. */
ridgez_status rdz_wavelet_synthesize(rdz_plane *plane, const rdz_filter *lowpass,
                                     const rdz_filter *highpass, const ridgez_monitor *monitor);

#endif
