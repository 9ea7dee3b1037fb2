/* The syntax of the list of a file's WSQ images, and the limits on what it may claim. */
#ifndef RDZ_WSQ_LIST_H
#define RDZ_WSQ_LIST_H

#include "codec/wsq/wsq.h"

typedef struct {
    size_t gap;  /* the bytes of the rest between the image before and this one */
    size_t size; /* of the image */
    const uint8_t *code;
    size_t code_size; /* 0 for an image that repeats the one before */
} wsq_list_entry;

/* Appends an entry to those of a list that is being made. */
void rdz_wsq_put_entry(rdz_writer *entries, const wsq_list_entry *entry);

/* Makes a list from those entries, of which there is at least one. */
ridgez_status rdz_wsq_make_list(const rdz_writer *entries, uint32_t count, const wsq_model *model,
                                size_t file_size, ridgez_buffer *list);

/* Whether codes of so many bytes in all may stand for such images. */
bool rdz_wsq_is_in_proportion(const rdz_wsq_totals *totals, uint64_t code_bytes);

#endif
