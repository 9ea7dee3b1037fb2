/* The product of a matrix and a vector, which is all of a network's heavy work. The other loops
 * use vector.h, or the compiler vectorizes them by itself.
 *
 * A codec has one source file, its kernel, for each instruction set. That file includes the codec's
 * own loop, and one of product_c.h, product_avx2.h and product_neon.h, which define learn_product.
 * A vector kernel first defines RDZ_VECTOR_KERNEL, so that everything is inlined, and passes a
 * design that is a constant, so that the loops over its sizes are unrolled. The codec then picks a
 * kernel as lib/base/cpu.h tells. */
#ifndef RDZ_LEARN_PRODUCT_H
#define RDZ_LEARN_PRODUCT_H

#include "lib/learn/network.h"

/* For each j below `count`, computes this modulo 2^32:
 *
 *     sums[j] = the sum of matrix[p][j][k] * vector[p * stride + k], over p < pairs and k < 2
 *
 * The terms come in pairs because AVX2 multiplies and adds two adjacent ones in one instruction.
 * `count` is a multiple of LEARN_LANES, and the matrix is aligned to 32 bytes. */
RDZ_INLINE void learn_product(int32_t *restrict sums, size_t count, const int16_t *restrict matrix,
                              const int16_t *restrict vector, size_t stride, size_t pairs);

/* Turns [row][column] into [row / 2][column][row % 2], which is the order of learn_product. */
RDZ_INLINE void learn_pair_rows(int16_t *restrict paired, const int16_t *restrict matrix,
                                size_t rows, size_t columns)
{
    for (size_t r = 0; r < rows; r += 2, matrix += 2 * columns, paired += 2 * columns) {
        for (size_t c = 0; c < columns; c++) {
            paired[2 * c] = matrix[c];
            paired[2 * c + 1] = matrix[columns + c];
        }
    }
}

enum {
    LEARN_MAX_TILE = 8
};

/* A vector kernel keeps a tile of sums in registers while it runs down the matrix. This gives the
 * largest tile that divides the count, in groups of LEARN_LANES sums. */
RDZ_INLINE size_t learn_tile_size(size_t count)
{
    size_t largest = 1;
    RDZ_UNROLLED
    for (size_t tile = 1; tile <= LEARN_MAX_TILE; tile++)
        if (count % (tile * LEARN_LANES) == 0)
            largest = tile;
    return largest;
}

#endif
