/* The aligner, as the rest of the library uses it. Its public part is in ridgez_print.h, and
 * align.c explains how it works.
 *
 * Throughout lib/align, X is the print to be coded and Y is its reference. */
#ifndef RDZ_ALIGN_H
#define RDZ_ALIGN_H

#include "lib/align/warp.h"
#include "lib/print/descriptor.h"
#include <ridgez_print.h>

/* Makes the descriptor by which to shortlist a print's mates, before any are aligned. */
void rdz_print_describe(const ridgez_print *print, rdz_descriptor *descriptor);

/* Whether a print is so small that it is found by its pixels, and not by its minutiae. Its
 * descriptor then says next to nothing, and a quick alignment seldom finds it. */
bool rdz_print_is_small(const ridgez_print *print);

/* Like ridgez_align(), but tries only the likeliest scale and a few poses, and skips the refining
 * of step 5. An archive's writer sifts its many pairs with this, and then codes the chosen ones by
 * the same alignments: rdz_alignment_warp() refines them as it makes their warps. */
ridgez_status rdz_align_quickly(const ridgez_print *x, const ridgez_print *y,
                                ridgez_alignment *alignment);

typedef enum {
    /* Tries a few seeds at the expected scale, and gives up early on a pair that seem non-mates. */
    RDZ_SEARCH_QUICK,
    /* Tries every source of seeds if need be, at all scales, and refines the best fit. */
    RDZ_SEARCH_THOROUGH,
    /* The two passes of a small print's thorough search. The first finds nearly all mates. The
     * second finds some that are smudged or far stretched. For other prints, each is the whole
     * search. */
    RDZ_SEARCH_BY_DETAIL,
    RDZ_SEARCH_BY_RIDGES
} rdz_search_effort;

/* Aligns prints that are known to be turned by `max_angle` at most, in radians. Skin twists, so the
 * pose may turn a few degrees further. */
ridgez_status rdz_align_within(const ridgez_print *x, const ridgez_print *y, double max_angle,
                               rdz_search_effort effort, ridgez_alignment *alignment);

/* Turns an alignment of y onto x into one of x onto y, which is cheaper than aligning again. */
void rdz_alignment_reverse(ridgez_alignment *alignment);

/* Estimates the bits that the reference y would save in coding x. It neither fits a warp nor codes
 * anything. A grey print is binarized for the aligner, so the estimate is for bi-level coding even
 * then. */
ridgez_status rdz_alignment_saving(const ridgez_print *x, const ridgez_print *y,
                                   const ridgez_alignment *alignment, double *bits);

/* Makes the warp with which to code x by the reference y. A rigid alignment keeps its matrix. Any
 * other is fitted to the pixels again, and rounded to a warp that costs few bits. */
ridgez_status rdz_alignment_warp(const ridgez_print *x, const ridgez_print *y,
                                 const ridgez_alignment *alignment, rdz_warp *warp);

/* Makes the warp without a field that is nearest to an alignment's matrix. Only the sizes of the
 * bitmaps are read. Returns RIDGEZ_ERROR_ARGUMENT if the matrix is singular, not finite, or beyond
 * the range of a warp. */
ridgez_status rdz_matrix_warp(const double matrix[6], const ridgez_bitmap *x,
                              const ridgez_bitmap *y, rdz_warp *warp);

#endif
