/* A page as a file's writer needs it: rows of samples, and a resolution. */
#ifndef RDZ_SOURCE_H
#define RDZ_SOURCE_H

#include "lib/image/sink.h"

typedef struct {
    const ridgez_bitmap *bitmap;
    rdz_layout layout;
    uint8_t pixels[2][8]; /* the samples of paper and of ink */
    uint8_t *row;
} rdz_source;

bool rdz_palette_is_grey(const ridgez_palette *palette);
bool rdz_palette_is_opaque(const ridgez_palette *palette);
/* The same colours on another scale; false if that would round them. */
bool rdz_palette_rescale(const ridgez_palette *palette, uint16_t maxval, ridgez_palette *scaled);

/* Rows of the fewest channels, at least min_channels, that hold the colours on the given scale.
 * A maxval of 0 gives one bit a pixel, 1 for ink. Unsupported if the colours do not fit. */
ridgez_status rdz_source_open(rdz_source *source, const ridgez_image *page, uint16_t maxval,
                              unsigned min_channels);
/* The scale of 1, 8 or 16 bits that suits the page. */
uint16_t rdz_source_binary_maxval(const ridgez_image *page);
/* Lasts until the next call, and may be changed. */
uint8_t *rdz_source_row(rdz_source *source, uint32_t y);
void rdz_source_close(rdz_source *source);

/* Whole pixels per metre, or the terms of an aspect ratio; false if the page has neither. */
bool rdz_resolution_whole(const ridgez_resolution *resolution, uint32_t *x, uint32_t *y);

#endif
