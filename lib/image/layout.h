/* How a file lays out the pixels of a page. Readers and writers both describe their rows so. */
#ifndef RDZ_IMAGE_LAYOUT_H
#define RDZ_IMAGE_LAYOUT_H

#include "lib/base/image.h"

/* Red, green, blue and alpha, 16 bits each, red highest. As one number, colours compare quickly. */
typedef uint64_t rdz_colour;

static inline rdz_colour rdz_rgba(uint64_t red, uint64_t green, uint64_t blue, uint64_t alpha)
{
    return red << 48 | green << 32 | blue << 16 | alpha;
}

static inline uint16_t rdz_channel(rdz_colour colour, unsigned channel)
{
    return (uint16_t)(colour >> (48 - 16 * channel));
}

static inline int rdz_colour_luma(rdz_colour colour)
{
    return rdz_luma(rdz_channel(colour, RDZ_RED), rdz_channel(colour, RDZ_GREEN),
                    rdz_channel(colour, RDZ_BLUE));
}

/* Whether the colour is neither a grey nor fully transparent. */
static inline bool rdz_shows_colour(rdz_colour colour)
{
    uint16_t red = rdz_channel(colour, RDZ_RED);
    bool grey = red == rdz_channel(colour, RDZ_GREEN) && red == rdz_channel(colour, RDZ_BLUE);
    return !grey && rdz_channel(colour, RDZ_ALPHA) != 0;
}

/* Within a row the samples are packed, high bit first. Each row starts a new byte. */
typedef struct {
    uint32_t width, height;
    unsigned depth;    /* bits a sample, 16 at most */
    unsigned channels; /* 1: grey; 2: grey and alpha; 3: RGB; 4: RGB and alpha */
    uint16_t maxval;   /* the value of white, in the samples or in the palette */
    bool alpha_unused; /* the second or fourth channel is only filler */
    bool zero_is_white;
    const rdz_colour *palette; /* if set, a sample is the index of one of its 2^depth colours */
    /* The steps that turn the file's rows into the upright page, in this order. */
    bool transposed, mirrored, upside_down;
} rdz_layout;

enum {
    RDZ_PROGRESS_ROWS = 256 /* between two reports to the monitor */
};

/* The bytes of one row. */
static inline size_t rdz_layout_stride(const rdz_layout *layout)
{
    return ((size_t)layout->width * layout->channels * layout->depth + 7) / 8;
}

static inline uint64_t rdz_layout_size(const rdz_layout *layout)
{
    return (uint64_t)rdz_layout_stride(layout) * layout->height;
}

static inline uint16_t rdz_depth_maxval(unsigned depth)
{
    return (uint16_t)((1U << depth) - 1);
}

/* The depth whose highest value is maxval, or 0 if there is no such depth. */
static inline unsigned rdz_exact_depth(uint16_t maxval)
{
    bool all_ones = (maxval & (maxval + 1)) == 0;
    return all_ones ? (unsigned)__builtin_popcount(maxval) : 0;
}

static inline unsigned rdz_sample_at(const uint8_t *row, size_t index, unsigned depth)
{
    if (depth == 8)
        return row[index];
    if (depth == 1)
        return row[index / 8] >> (7 - index % 8) & 1;
    size_t first_bit = index * depth;
    size_t end_bit = first_bit + depth;
    unsigned window = 0;
    for (size_t byte = first_bit / 8; byte * 8 < end_bit; byte++)
        window = window << 8 | row[byte];
    unsigned bits_after = -end_bit & 7; /* in the sample's last byte */
    return window >> bits_after & ((1U << depth) - 1);
}

/* Stores a sample of depth 16, and returns the place of the next. */
static inline uint8_t *rdz_store_wide_sample(uint8_t *at, uint32_t sample)
{
    at[0] = (uint8_t)(sample >> 8);
    at[1] = (uint8_t)sample;
    return at + 2;
}

#endif
