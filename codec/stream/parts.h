/* The parts of a page: what format version 3 adds to its header.
 *
 * Each part states its type, its codec and its size. So a reader can pass one that it does not
 * know, verify the header, and call the stream newer instead of damaged. */
#ifndef RDZ_PARTS_H
#define RDZ_PARTS_H

#include "codec/stream/payload/coding.h"
#include "lib/base/bytes.h"

/* The alpha of a grey page, coded as a page of its own. */
typedef struct {
    ridgez_kind kind; /* bi-level if every pixel is opaque or fully transparent */
    uint32_t checksum;
    rdz_coding coding; /* its payload is NULL if there is no such part */
} rdz_alpha_part;

typedef struct {
    uint16_t maxval; /* 0 if there is no such part */
    const uint8_t *code;
    size_t code_size;
} rdz_tints_part;

/* Zeroed, it has none. */
typedef struct {
    ridgez_binarizer binarizer; /* its scale is 0 if there is no such part */
    rdz_alpha_part alpha;
    rdz_tints_part tints;
} rdz_parts;

unsigned rdz_parts_count(const rdz_parts *parts);

/* There must be at least one part. */
void rdz_parts_write(rdz_writer *writer, const rdz_parts *parts);

/* The parts point into the reader's data. RIDGEZ_ERROR_UNSUPPORTED if one is of an unknown type,
 * codec or model; the reader then still stands after the last. */
ridgez_status rdz_parts_read(rdz_reader *reader, rdz_parts *parts);

#endif
