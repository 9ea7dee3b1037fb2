/* Aligning two impressions of a finger. */
#ifndef RDZ_ALIGN_H
#define RDZ_ALIGN_H

#include "lib/warp/warp.h"

#include <stdbool.h>

/* What alignment needs of one print. It keeps no pointer to the bitmap, and threads may share it.
 */
typedef struct rdz_print rdz_print;

/* The resolution may be NULL, or wrong: it only orders the search. A blank print is no error. */
ridgez_status rdz_print_create(rdz_print **print, const ridgez_bitmap *bitmap,
                               const ridgez_resolution *resolution);
void rdz_print_free(rdz_print *print);

/* A signature by which to shortlist the impressions of a finger. */
typedef struct {
    uint64_t bits[31];
    uint32_t count; /* of bits set */
} rdz_descriptor;

void rdz_print_describe(const rdz_print *print, rdz_descriptor *descriptor);
/* Symmetric, and lower for likelier impressions of one finger. */
uint32_t rdz_descriptor_distance(const rdz_descriptor *a, const rdz_descriptor *b);

/* Y is scaled by axis, turned and shifted onto X:
 *     x =  scale_x cos(angle) u + scale_y sin(angle) v + shift_x
 *     y = -scale_x sin(angle) u + scale_y cos(angle) v + shift_y
 * Rows run down, so a positive angle, in radians, turns Y anticlockwise on the screen. */
typedef struct {
    double angle, scale_x, scale_y, shift_x, shift_y;
} rdz_pose;

enum {
    RDZ_ALIGNED_SCORE = 6,
    RDZ_ALIGN_MAX_TERMS = 64
};

/* The pose is the best found, however poor; it is the identity if a print is blank. */
typedef struct {
    bool aligned;
    double score;       /* from 0 up; aligned from RDZ_ALIGNED_SCORE */
    const char *reason; /* why they are not aligned, in static storage; NULL if they are */
    rdz_pose pose;
    double matrix[6]; /* the pose as a, b, c, d, e, f: x = au + bv + c, y = du + ev + f */
    float stretch[RDZ_ALIGN_MAX_TERMS]; /* the elastic fit, for rdz_alignment_warp */
} rdz_alignment;

typedef enum {
    RDZ_ALIGN_THOROUGH,
    RDZ_ALIGN_QUICK /* tries only the likeliest scale and poses: for sifting many candidates */
} rdz_align_effort;

ridgez_status rdz_align(const rdz_print *x, const rdz_print *y, rdz_align_effort effort,
                        rdz_alignment *alignment);

/* Fits the alignment to the pixels, and rounds it to a valid warp that costs few bits. */
ridgez_status rdz_alignment_warp(const rdz_print *x, const rdz_print *y,
                                 const rdz_alignment *alignment, rdz_warp *warp);

/* The nearest warp to a matrix, with no field. RIDGEZ_ERROR_ARGUMENT if the matrix is singular,
 * not finite or beyond the range of a warp. Only the sizes of the bitmaps are read. */
ridgez_status rdz_matrix_warp(const double matrix[6], const ridgez_bitmap *x,
                              const ridgez_bitmap *y, rdz_warp *warp);

#endif
