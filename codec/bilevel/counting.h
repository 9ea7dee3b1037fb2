/* Coding by counts alone, as JBIG does: each pixel gets the odds that its nearest pixels have had
 * so far. The fast level turns to it for pictures that are unlike prints, where mixing would be
 * slow. */
#ifndef RDZ_COUNTING_H
#define RDZ_COUNTING_H

#include "codec/bilevel/context/reference.h"
#include "codec/coder/coder.h"

/* An encoder reads the bitmap, and a decoder fills it. `costs` is as for rdz_code_pixels. */
ridgez_status rdz_code_by_counts(rdz_coder *coder, const ridgez_bitmap *bitmap,
                                 const ridgez_monitor *monitor, float *costs);

/* Estimates the bytes that a model of counts would take, from one row in every `spacing`. A network
 * that does no better is out of its depth. The reference may be NULL. */
uint64_t rdz_estimate_by_counts(const ridgez_bitmap *bitmap, const rdz_reference *reference,
                                uint32_t spacing);

#endif
