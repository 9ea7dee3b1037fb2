/* The contexts in which the mixer counts ink and paper. The format fixes them all. */
#ifndef RDZ_TEMPLATES_H
#define RDZ_TEMPLATES_H

#include "codec/bilevel/context/context.h"
#include "codec/bilevel/context/walk.h"

enum {
    /* A pixel's neighbourhood is one word: the pixels to its left, then each row above, with as
     * many columns on each side as there are rows. The last bit is always set, as a constant term.
     */
    RDZ_REACH_LEFT = 8,
    RDZ_REACH_UP = RDZ_LEAST_ROWS,
    RDZ_REACH_WIDTH = 2 * RDZ_REACH_UP + 1,
    RDZ_NEIGHBOURS = 64,

    RDZ_PLAIN_CONTEXTS = 9,
    RDZ_CONTEXTS = 12, /* a channel adds some that see the given print */
    RDZ_FIRST_WIDE_CONTEXT = 3,
    RDZ_WIDE_CONTEXTS = 3,
    RDZ_OPINIONS = 32,
    RDZ_SLOT_BITS = 16 /* of the hash that picks a context's counts */
};

/* Masks of the neighbourhood: the nearest pixels to the left, and the columns within `reach` of the
 * pixel's, `row` rows up. */
#define RDZ_LEFT(count) ((UINT64_C(1) << (count)) - 1)
#define RDZ_UP(row, reach)                                                                         \
    (RDZ_LEFT(2 * (reach) + 1) << (RDZ_REACH_LEFT + ((row)-1) * RDZ_REACH_WIDTH + RDZ_REACH_UP -   \
                                   (reach)))

/* What picks a context's counts: masks of the neighbourhood, of the 3x3 pixels of the given print
 * around this one, of the pixel's place in a grid of 16x16, on which ordered dither repeats, and of
 * the regression's opinion. */
typedef struct {
    uint64_t neighbours;
    uint32_t given, place, opinion;
} rdz_template;

static const rdz_template rdz_templates[RDZ_CONTEXTS] = {
    {0, 0, 0, 0},
    {RDZ_LEFT(1) | RDZ_UP(1, 0), 0, 0, 0},
    {RDZ_LEFT(2) | RDZ_UP(1, 2) | RDZ_UP(2, 1), 0, 0, 0},
    {RDZ_LEFT(3) | RDZ_UP(1, 3) | RDZ_UP(2, 2) | RDZ_UP(3, 0), 0, 0, 0},
    {RDZ_LEFT(4) | RDZ_UP(1, 3) | RDZ_UP(2, 3) | RDZ_UP(3, 2), 0, 0, 0},
    {RDZ_LEFT(6) | RDZ_UP(1, 5) | RDZ_UP(2, 4) | RDZ_UP(3, 3) | RDZ_UP(4, 2), 0, 0, 0},
    {0x8b /* 1, 2, 4 and 8 to the left */ | RDZ_UP(1, 0) | RDZ_UP(2, 0) | RDZ_UP(4, 0), 0, 0x33, 0},
    {RDZ_LEFT(1) | RDZ_UP(1, 0), 0, 0xff, 0},
    {RDZ_LEFT(2) | RDZ_UP(1, 1) | RDZ_UP(2, 0), 0, 0, RDZ_OPINIONS - 1},
    /* An octal digit for each column of the given print: its pixel, a cross, all nine. */
    {0, 0020, 0, 0},
    {RDZ_LEFT(1) | RDZ_UP(1, 1), 0272, 0, 0},
    {RDZ_LEFT(2) | RDZ_UP(1, 1) | RDZ_UP(2, 0), 0777, 0, 0},
};

RDZ_INLINE size_t rdz_context_count(const rdz_walk *walk)
{
    return rdz_shape_is_channel(&walk->shape) ? RDZ_CONTEXTS : RDZ_PLAIN_CONTEXTS;
}

/* All that a template can select at the pixel in column x. */
RDZ_INLINE rdz_template rdz_surroundings(const rdz_walk *walk, uint32_t x, uint64_t left)
{
    rdz_template around = {1, 0, walk->y % 16 * 16 + x % 16, 0};
    for (size_t row = RDZ_REACH_UP; row > 0; row--)
        around.neighbours =
            around.neighbours << RDZ_REACH_WIDTH |
            rdz_bits_at(walk->rows[row], (int32_t)x - RDZ_REACH_UP, RDZ_REACH_WIDTH);
    around.neighbours = around.neighbours << RDZ_REACH_LEFT | (left & RDZ_LEFT(RDZ_REACH_LEFT));
    if (rdz_shape_is_channel(&walk->shape)) {
        const uint8_t *columns = rdz_reference_columns(walk->scene.reference, x, walk->y + 1);
        around.given = (columns[-1] & 7U) << 6 | (columns[0] & 7U) << 3 | (columns[1] & 7U);
    }
    return around;
}

/* A hash of what the mask selects. Contexts that collide simply share their counts. */
RDZ_INLINE size_t rdz_template_slot(const rdz_template *mask, const rdz_template *around,
                                    unsigned awaiting)
{
    uint64_t rest = (around->opinion & mask->opinion) << 20 | (around->given & mask->given) << 11 |
                    (around->place & mask->place) << 3 | awaiting;
    uint64_t hash = ((around->neighbours & mask->neighbours) + 1) * RDZ_HASH_FACTOR;
    return (size_t)((hash ^ hash >> 32 ^ rest) * RDZ_HASH_FACTOR >> (64 - RDZ_SLOT_BITS));
}

#endif
