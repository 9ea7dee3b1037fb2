/* Netpbm's formats: PBM, PGM and PPM, each plain (decimal text) or raw (bytes), and PAM. Images
 * that follow one another in a file are pages. */
#ifndef RDZ_PNM_H
#define RDZ_PNM_H

#include "lib/image/page_sink.h"
#include "lib/image/parsing.h"
#include "lib/image/row_source.h"

rdz_format_reader rdz_pnm_read;
rdz_format_writer rdz_pnm_write;

/* The rest is in header.c. */

typedef struct {
    ridgez_format format;
    char digit; /* after the P of its magic number */
    bool plain;
    bool bits;         /* PBM: it has no maxval, and 1 is black */
    unsigned channels; /* a PAM's header may state more */
} rdz_pnm_variant;

/* NULL if the format is none of Netpbm's. */
const rdz_pnm_variant *rdz_pnm_variant_of(ridgez_format format);

/* The format of the magic number that the data begins with, after any blanks and comments. */
ridgez_format rdz_pnm_detect(const uint8_t *data, size_t size);

typedef struct {
    rdz_text_span rest;
    /* Takes the comments and the cause of a failure, and limits the size. It may be NULL. */
    rdz_sink *sink;
    ridgez_status status; /* the first failure */
} rdz_pnm_parser;

typedef struct {
    const rdz_pnm_variant *variant;
    rdz_layout layout; /* of a plain file, it is the layout that the raw variant would have */
} rdz_pnm_header;

/* Reads a header, with any blanks and comments before it. The parser stops at the raster: at the
 * first byte of a raw one, and at the blank before a plain one. False if the parser has failed. */
bool rdz_pnm_read_header(rdz_pnm_parser *in, rdz_pnm_header *header);

/* Moves past blanks and comments. */
void rdz_pnm_skip_filler(rdz_pnm_parser *in);
/* Whether a magic number begins just here. */
bool rdz_pnm_at_magic(rdz_text_span text);
/* Reads a number after any filler. With `one_digit`, as in a plain PBM, no blank need follow it. */
uint32_t rdz_pnm_read_number(rdz_pnm_parser *in, bool one_digit);
/* Makes the parser fail, unless it has failed before. */
void rdz_pnm_damaged(rdz_pnm_parser *in, const char *cause);

#endif
