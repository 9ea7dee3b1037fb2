/* Codes pixels by counts alone, as JBIG does, and estimates what that would take.
 *
 * The fast level has no time for the mixer. For a picture that is unlike a print it drops the
 * network, and gives each pixel the odds that its context has had so far. A pixel has a small
 * context, which learns quickly, and a large one, which knows more in the end. The more pixels the
 * large one has seen, the more it counts. */
#include "codec/bilevel/pixels.h"

#include "codec/bilevel/adapt/curve.h"
#include "lib/base/bitmap.h"

#include <limits.h>
#include <stdlib.h>

/* The format fixes these. */
enum {
    SMALL_CONTEXT_BITS = 8,
    LARGE_CONTEXT_BITS = 16,
    ROWS_ABOVE = 4, /* so that the large context sees a period of ordered dither */
    /* A context's state is one word: its bias above, and its count of pixels below. */
    BIAS_BITS = 22,
    COUNT_BITS = 10,
    MOST_COUNTED = 63, /* from here on a bias moves at a fixed rate, to follow a changing page */
    SHARE_BITS = 16,   /* fraction bits of a share */
    SMALL_WEIGHT = 6   /* the small context weighs as much as so many pixels in the large one */
};

/* The rows above one byte of pixels. Each has that byte in bits 8 to 15, between its neighbours. */
typedef struct {
    uint32_t rows[ROWS_ABOVE];
} window;

/* Outside the bitmap is paper. */
static uint32_t byte_at(const ridgez_bitmap *bitmap, size_t column, int64_t y)
{
    size_t stride = rdz_bitmap_stride(bitmap);
    if (y < 0 || column >= stride)
        return 0;
    uint8_t byte = rdz_bitmap_row(bitmap, (uint32_t)y)[column];
    return column + 1 < stride ? byte : byte & rdz_bitmap_tail_mask(bitmap);
}

/* Shifts in this column of bytes, which lies one ahead of the pixels to be coded in row y. */
static inline void slide(window *above, const ridgez_bitmap *bitmap, size_t column, uint32_t y)
{
    for (int64_t row = 0; row < ROWS_ABOVE; row++)
        above->rows[row] = above->rows[row] << CHAR_BIT | byte_at(bitmap, column, y - row - 1);
}

/* The pixels from `left` columns before pixel i of the byte to `right` after it, `row` rows up. */
static inline uint32_t span(const window *above, unsigned i, unsigned row, unsigned left,
                            unsigned right)
{
    const unsigned rightmost_bit = 2 * CHAR_BIT - 1 - i - right;
    return above->rows[row - 1] >> rightmost_bit & ((2U << (left + right)) - 1);
}

/* In these two, `left` has the current row's pixels, the nearest in bit 0. */
static inline uint32_t small_context(const window *above, unsigned i, uint32_t left)
{
    return span(above, i, 2, 0, 0) << 7 | span(above, i, 1, 2, 2) << 2 | (left & 3);
}

static inline uint32_t large_context(const window *above, unsigned i, uint32_t left)
{
    return span(above, i, 4, 0, 0) << 15 | span(above, i, 3, 0, 0) << 14 |
           span(above, i, 2, 2, 2) << 9 | span(above, i, 1, 2, 2) << 4 | (left & 15);
}

typedef struct {
    /* The contexts' states. A state of zero has seen nothing. */
    uint32_t small[1 << SMALL_CONTEXT_BITS];
    uint32_t large[1 << LARGE_CONTEXT_BITS];
    /* Shares, by a state's count. */
    uint16_t move[MOST_COUNTED + 1];  /* 1 / (count + 3/2): how far a pixel moves the bias */
    uint16_t trust[MOST_COUNTED + 1]; /* count / (count + SMALL_WEIGHT): the large context's say */
} statistics;

/* The chance of ink, less a half. */
static inline int32_t bias_of(uint32_t state)
{
    return (int32_t)state >> COUNT_BITS;
}

static inline uint32_t count_of(uint32_t state)
{
    return state % (1U << COUNT_BITS);
}

static inline uint32_t updated(const statistics *seen, uint32_t state, bool ink)
{
    const int32_t half = 1 << (BIAS_BITS - 1);
    const int32_t goal = ink ? half - 1 : -half;
    int64_t bias = bias_of(state);
    uint32_t count = count_of(state);
    bias += (goal - bias) * seen->move[count] >> SHARE_BITS;
    count += count < MOST_COUNTED;
    return (uint32_t)bias << COUNT_BITS | count;
}

static inline bool code_pixel(rdz_coder *coder, const statistics *seen, uint32_t *small,
                              uint32_t *large, bool ink)
{
    int64_t bias = bias_of(*small);
    bias += (bias_of(*large) - bias) * seen->trust[count_of(*large)] >> SHARE_BITS;
    /* An odd chance is never 0. */
    uint32_t ink_chance = (uint32_t)(RDZ_CERTAIN / 2 + (bias >> (BIAS_BITS - RDZ_CHANCE_BITS))) | 1;
    /* The coder is quicker for a 1, so the coded bit is whether the pixel is paper. */
    ink = !rdz_code_bit(coder, !ink, RDZ_CERTAIN - ink_chance);
    *small = updated(seen, *small, ink);
    *large = updated(seen, *large, ink);
    return ink;
}

static void code_row(rdz_coder *shared, statistics *seen, const ridgez_bitmap *bitmap, uint32_t y,
                     float *costs)
{
    rdz_coder coder = *shared; /* a copy, for the compiler to keep in registers */
    uint8_t *row = rdz_bitmap_row(bitmap, y);
    window above = {{0}};
    slide(&above, bitmap, 0, y);
    uint32_t left = 0;
    for (uint32_t x = 0; x < bitmap->width; x += CHAR_BIT) {
        slide(&above, bitmap, x / CHAR_BIT + 1, y);
        unsigned count = (unsigned)rdz_min(CHAR_BIT, (int32_t)(bitmap->width - x));
        unsigned byte = coder.writer ? row[x / CHAR_BIT] : 0;
        for (unsigned i = 0; i < count; i++) {
            uint32_t *small = seen->small + small_context(&above, i, left);
            uint32_t *large = seen->large + large_context(&above, i, left);
            double bits_before = costs ? *coder.ideal_bits : 0;
            bool ink = code_pixel(&coder, seen, small, large, byte << i & 0x80);
            left = 2 * left + ink;
            if (costs)
                costs[x + i] = (float)(*coder.ideal_bits - bits_before);
        }
        if (!coder.writer)
            row[x / CHAR_BIT] = (uint8_t)(left << (CHAR_BIT - count));
    }
    *shared = coder;
}

ridgez_status rdz_code_by_counts(rdz_coder *coder, const ridgez_bitmap *bitmap,
                                 const ridgez_monitor *monitor, float *costs)
{
    statistics *seen = calloc(1, sizeof *seen);
    if (!seen)
        return RIDGEZ_ERROR_MEMORY;
    for (uint32_t count = 0; count <= MOST_COUNTED; count++) {
        seen->move[count] = (uint16_t)((2U << SHARE_BITS) / (2 * count + 3));
        seen->trust[count] = (uint16_t)((count << SHARE_BITS) / (count + SMALL_WEIGHT));
    }
    ridgez_status status = RIDGEZ_OK;
    for (uint32_t y = 0; !status && y < bitmap->height && !rdz_coder_failed(coder); y++) {
        code_row(coder, seen, bitmap, y, costs ? costs + (size_t)y * bitmap->width : NULL);
        status = rdz_report_rows(monitor, coder, y + 1, bitmap);
    }
    free(seen);
    return status;
}

/* The estimate. It only guides the encoder, so the format fixes none of it. */

enum {
    ESTIMATE_CONTEXT_BITS = 12
};

/* Nine near pixels, the two that are four up and four to the left, and the reference's pixel. */
static inline uint32_t estimate_context(const window *above, unsigned i, uint32_t left,
                                        uint32_t reference_pixel)
{
    uint32_t fourth_left = left >> 3 & 1;
    return reference_pixel << 11 | span(above, i, 4, 0, 0) << 10 | span(above, i, 2, 1, 1) << 7 |
           span(above, i, 1, 1, 2) << 3 | fourth_left << 2 | (left & 3);
}

/* Counts paper and ink in each context. A last byte that is not full is left out. */
static void count_row(uint32_t (*counts)[2], const ridgez_bitmap *bitmap,
                      const rdz_warped *reference, uint32_t y)
{
    static const uint8_t paper[CHAR_BIT];
    const uint8_t *row = rdz_bitmap_row(bitmap, y);
    window above = {{0}};
    slide(&above, bitmap, 0, y);
    uint32_t pixels = 0;
    for (uint32_t x = 0; x + CHAR_BIT <= bitmap->width; x += CHAR_BIT) {
        slide(&above, bitmap, x / CHAR_BIT + 1, y);
        pixels = pixels << CHAR_BIT | row[x / CHAR_BIT];
        const uint8_t *columns = reference ? rdz_warped_columns(reference, x, y) : paper;
        /* Blank paper is common, and goes by whole bytes. The shift drops the oldest byte. */
        uint32_t ink_nearby = (pixels | above.rows[0] | above.rows[1] | above.rows[3]) << CHAR_BIT;
        if (!ink_nearby && memcmp(columns, paper, CHAR_BIT) == 0) {
            counts[0][0] += CHAR_BIT;
            continue;
        }
#pragma GCC unroll 8
        for (unsigned i = 0; i < CHAR_BIT; i++) {
            uint32_t up_to_here = pixels >> (CHAR_BIT - 1 - i);
            uint32_t context = estimate_context(&above, i, up_to_here >> 1, columns[i] & 1U);
            counts[context][up_to_here & 1]++;
        }
    }
}

static uint64_t n_log_n(uint64_t n)
{
    return n * rdz_log2((uint32_t)n);
}

/* The entropy of one context's pixels, with RDZ_LOG_BITS of fraction. Fitting the odds to so few
 * pixels flatters them by about a bit, so that is added back. */
static uint64_t context_bits(uint64_t paper, uint64_t ink)
{
    const uint64_t one_bit = 1U << RDZ_LOG_BITS;
    if (!paper && !ink)
        return 0;
    if (!paper || !ink)
        return one_bit;
    return n_log_n(paper + ink) - n_log_n(paper) - n_log_n(ink) + one_bit;
}

uint64_t rdz_estimate_by_counts(const ridgez_bitmap *bitmap, const rdz_warped *reference,
                                uint32_t spacing)
{
    uint32_t counts[1 << ESTIMATE_CONTEXT_BITS][2] = {{0}};
    const uint32_t first_row = (bitmap->height - 1) % spacing / 2; /* centres the rows */
    uint32_t rows = 0;
    for (uint32_t y = first_row; y < bitmap->height; y += spacing, rows++)
        count_row(counts, bitmap, reference, y);
    uint64_t bits = 0;
    for (size_t context = 0; context < RDZ_COUNT(counts); context++)
        bits += context_bits(counts[context][0], counts[context][1]);
    return (bits >> RDZ_LOG_BITS) * bitmap->height / rows / CHAR_BIT;
}
