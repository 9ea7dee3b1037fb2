/* Reads the pages of a TIFF through libtiff. */
#include "lib/image/gaps.h"
#include "lib/image/tiff/budget.h"
#include "lib/image/tiff/file.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGE_TILE = 4096 /* a side that is believed even if the image is smaller */
};

typedef struct {
    TIFF *tiff;
    rdz_tiff_file file;
    rdz_tiff_index index;
    rdz_tiff_budget budget;
    rdz_sink *sink;
    rdz_layout layout;
    rdz_colour *palette;
} decoder;

static uint32_t long_field(const decoder *in, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(in->tiff, tag, &value);
    return value;
}

static uint16_t short_field(const decoder *in, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(in->tiff, tag, &value);
    return value;
}

static ridgez_status damaged(const decoder *in)
{
    return rdz_fail(in->sink->remark, RIDGEZ_ERROR_DAMAGED, "damaged TIFF: %s",
                    in->file.complaint.text[0] ? in->file.complaint.text : "it cannot be decoded");
}

static ridgez_status unsupported(const decoder *in, const char *what)
{
    return rdz_fail(in->sink->remark, RIDGEZ_ERROR_UNSUPPORTED,
                    "a TIFF with %s, which ridgez does not read; convert it to PNG", what);
}

/* Programs put 8-bit colours into a 16-bit map in three ways. The divisor that undoes it, or 0. */
static unsigned eight_bit_divisor(uint16_t *const map[3], size_t count)
{
    static const unsigned divisors[] = {257, 256, 1, 0};
    const unsigned *divisor = divisors;
    for (size_t i = 0; *divisor && i < 3 * count; i++) {
        unsigned value = map[i % 3][i / 3];
        if (value % *divisor || value / *divisor > 255) {
            divisor++;
            i = SIZE_MAX;
        }
    }
    return *divisor;
}

static ridgez_status read_palette(decoder *in)
{
    uint16_t *map[3];
    if (!TIFFGetField(in->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return damaged(in);
    size_t count = (size_t)1 << in->layout.depth;
    free(in->palette);
    in->layout.palette = in->palette = malloc(count * sizeof *in->palette);
    if (!in->palette)
        return RIDGEZ_ERROR_MEMORY;
    unsigned divisor = eight_bit_divisor(map, count);
    in->layout.maxval = divisor ? 255 : 65535;
    divisor += !divisor;
    for (size_t i = 0; i < count; i++)
        in->palette[i] = rdz_rgba(map[0][i] / divisor, map[1][i] / divisor, map[2][i] / divisor,
                                  in->layout.maxval);
    return RIDGEZ_OK;
}

static uint16_t extra_sample_kind(const decoder *in)
{
    uint16_t count = 0, *kinds = NULL;
    bool stated = TIFFGetField(in->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) && count;
    return stated ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

static ridgez_status read_layout(decoder *in)
{
    unsigned depth = short_field(in, TIFFTAG_BITSPERSAMPLE);
    unsigned channels = short_field(in, TIFFTAG_SAMPLESPERPIXEL);
    unsigned compression = short_field(in, TIFFTAG_COMPRESSION);
    unsigned turn = short_field(in, TIFFTAG_ORIENTATION) - ORIENTATION_TOPLEFT;
    /* Without the tag, faxes are white at 0 and greys black. */
    uint16_t photometric = depth == 1 ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
    TIFFGetField(in->tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    if (!TIFFIsCODECConfigured((uint16_t)compression))
        return unsupported(in, "a compression that libtiff lacks, such as JPEG 2000");
    if (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG &&
        TIFFSetField(in->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        photometric = PHOTOMETRIC_RGB;
    unsigned alphas = channels - (photometric == PHOTOMETRIC_RGB ? 3 : 1);
    if (photometric > PHOTOMETRIC_PALETTE || alphas > (photometric != PHOTOMETRIC_PALETTE))
        return unsupported(in, "channels other than grey, palette or RGB, such as CMYK");
    unsigned numbers = short_field(in, TIFFTAG_SAMPLEFORMAT);
    if (depth < 1 || depth > 16 || (numbers != SAMPLEFORMAT_UINT && numbers != SAMPLEFORMAT_VOID))
        return unsupported(in, "signed, floating-point or 32-bit samples");
    in->layout =
        (rdz_layout){.width = long_field(in, TIFFTAG_IMAGEWIDTH),
                     .height = long_field(in, TIFFTAG_IMAGELENGTH),
                     .depth = depth,
                     .channels = channels,
                     .maxval = (uint16_t)((1U << depth) - 1),
                     .alpha_unused = alphas && extra_sample_kind(in) == EXTRASAMPLE_UNSPECIFIED,
                     .zero_is_white = photometric == PHOTOMETRIC_MINISWHITE,
                     .transposed = turn & 4,
                     .mirrored = (turn + 1) & 2,
                     .upside_down = turn & 2};
    return photometric == PHOTOMETRIC_PALETTE ? read_palette(in) : RIDGEZ_OK;
}

static ridgez_status read_rows(decoder *in)
{
    size_t size = rdz_layout_stride(&in->layout);
    if (TIFFScanlineSize64(in->tiff) != size)
        return damaged(in);
    uint8_t *row = calloc(1, size);
    ridgez_status status = row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < in->layout.height && !status; y++) {
        bool decoded = TIFFReadScanline(in->tiff, row, y, 0) == 1 && !in->file.damaged;
        rdz_tiff_order_bytes(row, size, in->layout.depth);
        status = decoded ? rdz_sink_row(in->sink, row, y) : damaged(in);
    }
    free(row);
    return status;
}

/* A tile or a strip. Each of its planes holds all the channels, or one. */
typedef struct {
    uint32_t width, height;
    uint16_t planes;
    size_t stride, size; /* of one plane */
    uint8_t *samples, *row;
} block;

static bool decode_block(decoder *in, const block *part, uint32_t x, uint32_t y)
{
    /* Rows of a tile that lie below the image would take time that no limit counts. */
    uint32_t rows = in->layout.height - y < part->height ? in->layout.height - y : part->height;
    for (uint16_t plane = 0; plane < part->planes; plane++) {
        uint8_t *samples = part->samples + plane * part->size;
        tmsize_t size = (tmsize_t)(rows * part->stride);
        if (TIFFIsTiled(in->tiff))
            size = TIFFReadEncodedTile(in->tiff, TIFFComputeTile(in->tiff, x, y, 0, plane), samples,
                                       size);
        else
            size =
                TIFFReadEncodedStrip(in->tiff, TIFFComputeStrip(in->tiff, y, plane), samples, size);
        if (size < 0 || in->file.damaged)
            return false;
        rdz_tiff_order_bytes(samples, (size_t)size, in->layout.depth);
    }
    return true;
}

static const uint8_t *block_row(const block *part, uint32_t y)
{
    const uint8_t *first = part->samples + y * part->stride;
    if (part->planes == 1)
        return first;
    size_t bytes = part->stride / part->width;
    for (size_t i = 0; i < (size_t)part->width * part->planes; i++)
        memcpy(part->row + i * bytes,
               first + i % part->planes * part->size + i / part->planes * bytes, bytes);
    return part->row;
}

static ridgez_status read_block(decoder *in, const block *part, uint32_t x, uint32_t y)
{
    uint32_t x_end = x + part->width < in->layout.width ? x + part->width : in->layout.width;
    ridgez_status status = decode_block(in, part, x, y) ? RIDGEZ_OK : damaged(in);
    for (uint32_t i = 0; i < part->height && y + i < in->layout.height && !status; i++)
        status = rdz_sink_span(in->sink, block_row(part, i), y + i, x, 1, x_end);
    return status;
}

static ridgez_status read_blocks(decoder *in, bool separate)
{
    const rdz_layout *layout = &in->layout;
    uint16_t planes = separate ? (uint16_t)layout->channels : 1;
    block part = {layout->width, long_field(in, TIFFTAG_ROWSPERSTRIP), .planes = planes};
    part.height = part.height < layout->height ? part.height : layout->height;
    if (TIFFIsTiled(in->tiff)) {
        part.width = long_field(in, TIFFTAG_TILEWIDTH);
        part.height = long_field(in, TIFFTAG_TILELENGTH);
    }
    if (!part.width || (part.width > LARGE_TILE && part.width / 2 > layout->width) ||
        !part.height || (part.height > LARGE_TILE && part.height / 2 > layout->height))
        return unsupported(in, "tiles far larger than the image");
    if (separate && layout->depth % 8)
        return unsupported(in, "separate planes of fewer than 8 bits");
    part.stride = ((size_t)part.width * (separate ? 1 : layout->channels) * layout->depth + 7) / 8;
    part.size = part.stride * part.height;
    part.samples = calloc(planes, part.size + part.stride);
    if (!part.samples)
        return RIDGEZ_ERROR_MEMORY;
    part.row = part.samples + planes * part.size;
    ridgez_status status = RIDGEZ_OK;
    for (uint32_t y = 0; y < layout->height && !status; y += part.height)
        for (uint32_t x = 0; x < layout->width && !status; x += part.width)
            status = read_block(in, &part, x, y);
    free(part.samples);
    return status;
}

/* A page's colours are not multiplied by their alpha, which matters unless it is 0 or full. */
static void warn_of_extra_sample(const decoder *in, const ridgez_image *page)
{
    const ridgez_monitor *monitor = in->sink->remark->monitor;
    const ridgez_palette *palette = &page->palette;
    bool translucent = palette->maxval &&
                       (palette->paper[3] % palette->maxval || palette->ink[3] % palette->maxval);
    const uint16_t *alpha = page->appearance.alpha;
    for (size_t i = 0; alpha && i < rdz_raster_pixels(&page->raster); i++)
        translucent |= alpha[i] != 0 && alpha[i] != page->raster.maxval;
    if (in->layout.alpha_unused)
        rdz_report(monitor, RIDGEZ_OK, "an extra channel of no stated meaning is not read");
    else if (extra_sample_kind(in) == EXTRASAMPLE_ASSOCALPHA &&
             (translucent || page->kind == RIDGEZ_KIND_COLOUR))
        rdz_report(monitor, RIDGEZ_OK,
                   "premultiplied alpha is kept as plain alpha, so a colour may look darker");
}

/* Whether another version of the codec may give other pixels. */
static bool is_lossy(uint16_t compression)
{
    return compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG ||
           compression == COMPRESSION_JP2000 || compression == COMPRESSION_WEBP ||
           compression == COMPRESSION_LERC || compression == COMPRESSION_JXL;
}

static ridgez_status lost_directory(const decoder *in)
{
    return rdz_fail(in->sink->remark, RIDGEZ_ERROR_DAMAGED,
                    "damaged TIFF: the file is truncated, or a directory is misplaced");
}

static ridgez_status read_page(decoder *in, uint64_t directory)
{
    if (directory == RDZ_TIFF_LOST)
        return lost_directory(in);
    ridgez_status status = rdz_tiff_pay_for_tags(&in->budget, directory);
    if (status)
        return status;
    if (!TIFFSetSubDirectory(in->tiff, directory) || in->file.damaged)
        return damaged(in);
    bool lossy = is_lossy(short_field(in, TIFFTAG_COMPRESSION));
    if (lossy && in->sink->skip_lossy)
        return rdz_skip_lossy_image(in->sink);
    status = read_layout(in);
    if (!status)
        status = rdz_sink_begin(in->sink, &in->layout);
    if (!status)
        status = rdz_tiff_pay_for_strips(&in->budget, directory, &in->layout);
    if (status)
        return status;
    bool separate =
        in->layout.channels > 1 && short_field(in, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    /* The JBIG codec decodes only whole strips. */
    bool by_row = !separate && !TIFFIsTiled(in->tiff) &&
                  short_field(in, TIFFTAG_COMPRESSION) != COMPRESSION_JBIG;
    in->file.complaint.text[0] = 0;
    in->file.decoding = true;
    status = by_row ? read_rows(in) : read_blocks(in, separate);
    in->file.decoding = false;
    const rdz_tiff_page page = {in->tiff, &in->index, directory, &in->layout};
    if (status || (status = rdz_tiff_check_page(&page, in->sink->remark)) ||
        (status = rdz_tiff_read_tags(&page, in->sink)))
        return status;
    in->sink->page.format = RIDGEZ_FORMAT_TIFF;
    in->sink->page.lossy = lossy;
    status = rdz_sink_end(in->sink);
    if (!status)
        warn_of_extra_sample(in, in->sink->last);
    return status;
}

/* Whether the directory says that its image is a smaller copy of another. */
static bool is_thumbnail(const rdz_tiff_index *index, uint64_t directory)
{
    if (directory == RDZ_TIFF_LOST)
        return false;
    rdz_tiff_field bits = rdz_tiff_find(index, directory, TIFFTAG_SUBFILETYPE);
    rdz_tiff_field old = rdz_tiff_find(index, directory, TIFFTAG_OSUBFILETYPE);
    return rdz_tiff_value(index, &bits, 0) & FILETYPE_REDUCEDIMAGE ||
           rdz_tiff_value(index, &old, 0) == OFILETYPE_REDUCEDIMAGE;
}

static ridgez_status read_pages(decoder *in)
{
    const rdz_tiff_index *index = &in->index;
    size_t thumbnails = 0;
    for (size_t i = 0; i < index->count; i++)
        thumbnails += is_thumbnail(index, index->directories[i]);
    bool skip = thumbnails && thumbnails < index->count;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < index->count && !status; i++) {
        if (skip && is_thumbnail(index, index->directories[i]))
            continue;
        status = read_page(in, index->directories[i]);
        /* A last failure is left to the caller, who then knows that the file's end is in doubt. */
        if (i + 1 < index->count)
            status = rdz_end_image(in->sink, status);
        in->file.damaged = false;
        in->file.complaint.text[0] = 0;
    }
    if (!status && skip)
        rdz_report(in->sink->remark->monitor, RIDGEZ_OK, "the TIFF's thumbnail is not read");
    return status;
}

ridgez_status rdz_tiff_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    if (rdz_tiff_load(sink->remark))
        return RIDGEZ_ERROR_UNSUPPORTED;
    decoder in = {.file = {.data = data, .size = size}, .sink = sink};
    ridgez_status status = rdz_tiff_make_index(data, size, &in.index);
    if (status != RIDGEZ_ERROR_MEMORY && !in.index.end) {
        status = lost_directory(&in);
    } else if (status != RIDGEZ_ERROR_MEMORY) {
        in.budget = rdz_tiff_budget_for(&in.index, sink->remark);
        in.tiff = rdz_tiff_open(&in.file);
        status = in.tiff ? read_pages(&in) : damaged(&in);
    }
    if (in.tiff)
        TIFFClose(in.tiff);
    sink->bytes_read = in.index.end;
    free(in.index.directories);
    free(in.palette);
    return status;
}
