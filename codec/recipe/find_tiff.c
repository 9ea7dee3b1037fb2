/* Finds the pieces of a TIFF, which are its strips and tiles.
 *
 * The reader makes pages of the directories in their order, but skips some, such as thumbnails. So
 * a directory is matched with the next page only if the two have the same size. */
#include "codec/recipe/find.h"

#include "lib/image/tiff/tiff.h"

#include <stdlib.h>
#include <tiff.h>

typedef struct {
    rdz_tiff_index index;
    size_t start;       /* of the TIFF, among joined files */
    uint64_t directory; /* the current one */
} tiff;

static uint32_t value_of(const tiff *in, uint32_t tag, uint32_t otherwise)
{
    return (uint32_t)rdz_tiff_number(&in->index, in->directory, tag, otherwise);
}

/* Gives RDZ_PACKINGS if no packing rebuilds this compression. */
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
        if (value_of(in, TIFFTAG_GROUP3OPTIONS, 0) & GROUP3OPT_2DENCODING)
            return RDZ_PACKING_G3_2D;
        return RDZ_PACKING_G3;
    case COMPRESSION_CCITTFAX4:
        return RDZ_PACKING_G4;
    default:
        return RDZ_PACKINGS;
    }
}

/* The rows of a tile or a strip. Gives 0 if one strip holds the whole page. */
static uint32_t block_height(const tiff *in)
{
    uint32_t strip_height = value_of(in, TIFFTAG_ROWSPERSTRIP, 0);
    if (strip_height >= value_of(in, TIFFTAG_IMAGELENGTH, 0))
        strip_height = 0;
    return value_of(in, TIFFTAG_TILELENGTH, strip_height);
}

static rdz_piece_layout layout_of(const tiff *in)
{
    rdz_packing_number packing = packing_of(in);
    uint32_t depth = value_of(in, TIFFTAG_BITSPERSAMPLE, 1);
    bool has_predictor = value_of(in, TIFFTAG_PREDICTOR, 0) == PREDICTOR_HORIZONTAL &&
                         (packing == RDZ_PACKING_LZW || packing == RDZ_PACKING_DEFLATE);
    bool separate_planes = value_of(in, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    rdz_layout turned = {0};
    rdz_tiff_orient(&turned, value_of(in, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT));
    return (rdz_piece_layout){
        .packing = packing,
        .filter = has_predictor ? RDZ_FILTER_DIFFERENCE : RDZ_FILTER_NONE,
        .depth = depth,
        .channels = separate_planes ? 1 : value_of(in, TIFFTAG_SAMPLESPERPIXEL, 1),
        .little_endian = !in->index.big_endian && depth == 16,
        .low_bit_first = value_of(in, TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB,
        .transposed = turned.transposed,
        .mirrored = turned.mirrored,
        .upside_down = turned.upside_down,
        .tile_width = value_of(in, TIFFTAG_TILEWIDTH, 0),
        .tile_height = block_height(in)};
}

static bool has_size_of(const tiff *in, const ridgez_image *page, bool transposed)
{
    uint32_t width = value_of(in, transposed ? TIFFTAG_IMAGELENGTH : TIFFTAG_IMAGEWIDTH, 0);
    uint32_t height = value_of(in, transposed ? TIFFTAG_IMAGEWIDTH : TIFFTAG_IMAGELENGTH, 0);
    return width == ridgez_image_width(page) && height == ridgez_image_height(page);
}

/* If the channels have separate planes, the blocks of each plane are numbered from 0. */
static void add_blocks(rdz_finder *finder, const tiff *in, rdz_piece_layout layout)
{
    uint32_t planes = layout.channels == 1 ? value_of(in, TIFFTAG_SAMPLESPERPIXEL, 1) : 1;
    if (!planes || layout.packing == RDZ_PACKINGS)
        return;
    rdz_tiff_field offsets = rdz_tiff_block_offsets(&in->index, in->directory);
    rdz_tiff_field sizes = rdz_tiff_block_sizes(&in->index, in->directory);
    uint64_t per_plane = offsets.count / planes;
    for (uint64_t i = 0; i < per_plane * planes; i++) {
        uint64_t offset = in->start + rdz_tiff_value(&in->index, &offsets, i);
        uint64_t size = i < sizes.count ? rdz_tiff_value(&in->index, &sizes, i) : finder->size;
        rdz_add_piece(finder, offset, size, layout, (uint32_t)(i % per_plane));
    }
}

static void find_in_directory(rdz_finder *finder, const tiff *in)
{
    rdz_piece_layout layout = layout_of(in);
    if (!has_size_of(in, finder->page, layout.transposed))
        return;
    add_blocks(finder, in, layout);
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
    if (status == RIDGEZ_ERROR_MEMORY)
        finder->out_of_memory = true;
    return status ? finder->size : start + in.index.end;
}
