/* THE ARITHMETIC CODE, and the two things that it holds before the pixels. */
#ifndef REFERENCE_CODE_H
#define REFERENCE_CODE_H

#include "fields.h"

typedef struct {
    Bytes payload; /* its `at` runs past the end */
    Int range, value;
} Code;

typedef struct {
    Int n[2];
} Flag;

Code start_code(Bytes payload);
void finish_code(const Code *code);
void widen(Code *code); /* the loop at the end of bit() */
Int bit(Code *code, Int chance);
Int bits(Code *code, Int n);
Int rare(Code *code);
Int signed_number(Code *code, Int k);
Int flag(Code *code, Flag *counts);

/* Reads the warp, and returns G: the given print laid over the page, in 0..127 or in greys. */
Bitmap decode_warp(Code *code, bool revised, Bitmap given, Bitmap page);

typedef struct {
    Int x, y;
} Vector;

typedef struct {
    Int z, columns, rows;
    Vector *directions; /* NULL if there is no map */
} Map;

Vector direction(Int angle);
Map decode_map(Code *code, Int width, Int height);

#endif
