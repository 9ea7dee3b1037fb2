/* Analysing prints, and aligning two impressions of a finger. Programs include ridgez.h. */
#ifndef RIDGEZ_PRINT_H
#define RIDGEZ_PRINT_H

#include "ridgez_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a bitmap of the print's size, with ink where the finger is. It looks only at the edges
 * between ink and paper, so a negative has the same area. */
ridgez_status ridgez_finger_area(const ridgez_bitmap *print, ridgez_bitmap *area);
/* The same for a page of any kind. If a grey page shows no finger, its area is blank. */
ridgez_status ridgez_page_area(const ridgez_image *page, ridgez_bitmap *area);

typedef struct {
    uint32_t left, top, side;
    uint32_t reserved;
} ridgez_square;

/* Cuts a random square from a bi-level or grey page. The square lies wholly on the ink of `area`,
 * which has the page's size, or on the finger if `area` is null. The seed and the pixels decide
 * where. The crop keeps the resolution, but no colours, alpha or text. `square` may be null.
 * RIDGEZ_ERROR_NO_FINGER if no square of that side fits. */
ridgez_status ridgez_crop(const ridgez_image *page, const ridgez_bitmap *area, uint32_t side,
                          uint32_t seed, ridgez_image *crop, ridgez_square *square);

/* A page whose ridges and minutiae have been found, so that it can be aligned with any number of
 * others. It keeps no pointer to the page, and threads may share it. */
typedef struct ridgez_print ridgez_print;

/* A grey page is binarized first. A blank page is not an error. The page's resolution may be
 * missing or wrong, since it only tells the search which scale to try first. */
ridgez_status ridgez_print_create(const ridgez_image *page, ridgez_print **print);
void ridgez_print_free(ridgez_print *print);
/* Returns the bi-level pixels that were analysed. They last as long as the print does. */
const ridgez_bitmap *ridgez_print_bitmap(const ridgez_print *print);

/* A pose lays a print Y on a print X. It scales each axis of Y, then turns and shifts it, so that
 * the pixel (u, v) of Y lands in X at:
 *
 *     x =  scale_x cos(angle) u + scale_y sin(angle) v + shift_x
 *     y = -scale_x sin(angle) u + scale_y cos(angle) v + shift_y
 *
 * The angle is in radians. Rows run downwards, so a positive angle turns Y anticlockwise on the
 * screen. */
typedef struct {
    double angle, scale_x, scale_y, shift_x, shift_y;
} ridgez_pose;

#define RIDGEZ_ALIGNED_SCORE 6  /* two prints with this score or more count as aligned */
#define RIDGEZ_STRETCH_TERMS 64 /* the number of weights in an elastic fit */

/* How Y lies on X. The pose is the best that was found, however poor. If a print is blank, it is
 * the identity.
 *
 * Skin stretches, so no pose lays every ridge of Y on X. `stretch` is the elastic fit that does,
 * and the pose is the nearest one to it. The fit is a smooth map from the points of one print to
 * those of the other: from X to Y, or from Y to X if `reversed` is set. The first half of `stretch`
 * gives a point's new column, and the second half its new row. Each half holds the weights of the
 * terms 1, x and y, and then of 29 products of cosines, the smoothest first.
 *
 * The fit's coordinates count from the box around each print's finger, at the scale at which the
 * print was analysed. It therefore holds only for these two prints, in this order. Coding and
 * ridgez_warp() start from it, so call ridgez_warp() to see its effect. They ignore `stretch` and
 * `reversed` if `rigid` is set. */
typedef struct {
    bool aligned;
    bool negated;       /* the ridges are ink in one print and paper in the other */
    bool rigid;         /* the matrix is used as it is, with no elastic fit */
    bool reversed;      /* the elastic fit runs from Y to X, as it does when X is much the larger */
    double score;       /* from 0 up; see RIDGEZ_ALIGNED_SCORE */
    const char *reason; /* why the prints are not aligned, in static storage; null if they are */
    ridgez_pose pose;
    double matrix[6]; /* the pose as a, b, c, d, e, f: x = au + bv + c, y = du + ev + f */
    float stretch[RIDGEZ_STRETCH_TERMS]; /* the weights of the elastic fit */
    uint64_t reserved[8];
} ridgez_alignment;

/* Finds how y lies on x, at any angle, and whether or not one of them is a negative. Prints that do
 * not align are not an error. The result is rigid if one print is the other moved by whole pixels
 * and quarter turns, or if nothing was found. */
ridgez_status ridgez_align(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_monitor *monitor, ridgez_alignment *alignment);

/* Makes a rigid alignment from a known matrix. The caller may set `negated` afterwards. Returns
 * RIDGEZ_ERROR_ARGUMENT if the matrix is singular, not finite, or beyond what a stream can hold. */
ridgez_status ridgez_alignment_from_matrix(const double matrix[6], ridgez_alignment *alignment);

/* Fits the skin's stretch to an alignment from ridgez_alignment_from_matrix, and finds the
 * polarity. The matrix may be off by a few ridges. The alignment stays as it is if no elastic fit
 * near it would save more bits, as when a print shows no ridges. It counts as aligned either way.
 */
ridgez_status ridgez_alignment_refine(const ridgez_print *x, const ridgez_print *y,
                                      ridgez_alignment *alignment);

/* Draws the reference y as the coder sees it when it codes x: as a grey page of x's size, in which
 * ink is black. */
ridgez_status ridgez_warp(const ridgez_print *x, const ridgez_print *y,
                          const ridgez_alignment *alignment, ridgez_image *warped);

#ifdef __cplusplus
}
#endif

#endif
