/* GREY PAGES: what is known of one while it is decoded. The names are the manual's. */
#ifndef REFERENCE_GREY_H
#define REFERENCE_GREY_H

#include "mixture.h"
#include "network.h"
#include "stream.h"

typedef struct {
    Int taps, block, memory;
} FitDesign;

typedef struct {
    const char *name;
    Int window, errors, hints, K, F, fits;
    FitDesign fit[3], row_fit; /* with no taps if there is none */
    Int C, slot_bits, most_evidence, run;
    NetworkDesign network;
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
    Int bias, spread;
} Trend;

typedef struct {
    const Design *design;
    Int model, W, H, top, first, refined, near_copy;
    Int *V, *E;
    Int *mate;          /* or NULL */
    Int outside_mate;   /* its value beyond the page */
    Int *bias, *spread; /* or NULL */
    Fit fit[3], row_fit, side_fit;
    Trend *column, *row;
    Int *column_error, recent_error, recent_gap;
    Network network;
    Int *uses, rare, rare_x, rare_y, other;
    Int *offset, *evidence, blend[16][13];
} Grey;

typedef struct {
    Int x, y, flat, copied;
    Int n[48], e[48], shape[48], along[16], side[8];
    Int base, contrast, u, p[3], local, linear, centre, twin;
    Mixture mixture;
} GreyPixel;

/* The rank */
Int decode_level(Code *code, Grey *g, const GreyPixel *p);

/* Grey pixels, Fits and Features */
Int plane_at(const Grey *g, const Int *plane, Int y, Int c, Int r);
Fit new_fit(FitDesign design, Int width);
void find_features(Grey *g, GreyPixel *p, Int *input);
void note_level(Grey *g, const GreyPixel *p, Int v);

#endif
