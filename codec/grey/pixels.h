/* Takes the walk over a whole raster. */
#ifndef RDZ_GREY_PIXELS_H
#define RDZ_GREY_PIXELS_H

#include "codec/grey/levels.h"
#include "codec/grey/walk.h"

/* What to model a raster with, and what to note. Every pointer but `weights` may be NULL. */
typedef struct {
    unsigned design;
    const uint8_t *weights;
    grey_sides sides;
    const ridgez_monitor *monitor;
    float *costs; /* room for the bits of each pixel */
} grey_task;

/* A decoder fills the raster. */
ridgez_status rdz_grey_code_pixels(rdz_coder *coder, const grey_task *task,
                                   const grey_levels *levels, const ridgez_raster *raster);

#endif
