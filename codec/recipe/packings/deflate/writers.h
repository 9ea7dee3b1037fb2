/* The Deflate writers that a recipe can predict: zlib, libdeflate and zlib-ng at their usual
 * compression levels.
 *
 * These models are part of the format, so they are frozen. Whatever a later version of one of those
 * libraries does differently is coded as a correction. */
#ifndef RDZ_DEFLATE_WRITERS_H
#define RDZ_DEFLATE_WRITERS_H

#include <stddef.h>
#include <stdint.h>

/* The rows of rdz_deflate_writers, named for a library and its compression level. */
typedef enum {
    RDZ_ZLIB_HUFFMAN_ONLY,
    RDZ_ZLIB_1,
    RDZ_ZLIB_2,
    RDZ_ZLIB_3,
    RDZ_ZLIB_4,
    RDZ_ZLIB_5,
    RDZ_ZLIB_6,
    RDZ_ZLIB_7,
    RDZ_ZLIB_8,
    RDZ_ZLIB_9,
    RDZ_ZLIB_RLE, /* has matches only at distance 1 */
    RDZ_LIBDEFLATE_2,
    RDZ_LIBDEFLATE_3,
    RDZ_LIBDEFLATE_4,
    RDZ_LIBDEFLATE_5,
    RDZ_LIBDEFLATE_6,
    RDZ_LIBDEFLATE_7,
    RDZ_LIBDEFLATE_8,
    RDZ_LIBDEFLATE_9,
    RDZ_ZLIB_NG_6,
    RDZ_ZLIB_NG_7,
    RDZ_DEFLATE_WRITERS
} rdz_writer_row;

/* A recipe names a writer by its id: a row, plus any of two options. libdeflate ignores both. */
enum {
    RDZ_WRITER_ROW_MASK = 31,
    RDZ_WRITER_FILTERED = 32, /* Z_FILTERED, which PNG writers use: it takes no short matches */
    /* For zlib, memory level 9, which has a wider hash. For zlib-ng, that it was given all its data
     * at once, and not row by row. */
    RDZ_WRITER_WIDE = 64,
    RDZ_WRITER_ID_BITS = 7
};

typedef enum {
    RDZ_ZLIB,
    RDZ_LIBDEFLATE,
    RDZ_ZLIB_NG
} rdz_deflate_library;

/* How hard a writer looks for matches. The names are those of zlib's own table. */
typedef struct {
    rdz_deflate_library library;
    uint8_t flevel;       /* the FLEVEL field that it puts in the zlib header */
    uint8_t lookahead;    /* at how many later bytes it looks for a better match; 0 if greedy */
    uint16_t max_chain;   /* how many earlier positions a search tries */
    uint16_t nice_length; /* a match this long ends a search */
    uint16_t good_length; /* after a match this long, looking ahead tries a quarter as many */
    /* After a match this long it does not look ahead. A greedy writer instead leaves the bytes of
     * any longer match out of its hash table. */
    uint16_t lazy_length;
} rdz_deflate_writer;

extern const rdz_deflate_writer rdz_deflate_writers[RDZ_DEFLATE_WRITERS];

/* guess.c: the ids of the writers that may have made a stream, in the order in which to
 * try them. */
typedef struct {
    uint32_t likely[2 * RDZ_DEFLATE_WRITERS]; /* those that agree with the zlib header */
    size_t likely_count;
    uint32_t all[RDZ_DEFLATE_WRITERS]; /* one for each row */
} rdz_writer_guesses;

/* The stream must be a valid zlib stream. */
void rdz_guess_writers(const uint8_t *stream, size_t size, rdz_writer_guesses *guesses);

#endif
