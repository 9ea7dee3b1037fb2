/* The contexts in which the mixer counts ink and paper.
 *
 * Four numbers describe a pixel's surroundings. A context's template selects some bits of each, and
 * a hash of those bits picks the pair of counts. The format fixes all of it. */
#ifndef RDZ_TEMPLATES_H
#define RDZ_TEMPLATES_H

#include "codec/bilevel/context/nearby.h"
#include "codec/bilevel/context/walk.h"

enum {
    RDZ_NEARBY_BITS = 64,
    RDZ_NEARBY_LEFT = 8,              /* pixels to the left */
    RDZ_NEARBY_ROWS = RDZ_LEAST_ROWS, /* rows above, and columns on each side in them */
    RDZ_NEARBY_WIDTH = 2 * RDZ_NEARBY_ROWS + 1,
    RDZ_DITHER_GRID = 16,
    RDZ_R_BINS = 32,

    RDZ_PLAIN_CONTEXTS = 9,
    RDZ_CONTEXTS = 12, /* a channel model adds three that see the reference */
    /* The contexts that the mixer treats specially. */
    RDZ_CONTEXT_TWO_PIXELS = 1,
    RDZ_FIRST_WIDE_CONTEXT = 3,
    RDZ_WIDE_CONTEXTS = 3,
    RDZ_CONTEXT_REF_PIXEL = 9,

    RDZ_SLOT_BITS = 16 /* of the hash */
};

typedef struct {
    /* From bit 0 up: the pixels to the left, the rows above, and a top bit that is always set. */
    uint64_t nearby;
    /* The reference's 3x3 pixels around this one, with an octal digit for each column. */
    uint32_t ref;
    /* The row and the column in a grid on which ordered dither repeats, a hex digit for each. */
    uint32_t grid;
    /* The regression's logit, coarsely quantized. */
    uint32_t r_bin;
} rdz_surroundings;

/* Masks of `nearby`: the nearest `count` pixels to the left, and the columns within `reach` of the
 * pixel's own, `row` rows up. */
#define RDZ_LEFT(count) ((UINT64_C(1) << (count)) - 1)
#define RDZ_UP(row, reach)                                                                         \
    (RDZ_LEFT(2 * (reach) + 1) << (RDZ_NEARBY_LEFT + ((row)-1) * RDZ_NEARBY_WIDTH +                \
                                   RDZ_NEARBY_ROWS - (reach)))

/* Each is a mask for the surroundings. */
static const rdz_surroundings rdz_templates[RDZ_CONTEXTS] = {
    /* Ever more of the nearby pixels. The last three are the wide contexts. */
    {.nearby = 0},
    [RDZ_CONTEXT_TWO_PIXELS] = {.nearby = RDZ_LEFT(1) | RDZ_UP(1, 0)},
    {.nearby = RDZ_LEFT(2) | RDZ_UP(1, 2) | RDZ_UP(2, 1)},
    {.nearby = RDZ_LEFT(3) | RDZ_UP(1, 3) | RDZ_UP(2, 2) | RDZ_UP(3, 0)},
    {.nearby = RDZ_LEFT(4) | RDZ_UP(1, 3) | RDZ_UP(2, 3) | RDZ_UP(3, 2)},
    {.nearby = RDZ_LEFT(6) | RDZ_UP(1, 5) | RDZ_UP(2, 4) | RDZ_UP(3, 3) | RDZ_UP(4, 2)},
    /* Ordered dither, in a grid of 4x4 and of 16x16. 0x8b is 1, 2, 4 and 8 pixels to the left. */
    {.nearby = 0x8b | RDZ_UP(1, 0) | RDZ_UP(2, 0) | RDZ_UP(4, 0), .grid = 0x33},
    {.nearby = RDZ_LEFT(1) | RDZ_UP(1, 0), .grid = 0xff},
    /* Error diffusion, which the regression follows. */
    {.nearby = RDZ_LEFT(2) | RDZ_UP(1, 1) | RDZ_UP(2, 0), .r_bin = RDZ_R_BINS - 1},
    /* The reference's own pixel, a cross of five, and all nine. */
    [RDZ_CONTEXT_REF_PIXEL] = {.ref = 0020},
    {.nearby = RDZ_LEFT(1) | RDZ_UP(1, 1), .ref = 0272},
    {.nearby = RDZ_LEFT(2) | RDZ_UP(1, 1) | RDZ_UP(2, 0), .ref = 0777},
};

/* The surroundings of the pixel in column x, except for r_bin. */
RDZ_INLINE rdz_surroundings rdz_surroundings_at(const rdz_walk *walk, uint32_t x, uint64_t left)
{
    uint64_t nearby = 1;
    for (size_t row = RDZ_NEARBY_ROWS; row > 0; row--) {
        uint64_t pixels =
            rdz_bits_at(walk->rows[row], (int32_t)x - RDZ_NEARBY_ROWS, RDZ_NEARBY_WIDTH);
        nearby = nearby << RDZ_NEARBY_WIDTH | pixels;
    }
    rdz_surroundings around = {
        .nearby = nearby << RDZ_NEARBY_LEFT | (left & RDZ_LEFT(RDZ_NEARBY_LEFT)),
        .grid = walk->y % RDZ_DITHER_GRID * RDZ_DITHER_GRID + x % RDZ_DITHER_GRID};
    if (rdz_shape_is_channel(&walk->shape)) {
        const uint8_t *columns = rdz_warped_columns(walk->scene.reference, x, walk->y + 1);
        around.ref = (columns[-1] & 7U) << 6 | (columns[0] & 7U) << 3 | (columns[1] & 7U);
    }
    return around;
}

/* Hashes the bits that the mask selects, and the mixer's break_place. Pixels whose hashes collide
 * simply share their counts. */
RDZ_INLINE size_t rdz_template_slot(const rdz_surroundings *mask, const rdz_surroundings *around,
                                    unsigned break_place)
{
    enum {
        /* Where each small number lies in `rest`, just above the one before. */
        GRID_BIT = 3,
        REF_BIT = 11,
        R_BIN_BIT = 20
    };
    uint64_t rest = (around->r_bin & mask->r_bin) << R_BIN_BIT |
                    (around->ref & mask->ref) << REF_BIT | (around->grid & mask->grid) << GRID_BIT |
                    break_place;
    uint64_t hash = ((around->nearby & mask->nearby) + 1) * RDZ_HASH_FACTOR;
    hash = (hash ^ hash >> 32 ^ rest) * RDZ_HASH_FACTOR;
    return (size_t)(hash >> (64 - RDZ_SLOT_BITS));
}

#endif
