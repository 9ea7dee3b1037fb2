/* Reads BMP. stb_image decodes direct colour. It knows no run lengths, misreads OS/2 palettes and
 * does not notice truncation, so the header is checked here and indexed rows go to the sink. */
#include "lib/image/bmp.h"

#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

enum {
    UNCOMPRESSED,
    RLE8,
    RLE4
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
static void read_palette(decoder *in)
{
    unsigned entry_size = in->header_size == RDZ_BMP_OS2_HEADER ? 3 : 4;
    rdz_reader table = {in->file.data, in->offset, RDZ_BMP_FILE_HEADER + in->header_size, false};
    for (size_t i = 0; i < 256; i++) {
        uint32_t entry = get_little(&table, entry_size);
        in->palette[i] = rdz_rgba(entry >> 16 & 255, entry >> 8 & 255, entry & 255, 255);
    }
    in->layout.palette = in->palette;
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

/* stb_image takes only some of the headers, and no gap after them, so it gets a plain one. */
static ridgez_status read_direct(decoder *in, const uint8_t *raster, size_t size)
{
    rdz_writer plain = {0};
    rdz_bmp_put_header(&plain, &in->layout, in->depth, &in->sink->page.resolution,
                       RDZ_BMP_V4_HEADER, 0);
    rdz_put_bytes(&plain, raster, size);
    if (in->compression == RDZ_BMP_BITFIELDS) {
        size_t masks = RDZ_BMP_FILE_HEADER + RDZ_BMP_HEADER;
        size_t masks_size = in->header_size >= RDZ_BMP_HEADER + 16 ? 16 : 12;
        bool present = masks + masks_size <= in->offset;
        rdz_bmp_set_masks(&plain, in->file.data + (present ? masks : 0), present ? masks_size : 0);
    }
    int width = 0, height = 0, channels = 0;
    uint8_t *pixels =
        plain.failed || plain.size > INT_MAX
            ? NULL
            : stbi_load_from_memory(plain.data, (int)plain.size, &width, &height, &channels, 4);
    ridgez_status status = plain.failed ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
    rdz_writer_free(&plain);
    if (!pixels)
        return status ? status : damaged(in, "its colours cannot be decoded");
    for (uint32_t y = 0; y < in->layout.height && !status; y++)
        status = rdz_sink_row(
            in->sink, pixels + (size_t)(in->layout.height - 1 - y) * in->layout.width * 4, y);
    stbi_image_free(pixels);
    return status;
}

static ridgez_status read_raster(decoder *in, bool runs)
{
    size_t stride = rdz_bmp_stride(in->layout.width, in->depth);
    const uint8_t *raster =
        rdz_get_bytes(&in->file, runs ? 0 : (uint64_t)stride * in->layout.height);
    if (!raster)
        return damaged(in, "");
    ridgez_status status = rdz_sink_begin(in->sink, &in->layout);
    if (status)
        return status;
    if (runs) {
        uint8_t *row = calloc(1, in->layout.width);
        status = row ? read_runs(in, row) : RIDGEZ_ERROR_MEMORY;
        free(row);
        return status;
    }
    if (!in->layout.palette)
        return read_direct(in, raster, stride * in->layout.height);
    for (uint32_t y = 0; y < in->layout.height && !status; y++)
        status = rdz_sink_row(in->sink, raster + y * stride, y);
    return status;
}

ridgez_status rdz_bmp_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    decoder in = {.file = {.data = data, .size = size}, .sink = sink};
    read_header(&in);
    in.file.failed = in.file.failed || in.offset > size;
    if (in.file.failed || in.header_size < RDZ_BMP_OS2_HEADER ||
        in.offset < RDZ_BMP_FILE_HEADER + in.header_size)
        return damaged(&in, "its header is malformed");
    ridgez_status status = rdz_sink_check_size(sink, in.layout.width, in.layout.height);
    if (status)
        return status;
    bool indexed = in.depth == 1 || in.depth == 2 || in.depth == 4 || in.depth == 8;
    bool maskable = in.depth == 16 || in.depth == 32;
    bool runs =
        (in.compression == RLE8 && in.depth == 8) || (in.compression == RLE4 && in.depth == 4);
    if (!runs && !(in.compression == RDZ_BMP_BITFIELDS && maskable) &&
        !(in.compression == UNCOMPRESSED && (indexed || maskable || in.depth == 24)))
        return rdz_fail(sink->remark, RIDGEZ_ERROR_UNSUPPORTED,
                        "a BMP of depth %u and compression %u, which ridgez does not read; "
                        "convert it to PNG",
                        in.depth, in.compression);
    if (indexed && in.offset == RDZ_BMP_FILE_HEADER + in.header_size)
        return damaged(&in, "it has no palette");
    if (indexed)
        read_palette(&in);
    in.layout.depth = indexed && !runs ? in.depth : 8;
    in.layout.channels = indexed ? 1 : 4;
    in.layout.maxval = 255;
    in.file.position = in.offset;
    sink->page.format = RIDGEZ_FORMAT_BMP;
    status = read_raster(&in, runs);
    return status ? status : rdz_sink_end(sink);
}
