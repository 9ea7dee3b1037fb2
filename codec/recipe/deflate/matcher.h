/* Predicts the literals and matches that a Deflate writer chooses.
 *
 * These are frozen models of zlib, libdeflate and zlib-ng at their usual levels. They are part of
 * the format, and do not follow those libraries: what a later version does differently is
 * corrected. */
#ifndef RDZ_DEFLATE_MATCHER_H
#define RDZ_DEFLATE_MATCHER_H

#include "codec/recipe/deflate/chains.h"

enum {
    RDZ_DEFLATE_WRITERS = 21
};

typedef enum {
    RDZ_ZLIB,
    RDZ_ZLIB_RLE, /* with matches only at distance 1 */
    RDZ_LIBDEFLATE,
    RDZ_ZLIB_NG
} rdz_deflate_library;

typedef struct {
    rdz_deflate_library library;
    uint8_t hint;      /* the level that it states in the zlib header */
    uint8_t lookahead; /* at how many later bytes it looks for a better match */
    uint16_t chain;    /* how many earlier places it tries */
    uint16_t nice;     /* a match this long ends a search */
    uint16_t good;     /* after a match this long it tries a quarter as many */
    uint16_t lazy;     /* after one this long it does not look ahead; if it never does, a longer
                          one's bytes stay out of the hash table */
} rdz_deflate_writer;

extern const rdz_deflate_writer rdz_deflate_writers[RDZ_DEFLATE_WRITERS];

/* A writer's number, plus these options of zlib. */
enum {
    RDZ_WRITER_FILTERED = 32,  /* Z_FILTERED, which PNG writers use: no short matches */
    RDZ_WRITER_WIDE_HASH = 64, /* memory level 9; for zlib-ng, the data came all at once */
    RDZ_WRITER_BITS = 7
};

/* A match that was found while looking ahead, and that the writer takes up at `at`. */
typedef struct {
    uint32_t at;
    rdz_token match;
} rdz_deferral;

typedef struct {
    const rdz_deflate_writer *writer;
    const uint8_t *data;
    uint32_t size, at, last_at; /* where the next token starts, and where the last did */
    bool libdeflate;
    uint32_t feed; /* the bytes that the writer was given at a time */
    uint32_t min_length, block_start, next_review;
    rdz_token predicted;
    rdz_deferral deferred, next_deferred;
    rdz_chains chains;
} rdz_matcher;

/* `window` is the size that the zlib header states. */
void rdz_matcher_start(rdz_matcher *matcher, unsigned writer, uint32_t window,
                       const rdz_rows *rows);
void rdz_matcher_start_block(rdz_matcher *matcher);
/* The token at `at`. The counts are those of the block's literals so far. */
rdz_token rdz_matcher_predict(rdz_matcher *matcher, const uint32_t literal_counts[256]);
/* After a prediction: the distance of the nearest match of this length, or 0. */
uint32_t rdz_matcher_nearest(rdz_matcher *matcher, uint32_t length);
/* After a prediction: moves past the token that was actually written. */
void rdz_matcher_take(rdz_matcher *matcher, rdz_token token);
/* Moves past the bytes of a stored block. */
void rdz_matcher_skip(rdz_matcher *matcher, uint32_t count);

#endif
