/* Finds the pieces of a file: the stretches of its bytes that hold the pixels of its pages.
 *
 * The file has been read before, so the finder walks through its headers and its pages in step.
 * Only the encoder does this. None of it is part of the format, and a wrong guess costs bytes but
 * never the file. */
#ifndef RDZ_FIND_H
#define RDZ_FIND_H

#include "codec/recipe/cuts.h"
#include "codec/recipe/piece.h"
#include "lib/sys/array.h"

typedef struct {
    const uint8_t *file;
    size_t size;
    const ridgez_image *page; /* the next to look for; NULL after the last */
    uint32_t page_number;
    rdz_piece *pieces; /* from malloc */
    size_t count, capacity;
    bool out_of_memory;
} rdz_finder;

/* Fills a finder with pieces in the file's order. They lie inside the file, but may overlap. */
ridgez_status rdz_find_pieces(const uint8_t *file, size_t size, const ridgez_image *image,
                              rdz_finder *finder);

/* Makes the finder one of the file's rest, which the caller frees. A piece ends at the next cut. */
ridgez_status rdz_move_pieces_to_rest(rdz_finder *finder, const rdz_cuts *cuts,
                                      ridgez_buffer *rest);

/* What follows is for the functions that find the pieces of one format. Each of those takes the
 * offset where a file starts, moves the finder past that file's pages, and returns where the file
 * ends. */

uint64_t rdz_find_in_tiff(rdz_finder *finder, size_t start);

/* Adds a piece of the finder's page, cut off at the end of the data. `index` is that of its strip
 * or tile. A piece that a recipe could not describe is ignored. */
static inline void rdz_add_piece(rdz_finder *finder, uint64_t offset, uint64_t size,
                                 rdz_piece_layout layout, uint32_t index)
{
    bool describable = layout.depth >= 1 && layout.depth <= RDZ_MAX_SAMPLE_BITS &&
                       layout.channels >= 1 && layout.channels <= RDZ_MAX_CHANNELS;
    if (offset >= finder->size || !size || !describable)
        return;
    if (size > finder->size - offset)
        size = finder->size - offset;
    layout.page = finder->page_number;
    rdz_piece piece = {
        .offset = (size_t)offset, .size = (size_t)size, .layout = layout, .index = index};
    if (!ARRAY_APPEND(finder->pieces, finder->count, finder->capacity, piece))
        finder->out_of_memory = true;
}

static inline void rdz_next_page(rdz_finder *finder)
{
    finder->page = finder->page->next;
    finder->page_number++;
}

#endif
