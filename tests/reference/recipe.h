/* RECIPES and DEFLATE IN RECIPES: what their parts share. */
#ifndef REFERENCE_RECIPE_H
#define REFERENCE_RECIPE_H

#include "code.h"
#include "stream.h"

/* Starts zeroed, and grows. */
typedef struct {
    uint8_t *data;
    Int bits, room;
} Output;

/* The data of a piece. */
typedef struct {
    uint8_t *D;
    Int N, S, row_bits, depth;
} Data;

/* What a packing keeps. All start zeroed. */
typedef struct {
    Flag BREAK[2][2][2], SAME[3];
    Bytes sep[3][6];
    Int usual, longest;
    Flag RUN[4][4], WHOLE, ENDS[2][4][4], ROW_END;
    Flag CLEAR[2], MARKER, SPARE, FILL, RUNS[4];
} Packing;

typedef struct {
    Flag CODE_LENGTH[2], LISTED, KIND, EXTRA;
} CodeFlags;

typedef struct {
    bool started;
    Int header, type, writer, usual;
    Flag HEADER, WRITER, TYPE, STORED, LAST, END[2], HIT[4], LITERAL, SAME_LENGTH;
    Flag LENGTH[256], NEAREST;
    CodeFlags codes;
} Deflate;

typedef struct {
    Int size, count[288], length[288], word[288];
} Huffman;

Int number(Code *code);
Int fix(Code *code, Flag *counts, Int predicted, Int n);

/* So many bits of a number, high bit first, into bytes that fill from the high bit. */
void put(Output *out, Int value, Int n);
/* Low bit first, into bytes that fill from the low bit. */
void put_low(Output *out, Int value, Int n);
void put_bytes(Output *out, const uint8_t *bytes, Int count);
Bytes bytes_of(Output out);
Int bits_at(const uint8_t *bytes, Int start, Int n);
void put_end(Code *code, Packing *kept, Output *out, Int marker, Int n);

void pack_decimal(Code *code, Packing *kept, Data data, Output *out);
void pack_packbits(Code *code, Packing *kept, Data data, Output *out);
void pack_rle8(Code *code, Packing *kept, Data data, Output *out);
void pack_lzw(Code *code, Packing *kept, Data data, Output *out);
void pack_fax(Code *code, Packing *kept, Data data, Output *out, Int packing);
void pack_deflate(Code *code, Deflate *kept, Data data, Output *out);

void assign_words(Huffman *huffman);
void put_symbol(Output *out, const Huffman *huffman, Int symbol);
/* Reads the lengths of two codes that have their counts, and writes the block's header. */
void read_codes(Code *code, CodeFlags *kept, bool libdeflate, Huffman *literals, Huffman *distances,
                Output *header);

/* The file of a stream whose first page has a recipe that is not empty. */
Bytes run_recipe(const Page *pages);

#endif
