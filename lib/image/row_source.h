/* Gives a page to a format's writer, as rows in the layout that the writer asks for.
 *
 * A writer looks at what the page needs, chooses a layout of its format that holds that, opens a
 * source, and fetches the rows one at a time. */
#ifndef RDZ_ROW_SOURCE_H
#define RDZ_ROW_SOURCE_H

#include "lib/base/bytes.h"
#include "lib/image/layout.h"
#include "lib/image/messages.h"

/* A format's writer appends the file of all the image's pages. It returns RIDGEZ_ERROR_UNSUPPORTED
 * if the format cannot hold their colours. */
typedef ridgez_status rdz_format_writer(const ridgez_image *image, ridgez_format format,
                                        rdz_writer *file, rdz_messages *messages);

/* What a format must hold to give a page back unchanged. */
typedef struct {
    uint16_t maxval;      /* the scale of its samples or of its palette */
    bool black_and_white; /* bi-level, with no palette */
    bool colour;
    bool alpha;
} rdz_needs;

rdz_needs rdz_page_needs(const ridgez_image *page);

static inline unsigned rdz_needed_channels(const rdz_needs *needs)
{
    return (needs->colour ? 3U : 1U) + needs->alpha;
}

/* Whether every value on the page's scale has an exact equal on the scale of 8 bits. */
static inline bool rdz_fits_8_bits(const rdz_needs *needs)
{
    return UINT8_MAX % needs->maxval == 0;
}

typedef enum {
    RDZ_SOURCE_SAMPLES, /* the greys or colours that the page shows */
    RDZ_SOURCE_INDEXES, /* the samples of a tinted page, for the writer's palette of its tints */
    RDZ_SOURCE_INK_BITS /* the bits of a bi-level page, 1 for ink */
} rdz_source_content;

typedef struct {
    const ridgez_image *page;
    const ridgez_monitor *monitor;
    rdz_source_content content;
    rdz_layout layout;
    ridgez_palette palette; /* for the samples of a bi-level page, on the layout's scale */
    uint8_t *row;           /* the writer may change it */
} rdz_source;

/* One function opens a source for each content. A source may be closed even if that failed.
 *
 * Samples have `depth` bits, and are on the scale of `maxval`. If that scale is finer than the
 * page's but no multiple of it, they are rounded with a warning, since they stay distinct. The call
 * is unsupported if the scale is coarser, or would round the colours of a bi-level page. */
ridgez_status rdz_source_open(rdz_source *source, const ridgez_image *page, unsigned channels,
                              unsigned depth, uint16_t maxval, const rdz_messages *messages);
ridgez_status rdz_source_open_indexes(rdz_source *source, const ridgez_image *page, unsigned depth,
                                      const rdz_messages *messages);
ridgez_status rdz_source_open_ink_bits(rdz_source *source, const ridgez_image *page,
                                       const rdz_messages *messages);

/* Fills source->row. It fails only if the caller cancels the work. */
ridgez_status rdz_source_row(rdz_source *source, uint32_t y);
void rdz_source_close(rdz_source *source);

/* Gives the same two colours on another scale. False if that would round them. */
bool rdz_palette_rescale(const ridgez_palette *palette, uint16_t maxval, ridgez_palette *scaled);

/* Whether a page has tints that fit a palette of 2^depth colours on the scale of maxval. */
bool rdz_tints_fit(const ridgez_image *page, unsigned depth, uint16_t maxval);
/* One channel of an entry in that palette. Entries beyond the page's tints are 0. */
uint16_t rdz_tint(const ridgez_image *page, uint32_t index, unsigned channel, uint16_t maxval);

#define RDZ_METRES_PER_INCH 0.0254

/* Gives whole pixels per metre, or the two terms of an aspect ratio. False if there are neither. */
bool rdz_resolution_whole(const ridgez_resolution *resolution, uint32_t *x, uint32_t *y);

#endif
