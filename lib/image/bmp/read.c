/* Reads BMP. No packaged library reads run lengths, OS/2
 * palettes and fields of over 8 bits, and notices truncation. */
#include "lib/image/bmp/bmp.h"

#include <stdlib.h>
#include <string.h>

enum {
    UNCOMPRESSED,
    RLE8,
    RLE4,
    ALPHA_BITFIELDS = 6
};

enum {
    END_OF_ROW,
    END_OF_IMAGE,
    SKIP
};

typedef struct {
    rdz_reader file;
    rdz_sink *sink;
    uint32_t offset, header_size, depth, compression;
    rdz_layout layout;
    rdz_colour palette[256];
    uint32_t masks[4]; /* of red, green, blue and alpha */
} decoder;

static uint32_t get_little(rdz_reader *file, unsigned count)
{
    return __builtin_bswap32((uint32_t)rdz_get_uint(file, count)) >> (32 - 8 * count);
}

static ridgez_status damaged(const decoder *in, const char *cause)
{
    return rdz_fail(in->sink->remark, RIDGEZ_ERROR_DAMAGED, "damaged BMP: %s",
                    in->file.failed ? "the file is truncated" : cause);
}

static void read_header(decoder *in)
{
    rdz_reader *file = &in->file;
    file->position = RDZ_BMP_FILE_HEADER - 4;
    in->offset = get_little(file, 4);
    in->header_size = get_little(file, 4);
    unsigned side_size = in->header_size == RDZ_BMP_OS2_HEADER ? 2 : 4;
    in->layout.width = get_little(file, side_size);
    uint32_t height = get_little(file, side_size);
    in->layout.upside_down = height <= INT32_MAX;
    in->layout.height = in->layout.upside_down ? height : -height;
    get_little(file, 2);
    in->depth = get_little(file, 2);
    if (in->header_size < RDZ_BMP_HEADER)
        return;
    in->compression = get_little(file, 4);
    get_little(file, 4);
    uint32_t x = get_little(file, 4), y = get_little(file, 4);
    if (x && y && x <= INT32_MAX && y <= INT32_MAX)
        in->sink->page.resolution = (ridgez_resolution){RIDGEZ_UNIT_METRE, {x, 1}, {y, 1}};
}

/* Entries that the file leaves out are black, as other programs show them. */
static void read_palette(decoder *in, unsigned depth)
{
    unsigned entry_size = in->header_size == RDZ_BMP_OS2_HEADER ? 3 : 4;
    rdz_reader table = {in->file.data, in->offset, RDZ_BMP_FILE_HEADER + in->header_size, false};
    for (size_t i = 0; i < 256; i++) {
        uint32_t entry = get_little(&table, entry_size);
        in->palette[i] = rdz_rgba(entry >> 16 & 255, entry >> 8 & 255, entry & 255, 255);
    }
    in->layout.palette = in->palette;
    in->layout.depth = depth;
    in->layout.channels = 1;
    in->layout.maxval = 255;
}

/* Returns the column after the run. Pixels past the row's end are padding. */
static size_t expand_run(decoder *in, uint8_t *row, size_t x, unsigned count, unsigned code)
{
    size_t repeated = count;
    uint8_t pair = (uint8_t)code;
    const uint8_t *samples = &pair;
    if (!repeated) {
        count = code;
        samples = rdz_get_bytes(&in->file, (count * in->depth + 15) / 16 * 2);
    }
    for (size_t i = 0; samples && i < count && x + i < in->layout.width; i++)
        row[x + i] = (uint8_t)rdz_sample_at(samples, repeated ? i % (8 / in->depth) : i, in->depth);
    return x + count;
}

static ridgez_status read_runs(decoder *in, uint8_t *row)
{
    ridgez_status status = RIDGEZ_OK;
    size_t x = 0;
    for (uint32_t y = 0; y < in->layout.height && !status;) {
        unsigned count = get_little(&in->file, 1), code = get_little(&in->file, 1);
        uint32_t rows_done = 0;
        if (count || code > SKIP) {
            x = expand_run(in, row, x, count, code);
        } else if (code == SKIP) {
            x += get_little(&in->file, 1);
            rows_done = get_little(&in->file, 1);
        } else {
            x = 0;
            rows_done = code == END_OF_ROW ? 1 : in->layout.height;
        }
        if (in->file.failed || x > in->layout.width + 7)
            return damaged(in, "a run passes the end of its row");
        for (; rows_done && y < in->layout.height && !status; rows_done--) {
            status = rdz_sink_row(in->sink, row, y++);
            memset(row, 0, in->layout.width);
        }
    }
    return status;
}

/* Masks follow a header of 40 bytes, and are part of a longer one. Without a mask for alpha, the
 * bits that are left over are filler. */
static ridgez_status read_masks(decoder *in)
{
    static const uint32_t five_bits[] = {0x7c00, 0x3e0, 0x1f}, bytes[] = {0xff0000, 0xff00, 0xff};
    rdz_reader table = {in->file.data, in->offset, RDZ_BMP_FILE_HEADER + RDZ_BMP_HEADER, false};
    bool given = in->compression != UNCOMPRESSED;
    bool alpha = in->compression == ALPHA_BITFIELDS || in->header_size >= RDZ_BMP_HEADER + 16;
    for (size_t i = 0; i < 3; i++) {
        uint32_t stated = get_little(&table, 4);
        in->masks[i] = given ? stated : (in->depth == 16 ? five_bits : bytes)[i];
    }
    in->masks[3] = alpha ? get_little(&table, 4) : 0;
    if (!given && (in->depth != 32 || in->masks[3] != 0xff000000))
        in->masks[3] = 0;
    in->layout.depth = 8;
    for (size_t i = 0; i < 4; i++) {
        uint32_t field = in->masks[i] ? in->masks[i] >> __builtin_ctz(in->masks[i]) : 0;
        if ((!field && i < 3) || field > UINT16_MAX || field & (field + 1))
            return damaged(in, "its colour masks are malformed");
        if (field >> in->layout.depth)
            in->layout.depth = rdz_exact_depth((uint16_t)field);
    }
    in->layout.maxval = (uint16_t)((1U << in->layout.depth) - 1);
    return RIDGEZ_OK;
}

/* A narrow field is widened by repeating its bits, so that its highest value stays the highest. */
static uint32_t field_of(uint32_t pixel, uint32_t mask, unsigned depth)
{
    unsigned shift = (unsigned)__builtin_ctz(mask),
             width = 32 - (unsigned)__builtin_clz(mask) - shift;
    uint32_t field = (pixel & mask) >> shift << (depth - width);
    for (; width < depth; width *= 2)
        field |= field >> width;
    return field;
}

static uint32_t pixel_at(const decoder *in, const uint8_t *raster, size_t x, size_t y)
{
    const uint8_t *bytes =
        raster + y * rdz_bmp_stride(in->layout.width, in->depth) + x * in->depth / 8;
    uint32_t pixel = 0;
    for (unsigned i = in->depth / 8; i-- > 0;)
        pixel = pixel << 8 | bytes[i];
    return pixel;
}

/* Many programs declare alpha and leave it all at zero. */
static bool uses_alpha(const decoder *in, const uint8_t *raster)
{
    for (size_t y = 0; in->masks[3] && y < in->layout.height; y++)
        for (size_t x = 0; x < in->layout.width; x++)
            if (pixel_at(in, raster, x, y) & in->masks[3])
                return true;
    return false;
}

static ridgez_status read_direct(decoder *in, const uint8_t *raster)
{
    unsigned depth = in->layout.depth;
    rdz_layout layout = in->layout;
    layout.depth = 16;
    layout.channels = 4;
    uint8_t *row = malloc(rdz_layout_stride(&layout));
    layout.channels -= !uses_alpha(in, raster);
    ridgez_status status = row ? rdz_sink_begin(in->sink, &layout) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < layout.height && !status; y++) {
        uint8_t *byte = row;
        for (size_t x = 0; x < layout.width; x++) {
            uint32_t pixel = pixel_at(in, raster, x, y);
            for (size_t i = 0; i < layout.channels; i++) {
                uint32_t sample = field_of(pixel, in->masks[i], depth);
                *byte++ = (uint8_t)(sample >> 8);
                *byte++ = (uint8_t)sample;
            }
        }
        status = rdz_sink_row(in->sink, row, y);
    }
    free(row);
    return status;
}

static ridgez_status read_raster(decoder *in, bool runs)
{
    size_t stride = rdz_bmp_stride(in->layout.width, in->depth);
    const uint8_t *raster =
        rdz_get_bytes(&in->file, runs ? 0 : (uint64_t)stride * in->layout.height);
    if (!raster)
        return damaged(in, "");
    if (!in->layout.palette)
        return read_direct(in, raster);
    ridgez_status status = rdz_sink_begin(in->sink, &in->layout);
    if (status)
        return status;
    if (runs) {
        uint8_t *row = calloc(1, in->layout.width);
        status = row ? read_runs(in, row) : RIDGEZ_ERROR_MEMORY;
        free(row);
        return status;
    }
    for (uint32_t y = 0; y < in->layout.height && !status; y++)
        status = rdz_sink_row(in->sink, raster + y * stride, y);
    return status;
}

static ridgez_status read_page(decoder *in)
{
    read_header(in);
    in->file.failed = in->file.failed || in->offset > in->file.size;
    uint64_t headers = (uint64_t)RDZ_BMP_FILE_HEADER + in->header_size;
    if (in->file.failed || in->header_size < RDZ_BMP_OS2_HEADER || in->offset < headers)
        return damaged(in, "its header is malformed");
    ridgez_status status = rdz_sink_check_size(in->sink, in->layout.width, in->layout.height);
    if (status)
        return status;
    uint32_t depth = in->depth, compression = in->compression;
    bool indexed = depth == 1 || depth == 2 || depth == 4 || depth == 8;
    bool maskable = depth == 16 || depth == 32;
    bool masked = maskable && (compression == RDZ_BMP_BITFIELDS || compression == ALPHA_BITFIELDS);
    bool runs = (compression == RLE8 && depth == 8) || (compression == RLE4 && depth == 4);
    if (!runs && !masked && !(compression == UNCOMPRESSED && (indexed || maskable || depth == 24)))
        return rdz_fail(in->sink->remark, RIDGEZ_ERROR_UNSUPPORTED,
                        "a BMP of depth %u and compression %u, which ridgez does not read; "
                        "convert it to PNG",
                        depth, compression);
    if (indexed && in->offset == headers)
        return damaged(in, "it has no palette");
    if (indexed)
        read_palette(in, runs ? 8 : depth);
    else
        status = read_masks(in);
    in->file.position = in->offset;
    in->sink->page.format = RIDGEZ_FORMAT_BMP;
    if (!status)
        status = read_raster(in, runs);
    return status ? status : rdz_sink_end(in->sink);
}

/* Text can begin with "BM" too, but lacks the zeros in the header's size. */
bool rdz_is_bmp(const uint8_t *data, size_t size)
{
    return size >= 18 && !memcmp(data, "BM", 2) && !memcmp(data + 15, "\0\0\0", 3) &&
           data[14] >= RDZ_BMP_OS2_HEADER;
}

ridgez_status rdz_bmp_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    decoder in = {.file = {.data = data, .size = size}, .sink = sink};
    ridgez_status status = read_page(&in);
    sink->bytes_read = in.file.position;
    return status;
}
