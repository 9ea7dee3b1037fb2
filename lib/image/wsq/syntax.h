/* A WSQ file taken apart, with every choice that its encoder made, so that the parts give the very
 * bytes again. */
#ifndef RDZ_WSQ_SYNTAX_H
#define RDZ_WSQ_SYNTAX_H

#include "lib/image/wsq/entropy.h"
#include "lib/image/wsq/frame.h"

enum {
    RDZ_WSQ_SLOTS = 8 /* for Huffman tables */
};

/* A marker, and all that follows it up to the next. */
typedef struct {
    uint8_t marker;
    size_t fill;        /* the needless bytes of 0xff before it */
    size_t start, size; /* of the content after the length, if the marker has one */
    size_t table_count; /* of the Huffman tables in it */
    rdz_wsq_scan scan;  /* see rdz_wsq_has_scan */
} rdz_wsq_segment;

/* A restart marker only brings the codes of a block back to the start of a byte. */
static inline bool rdz_wsq_has_scan(const rdz_wsq_segment *segment)
{
    return segment->marker == RDZ_WSQ_START_OF_BLOCK || rdz_wsq_is_restart(segment->marker);
}

/* Starts zeroed. */
typedef struct {
    const uint8_t *bytes; /* in which the contents of the segments lie; they are not its own */
    size_t size;          /* of the file, or of its part before the damage */
    const char *fault;    /* what is wrong with a damaged file */
    wsq_frame frame;

    /* All three are in the file's order. The segments are those after the start of the image. */
    struct {
        rdz_wsq_segment *items;
        size_t count, capacity;
    } segments;
    struct {
        rdz_wsq_table *items;
        size_t count, capacity;
    } tables;
    rdz_wsq_tokens tokens;

    /* What the segments so far have set up. */
    bool has_frame, has_quantizer, has_block;
    size_t table_numbers[RDZ_WSQ_SLOTS]; /* of each slot's table, counted from 1; 0 for none */
    size_t block_slot;
} rdz_wsq_file;

/* Parses the image with which the data begins. The data must start with its first marker, and may
 * go on after its last. The caller frees the file, which after a failure has the parts so far. */
ridgez_status rdz_wsq_parse(const uint8_t *data, size_t size, rdz_wsq_file *file);
void rdz_wsq_file_free(rdz_wsq_file *file);

/* The steps of parsing, for a caller that gets the parts in another way. Each gives
 * RIDGEZ_ERROR_DAMAGED, and sets the fault, if the file would break the format's rules. */

/* A segment's tables come before the segment itself. */
ridgez_status rdz_wsq_add_table(rdz_wsq_file *file, const rdz_wsq_table *table);
/* Reads the content, which lies in file->bytes, unless that is of Huffman tables. A scan gets its
 * table. */
ridgez_status rdz_wsq_add_segment(rdz_wsq_file *file, rdz_wsq_segment segment);
/* After the last segment: checks that the frame has all its parts. */
ridgez_status rdz_wsq_check_frame(rdz_wsq_file *file);

#endif
