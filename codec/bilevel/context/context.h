/* The nearest pixels as numbers: they pick a head, and the corrections to its logits.
 * The format fixes which pixels they are. */
#ifndef RDZ_CONTEXT_H
#define RDZ_CONTEXT_H

#include "codec/bilevel/context/shape.h"

enum {
    RDZ_ABOVE_ROW_BITS = 16, /* bits for each row in rdz_above */
    RDZ_ABOVE_CENTRE = 8,
    RDZ_WIDE_BITS = 15 /* of the hash that picks a wide correction */
};

/* 2^64 over the golden ratio. The top bits of a product with it depend on all bits of a number. */
#define RDZ_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* The three rows above a step's first pixel, 16 bits for each, with bit RDZ_ABOVE_CENTRE straight
 * above. A shift by one moves on to the next pixel. Pixels outside the shape's context count as
 * paper. */
RDZ_INLINE uint64_t rdz_above(const rdz_shape *shape, const uint32_t *lines)
{
    uint64_t above = 0;
    unsigned centre = shape->radius + shape->step - 1;
    RDZ_UNROLLED
    for (unsigned row = 0; row < 3; row++)
        if (row < shape->rows)
            above |= (uint64_t)(uint16_t)(lines[row + 1] << RDZ_ABOVE_CENTRE >> centre)
                     << RDZ_ABOVE_ROW_BITS * row;
    return above;
}

/* The columns from `left` before a pixel to `right` after it, `row` rows up. */
RDZ_INLINE uint64_t rdz_span(int row, int left, int right)
{
    return ((UINT64_C(2) << (left + right)) - 1)
           << (RDZ_ABOVE_ROW_BITS * (row - 1) + RDZ_ABOVE_CENTRE - right);
}

/* The pixel `row` rows up and `right` columns to the right. */
RDZ_INLINE size_t rdz_pixel_above(uint64_t above, int row, int right)
{
    return above >> (RDZ_ABOVE_ROW_BITS * (row - 1) + RDZ_ABOVE_CENTRE - right) & 1;
}

/* Picks the head, by the five pixels from straight above rightwards and the one to the left.
 * Here and below, `left` has the nearest pixel in bit 0. */
RDZ_INLINE size_t rdz_gate(const rdz_shape *shape, uint64_t above, uint64_t left)
{
    size_t five = (size_t)(above & rdz_span(1, 0, 4)) >> (RDZ_ABOVE_CENTRE - 4);
    return shape->flags & RDZ_SHAPE_GATED ? five << 1 | (left & 1) : 0;
}

/* Five pixels two rows up and six of the row above, side by side in eleven bits. One product does
 * both shifts that this takes. They pick a group of entries, and rdz_near_left picks one
 * of those. */
RDZ_INLINE size_t rdz_near_group(uint64_t above)
{
    uint32_t spans = (uint32_t)(above & (rdz_span(2, 2, 2) | rdz_span(1, 2, 3)));
    return (size_t)(spans * ((1U << 5) + (1U << 16)) >> 21) * 8;
}

/* Three pixels, or as many as the shape's radius allows. */
RDZ_INLINE size_t rdz_near_left(const rdz_shape *shape, uint64_t left)
{
    return (size_t)left & 7 & ((1U << shape->radius) - 1);
}

/* A hash of 19 pixels above and four to the left. */
RDZ_INLINE size_t rdz_wide_context(uint64_t above, uint64_t left)
{
    uint64_t pixels = above & (rdz_span(1, 3, 3) | rdz_span(2, 3, 3) | rdz_span(3, 2, 2));
    return (size_t)(pixels * RDZ_HASH_FACTOR >> (64 - RDZ_WIDE_BITS) ^ (left & 15));
}

#endif
