/* Parts, under STREAMS. */
#ifndef REFERENCE_PARTS_H
#define REFERENCE_PARTS_H

#include "fields.h"

/* The content of each part, whose `data` is NULL if the page has none. */
typedef struct {
    Bytes binarizer, alpha, tints, map, wsq, bands;
    Int alpha_codec;
} Parts;

Parts take_parts(Bytes *in);

/* The print that the binarizer part draws from a grey page. */
Bitmap draw_given(Bytes binarizer, Bitmap page);

/* Gives a grey page its tints. */
void decode_tints(Bytes tints, Bitmap *page);

#endif
