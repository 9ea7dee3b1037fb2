/* The partial picture: what the subbands coded so far make, and what that tells of the next one.
 *
 * The subbands of a print are far from independent, since its ridges are no sine waves. They are
 * clipped at white and flattened in the ink, so their harmonics follow from their fundamental. And
 * the filters leak, so a ridge near the edge of one subband shows in the next one too.
 *
 * The partial picture itself has nothing in the next subband. But a VIEW of it does: the picture
 * after clipping, rectifying or differentiating. So each view is analysed into that subband, and
 * gives each coefficient one signed regressor. This works for any pair of filters, and in the same
 * way for every subband.
 *
 * The first 52 subbands fill only the lower half of the frequencies. Until they are all coded, the
 * picture is kept at half its size, which takes a quarter of the time. */
#ifndef RDZ_WSQ_PICTURE_H
#define RDZ_WSQ_PICTURE_H

#include "codec/wsq/model/design.h"
#include "codec/wsq/model/transform.h"

enum {
    WSQ_COARSE_SUBBANDS = 4,     /* they make the shading, which has no ridges */
    WSQ_HALF_SIZE_SUBBANDS = 52, /* they lie within the picture at half its size */
    WSQ_CELL_DEPTH = 4           /* a CELL is the pixels under one coefficient of this depth */
};

/* A design takes the first so many. The RIDGES are the picture less its shading. */
typedef enum {
    WSQ_VIEW_SATURATED, /* the middle tones alone, and what clipping would take away */
    WSQ_VIEW_DXY,       /* the mixed second derivative */
    WSQ_VIEW_CLIPPED,   /* what clipping to black and white would change */
    WSQ_VIEW_RECTIFIED, /* the magnitude of the ridges */
    WSQ_VIEW_LIMITED,   /* the ridges, with their peaks cut off */
    WSQ_VIEW_DIFFUSED,  /* what smoothing that spares the edges would change */
    WSQ_VIEW_PAPER,     /* what clipping a little below white would change */
    WSQ_VIEW_SLOPE,     /* the magnitude of the gradient */
    WSQ_VIEW_DXX,
    WSQ_VIEW_DYY
} wsq_view;

/* What the picture shows around one cell, as inputs for the network. */
typedef struct {
    int16_t features[WSQ_CELL_FEATURES];
} wsq_cell;

typedef struct {
    const wsq_transform *transform;
    const wsq_design *design;
    int32_t white, black; /* as values of the picture at full size */
    int depth;            /* 1 at half size, and 0 at full size; a value doubles with each depth */
    /* Each has a column of margin on either side. The shading is there if a view needs it. */
    wsq_plane whole, shading;
    wsq_plane full_whole, full_shading; /* they take their place at full size */
    wsq_cell *cells;                    /* row by row, if the design has them */
    int32_t *cell_sums;                 /* room for finding those */
    void *memory;
} wsq_picture;

/* It starts empty, at half size. A failed picture may be freed too. */
ridgez_status rdz_wsq_picture_create(wsq_picture *picture, const wsq_frame *frame,
                                     const wsq_transform *transform, const wsq_design *design);
void rdz_wsq_picture_free(wsq_picture *picture);

/* Adds a subband that has been coded. */
void rdz_wsq_picture_add(wsq_picture *picture, int subband, const wsq_plane *values);

/* Brings the picture to full size. The design must have a full picture. */
void rdz_wsq_picture_enlarge(wsq_picture *picture);

/* views.c */

/* Analyses a view into a subband. */
void rdz_wsq_picture_view(const wsq_picture *picture, wsq_view view, int subband,
                          const wsq_plane *regressors);

/* cells.c */

/* The size of picture->cell_sums, in bytes. */
size_t rdz_wsq_cell_sums_size(const wsq_transform *transform);

/* Brings the cells up to date. The picture must be at half size. */
void rdz_wsq_describe_cells(const wsq_picture *picture, const learn_curves *curves);

#endif
