/* Builds one page from a file's rows, in the narrowest kind that holds what the page shows.
 *
 * A file's header says little about its content: bi-level prints often come as 8-bit or RGB files,
 * and grey ones with a transparent border or a tinted palette. So every page starts as a bitmap,
 * and is widened to grey or colour only when a pixel needs that. A large bi-level page thus takes
 * one bit a pixel, whatever its file's depth.
 *
 * While a page is built, its raster holds indexes if the file has a palette, and full colours if
 * the file has alpha. Once all the pixels are known, narrow_kind.c gives it its final kind. */
#ifndef RDZ_PAGE_BUILDER_H
#define RDZ_PAGE_BUILDER_H

#include "lib/image/layout.h"

/* The kinds of page that the caller accepts. Any other gives RIDGEZ_ERROR_NOT_BILEVEL. */
typedef enum {
    RDZ_ACCEPT_ANY,
    RDZ_ACCEPT_NO_COLOUR,
    RDZ_ACCEPT_BILEVEL
} rdz_accepted_kinds;

typedef struct {
    ridgez_image *page;
    rdz_accepted_kinds accepted;
    rdz_layout layout;
    uint32_t width, height; /* of the upright page */
    uint32_t rows_reached;  /* of the file; no later row has a pixel yet */

    /* What the bits 0 and 1 stand for, while the page is a bitmap. */
    rdz_colour colours[2];
    uint16_t samples[2]; /* the same as greys or indexes, in case the page is widened */
    unsigned colour_count;
} rdz_page_builder;

/* The builder sets only the kind, the pixels and the colours of the page. The caller frees it. */
ridgez_status rdz_builder_begin(rdz_page_builder *builder, ridgez_image *page,
                                const rdz_layout *layout, rdz_accepted_kinds accepted);

/* Puts the pixels of the file's row y at x, x + step and so on, up to but without x_end. */
ridgez_status rdz_builder_span(rdz_page_builder *builder, const uint8_t *samples, uint32_t y,
                               uint32_t x, uint32_t step, uint32_t x_end);

ridgez_status rdz_builder_finish(rdz_page_builder *builder);

/* The last step of a page that is not bi-level (narrow_kind.c). */

/* Makes a colour page grey with alpha, if none of its visible pixels has a colour. */
ridgez_status rdz_narrow_colours(ridgez_image *page);

/* Takes a page whose samples are indexes into the layout's palette. It becomes a grey page if the
 * entries in use are greys, a tinted page if they form one ramp from dark to light, and otherwise a
 * colour page. With no_colour, that last case gives RIDGEZ_ERROR_NOT_BILEVEL. */
ridgez_status rdz_narrow_indexes(ridgez_image *page, const rdz_layout *layout, bool no_colour);

#endif
