/* Predicts the header of a dynamic block from the counts of its symbols, as the writers make it. */
#ifndef RDZ_DEFLATE_HUFFMAN_H
#define RDZ_DEFLATE_HUFFMAN_H

#include "codec/recipe/deflate/block.h"

typedef struct {
    rdz_flag same_length[2], same_count, same_run, same_extra;
} rdz_header_model;

/* An encoder's codes hold the actual header, and a decoder's get it. False if a symbol that has a
 * count gets no word. */
bool rdz_code_header(rdz_coder *coder, rdz_header_model *model, bool libdeflate,
                     const uint32_t *literal_counts, const uint32_t *distance_counts,
                     rdz_block_codes *codes);

#endif
