/* ARCHIVES: records, and the entries among them. */
#ifndef REFERENCE_RECORD_H
#define REFERENCE_RECORD_H

#include "stream.h"

enum {
    ALONE,
    CONDITIONAL,
    COPY,
    BLOCK,
    ROOT
};

typedef struct {
    Int start, end, kind, extra;
    Bytes content;
} Record;

Record record_at(Bytes file, Int position);
/* Takes a distance, and returns the position that it leads to. */
Int take_distance(Bytes *in, const Record *from);
const char *take_name(Bytes *in);
const char *name_of_entry(Record record);
Entry *decode_entry(Bytes file, Int position, Supplies supplies);

#endif
