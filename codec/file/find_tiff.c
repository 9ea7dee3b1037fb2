/* Finds the strips and tiles of a TIFF or BigTIFF.
 *
 * Directories are visited in the order in which the reader makes pages of them. One that differs in
 * size from the next page was passed over by the reader, as a thumbnail is. */
#include "codec/file/find.h"

#include "lib/base/integer.h"

/* The fields that matter here, in the order of `tags`. */
enum {
    WIDTH,
    HEIGHT,
    DEPTH,
    COMPRESSION,
    FILL_ORDER,
    STRIP_OFFSETS,
    ORIENTATION,
    CHANNELS,
    STRIP_HEIGHT,
    STRIP_SIZES,
    PLANAR,
    T4,
    PREDICTOR,
    TILE_WIDTH,
    TILE_HEIGHT,
    TILE_OFFSETS,
    TILE_SIZES,
    SUB_DIRECTORIES,
    FIELDS
};

static const uint16_t tags[FIELDS] = {256, 257, 258, 259, 266, 273, 274, 277, 278,
                                      279, 284, 292, 317, 322, 323, 324, 325, 330};

enum {
    BIG_TIFF = 43,
    MAX_NESTING = 8,
    LOSSY = RDZ_PACKINGS, /* the reader makes no page of it */
    OTHER_PACKING
};

typedef struct {
    uint64_t offset, count;
    unsigned size; /* of a value */
} field;

typedef struct {
    rdz_finder *finder;
    bool little_endian;
    unsigned offset_size;
    uint64_t steps_left; /* directories may share their bytes, or form a loop */
} tiff;

static bool step(tiff *in)
{
    return in->steps_left && in->steps_left--;
}

static uint64_t number_at(const tiff *in, uint64_t offset, unsigned size)
{
    return rdz_number_at(in->finder, offset, size, in->little_endian);
}

static uint64_t value(const tiff *in, const field *values, uint64_t index, uint64_t otherwise)
{
    return index < values->count
               ? number_at(in, values->offset + index * values->size, values->size)
               : otherwise;
}

/* Gives the offset of the next directory. */
static uint64_t read_directory(tiff *in, uint64_t at, field fields[FIELDS])
{
    /* By type; 0 where it is not a whole number. */
    static const uint8_t sizes[] = {0, 1, 0, 2, 4, 0, 1, 0, 2, 4, 0, 0, 0, 4, 0, 0, 8, 8, 8};
    unsigned wide = in->offset_size, count_size = wide == 8 ? 8 : 2;
    uint64_t count = number_at(in, at, count_size);
    for (at += count_size; count-- && step(in); at += 4 + 2 * wide) {
        uint64_t tag = number_at(in, at, 2), type = number_at(in, at + 2, 2);
        field found = {at + 4 + wide, number_at(in, at + 4, wide),
                       type < RDZ_COUNT(sizes) ? sizes[type] : 0};
        if (found.count * found.size > wide)
            found.offset = number_at(in, found.offset, wide);
        for (size_t i = 0; i < FIELDS; i++)
            if (tag == tags[i] && !fields[i].count)
                fields[i] = found;
    }
    return number_at(in, at, wide);
}

static uint32_t packing_of(uint64_t compression)
{
    static const struct {
        uint16_t compression;
        uint8_t packing;
    } known[] = {{1, RDZ_PACKING_RAW},
                 {4, RDZ_PACKING_G4},
                 {2, RDZ_PACKING_FAX_RUNS},
                 {3, RDZ_PACKING_G3},
                 {5, RDZ_PACKING_LZW},
                 {8, RDZ_PACKING_DEFLATE},
                 {32946, RDZ_PACKING_DEFLATE},
                 {32773, RDZ_PACKING_PACKBITS},
                 {6, LOSSY},
                 {7, LOSSY},
                 {34887, LOSSY},
                 {50001, LOSSY},
                 {50002, LOSSY}};
    for (size_t i = 0; i < RDZ_COUNT(known); i++)
        if (known[i].compression == compression)
            return known[i].packing;
    return OTHER_PACKING;
}

static void add_pieces(tiff *in, const field fields[FIELDS], rdz_piece_layout layout,
                       uint32_t height)
{
    uint64_t strip_height = value(in, &fields[STRIP_HEIGHT], 0, height);
    uint32_t planes = (uint32_t)value(in, &fields[CHANNELS], 0, 1);
    layout.channels = value(in, &fields[PLANAR], 0, 1) == 2 ? 1 : planes;
    planes = layout.channels == 1 && planes ? planes : 1;
    layout.depth = (uint32_t)value(in, &fields[DEPTH], 0, 1);
    layout.little_endian = in->little_endian && layout.depth == RDZ_MAX_DEPTH;
    layout.low_bit_first = value(in, &fields[FILL_ORDER], 0, 1) == 2;
    layout.tile_width = (uint32_t)value(in, &fields[TILE_WIDTH], 0, 0);
    layout.tile_height =
        (uint32_t)value(in, &fields[TILE_HEIGHT], 0, strip_height < height ? strip_height : 0);
    if (value(in, &fields[PREDICTOR], 0, 1) == 2 &&
        (layout.packing == RDZ_PACKING_LZW || layout.packing == RDZ_PACKING_DEFLATE))
        layout.filter = RDZ_FILTER_DIFFERENCE;

    if (layout.packing == RDZ_PACKING_G3 && value(in, &fields[T4], 0, 0) & 1)
        layout.packing = RDZ_PACKING_G3_2D;
    const field *offsets = &fields[fields[TILE_OFFSETS].count ? TILE_OFFSETS : STRIP_OFFSETS];
    const field *sizes = &fields[fields[TILE_SIZES].count ? TILE_SIZES : STRIP_SIZES];
    uint64_t per_plane = offsets->count / planes;
    for (uint64_t i = 0; i < per_plane * planes && step(in); i++)
        rdz_add_piece(in->finder, value(in, offsets, i, 0), value(in, sizes, i, in->finder->size),
                      layout, (uint32_t)(i % per_plane));
}

static void find_in_directory(tiff *in, const field fields[FIELDS])
{
    uint64_t turn = value(in, &fields[ORIENTATION], 0, 1) - 1;
    turn = turn < 8 ? turn : 0;
    rdz_piece_layout layout = {.packing = packing_of(value(in, &fields[COMPRESSION], 0, 1)),
                               .transposed = turn >= 4,
                               .mirrored = turn % 4 == 1 || turn % 4 == 2,
                               .upside_down = turn % 4 >= 2};
    uint64_t width = value(in, &fields[WIDTH], 0, 0), height = value(in, &fields[HEIGHT], 0, 0);
    const ridgez_image *page = in->finder->page;
    if (layout.packing == LOSSY ||
        (layout.transposed ? height : width) != ridgez_image_width(page) ||
        (layout.transposed ? width : height) != ridgez_image_height(page))
        return;
    if (layout.packing != OTHER_PACKING)
        add_pieces(in, fields, layout, (uint32_t)height);
    rdz_next_page(in->finder);
}

static void find_in_chain(tiff *in, uint64_t at, unsigned nesting)
{
    while (at && in->finder->page && nesting < MAX_NESTING && step(in)) {
        field fields[FIELDS] = {0};
        at = read_directory(in, at, fields);
        find_in_directory(in, fields);
        for (uint64_t i = 0; i < fields[SUB_DIRECTORIES].count && step(in); i++)
            find_in_chain(in, value(in, &fields[SUB_DIRECTORIES], i, 0), nesting + 1);
    }
}

void rdz_find_in_tiff(rdz_finder *finder)
{
    tiff in = {finder, rdz_number_at(finder, 0, 1, false) == 'I', 4, finder->size / 4};
    if (number_at(&in, 2, 2) == BIG_TIFF)
        in.offset_size = 8;
    find_in_chain(&in, number_at(&in, in.offset_size, in.offset_size), 0);
}
