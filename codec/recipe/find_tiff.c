/* Finds the strips and tiles of a TIFF.
 *
 * The reader makes pages of the directories in their order. One that differs in size from the next
 * page was passed over, as a thumbnail is. */
#include "codec/recipe/find.h"

#include "lib/image/tiff/directory.h"

#include <stdlib.h>
#include <tiff.h>

typedef struct {
    rdz_tiff_index index;
    size_t start;
    uint64_t directory;
} tiff;

static uint32_t value_of(const tiff *in, uint32_t tag, uint32_t otherwise)
{
    rdz_tiff_field field = rdz_tiff_find(&in->index, in->directory, tag);
    return field.count ? (uint32_t)rdz_tiff_value(&in->index, &field, 0) : otherwise;
}

/* RDZ_PACKINGS if there is none for it. */
static rdz_packing_number packing_of(const tiff *in)
{
    switch (value_of(in, TIFFTAG_COMPRESSION, COMPRESSION_NONE)) {
    case COMPRESSION_NONE:
        return RDZ_PACKING_RAW;
    case COMPRESSION_PACKBITS:
        return RDZ_PACKING_PACKBITS;
    case COMPRESSION_LZW:
        return RDZ_PACKING_LZW;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return RDZ_PACKING_DEFLATE;
    case COMPRESSION_CCITTRLE:
        return RDZ_PACKING_FAX_RUNS;
    case COMPRESSION_CCITTFAX3:
        return value_of(in, TIFFTAG_GROUP3OPTIONS, 0) & GROUP3OPT_2DENCODING ? RDZ_PACKING_G3_2D
                                                                             : RDZ_PACKING_G3;
    case COMPRESSION_CCITTFAX4:
        return RDZ_PACKING_G4;
    default:
        return RDZ_PACKINGS;
    }
}

static rdz_piece_layout layout_of(const tiff *in)
{
    rdz_packing_number packing = packing_of(in);
    uint32_t turn = value_of(in, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT) - ORIENTATION_TOPLEFT;
    turn = turn < ORIENTATION_LEFTBOT ? turn : 0;
    uint32_t depth = value_of(in, TIFFTAG_BITSPERSAMPLE, 1);
    uint32_t strip_height = value_of(in, TIFFTAG_ROWSPERSTRIP, 0);
    bool predicts = value_of(in, TIFFTAG_PREDICTOR, 0) == PREDICTOR_HORIZONTAL &&
                    (packing == RDZ_PACKING_LZW || packing == RDZ_PACKING_DEFLATE);
    bool planar = value_of(in, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    return (rdz_piece_layout){
        .packing = packing,
        .filter = predicts ? RDZ_FILTER_DIFFERENCE : RDZ_FILTER_NONE,
        .depth = depth,
        .channels = planar ? 1 : value_of(in, TIFFTAG_SAMPLESPERPIXEL, 1),
        .little_endian = !in->index.big_endian && depth == RDZ_MAX_DEPTH,
        .low_bit_first = value_of(in, TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB,
        .transposed = turn >= 4,
        .mirrored = turn % 4 == 1 || turn % 4 == 2,
        .upside_down = turn % 4 >= 2,
        .tile_width = value_of(in, TIFFTAG_TILEWIDTH, 0),
        .tile_height =
            value_of(in, TIFFTAG_TILELENGTH,
                     strip_height < value_of(in, TIFFTAG_IMAGELENGTH, 0) ? strip_height : 0)};
}

/* Some writers list tiles under the tags of strips. */
static rdz_tiff_field either_field(const tiff *in, uint32_t tile_tag, uint32_t strip_tag)
{
    rdz_tiff_field field = rdz_tiff_find(&in->index, in->directory, tile_tag);
    return field.count ? field : rdz_tiff_find(&in->index, in->directory, strip_tag);
}

static void find_in_directory(rdz_finder *finder, const tiff *in)
{
    rdz_piece_layout layout = layout_of(in);
    uint32_t width = value_of(in, TIFFTAG_IMAGEWIDTH, 0),
             height = value_of(in, TIFFTAG_IMAGELENGTH, 0);
    if ((layout.transposed ? height : width) != ridgez_image_width(finder->page) ||
        (layout.transposed ? width : height) != ridgez_image_height(finder->page))
        return;
    rdz_tiff_field offsets = either_field(in, TIFFTAG_TILEOFFSETS, TIFFTAG_STRIPOFFSETS);
    rdz_tiff_field sizes = either_field(in, TIFFTAG_TILEBYTECOUNTS, TIFFTAG_STRIPBYTECOUNTS);
    uint32_t planes = layout.channels == 1 ? value_of(in, TIFFTAG_SAMPLESPERPIXEL, 1) : 1;
    uint64_t per_plane = planes && layout.packing < RDZ_PACKINGS ? offsets.count / planes : 0;
    for (uint64_t i = 0; i < per_plane * planes; i++)
        rdz_add_piece(finder, in->start + rdz_tiff_value(&in->index, &offsets, i),
                      i < sizes.count ? rdz_tiff_value(&in->index, &sizes, i) : finder->size,
                      layout, (uint32_t)(i % per_plane));
    rdz_next_page(finder);
}

uint64_t rdz_find_in_tiff(rdz_finder *finder, size_t start)
{
    tiff in = {.start = start};
    ridgez_status status =
        rdz_tiff_make_index(finder->file + start, finder->size - start, &in.index);
    for (size_t i = 0; !status && finder->page && i < in.index.count; i++) {
        in.directory = in.index.directories[i];
        find_in_directory(finder, &in);
    }
    free(in.index.directories);
    finder->out_of_memory |= status == RIDGEZ_ERROR_MEMORY;
    return status ? finder->size : start + in.index.end;
}
