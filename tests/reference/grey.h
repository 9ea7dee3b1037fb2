/* GREY PAGES: what is known of one while it is decoded. The names are the manual's. */
#ifndef REFERENCE_GREY_H
#define REFERENCE_GREY_H

#include "code.h"
#include "stream.h"

typedef struct {
    Int taps, block, memory;
} FitDesign;

typedef struct {
    const char *name;
    Int window, errors, hints, layers, units[4], K, F, fits;
    FitDesign fit[3];
    Int batch, every, rate, boost, C, slot_bits;
    bool row_fit;
} Design;

typedef struct {
    Int A[32][32], w[32];
} Cell;

typedef struct {
    FitDesign design;
    Cell *cells, *cell;
    Int y, block; /* where it was last made ready */
} Fit;

typedef struct {
    Int inputs, units;
    Int *fine, *shift;  /* [input][unit] */
    Int *input, *delta; /* [example][input] and [example][unit] */
} GreyLayer;

typedef struct {
    Int bias, spread;
} Trend;

typedef struct {
    const Design *design;
    Int model, W, H, top, first, refining;
    Int *V, *E;
    Int *mate;          /* or NULL */
    Int outside_mate;   /* its value beyond the page */
    Int *bias, *spread; /* or NULL */
    Fit fit[3], row_fit, side_fit;
    Trend *column, *row;
    Int *column_error, recent_error, recent_gap;
    GreyLayer layer[4];
    Int modelled, examples, steps;
    Int *uses, rare, rare_x, rare_y, other;
    Int *offset, *evidence, blend[16][13];
} Grey;

typedef struct {
    Int x, y, flat;
    Int n[48], e[48], shape[48], along[16], side[8];
    Int base, contrast, u, p[3], local, linear, centre, twin;
    Int o[16], share[5], narrow[5], slope[5], middle[5], mean;
} GreyPixel;

static inline Int length(Int a)
{
    return a ? 64 - __builtin_clzll((uint64_t)a) : 0;
}

static inline Int limit(Int a, Int h)
{
    return clamp(a, -h, h);
}

static inline Int over(Int a, Int u)
{
    return shift(limit(a, 8 * u) * (power(27) / u), 17);
}

/* Curves, The mixture and The rank */
void make_curves(void);
Int logarithm(Int a);
void mix(const Grey *g, GreyPixel *p);
Int decode_level(Code *code, Grey *g, const GreyPixel *p);
void find_deltas(const Grey *g, const GreyPixel *p, Int v, Int *delta);

/* Grey pixels, Fits and Features */
Int plane_at(const Grey *g, const Int *plane, Int y, Int c, Int r);
Fit new_fit(FitDesign design, Int width);
void find_features(Grey *g, GreyPixel *p, Int *input);
void note_level(Grey *g, const GreyPixel *p, Int v);

/* The network, from The mixture and Learning */
void read_weights(Grey *g, const char *path);
void run_network(Grey *g, GreyPixel *p);
void learn(Grey *g, const GreyPixel *p, Int v);

#endif
