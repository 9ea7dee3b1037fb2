/* What the library needs of the aligner beyond codec/include/ridgez_print.h. */
#ifndef RDZ_ALIGN_H
#define RDZ_ALIGN_H

#include "lib/align/warp.h"
#include <ridgez_print.h>

#include <stdbool.h>

/* A signature by which to shortlist the impressions of a finger. */
typedef struct {
    uint64_t bits[31];
    uint32_t count; /* of bits set */
} rdz_descriptor;

void rdz_print_describe(const ridgez_print *print, rdz_descriptor *descriptor);
/* Symmetric, and lower for likelier impressions of one finger. */
uint32_t rdz_descriptor_distance(const rdz_descriptor *a, const rdz_descriptor *b);

/* Like ridgez_align, but tries only the likeliest scale and poses: for sifting many candidates. */
ridgez_status rdz_align_quickly(const ridgez_print *x, const ridgez_print *y,
                                ridgez_alignment *alignment);

/* Estimates the bits that coding x given y would save, without fitting a warp or coding. */
ridgez_status rdz_alignment_saving(const ridgez_print *x, const ridgez_print *y,
                                   const ridgez_alignment *alignment, double *bits);

/* Turns an alignment of y onto x into one of x onto y, which is cheaper than aligning again. */
void rdz_alignment_reverse(ridgez_alignment *alignment);

/* The warp by which to code x given y. A rigid alignment is kept as it is; any other is fitted to
 * the pixels, and rounded to a warp that costs few bits. */
ridgez_status rdz_alignment_warp(const ridgez_print *x, const ridgez_print *y,
                                 const ridgez_alignment *alignment, rdz_warp *warp);

/* The nearest warp to a matrix, with no field. RIDGEZ_ERROR_ARGUMENT if the matrix is singular,
 * not finite or beyond the range of a warp. Only the sizes of the bitmaps are read. */
ridgez_status rdz_matrix_warp(const double matrix[6], const ridgez_bitmap *x,
                              const ridgez_bitmap *y, rdz_warp *warp);

#endif
