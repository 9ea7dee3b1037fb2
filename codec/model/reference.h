/* The given print as the channel model sees it: warped onto the print being coded, and searched
 * for the local deformation that the warp missed. */
#ifndef RDZ_REFERENCE_H
#define RDZ_REFERENCE_H

#include "codec/model/shape.h"
#include "lib/warp/warp.h"

enum {
    RDZ_REFERENCE_MARGIN = 32
};

/* Both planes have a margin of paper on all sides; the pointers are to pixel (0, 0). */
typedef struct {
    int32_t width, height;
    ptrdiff_t stride;
    uint8_t *grey;    /* 0 for paper to RDZ_MAX_LEVEL */
    uint8_t *columns; /* the eight pixels that end at each one, thresholded, the lowest in bit 0 */
} rdz_reference;

/* All paper. Fill `grey`, then index it. */
ridgez_status rdz_reference_create(rdz_reference *reference, uint32_t width, uint32_t height);
void rdz_reference_index(rdz_reference *reference);
/* Creates, fills and indexes it. */
ridgez_status rdz_reference_warp(rdz_reference *reference, uint32_t width, uint32_t height,
                                 const rdz_warp *warp, const ridgez_bitmap *given);
void rdz_reference_free(rdz_reference *reference);

/* Shifts the reference by up to `deform` pixels to match the decoded pixels around (x, y), then
 * writes how well it matches and the window there. `columns` points to x in a row like the
 * reference's: those left of x end in row y, and the others in the row above. */
void rdz_reference_levels(const rdz_reference *reference, const rdz_shape *shape, int32_t deform,
                          const uint8_t *columns, int32_t x, int32_t y, uint8_t *levels);

#endif
