/* Codes all the pixels of a grey raster, by taking a walk down its rows. */
#ifndef RDZ_GREY_PIXELS_H
#define RDZ_GREY_PIXELS_H

#include "codec/grey/models.h"
#include "codec/grey/ranks.h"
#include "codec/grey/walk.h"

/* What to code a raster with, and what to report. Only the model is required. */
typedef struct {
    const grey_model *model;
    grey_sides sides;
    const ridgez_monitor *monitor;
    float *costs; /* room for the bits of each pixel */
} grey_task;

/* An encoder reads the raster's samples, and a decoder writes them. */
ridgez_status rdz_grey_code_pixels(rdz_coder *coder, const grey_task *task, const grey_ranks *ranks,
                                   const ridgez_raster *raster);

#endif
