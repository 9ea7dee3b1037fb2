/* Reads BMP. No library does this for ridgez, because none of the packaged ones reads run lengths,
 * OS/2 palettes and fields of over 8 bits, and also notices truncation. */
#include "lib/image/bmp/bmp.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLOURS = 256
};

/* In run-length data, a count of 0 is followed by one of these. Any higher number there is the
 * count of the literal pixels that follow. */
enum {
    END_OF_ROW,
    END_OF_IMAGE,
    SKIP
};

typedef enum {
    RASTER_UNSUPPORTED,
    RASTER_INDEXES,
    RASTER_RUNS,  /* of indexes */
    RASTER_DIRECT /* each pixel has a field of bits for each channel */
} raster_kind;

typedef struct {
    rdz_reader file;
    rdz_sink *sink;
    rdz_bmp_header header;
    rdz_layout layout; /* of the rows that go to the sink */
    rdz_colour palette[MAX_COLOURS];
    uint32_t masks[RDZ_CHANNELS];
    unsigned field_depth; /* the bits of the widest mask, and at least 8 */
} decoder;

static ridgez_status damaged(const decoder *in, const char *cause)
{
    return rdz_fail(in->sink->messages, RIDGEZ_ERROR_DAMAGED, "damaged BMP: %s",
                    in->file.failed ? "the file is truncated" : cause);
}

/* A reader of the bytes between an info header of this size and the raster. */
static rdz_reader table_after(const decoder *in, uint32_t info_size)
{
    rdz_reader table = {.data = in->file.data, .size = in->header.raster_offset};
    rdz_get_bytes(&table, (uint64_t)RDZ_BMP_FILE_HEADER + info_size);
    return table;
}

/* Entries that the file leaves out are black, as other programs show them. */
static ridgez_status read_palette(decoder *in, unsigned index_depth)
{
    rdz_reader table = table_after(in, in->header.info_size);
    if (table.position == table.size)
        return damaged(in, "it has no palette");
    unsigned entry_size = in->header.info_size == RDZ_BMP_OS2_HEADER ? 3 : 4;
    for (size_t i = 0; i < MAX_COLOURS; i++) {
        uint32_t entry = rdz_bmp_get(&table, entry_size);
        in->palette[i] = rdz_rgba(entry >> 16 & 0xff, entry >> 8 & 0xff, entry & 0xff, UINT8_MAX);
    }
    in->layout.palette = in->palette;
    in->layout.depth = index_depth;
    in->layout.channels = 1;
    in->layout.maxval = UINT8_MAX;
    return RIDGEZ_OK;
}

/* NULL if the file is too short for it. */
static const uint8_t *take_raster(decoder *in)
{
    uint64_t stride = rdz_bmp_stride(in->header.width, in->header.depth);
    return rdz_get_bytes(&in->file, stride * in->header.height);
}

static const uint8_t *raster_row(const decoder *in, const uint8_t *raster, size_t y)
{
    return raster + y * rdz_bmp_stride(in->header.width, in->header.depth);
}

static ridgez_status read_indexes(decoder *in)
{
    ridgez_status status = read_palette(in, in->header.depth);
    if (status)
        return status;
    const uint8_t *raster = take_raster(in);
    if (!raster)
        return damaged(in, "the file is truncated");
    status = rdz_sink_begin(in->sink, &in->layout);
    for (uint32_t y = 0; y < in->layout.height && !status; y++)
        status = rdz_sink_row(in->sink, raster_row(in, raster, y), y);
    return status;
}

/* These two put `count` indexes into the row from column x on, but drop those past its end. */

/* At a depth of 4, the byte holds two indexes that alternate. */
static void put_run(const decoder *in, uint8_t *row, size_t x, unsigned count, uint8_t byte)
{
    unsigned depth = in->header.depth;
    for (size_t i = 0; i < count && x + i < in->layout.width; i++)
        row[x + i] = (uint8_t)rdz_sample_at(&byte, i % (8 / depth), depth);
}

/* Literals are padded to an even number of bytes. */
static void put_literals(decoder *in, uint8_t *row, size_t x, unsigned count)
{
    unsigned depth = in->header.depth;
    const uint8_t *literals = rdz_get_bytes(&in->file, (count * depth + 15) / 16 * 2);
    for (size_t i = 0; literals && i < count && x + i < in->layout.width; i++)
        row[x + i] = (uint8_t)rdz_sample_at(literals, i, depth);
}

/* The row starts zeroed. Pixels that the file skips get the index 0. */
static ridgez_status decode_runs(decoder *in, uint8_t *row)
{
    /* Some writers also code the pixels that would pad an uncompressed row. */
    const uint32_t max_padding = 7;
    ridgez_status status = RIDGEZ_OK;
    size_t x = 0;
    uint32_t y = 0;
    while (y < in->layout.height && !status) {
        unsigned count = rdz_bmp_get(&in->file, 1);
        unsigned code = rdz_bmp_get(&in->file, 1);
        uint32_t rows_done = 0;
        if (count) {
            put_run(in, row, x, count, (uint8_t)code);
            x += count;
        } else if (code > SKIP) {
            put_literals(in, row, x, code);
            x += code;
        } else if (code == SKIP) {
            x += rdz_bmp_get(&in->file, 1);
            rows_done = rdz_bmp_get(&in->file, 1);
        } else {
            x = 0;
            rows_done = code == END_OF_IMAGE ? in->layout.height : 1;
        }
        if (in->file.failed || x > in->layout.width + max_padding)
            return damaged(in, "a run passes the end of its row");
        for (; rows_done && y < in->layout.height && !status; rows_done--) {
            status = rdz_sink_row(in->sink, row, y);
            memset(row, 0, in->layout.width);
            y++;
        }
    }
    return status;
}

static ridgez_status read_runs(decoder *in)
{
    ridgez_status status = read_palette(in, 8);
    if (!status)
        status = rdz_sink_begin(in->sink, &in->layout);
    if (status)
        return status;
    uint8_t *row = calloc(1, in->layout.width);
    status = row ? decode_runs(in, row) : RIDGEZ_ERROR_MEMORY;
    free(row);
    return status;
}

/* The masks follow a header of 40 bytes, and are part of a longer one. An uncompressed file has
 * fixed masks for its colours, and has alpha only if its header declares the usual mask for that.
 * Bits that no mask covers are filler. */
static void read_masks(decoder *in)
{
    static const uint32_t five_bit_masks[] = {0x7c00, 0x3e0, 0x1f};
    static const uint32_t byte_masks[] = {0xff0000, 0xff00, 0xff, 0xff000000};
    const rdz_bmp_header *header = &in->header;
    rdz_reader table = table_after(in, RDZ_BMP_HEADER);
    for (unsigned channel = RDZ_RED; channel <= RDZ_BLUE; channel++)
        in->masks[channel] = rdz_bmp_get(&table, 4);
    if (header->compression == RDZ_BMP_ALPHA_BITFIELDS || header->info_size >= RDZ_BMP_V3_HEADER)
        in->masks[RDZ_ALPHA] = rdz_bmp_get(&table, 4);
    if (header->compression != RDZ_BMP_UNCOMPRESSED)
        return;
    const uint32_t *fixed = header->depth == 16 ? five_bit_masks : byte_masks;
    for (unsigned channel = RDZ_RED; channel <= RDZ_BLUE; channel++)
        in->masks[channel] = fixed[channel];
    if (header->depth != 32 || in->masks[RDZ_ALPHA] != byte_masks[RDZ_ALPHA])
        in->masks[RDZ_ALPHA] = 0;
}

/* Sets field_depth. False unless each mask is one run of at most 16 bits; alpha may have none. */
static bool measure_masks(decoder *in)
{
    in->field_depth = 8;
    for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++) {
        uint32_t mask = in->masks[channel];
        if (!mask && channel == RDZ_ALPHA)
            continue;
        uint32_t highest = mask ? mask >> __builtin_ctz(mask) : 0;
        unsigned depth = highest <= UINT16_MAX ? rdz_exact_depth((uint16_t)highest) : 0;
        if (!depth)
            return false;
        if (depth > in->field_depth)
            in->field_depth = depth;
    }
    return true;
}

/* A narrow field is widened by repeating its bits, so that its highest value stays the highest. */
static uint32_t field_of(uint32_t pixel, uint32_t mask, unsigned depth)
{
    unsigned shift = (unsigned)__builtin_ctz(mask);
    unsigned width = 32 - (unsigned)__builtin_clz(mask) - shift;
    uint32_t field = (pixel & mask) >> shift;
    field <<= depth - width;
    for (; width < depth; width *= 2)
        field |= field >> width;
    return field;
}

static uint32_t pixel_at(const decoder *in, const uint8_t *row, size_t x)
{
    unsigned size = in->header.depth / 8;
    const uint8_t *bytes = row + x * size;
    uint32_t pixel = 0;
    for (unsigned i = size; i-- > 0;)
        pixel = pixel << 8 | bytes[i];
    return pixel;
}

/* Many programs declare alpha and leave it all at zero. Such an image is meant to be opaque. */
static bool uses_alpha(const decoder *in, const uint8_t *raster)
{
    uint32_t mask = in->masks[RDZ_ALPHA];
    for (size_t y = 0; mask && y < in->layout.height; y++)
        for (size_t x = 0; x < in->layout.width; x++)
            if (pixel_at(in, raster_row(in, raster, y), x) & mask)
                return true;
    return false;
}

static void unpack_row(const decoder *in, const uint8_t *pixels, uint8_t *samples)
{
    const rdz_layout layout = in->layout;
    const unsigned field_depth = in->field_depth;
    for (size_t x = 0; x < layout.width; x++) {
        uint32_t pixel = pixel_at(in, pixels, x);
        for (unsigned channel = 0; channel < layout.channels; channel++) {
            uint32_t sample = field_of(pixel, in->masks[channel], field_depth);
            samples = rdz_store_wide_sample(samples, sample);
        }
    }
}

static ridgez_status read_direct(decoder *in)
{
    read_masks(in);
    if (!measure_masks(in))
        return damaged(in, "its colour masks are malformed");
    const uint8_t *raster = take_raster(in);
    if (!raster)
        return damaged(in, "the file is truncated");
    in->layout.depth = 16;
    in->layout.maxval = rdz_depth_maxval(in->field_depth);
    in->layout.channels = uses_alpha(in, raster) ? 4 : 3;

    uint8_t *row = malloc(rdz_layout_stride(&in->layout));
    ridgez_status status = row ? rdz_sink_begin(in->sink, &in->layout) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < in->layout.height && !status; y++) {
        unpack_row(in, raster_row(in, raster, y), row);
        status = rdz_sink_row(in->sink, row, y);
    }
    free(row);
    return status;
}

static raster_kind raster_kind_of(const rdz_bmp_header *header)
{
    uint32_t depth = header->depth;
    switch (header->compression) {
    case RDZ_BMP_UNCOMPRESSED:
        if (depth == 1 || depth == 2 || depth == 4 || depth == 8)
            return RASTER_INDEXES;
        return depth == 16 || depth == 24 || depth == 32 ? RASTER_DIRECT : RASTER_UNSUPPORTED;
    case RDZ_BMP_RLE8:
        return depth == 8 ? RASTER_RUNS : RASTER_UNSUPPORTED;
    case RDZ_BMP_RLE4:
        return depth == 4 ? RASTER_RUNS : RASTER_UNSUPPORTED;
    case RDZ_BMP_BITFIELDS:
    case RDZ_BMP_ALPHA_BITFIELDS:
        return depth == 16 || depth == 32 ? RASTER_DIRECT : RASTER_UNSUPPORTED;
    default:
        return RASTER_UNSUPPORTED;
    }
}

static ridgez_status read_raster(decoder *in)
{
    const rdz_bmp_header *header = &in->header;
    in->file.position = header->raster_offset;
    in->layout = (rdz_layout){header->width, header->height, .upside_down = header->upside_down};
    switch (raster_kind_of(header)) {
    case RASTER_INDEXES:
        return read_indexes(in);
    case RASTER_RUNS:
        return read_runs(in);
    case RASTER_DIRECT:
        return read_direct(in);
    default:
        return rdz_fail(in->sink->messages, RIDGEZ_ERROR_UNSUPPORTED,
                        "a BMP of depth %u and compression %u, which ridgez does not read; "
                        "convert it to PNG",
                        header->depth, header->compression);
    }
}

static ridgez_status check_header(const decoder *in)
{
    const rdz_bmp_header *header = &in->header;
    if (in->file.failed || header->raster_offset > in->file.size)
        return damaged(in, "the file is truncated");
    uint64_t headers_size = (uint64_t)RDZ_BMP_FILE_HEADER + header->info_size;
    if (header->info_size < RDZ_BMP_OS2_HEADER || header->raster_offset < headers_size)
        return damaged(in, "its header is malformed");
    return rdz_sink_check_size(in->sink, header->width, header->height);
}

static ridgez_resolution resolution_of(const rdz_bmp_header *header)
{
    uint32_t x = header->x_per_metre;
    uint32_t y = header->y_per_metre;
    if (!x || !y || x > INT32_MAX || y > INT32_MAX)
        return (ridgez_resolution){0};
    return (ridgez_resolution){RIDGEZ_UNIT_METRE, {x, 1}, {y, 1}};
}

ridgez_status rdz_bmp_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    decoder in = {.file = {.data = data, .size = size}, .sink = sink};
    in.header = rdz_bmp_read_header(&in.file);
    sink->page.format = RIDGEZ_FORMAT_BMP;
    sink->page.resolution = resolution_of(&in.header);
    ridgez_status status = check_header(&in);
    if (!status)
        status = read_raster(&in);
    if (!status)
        status = rdz_sink_end(sink);
    sink->bytes_read = in.file.position;
    return status;
}
