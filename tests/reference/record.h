/* ARCHIVES: records, and the entries among them. */
#ifndef REFERENCE_RECORD_H
#define REFERENCE_RECORD_H

#include "stream.h"

enum {
    ALONE,
    CONDITIONAL,
    COPY,
    BLOCK,
    ROOT,
    FOLDER,
    FILE_OF_BYTES,
    CHUNK,
    PATTERN,
    PARITY
};

typedef struct {
    Int start, end, kind, extra;
    Bytes content;
} Record;

static inline bool is_entry(Int kind)
{
    return kind <= COPY || kind == FOLDER || kind == FILE_OF_BYTES;
}

Record record_at(Bytes file, Int position);
/* Takes a distance, and returns the position that it leads to. */
Int take_distance(Bytes *in, const Record *from);
const char *take_name(Bytes *in);
const char *name_of_entry(Record record);

/* parity.c: verifies the piece of parity in a record of kind 9. */
void check_piece(Bytes file, Record piece);

/* The patterns that a root lists. */
typedef struct {
    Int count, ids[255];
    Bytes bytes[255];
} Patterns;

/* Leaves the root's content at its trees. */
void take_patterns(Bytes file, Record *root, Patterns *patterns);
Entry *decode_entry(Bytes file, Int position, const Patterns *patterns, Supplies supplies);

#endif
