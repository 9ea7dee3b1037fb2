/* The two ways to code a page's pixels: by a network, or by counts alone.
 *
 * An encoder reads the bitmap, and a decoder fills it. If the coder measures ideal bits, `costs`
 * may point to a float for each pixel, which gets that pixel's share of them. */
#ifndef RDZ_PIXELS_H
#define RDZ_PIXELS_H

#include "codec/bilevel/context/walk.h"
#include "codec/bilevel/model/engine.h"
#include "codec/coder/coder.h"

/* pixels.c */

ridgez_status rdz_code_pixels(rdz_coder *coder, const rdz_engine *engine, const rdz_design *design,
                              const rdz_scene *scene, const ridgez_bitmap *bitmap, float *costs);

/* Tells the monitor, now and then, that so many rows are done. The monitor may be NULL. */
ridgez_status rdz_report_rows(const ridgez_monitor *monitor, const rdz_coder *coder, uint32_t rows,
                              const ridgez_bitmap *bitmap);

/* counts.c */

ridgez_status rdz_code_by_counts(rdz_coder *coder, const ridgez_bitmap *bitmap,
                                 const ridgez_monitor *monitor, float *costs);

/* Estimates the bytes that a model of counts would take, from one row in every `spacing`. A network
 * that does no better does not suit the picture. The reference may be NULL. */
uint64_t rdz_estimate_by_counts(const ridgez_bitmap *bitmap, const rdz_warped *reference,
                                uint32_t spacing);

#endif
