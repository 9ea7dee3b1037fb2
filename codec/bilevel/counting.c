/* Coding by counts alone, and an estimate of what that takes. */
#include "codec/bilevel/counting.h"

#include "codec/bilevel/adapt/curve.h"
#include "codec/bilevel/model/designs.h"
#include "codec/bilevel/pixels.h"
#include "lib/base/bitmap.h"

#include <limits.h>
#include <stdlib.h>

/* A pixel has a small context, which learns quickly, and a large one, which knows more in the end.
 * The format fixes all these but the last. */
enum {
    SMALL_BITS = 8,
    LARGE_BITS = 16,
    ROWS = 4,         /* above, so that the large context sees a period of ordered dither */
    CHANCE_BITS = 22, /* of a context's state; the rest count its pixels */
    COUNT_BITS = 10,
    MOST_COUNTED = 63, /* from here on a chance moves at a fixed rate, to follow a changing page */
    SHARE_BITS = 16,
    SMALL_WEIGHT = 6, /* the small context weighs as much as so many pixels in the large one */
    ESTIMATE_BITS = 12
};

/* The rows above a byte of pixels, each with a byte to spare on both sides. */
typedef struct {
    uint32_t rows[ROWS];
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

/* Brings in the bytes of this column, which lies one ahead of the pixels to be coded. */
static inline void slide(window *above, const ridgez_bitmap *bitmap, size_t column, uint32_t y)
{
    for (int64_t row = 0; row < ROWS; row++)
        above->rows[row] = above->rows[row] << CHAR_BIT | byte_at(bitmap, column, y - row - 1);
}

/* From `left` columns before pixel i of the byte to `right` after it, `row` rows up. */
static inline uint32_t span(const window *above, unsigned i, unsigned row, unsigned left,
                            unsigned right)
{
    return above->rows[row - 1] >> (2 * CHAR_BIT - 1 - i - right) & ((2U << (left + right)) - 1);
}

typedef struct {
    uint32_t small[1 << SMALL_BITS], large[1 << LARGE_BITS]; /* zeroed, a state knows nothing */
    uint16_t move[MOST_COUNTED + 1];  /* 1 / (count + 3/2): how far a pixel moves its chance */
    uint16_t trust[MOST_COUNTED + 1]; /* count / (count + SMALL_WEIGHT) */
} statistics;

/* The chance of ink less a half. */
static inline int32_t lean_of(uint32_t state)
{
    return (int32_t)state >> COUNT_BITS;
}

static inline uint32_t count_of(uint32_t state)
{
    return state % (1U << COUNT_BITS);
}

static inline uint32_t updated(const statistics *seen, uint32_t state, bool ink)
{
    const int32_t half = 1 << (CHANCE_BITS - 1);
    int64_t lean = lean_of(state);
    uint32_t count = count_of(state);
    lean += ((ink ? half - 1 : -half) - lean) * seen->move[count] >> SHARE_BITS;
    return (uint32_t)lean << COUNT_BITS | (count + (count < MOST_COUNTED));
}

static inline bool code_pixel(rdz_coder *coder, const statistics *seen, uint32_t *small,
                              uint32_t *large, bool ink)
{
    int64_t lean = lean_of(*small);
    lean += (lean_of(*large) - lean) * seen->trust[count_of(*large)] >> SHARE_BITS;
    uint32_t chance = (uint32_t)(RDZ_CERTAIN / 2 + (lean >> (CHANCE_BITS - RDZ_CHANCE_BITS))) | 1;
    ink = !rdz_code_bit(coder, !ink, RDZ_CERTAIN - chance); /* the coder is quicker for a 1 */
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
            uint32_t small =
                span(&above, i, 2, 0, 0) << 7 | span(&above, i, 1, 2, 2) << 2 | (left & 3);
            uint32_t large = span(&above, i, 4, 0, 0) << 15 | span(&above, i, 3, 0, 0) << 14 |
                             span(&above, i, 2, 2, 2) << 9 | span(&above, i, 1, 2, 2) << 4 |
                             (left & 15);
            double before = costs ? *coder.ideal_bits : 0;
            left = 2 * left + code_pixel(&coder, seen, seen->small + small, seen->large + large,
                                         byte << i & 0x80);
            if (costs)
                costs[x + i] = (float)(*coder.ideal_bits - before);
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

/* A context here is nine near pixels, two that are four away, and the given print's. The last byte
 * of a row is left out. */
static void count_row(uint32_t (*counts)[2], const ridgez_bitmap *bitmap,
                      const rdz_reference *reference, uint32_t y)
{
    static const uint8_t paper[CHAR_BIT];
    const uint8_t *row = rdz_bitmap_row(bitmap, y);
    window above = {{0}};
    slide(&above, bitmap, 0, y);
    uint32_t pixels = 0;
    for (uint32_t x = 0; x + CHAR_BIT <= bitmap->width; x += CHAR_BIT) {
        slide(&above, bitmap, x / CHAR_BIT + 1, y);
        pixels = pixels << CHAR_BIT | row[x / CHAR_BIT];
        const uint8_t *given = reference ? rdz_reference_columns(reference, x, y) : paper;
        if (!((pixels | above.rows[0] | above.rows[1] | above.rows[3]) << CHAR_BIT) &&
            !memcmp(given, paper, CHAR_BIT)) {
            counts[0][0] += CHAR_BIT;
            continue;
        }
#pragma GCC unroll 8
        for (unsigned i = 0; i < CHAR_BIT; i++) {
            uint32_t own = pixels >> (CHAR_BIT - 1 - i); /* this pixel, then those left of it */
            uint32_t context = (given[i] & 1U) << 11 | span(&above, i, 4, 0, 0) << 10 |
                               span(&above, i, 2, 1, 1) << 7 | span(&above, i, 1, 1, 2) << 3 |
                               (own >> 2 & 4) | (own >> 1 & 3);
            counts[context][own & 1]++;
        }
    }
}

/* The entropy of the counts. Fitting them to so few pixels flatters it by about a bit for each
 * context that is in use, so that is added back. */
uint64_t rdz_estimate_by_counts(const ridgez_bitmap *bitmap, const rdz_reference *reference,
                                uint32_t spacing)
{
    uint32_t counts[1 << ESTIMATE_BITS][2] = {{0}}, rows = 0;
    for (uint32_t y = (bitmap->height - 1) % spacing / 2; y < bitmap->height; y += spacing, rows++)
        count_row(counts, bitmap, reference, y);
    uint64_t bits = 0;
    for (size_t context = 0; context < RDZ_COUNT(counts); context++) {
        uint64_t paper = counts[context][0], ink = counts[context][1];
        if (paper && ink)
            bits += (paper + ink) * rdz_log2((uint32_t)(paper + ink)) -
                    paper * rdz_log2((uint32_t)paper) - ink * rdz_log2((uint32_t)ink);
        bits += paper || ink ? 1U << RDZ_LOG_BITS : 0;
    }
    return (bits >> RDZ_LOG_BITS) * bitmap->height / rows / CHAR_BIT;
}
