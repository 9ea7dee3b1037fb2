/* Codes the pixels of a bitmap with a model. */
#ifndef RDZ_PIXELS_H
#define RDZ_PIXELS_H

#include "codec/bilevel/context/walk.h"
#include "codec/bilevel/model/engine.h"
#include "codec/coder/coder.h"

/* An encoder reads the bitmap, and a decoder fills it. If the coder counts ideal bits, `costs` may
 * point to a float for each pixel, which gets an equal share of its step's. */
ridgez_status rdz_code_pixels(rdz_coder *coder, const rdz_engine *engine, const rdz_scene *scene,
                              const ridgez_bitmap *bitmap, float *costs);

/* Tells the monitor, now and then, that so many rows are done. */
ridgez_status rdz_report_rows(const ridgez_monitor *monitor, const rdz_coder *coder, uint32_t rows,
                              const ridgez_bitmap *bitmap);

#endif
