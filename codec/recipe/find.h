/* Finds the pieces of a file. Only the encoder does this, so none of it is part of the format, and
 * a wrong guess costs bytes but never the file. */
#ifndef RDZ_FIND_H
#define RDZ_FIND_H

#include "codec/recipe/piece.h"

typedef struct {
    const uint8_t *file;
    size_t size;
    const ridgez_image *page; /* the next to look for */
    uint32_t page_number;
    rdz_piece *pieces; /* from malloc */
    size_t count, capacity;
    bool out_of_memory;
} rdz_finder;

/* Fills a finder with pieces in the file's order. They lie inside the file, but may overlap. */
ridgez_status rdz_find_pieces(const uint8_t *file, size_t size, const ridgez_image *image,
                              rdz_finder *finder);

/* Gives where the TIFF that starts at `start` ends. */
uint64_t rdz_find_in_tiff(rdz_finder *finder, size_t start);

/* A piece of the finder's page, cut to the file. */
void rdz_add_piece(rdz_finder *finder, uint64_t offset, uint64_t size, rdz_piece_layout layout,
                   uint32_t index);
void rdz_next_page(rdz_finder *finder);

#endif
