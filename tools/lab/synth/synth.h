/* Synthetic fingerprints at 500 ppi, in the manner of SFinGe (Cappelli, Maio and Maltoni).
 * A print depends only on the options and on the numbers of its finger and impression. */
#ifndef SYNTH_H
#define SYNTH_H

#include "lib/base/plane.h"

#define SYNTH_PPI 500

typedef struct {
    uint64_t seed;
    uint32_t width, height; /* of the sensor; a finger touches about 250x340 pixels of it */
    float noise;            /* from 0, clean, to 1, a poor print */
} synth_options;

typedef struct {
    synth_options options;
    uint64_t seed;
    float half_width, half_height; /* of the area that touches the sensor */
    rdz_plane relief;              /* about 1 on ridges, -1 in valleys; centred on that area */
} synth_finger;

ridgez_status synth_finger_create(synth_finger *finger, const synth_options *options,
                                  uint32_t number);
void synth_finger_free(synth_finger *finger);

/* Presses the finger on the sensor. */
ridgez_status synth_impression(const synth_finger *finger, uint32_t number, ridgez_bitmap *print);
/* The same touch in greys of 2 to 16 bits, with noise, and with a pattern of the sensor's own that
 * depends only on the seed and the size. Free the samples. */
ridgez_status synth_grey_impression(const synth_finger *finger, uint32_t number, unsigned depth,
                                    ridgez_raster *print);

#endif
