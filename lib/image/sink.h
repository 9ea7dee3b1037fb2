/* Turns the rows that a file's reader decodes into pages. */
#ifndef RDZ_SINK_H
#define RDZ_SINK_H

#include "lib/base/bytes.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/image/remark.h"

/* Red, green, blue and alpha, 16 bits each, red highest. */
typedef uint64_t rdz_colour;

static inline rdz_colour rdz_rgba(uint64_t red, uint64_t green, uint64_t blue, uint64_t alpha)
{
    return red << 48 | green << 32 | blue << 16 | alpha;
}

static inline uint16_t rdz_channel(rdz_colour colour, unsigned channel)
{
    return (uint16_t)(colour >> (48 - 16 * channel));
}

/* Whether it is no grey, and can be seen. */
static inline bool rdz_shows_colour(rdz_colour colour)
{
    uint16_t red = rdz_channel(colour, RDZ_RED);
    bool grey = red == rdz_channel(colour, RDZ_GREEN) && red == rdz_channel(colour, RDZ_BLUE);
    return !grey && rdz_channel(colour, RDZ_ALPHA) != 0;
}

/* As seen on white, from 0 to RDZ_LUMA_PARTS times the square of maxval. */
static inline int64_t rdz_lightness(rdz_colour colour, uint16_t maxval)
{
    int64_t white = (int64_t)RDZ_LUMA_PARTS * maxval;
    int luma = rdz_luma(rdz_channel(colour, RDZ_RED), rdz_channel(colour, RDZ_GREEN),
                        rdz_channel(colour, RDZ_BLUE));
    return white * maxval - (white - luma) * rdz_channel(colour, RDZ_ALPHA);
}

/* How a file lays out a page. Samples are packed, high bit first. */
typedef struct {
    uint32_t width, height;
    unsigned depth;    /* bits a sample, 16 at most */
    unsigned channels; /* grey; grey and alpha; RGB; RGB and alpha */
    uint16_t maxval;
    bool alpha_unused; /* the second or fourth channel is only filler */
    bool zero_is_white;
    const rdz_colour *palette;              /* if set, a sample indexes its 2^depth colours */
    bool transposed, mirrored, upside_down; /* applied in this order */
} rdz_layout;

static inline unsigned rdz_sample_at(const uint8_t *samples, size_t index, unsigned depth)
{
    if (depth == 8)
        return samples[index];
    if (depth == 1)
        return samples[index / 8] >> (7 - index % 8) & 1;
    size_t first = index * depth, end = first + depth;
    unsigned window = 0;
    for (size_t byte = first / 8; byte * 8 < end; byte++)
        window = window << 8 | samples[byte];
    return window >> (-end & 7) & ((1U << depth) - 1);
}

static inline size_t rdz_layout_stride(const rdz_layout *layout)
{
    return ((size_t)layout->width * layout->channels * layout->depth + 7) / 8;
}

enum {
    RDZ_PROGRESS_ROWS = 256 /* between two reports to the monitor */
};

/* A page starts as a bitmap, and becomes grey or colour only when a pixel demands it. So a large
 * bi-level page takes one bit a pixel, whatever its file's depth. Under a palette the raster holds
 * indexes, and pixels with alpha are held as colours, until narrow.c settles the finished page. */
typedef struct {
    uint64_t max_pixels, pixels;
    bool bilevel_only, no_colour, skip_lossy;
    bool skip_colour; /* pass over an image that no_colour refuses */
    rdz_remark *remark;
    ridgez_image *image, *last;
    size_t earlier_text; /* bytes on the finished pages */
    size_t bytes_read;   /* by the last reader, which sets it; another file may follow */

    /* The page in progress. Its reader sets the format, the resolution and `lossy`. */
    ridgez_image page;
    rdz_writer text;
    rdz_layout layout;
    uint32_t width, height; /* once it is upright */
    rdz_colour colours[2];  /* of the bits 0 and 1 */
    uint16_t samples[2];    /* that stand for those colours, should the page turn grey */
    unsigned colour_count;
    uint32_t rows_reached;
} rdz_sink;

/* Whether one more page of this size is within the limits. */
ridgez_status rdz_sink_check_size(const rdz_sink *sink, uint64_t width, uint64_t height);

ridgez_status rdz_sink_begin(rdz_sink *sink, const rdz_layout *layout);
/* The pixels of row y at x, x + step and so on, up to but without x_end. */
ridgez_status rdz_sink_span(rdz_sink *sink, const uint8_t *samples, uint32_t y, uint32_t x,
                            uint32_t step, uint32_t x_end);
ridgez_status rdz_sink_row(rdz_sink *sink, const uint8_t *samples, uint32_t y);
/* Without a keyword, adds a line to the last value. */
ridgez_status rdz_sink_text(rdz_sink *sink, const char *keyword, const char *value, size_t length);
ridgez_status rdz_sink_end(rdz_sink *sink);
/* From rdz_sink_begin to rdz_sink_end, for rows that follow one another in memory. */
ridgez_status rdz_sink_page(rdz_sink *sink, const rdz_layout *layout, const uint8_t *rows);

/* Frees the page in progress. */
void rdz_sink_free(rdz_sink *sink);

#endif
