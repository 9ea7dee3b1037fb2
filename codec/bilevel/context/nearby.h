/* The few pixels nearest to the one being coded, packed into indices: the gate that picks a head,
 * and the entry of the near table. The format fixes which pixels they are.
 *
 * Two words hold the pixels. `left` has those of the current row, the nearest in bit 0. `above` has
 * 16 bits for each of the three rows above, the nearest row lowest. In each, bit RDZ_ABOVE_CENTRE
 * is straight above the pixel, and lower bits lie to its right. So shifting `above` left by one
 * moves on to the next pixel. */
#ifndef RDZ_NEARBY_H
#define RDZ_NEARBY_H

#include "codec/bilevel/context/shape.h"

enum {
    RDZ_ABOVE_ROWS = 3,
    RDZ_ABOVE_ROW_BITS = 16,
    RDZ_ABOVE_CENTRE = 8,
    RDZ_NEAR_GROUP_SIZE = 8 /* entries of the near table that differ only in pixels to the left */
};

/* 2^64 over the golden ratio. The top bits of a product with it depend on all bits of a number. */
#define RDZ_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* Makes `above` for a step's first pixel, from the lines of its context. Pixels outside the context
 * count as paper. */
RDZ_INLINE uint64_t rdz_above(const rdz_shape *shape, const uint32_t *lines)
{
    const unsigned line_centre = shape->radius + shape->step - 1;
    uint64_t above = 0;
    RDZ_UNROLLED
    for (unsigned row = 0; row < RDZ_ABOVE_ROWS; row++) {
        if (row < shape->rows) {
            uint16_t centred = (uint16_t)(lines[row + 1] << RDZ_ABOVE_CENTRE >> line_centre);
            above |= (uint64_t)centred << RDZ_ABOVE_ROW_BITS * row;
        }
    }
    return above;
}

/* The bit of `above` that is `row` rows up and `right` columns to the right. */
RDZ_INLINE int rdz_above_bit(int row, int right)
{
    return RDZ_ABOVE_ROW_BITS * (row - 1) + RDZ_ABOVE_CENTRE - right;
}

RDZ_INLINE size_t rdz_pixel_above(uint64_t above, int row, int right)
{
    return above >> rdz_above_bit(row, right) & 1;
}

/* A mask of `above`: from `left` columns before the pixel to `right` after it, `row` rows up. */
RDZ_INLINE uint64_t rdz_above_mask(int row, int left, int right)
{
    uint64_t columns = (UINT64_C(2) << (left + right)) - 1;
    return columns << rdz_above_bit(row, right);
}

/* Picks the head, by the five pixels from straight above rightwards and the one to the left. */
RDZ_INLINE size_t rdz_gate(const rdz_shape *shape, uint64_t above, uint64_t left)
{
    size_t five = (size_t)(above & rdz_above_mask(1, 0, 4)) >> rdz_above_bit(1, 4);
    return shape->flags & RDZ_SHAPE_GATED ? five << 1 | (left & 1) : 0;
}

/* An index of the near table is rdz_near_group plus rdz_near_left. The first takes five pixels two
 * rows up and six of the row above. */
RDZ_INLINE size_t rdz_near_group(uint64_t above)
{
    /* The spans are bits 22..26 and 5..10. One product shifts them to bits 27..31 and 21..26, side
     * by side at the top of the word. */
    const uint32_t both_shifts = (1U << 5) + (1U << 16);
    const int pixels = 11;
    uint32_t spans = (uint32_t)(above & (rdz_above_mask(2, 2, 2) | rdz_above_mask(1, 2, 3)));
    return (size_t)(spans * both_shifts >> (32 - pixels)) * RDZ_NEAR_GROUP_SIZE;
}

/* Three pixels to the left, or as many as the shape's radius allows. */
RDZ_INLINE size_t rdz_near_left(const rdz_shape *shape, uint64_t left)
{
    return (size_t)left & (RDZ_NEAR_GROUP_SIZE - 1) & ((1U << shape->radius) - 1);
}

#endif
