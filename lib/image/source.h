/* A page as a file's writer needs it: rows of samples, and a resolution. */
#ifndef RDZ_SOURCE_H
#define RDZ_SOURCE_H

#include "lib/base/image.h"
#include "lib/image/sink.h"

/* What a format must hold to give a page back. */
typedef struct {
    uint32_t width, height;
    uint16_t maxval;      /* the scale of its samples or of its palette */
    bool black_and_white; /* bi-level, with no palette */
    bool colour, alpha;
} rdz_needs;

rdz_needs rdz_page_needs(const ridgez_image *page);

typedef struct {
    const ridgez_image *page;
    const ridgez_monitor *monitor;
    rdz_layout layout;
    ridgez_palette palette; /* of a bi-level page, on the layout's scale */
    bool indexes;           /* the rows hold a tinted page's samples, and not their colours */
    uint8_t *row;           /* the writer may change it */
} rdz_source;

/* Makes rows of `channels` samples, each of `depth` bits and on the scale of `maxval`. A maxval of
 * 0 gives the bits of a bi-level page, 1 for ink. Samples are rounded to a finer scale with a
 * warning, since they stay distinct. Unsupported if the scale is coarser, or would round a
 * palette. */
ridgez_status rdz_source_open(rdz_source *source, const ridgez_image *page, unsigned channels,
                              unsigned depth, uint16_t maxval, const rdz_remark *remark);
/* Makes rows of a tinted page's samples, as the indexes of a palette. */
ridgez_status rdz_source_open_indexes(rdz_source *source, const ridgez_image *page, unsigned depth,
                                      const rdz_remark *remark);
/* Fills source->row. It fails only if it is cancelled. */
ridgez_status rdz_source_row(rdz_source *source, uint32_t y);
void rdz_source_close(rdz_source *source);

/* The same colours on another scale; false if that would round them. */
bool rdz_palette_rescale(const ridgez_palette *palette, uint16_t maxval, ridgez_palette *scaled);

/* Whether a page has tints that fit a palette of 2^depth colours on the scale of maxval. */
bool rdz_tints_fit(const ridgez_image *page, unsigned depth, uint16_t maxval);
/* A channel of an entry in that palette. Entries beyond the page's tints are 0. */
uint16_t rdz_tint(const ridgez_image *page, uint32_t sample, unsigned channel, uint16_t maxval);

static inline unsigned rdz_needed_channels(const rdz_needs *needs)
{
    return (needs->colour ? 3U : 1U) + needs->alpha;
}

/* The bits a sample whose highest value is maxval, or 0 if there is no such number. */
static inline unsigned rdz_exact_depth(uint16_t maxval)
{
    return maxval & (maxval + 1) ? 0 : (unsigned)__builtin_popcount(maxval);
}

/* 8 bits if they can stand for the page's scale, and else 16. */
static inline unsigned rdz_byte_depth(const rdz_needs *needs)
{
    return 255 % needs->maxval ? 16 : 8;
}

/* Whole pixels per metre, or the terms of an aspect ratio; false if the page has neither. */
bool rdz_resolution_whole(const ridgez_resolution *resolution, uint32_t *x, uint32_t *y);

#endif
