/* WSQ COEFFICIENTS: what is known of an image while it is decoded. The names are the manual's. */
#ifndef REFERENCE_WSQ_MODEL_H
#define REFERENCE_WSQ_MODEL_H

#include "curves.h"
#include "network.h"
#include "wsq.h"

enum {
    VIEWS = 10,
    FEATURES = 6,
    MAX_REGRESSORS = 16
};

typedef struct {
    const char *name;
    Int G, M, C;
    bool has_cells, has_full_picture;
    Int quiet_limit[2], K;
    NetworkDesign network;
} WsqDesign;

typedef struct {
    Int d, c, r;
} Region;

typedef struct {
    Int width, height;
    Int *values;
} Plane;

typedef struct {
    Region region;
    Int g;
    Plane P, Z;
} Picture;

typedef struct {
    const WsqDesign *design;
    const Frame *frame;
    Int A;
    Region region[SUBBANDS];
    Plane q[SUBBANDS]; /* without values until the subband is visited */
    Picture picture;
    Plane history, feature[FEATURES]; /* by cell */
    Flag ENDS[2][22][8];
    Network network;
} WsqModel;

typedef struct {
    Int k, step;
    Region region;
    Plane V, E, view[VIEWS], Y, L, U;
    Plane R; /* with a row for each regressor */
} Subband;

/* 0 beyond the edges. */
static inline Int at(Plane plane, Int x, Int y)
{
    if (x < 0 || y < 0 || x >= plane.width || y >= plane.height)
        return 0;
    return plane.values[y * plane.width + x];
}

static inline void set(Plane plane, Int x, Int y, Int value)
{
    plane.values[y * plane.width + x] = value;
}

/* What a plane of cells has for position (x, y) of a region. */
static inline Int at_cell(Plane cells, Region region, Int x, Int y)
{
    return at(cells, shift(x * power(region.d), 4), shift(y * power(region.d), 4));
}

static inline Int band(Int c)
{
    return mod(c + c / 2, 2);
}

/* Regions and subbands, and Values */
void list_subbands(Region regions[SUBBANDS]);
Plane shape_of(const Frame *frame, Region region); /* without values */
Plane new_plane(Int width, Int height);
Plane plane_of(const Frame *frame, Region region);
Int fixed(Decimal decimal, Int n);
Int step_of(const Frame *frame, Int k);
Int value(const Frame *frame, Int k, Int q);

/* The integer transform */
Plane analyse(const Frame *frame, Plane plane, Region from, Region to);
Plane synthesize(const Frame *frame, Plane plane, Region from, Region to);

/* The partial picture */
Picture new_picture(const Frame *frame);
void enlarge_picture(const Frame *frame, Picture *picture);
void add_to_picture(const Frame *frame, const Picture *picture, const Subband *subband);
Plane make_view(const Frame *frame, const Picture *picture, Int view);
void find_cell_features(const Frame *frame, const Picture *picture, const Plane feature[FEATURES]);

/* A coefficient. Returns q, and sets V and E. */
Int decode_coefficient(Code *code, WsqModel *model, const Subband *subband, Int x, Int y);

#endif
