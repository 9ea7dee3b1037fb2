/* The walk over an image's coefficients: subband by subband, and in each row by row. Encoding,
 * decoding and training all take it, so they cannot drift apart.
 *
 * The walk lays all that is known about a subband into PLANES of its size. A coefficient's inputs
 * are then a list of places in those planes. The planes hold values with WSQ_VALUE_BITS, in which
 * all subbands can be compared, and are 0 beyond their edges. */
#ifndef RDZ_WSQ_WALK_H
#define RDZ_WSQ_WALK_H

#include "codec/coder/symbols.h"
#include "codec/wsq/model/picture.h"

enum {
    WSQ_PLANE_VALUE, /* of the coefficients so far */
    WSQ_PLANE_ERROR, /* those values less their predictions */
    /* The magnitudes in the subbands of the next lower frequency, along each axis. */
    WSQ_PLANE_LEFT,
    WSQ_PLANE_UP,
    WSQ_PLANE_HISTORY,    /* the mean magnitude in the latest subbands, by cells */
    WSQ_PLANE_FIRST_VIEW, /* a plane for each view of the design follows */

    WSQ_PLANE_MARGIN = 2 /* how far a place lies from its coefficient, along either axis */
};

/* A place in the planes, seen from a coefficient. Its value is multiplied by the gain, which brings
 * it near to the size of a coefficient. */
typedef struct {
    int8_t plane, right, down, gain;
} wsq_place;

/* The first scalars change from one coefficient to the next. The others describe the subband. */
enum {
    WSQ_SCALAR_UNIT,
    WSQ_SCALAR_AT_EDGE,
    WSQ_SCALAR_ONE,
    WSQ_SCALAR_IS_FINE,
    WSQ_SCALAR_IS_LOWEST,
    WSQ_SCALAR_FREQUENCY,
    WSQ_SCALAR_DIRECTION,
    WSQ_SCALAR_STEP,
    WSQ_SCALAR_RELATIVE_STEP,
    WSQ_SCALAR_IS_COARSE,
    WSQ_SCALAR_FIRST_COLUMN,
    WSQ_SCALAR_FIRST_ROW,
    WSQ_SCALAR_HIGH_X,
    WSQ_SCALAR_HIGH_Y,
    WSQ_SCALAR_REVERSED_X,
    WSQ_SCALAR_REVERSED_Y
};

enum {
    WSQ_STEP_BITS = 4,          /* a step has so many more fraction bits than a value */
    WSQ_ACTIVITY_BITS = 10,     /* of an activity, which is measured in steps */
    WSQ_WEIGHT_BITS = 7,        /* of the weights of the magnitudes that make an activity */
    WSQ_INVERSE_STEP_BITS = 30, /* an inverse step is 2 to this power, over the step */
    WSQ_FINE_DEPTH = 2,         /* of the FINE subbands, which have most of the coefficients */
    WSQ_QUIET_CLASSES = 21,     /* of activity */
    WSQ_QUIET_FLAGS = 8
};

/* The subband that the walk is in. */
typedef struct {
    int index;
    const rdz_wsq_node *node;
    /* A coefficient n other than 0 stands for a magnitude of |n| * step + widening. */
    int32_t step, widening, inverse_step;
    ptrdiff_t plane_stride, row_stride; /* the planes' rows are interleaved */
    int16_t *origin;                    /* the first value of the first plane */
    ptrdiff_t offsets[WSQ_MAX_REGRESSORS + WSQ_MAX_MAGNITUDES]; /* of the regressors, then others */
    int32_t gains[WSQ_MAX_REGRESSORS];                          /* with their signs */
    int16_t scalars[WSQ_MAX_SCALARS];
} wsq_subband;

typedef struct wsq_walk wsq_walk;

/* Takes one row through row.h. The coder is NULL in training. */
typedef void wsq_kernel(wsq_walk *walk, rdz_coder *coder, int32_t *coefficients);
wsq_kernel rdz_wsq_kernel_c, rdz_wsq_kernel_avx2, rdz_wsq_kernel_neon;

struct wsq_walk {
    /* The caller sets these, and zeroes the rest. */
    const wsq_frame *frame;
    wsq_design_id design;
    learn_network *network;
    int32_t *coefficients; /* in the file's order */
    int32_t largest;       /* no magnitude among them is greater; at least 1 */

    size_t done;  /* coefficients so far */
    int64_t loss; /* of those that the network learned from, in nats with LEARN_ONE_BITS */

    wsq_kernel *kernel;
    learn_curves curves;
    wsq_transform transform;
    wsq_picture picture;
    wsq_subband subband;
    int y;
    uint32_t starts[RDZ_WSQ_SUBBANDS + 1]; /* of the subbands, among the coefficients */
    unsigned since_example;
    rdz_flag quiet[2][WSQ_QUIET_CLASSES][WSQ_QUIET_FLAGS]; /* [is fine][class][magnitude] */

    int16_t *planes;
    int16_t *history;      /* [row of cells][cell] */
    int32_t *surroundings; /* [column]: the part of each activity that is known before its row */
    /* [column + 1][regressor]: the running mean of the regressor times the error, near there. */
    int32_t *correlations;
    void *memory;
};

static inline bool wsq_has_coefficients(const wsq_walk *walk, int subband)
{
    return walk->starts[subband + 1] > walk->starts[subband];
}

/* A failed walk may be freed too. */
ridgez_status rdz_wsq_walk_start(wsq_walk *walk);
void rdz_wsq_walk_free(wsq_walk *walk);

/* Codes the next row, or with no coder trains on it. There must be one. */
void rdz_wsq_walk_row(wsq_walk *walk, rdz_coder *coder);

/* subband.c */

/* The bytes that the planes of any subband take. */
size_t rdz_wsq_planes_size(const wsq_walk *walk);

/* Sets up walk->subband and its planes. The picture has all the subbands before it. */
void rdz_wsq_enter_subband(wsq_walk *walk, int index);

/* Adds the finished subband to the history, and to the picture if a later one will look at that. */
void rdz_wsq_leave_subband(wsq_walk *walk);

#endif
