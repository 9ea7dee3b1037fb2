/* WSQ FILES: the parts from which an image is written. The names are the manual's. */
#ifndef REFERENCE_WSQ_H
#define REFERENCE_WSQ_H

#include "recipe.h"

enum {
    START_OF_IMAGE = 0xA0,
    END_OF_IMAGE,
    FRAME_HEADER,
    BLOCK_HEADER,
    FILTERS,
    QUANTIZATION_TABLE,
    HUFFMAN_TABLES,
    RESTART_INTERVAL,
    COMMENT,
    FIRST_RESTART = 0xB0,
    LAST_RESTART = 0xB7
};

enum {
    SUBBANDS = 64,
    MAX_TABLES = 32,
    MAX_CONTENT = 65533
};

static const Flag likely = {{0, 8}};

typedef struct {
    Int digits, places;
} Decimal;

typedef struct {
    Int length;
    Decimal tap[128]; /* from the centre on */
    bool negative[128];
} Filter;

typedef struct {
    Int W, H, subbands;
    Decimal mean, scale, bin[SUBBANDS], zero[SUBBANDS];
    Filter filter[2]; /* lowpass and highpass */
} Frame;

typedef struct {
    Int slot;
    Int F[256];
    Int N[17], size, list[256];
} Table;

typedef struct {
    Int symbol, m;
} Token;

typedef struct {
    Table *table;
    Int block; /* the number of A3 so far, with its own */
    Int first, count, spare, padding;
    Token *tokens;
    Int token_count;
} Scan;

typedef struct Marker {
    Int code, fill;
    Bytes content;
    Int first_table, tables; /* of an A6 */
    Scan *scan;              /* or NULL */
    struct Marker *next;
} Marker;

typedef struct {
    Marker *markers;
    Table table[MAX_TABLES];
    Int tables;
    Frame frame;
} Outline;

static inline bool is_restart(Int marker)
{
    return marker >= FIRST_RESTART && marker <= LAST_RESTART;
}

static inline bool is_coded(const Frame *frame, Int k)
{
    return k < frame->subbands && frame->bin[k].digits != 0;
}

/* The outline and The frame. The frame must have its W and H. */
void read_outline(Code *code, Outline *outline);
Bytes read_comment(Code *code, Int W, Int H);
Bytes read_quantization_table(Code *code);

/* The scans and The tokens. The tokens are also counted in the F of their tables. */
void read_scans(Code *code, const Outline *outline, const Int S[SUBBANDS + 1]);
void read_tokens(Code *code, const Outline *outline, const Int *coefficients);
Int bits_of_m(Int symbol);

/* The tables */
void read_tables(Code *code, Outline *outline);
void put_code(Output *out, const Table *table, Int symbol);

/* The code of an image, and Writing the image. */
Frame read_size(Code *code); /* a frame with only its W and H */
Bytes decode_wsq_image(Bytes coded, Int model, const char *weights);

/* WSQ COEFFICIENTS. S[k] is the number of coefficients before subband k. */
void count_coefficients(const Frame *frame, Int S[SUBBANDS + 1]);
void decode_coefficients(Code *code, const Frame *frame, Int model_number, const char *weights,
                         Int *coefficients);

#endif
