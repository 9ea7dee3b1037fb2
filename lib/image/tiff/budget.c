/* Counts the bytes that the pages of a TIFF point at. */
#include "lib/image/tiff/budget.h"

#include <tiff.h>

enum {
    READS_OF_THE_FILE = 16, /* how often all of its bytes may be read */
    /* Strips are free up to this many times the size of the pixels that they give. */
    FREE_EXPANSION = 4
};

rdz_tiff_budget rdz_tiff_budget_for(const rdz_tiff_index *index, rdz_remark *remark)
{
    /* Other files may be joined to this one, so its size is where its own data ends. */
    return (rdz_tiff_budget){index, remark, READS_OF_THE_FILE * (uint64_t)index->end};
}

static ridgez_status pay(rdz_tiff_budget *budget, uint64_t bytes)
{
    if (bytes > budget->bytes_left)
        return rdz_fail(budget->remark, RIDGEZ_ERROR_UNSUPPORTED,
                        "a TIFF whose pages or strips share so much data that reading it would "
                        "take too long");
    budget->bytes_left -= bytes;
    return RIDGEZ_OK;
}

ridgez_status rdz_tiff_pay_for_tags(rdz_tiff_budget *budget, uint64_t directory)
{
    return pay(budget, rdz_tiff_tag_bytes(budget->index, directory));
}

/* The bytes of the strips, or of the tiles. A compressed one of no stated size may run to the end
 * of the file. */
static uint64_t strip_bytes(const rdz_tiff_index *index, uint64_t directory, uint32_t offsets_tag)
{
    rdz_tiff_field offsets = rdz_tiff_find(index, directory, offsets_tag);
    rdz_tiff_field sizes = rdz_tiff_find(index, directory, TIFFTAG_TILEBYTECOUNTS);
    if (!sizes.count)
        sizes = rdz_tiff_find(index, directory, TIFFTAG_STRIPBYTECOUNTS);
    rdz_tiff_field compression = rdz_tiff_find(index, directory, TIFFTAG_COMPRESSION);
    bool compressed = rdz_tiff_value(index, &compression, 0) > COMPRESSION_NONE;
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

ridgez_status rdz_tiff_pay_for_strips(rdz_tiff_budget *budget, uint64_t directory,
                                      const rdz_layout *layout)
{
    uint64_t bytes = strip_bytes(budget->index, directory, TIFFTAG_STRIPOFFSETS) +
                     strip_bytes(budget->index, directory, TIFFTAG_TILEOFFSETS);
    uint64_t free_bytes = FREE_EXPANSION * (uint64_t)rdz_layout_stride(layout) * layout->height;
    return bytes > free_bytes ? pay(budget, bytes - free_bytes) : RIDGEZ_OK;
}
