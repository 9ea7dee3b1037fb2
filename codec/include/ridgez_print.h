/* Analysing prints, and aligning two impressions of a finger. Programs include ridgez.h. */
#ifndef RIDGEZ_PRINT_H
#define RIDGEZ_PRINT_H

#include "ridgez_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a bitmap of the print's size with ink where the finger is. It looks only at edges between
 * ink and paper, so a negative has the same area. */
ridgez_status ridgez_finger_area(const ridgez_bitmap *print, ridgez_bitmap *area);

/* A page with its ridges and minutiae found, for use in any number of pairs. It keeps no pointer
 * to the page, and threads may share it. */
typedef struct ridgez_print ridgez_print;

/* The page's resolution may be missing or wrong: it only orders the search. A grey page is seen
 * binarized. A blank one is no error. */
ridgez_status ridgez_print_create(const ridgez_image *page, ridgez_print **print);
void ridgez_print_free(ridgez_print *print);
/* The pixels that were analysed. They last as long as the print. */
const ridgez_bitmap *ridgez_print_bitmap(const ridgez_print *print);

/* Y is scaled by axis, turned and shifted onto X:
 *     x =  scale_x cos(angle) u + scale_y sin(angle) v + shift_x
 *     y = -scale_x sin(angle) u + scale_y cos(angle) v + shift_y
 * Rows run down, so a positive angle, in radians, turns Y anticlockwise on the screen. */
typedef struct {
    double angle, scale_x, scale_y, shift_x, shift_y;
} ridgez_pose;

#define RIDGEZ_ALIGNED_SCORE 6
#define RIDGEZ_STRETCH_TERMS 64

/* The pose is the best found, however poor; it is the identity if a print is blank. */
typedef struct {
    bool aligned;
    bool negated;       /* the ridges are ink in one print and paper in the other */
    bool rigid;         /* the matrix is used as it is: it was given, or moves whole pixels */
    bool reversed;      /* for the library's own use: `stretch` runs from Y to X */
    double score;       /* from 0 up; aligned from RIDGEZ_ALIGNED_SCORE */
    const char *reason; /* why they are not aligned, in static storage; null if they are */
    ridgez_pose pose;
    double matrix[6]; /* the pose as a, b, c, d, e, f: x = au + bv + c, y = du + ev + f */
    float stretch[RIDGEZ_STRETCH_TERMS]; /* the elastic fit, for the library's own use */
    uint64_t reserved[8];
} ridgez_alignment;

/* Finds the pose that takes y onto x, at any angle and in either polarity. Prints that do not align
 * are no error. */
ridgez_status ridgez_align(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_monitor *monitor, ridgez_alignment *alignment);

/* Makes a rigid alignment of a pose that is known; `negated` may be set afterwards.
 * RIDGEZ_ERROR_ARGUMENT if the matrix is singular, not finite, or beyond what a stream can hold. */
ridgez_status ridgez_alignment_from_matrix(const double matrix[6], ridgez_alignment *alignment);

/* Draws y as the coder sees it when it codes x: a grey page of x's size, with ink black. */
ridgez_status ridgez_warp(const ridgez_print *x, const ridgez_print *y,
                          const ridgez_alignment *alignment, ridgez_image *warped);

#ifdef __cplusplus
}
#endif

#endif
