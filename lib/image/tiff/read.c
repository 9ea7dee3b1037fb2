/* Reads the pages of a TIFF: chooses the directories, and tells each one's layout from its tags. */
#include "lib/base/integer.h"
#include "lib/image/tiff/libtiff.h"

#include <stdlib.h>

enum {
    MAP_CHANNELS = 3 /* a colour map has an array each for red, green and blue */
};

typedef struct {
    rdz_tiff_file file;
    rdz_tiff_index index;
    rdz_tiff_budget budget;
    rdz_tiff_page page;
    rdz_sink *sink;
    rdz_colour *palette; /* from malloc; the page's layout may point to it */
} decoder;

static bool divides_to_8_bits(uint16_t *const map[MAP_CHANNELS], size_t count, unsigned divisor)
{
    for (unsigned channel = 0; channel < MAP_CHANNELS; channel++)
        for (size_t i = 0; i < count; i++)
            if (map[channel][i] % divisor || map[channel][i] / divisor > UINT8_MAX)
                return false;
    return true;
}

/* A colour map has 16 bits. Programs put 8-bit colours into it by repeating the byte, by shifting
 * it up, or as it is. This gives the divisor that undoes that, or 0 if the colours need 16 bits. */
static unsigned eight_bit_divisor(uint16_t *const map[MAP_CHANNELS], size_t count)
{
    static const unsigned divisors[] = {0x101, 0x100, 1};
    for (size_t i = 0; i < RDZ_COUNT(divisors); i++)
        if (divides_to_8_bits(map, count, divisors[i]))
            return divisors[i];
    return 0;
}

static ridgez_status read_palette(decoder *in)
{
    rdz_layout *layout = &in->page.layout;
    uint16_t *map[MAP_CHANNELS];
    if (!TIFFGetField(in->page.tiff, TIFFTAG_COLORMAP, &map[RDZ_RED], &map[RDZ_GREEN],
                      &map[RDZ_BLUE]))
        return rdz_tiff_undecodable(in->sink->messages, &in->file);
    size_t count = (size_t)1 << layout->depth;
    free(in->palette);
    in->palette = malloc(count * sizeof *in->palette);
    if (!in->palette)
        return RIDGEZ_ERROR_MEMORY;
    layout->palette = in->palette;
    layout->maxval = UINT8_MAX;
    unsigned divisor = eight_bit_divisor(map, count);
    if (!divisor) {
        layout->maxval = UINT16_MAX;
        divisor = 1;
    }
    for (size_t i = 0; i < count; i++)
        in->palette[i] = rdz_rgba(map[RDZ_RED][i] / divisor, map[RDZ_GREEN][i] / divisor,
                                  map[RDZ_BLUE][i] / divisor, layout->maxval);
    return RIDGEZ_OK;
}

static uint16_t extra_sample_kind(const rdz_tiff_page *page)
{
    uint16_t count = 0;
    uint16_t *kinds = NULL;
    bool stated = TIFFGetField(page->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) && count;
    return stated ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

/* What the decoded samples mean. For a JPEG in YCbCr, this asks libtiff to convert them to RGB. */
static uint16_t choose_photometric(const rdz_tiff_page *page, unsigned depth, uint16_t compression)
{
    /* Without the tag, 0 is white in a fax and black in a grey image. */
    uint16_t photometric = depth == 1 ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
    TIFFGetField(page->tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    if (photometric != PHOTOMETRIC_YCBCR || compression != COMPRESSION_JPEG)
        return photometric;
    bool converted = TIFFSetField(page->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return converted ? PHOTOMETRIC_RGB : photometric;
}

/* Greys and RGB may have one extra channel. */
static bool has_known_channels(uint16_t photometric, unsigned channels)
{
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
        return channels == 1 || channels == 2;
    case PHOTOMETRIC_RGB:
        return channels == 3 || channels == 4;
    case PHOTOMETRIC_PALETTE:
        return channels == 1;
    default:
        return false;
    }
}

static ridgez_status read_layout(decoder *in)
{
    rdz_tiff_page *page = &in->page;
    rdz_messages *messages = in->sink->messages;
    uint16_t compression = rdz_tiff_short(page, TIFFTAG_COMPRESSION);
    if (!TIFFIsCODECConfigured(compression))
        return rdz_tiff_unsupported(messages,
                                    "a compression that libtiff lacks, such as JPEG 2000");
    unsigned depth = rdz_tiff_short(page, TIFFTAG_BITSPERSAMPLE);
    unsigned channels = rdz_tiff_short(page, TIFFTAG_SAMPLESPERPIXEL);
    uint16_t photometric = choose_photometric(page, depth, compression);
    if (!has_known_channels(photometric, channels))
        return rdz_tiff_unsupported(messages,
                                    "channels other than grey, palette or RGB, such as CMYK");
    uint16_t sample_format = rdz_tiff_short(page, TIFFTAG_SAMPLEFORMAT);
    bool is_unsigned = sample_format == SAMPLEFORMAT_UINT || sample_format == SAMPLEFORMAT_VOID;
    if (depth < 1 || depth > 16 || !is_unsigned)
        return rdz_tiff_unsupported(messages, "signed, floating-point or 32-bit samples");

    bool has_extra = channels % 2 == 0;
    page->layout = (rdz_layout){.width = rdz_tiff_long(page, TIFFTAG_IMAGEWIDTH),
                                .height = rdz_tiff_long(page, TIFFTAG_IMAGELENGTH),
                                .depth = depth,
                                .channels = channels,
                                .maxval = rdz_depth_maxval(depth),
                                .alpha_unused =
                                    has_extra && extra_sample_kind(page) == EXTRASAMPLE_UNSPECIFIED,
                                .zero_is_white = photometric == PHOTOMETRIC_MINISWHITE};
    rdz_tiff_orient(&page->layout, rdz_tiff_short(page, TIFFTAG_ORIENTATION));
    return photometric == PHOTOMETRIC_PALETTE ? read_palette(in) : RIDGEZ_OK;
}

static bool is_translucent(uint16_t alpha, uint16_t maxval)
{
    return alpha != 0 && alpha != maxval;
}

/* Premultiplied alpha differs from plain alpha only where a pixel is partly transparent. Colour
 * pages are not searched for such a pixel. */
static bool may_be_translucent(const ridgez_image *image)
{
    const ridgez_palette *palette = &image->palette;
    if (image->kind == RIDGEZ_KIND_COLOUR)
        return true;
    if (palette->maxval)
        return is_translucent(palette->paper[RDZ_ALPHA], palette->maxval) ||
               is_translucent(palette->ink[RDZ_ALPHA], palette->maxval);
    const uint16_t *alpha = image->appearance.alpha;
    for (size_t i = 0; alpha && i < rdz_raster_pixels(&image->raster); i++)
        if (is_translucent(alpha[i], image->raster.maxval))
            return true;
    return false;
}

/* For the page that the sink has just finished. */
static void warn_of_extra_sample(const rdz_tiff_page *page, const rdz_sink *sink)
{
    const ridgez_monitor *monitor = sink->messages->monitor;
    if (page->layout.alpha_unused)
        rdz_report(monitor, RIDGEZ_OK, "an extra channel of no stated meaning is not read");
    else if (extra_sample_kind(page) == EXTRASAMPLE_ASSOCALPHA &&
             may_be_translucent(sink->last_page))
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

static ridgez_status lost_directory(rdz_messages *messages)
{
    return rdz_tiff_damaged(messages, "the file is truncated, or a directory is misplaced");
}

static ridgez_status go_to_directory(decoder *in, uint64_t directory)
{
    if (directory == RDZ_TIFF_LOST)
        return lost_directory(in->sink->messages);
    ridgez_status status = rdz_tiff_pay_for_tags(&in->budget, directory);
    if (status)
        return status;
    in->page.directory = directory;
    if (!TIFFSetSubDirectory(in->page.tiff, directory) || in->file.damaged)
        return rdz_tiff_undecodable(in->sink->messages, &in->file);
    return RIDGEZ_OK;
}

static ridgez_status read_page(decoder *in, uint64_t directory)
{
    const rdz_tiff_page *page = &in->page;
    rdz_sink *sink = in->sink;
    ridgez_status status = go_to_directory(in, directory);
    if (status)
        return status;
    bool lossy = is_lossy(rdz_tiff_short(page, TIFFTAG_COMPRESSION));
    if (lossy && sink->skip_lossy)
        return rdz_skip_lossy_image(sink);
    sink->page.format = RIDGEZ_FORMAT_TIFF;
    sink->page.lossy = lossy;

    status = read_layout(in);
    if (!status)
        status = rdz_sink_begin(sink, &page->layout);
    if (!status)
        status = rdz_tiff_pay_for_blocks(&in->budget, page);
    if (!status)
        status = rdz_tiff_read_pixels(page, sink);
    if (!status)
        status = rdz_tiff_check_page(page, sink->messages);
    if (!status)
        status = rdz_tiff_read_tags(page, sink);
    if (!status)
        status = rdz_sink_end(sink);
    if (!status)
        warn_of_extra_sample(page, sink);
    return status;
}

/* Whether the directory says that its image is a smaller copy of another. */
static bool is_thumbnail(const rdz_tiff_index *index, uint64_t directory)
{
    if (directory == RDZ_TIFF_LOST)
        return false;
    uint64_t flags = rdz_tiff_number(index, directory, TIFFTAG_SUBFILETYPE, 0);
    uint64_t old_type = rdz_tiff_number(index, directory, TIFFTAG_OSUBFILETYPE, 0);
    return flags & FILETYPE_REDUCEDIMAGE || old_type == OFILETYPE_REDUCEDIMAGE;
}

/* Thumbnails are skipped, unless the file has nothing else. */
static ridgez_status read_pages(decoder *in)
{
    const rdz_tiff_index *index = &in->index;
    size_t thumbnails = 0;
    for (size_t i = 0; i < index->count; i++)
        thumbnails += is_thumbnail(index, index->directories[i]);
    bool skip_thumbnails = thumbnails && thumbnails < index->count;

    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < index->count && !status; i++) {
        if (skip_thumbnails && is_thumbnail(index, index->directories[i]))
            continue;
        status = read_page(in, index->directories[i]);
        /* A last failure is left to the caller, who then knows that the file's end is in doubt. */
        if (i + 1 < index->count)
            status = rdz_end_image(in->sink, status);
        in->file.damaged = false;
        in->file.complaint.cause[0] = 0;
    }
    if (!status && skip_thumbnails)
        rdz_report(in->sink->messages->monitor, RIDGEZ_OK, "the TIFF's thumbnail is not read");
    return status;
}

static ridgez_status read_indexed_file(decoder *in)
{
    rdz_messages *messages = in->sink->messages;
    bool found_directory = in->index.end != 0;
    if (!found_directory)
        return lost_directory(messages);
    TIFF *tiff = rdz_tiff_open(&in->file);
    if (!tiff)
        return rdz_tiff_undecodable(messages, &in->file);
    in->budget = rdz_tiff_budget_for(&in->index, messages);
    in->page = (rdz_tiff_page){.tiff = tiff, .file = &in->file, .index = &in->index};
    ridgez_status status = read_pages(in);
    TIFFClose(tiff);
    return status;
}

ridgez_status rdz_tiff_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    if (rdz_tiff_load(sink->messages))
        return RIDGEZ_ERROR_UNSUPPORTED;
    decoder in = {.file = {.data = data, .size = size}, .sink = sink};
    /* Damage in the index fails only the pages whose directories are lost. */
    ridgez_status status = rdz_tiff_make_index(data, size, &in.index);
    if (status != RIDGEZ_ERROR_MEMORY)
        status = read_indexed_file(&in);
    sink->bytes_read = in.index.end;
    free(in.index.directories);
    free(in.palette);
    return status;
}
