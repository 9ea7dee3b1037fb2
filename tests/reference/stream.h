/* STREAMS and ARCHIVES, and the images that come out of them. */
#ifndef REFERENCE_STREAM_H
#define REFERENCE_STREAM_H

#include "wsq_list.h"

typedef struct Page {
    Bitmap bitmap;
    Int source;
    Int unit, resolution[4];
    Int maxval, colours[4][2]; /* red, green, blue and alpha, of paper and of ink */
    Bytes text;
    struct Page *next;
    bool binarized;
    Int grey_maxval; /* 0 for a bi-level page */
    /* Of the first page: whether the stream holds a file, and how that is made. */
    bool is_file, is_bytes;
    Bytes recipe, bytes;
    Int file_size, file_crc;
    WsqList wsq;
} Page;

/* What a stream may need beside itself. */
typedef struct {
    const char *weights;    /* the folder of the built-in models */
    const char *model_file; /* or NULL */
    const Bitmap *given;    /* or NULL */
    const Bitmap *map;      /* the image of a given map, or NULL */
    const Bytes *pattern;   /* of a sensor, or NULL */
} Supplies;

Page *decode_stream(Bytes in, Supplies supplies);
/* Puts the WSQ images, if any, among the rest of a stream's file, and verifies the result. */
Bytes file_from_rest(const Page *first, Bytes rest);

/* GREY PAGES. Fills a page that has its size and maxval. Only a conditional one has `given`. */
Bitmap decode_grey(Bytes payload, Int model, Bitmap page, const Bitmap *given, Supplies supplies);

typedef struct Entry {
    const char *name;
    Int kind, permissions, seconds, nanoseconds, hash;
    Int flags, pattern, file_size, file_crc, chunk_bytes;
    bool has_source_sum;
    uint64_t source_sum;
    Int depth;   /* the entries of kind 1 on the way to kind 0 */
    Page *pages; /* NULL for a folder */
    struct Entry *next;
} Entry;

/* The entries that count, in the order of the index. */
Entry *decode_archive(Bytes file, Supplies supplies);

uint64_t xxh64(Bytes in);

Bitmap read_netpbm(const char *path);
void write_netpbm(const char *path, const Page *pages);

#endif
