/* Keeps the time that a TIFF takes in proportion to its size and its pixels.
 *
 * Any number of pages, blocks or tags may point at the same bytes, and libtiff reads those again
 * for each. Writers do share a blank tile or a colour profile. But a long strip of padding that
 * every page shares would take quadratic time. So each page pays for the bytes that it points at,
 * before they are read. A sound file that shares nothing never runs out. */
#include "lib/image/tiff/libtiff.h"

enum {
    READS_OF_THE_FILE = 16, /* how often all of its bytes may be read */
    /* Blocks are free up to this many times the size of the pixels that they give. */
    FREE_EXPANSION = 4
};

rdz_tiff_budget rdz_tiff_budget_for(const rdz_tiff_index *index, rdz_messages *messages)
{
    /* Other files may be joined to this one, so its size is where its own data ends. */
    return (rdz_tiff_budget){index, messages, READS_OF_THE_FILE * (uint64_t)index->end};
}

static ridgez_status pay(rdz_tiff_budget *budget, uint64_t bytes)
{
    if (bytes > budget->bytes_left)
        return rdz_fail(budget->messages, RIDGEZ_ERROR_UNSUPPORTED,
                        "a TIFF whose pages or strips share so much data that reading it would "
                        "take too long");
    budget->bytes_left -= bytes;
    return RIDGEZ_OK;
}

ridgez_status rdz_tiff_pay_for_tags(rdz_tiff_budget *budget, uint64_t directory)
{
    return pay(budget, rdz_tiff_tag_bytes(budget->index, directory));
}

/* The bytes of the blocks that one tag points at. A compressed block of no stated size may run to
 * the end of the file. */
static uint64_t block_bytes(const rdz_tiff_index *index, uint64_t directory, uint32_t offsets_tag)
{
    rdz_tiff_field offsets = rdz_tiff_find(index, directory, offsets_tag);
    rdz_tiff_field sizes = rdz_tiff_block_sizes(index, directory);
    bool compressed = rdz_tiff_number(index, directory, TIFFTAG_COMPRESSION, 0) > COMPRESSION_NONE;
    uint64_t total = 0;
    for (uint64_t i = 0; i < offsets.count; i++) {
        uint64_t offset = rdz_tiff_value(index, &offsets, i);
        uint64_t size = rdz_tiff_value(index, &sizes, i);
        if (offset >= index->size)
            continue;
        uint64_t rest = index->size - offset;
        bool runs_to_end = size > rest || (!size && compressed);
        total += runs_to_end ? rest : size;
    }
    return total;
}

/* A page may have the tags of both strips and tiles. libtiff may use either, so both are paid. */
ridgez_status rdz_tiff_pay_for_blocks(rdz_tiff_budget *budget, const rdz_tiff_page *page)
{
    uint64_t bytes = block_bytes(budget->index, page->directory, TIFFTAG_STRIPOFFSETS) +
                     block_bytes(budget->index, page->directory, TIFFTAG_TILEOFFSETS);
    uint64_t free_bytes = FREE_EXPANSION * rdz_layout_size(&page->layout);
    return bytes > free_bytes ? pay(budget, bytes - free_bytes) : RIDGEZ_OK;
}
