/* Writes TIFF through libtiff: each page is one strip, in G4 if it is black and white, and
 * otherwise in LZW. */
#include "lib/image/tiff/libtiff.h"

#include <fcntl.h>
#include <stdlib.h>

static int photometric_of(const rdz_source *source)
{
    switch (source->content) {
    case RDZ_SOURCE_INK_BITS:
        return PHOTOMETRIC_MINISWHITE;
    case RDZ_SOURCE_INDEXES:
        return PHOTOMETRIC_PALETTE;
    default:
        return source->layout.channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
    }
}

static bool write_layout(TIFF *tiff, const rdz_source *source)
{
    static const uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    const rdz_layout *layout = &source->layout;
    bool bits = source->content == RDZ_SOURCE_INK_BITS;
    int compression = bits ? COMPRESSION_CCITTFAX4 : COMPRESSION_LZW;
    bool done = TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, layout->width) &&
                TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, layout->height) &&
                TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, layout->height) &&
                TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, layout->depth) &&
                TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, layout->channels) &&
                TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
                TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric_of(source)) &&
                TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression);
    if (done && layout->channels % 2 == 0)
        done = TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
    return done;
}

static bool write_colour_map(TIFF *tiff, const rdz_source *source)
{
    size_t count = (size_t)1 << source->layout.depth;
    uint16_t *map = calloc(3 * count, sizeof *map);
    if (!map)
        return false;
    for (unsigned channel = RDZ_RED; channel <= RDZ_BLUE; channel++)
        for (uint32_t i = 0; i < count; i++)
            map[channel * count + i] = rdz_tint(source->page, i, channel, UINT16_MAX);
    bool done = TIFFSetField(tiff, TIFFTAG_COLORMAP, map, map + count, map + 2 * count);
    free(map);
    return done;
}

/* TIFF has every depth up to 16, so a page keeps its own if its scale has one. But whole bytes are
 * used in place of a single bit, and for two colours that fit in a byte. */
static unsigned sample_depth(const ridgez_image *page, const rdz_needs *needs)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL && rdz_fits_8_bits(needs))
        return 8;
    unsigned depth = rdz_exact_depth(needs->maxval);
    if (depth > 1)
        return depth;
    return rdz_fits_8_bits(needs) ? 8 : 16;
}

static ridgez_status open_source(rdz_source *source, const ridgez_image *page,
                                 const rdz_messages *messages)
{
    rdz_needs needs = rdz_page_needs(page);
    if (needs.black_and_white)
        return rdz_source_open_ink_bits(source, page, messages);
    if (!needs.alpha && rdz_tints_fit(page, 16, UINT16_MAX)) {
        unsigned index_depth = page->raster.maxval > UINT8_MAX ? 16 : 8;
        return rdz_source_open_indexes(source, page, index_depth, messages);
    }
    unsigned depth = sample_depth(page, &needs);
    return rdz_source_open(source, page, rdz_needed_channels(&needs), depth,
                           rdz_depth_maxval(depth), messages);
}

/* The file is in memory, so a failure of libtiff is taken for a lack of that. */
static ridgez_status write_directory(TIFF *tiff, rdz_source *source, bool one_of_several)
{
    const rdz_layout *layout = &source->layout;
    if (!write_layout(tiff, source))
        return RIDGEZ_ERROR_MEMORY;
    if (one_of_several && !TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_PAGE))
        return RIDGEZ_ERROR_MEMORY;
    if (source->content == RDZ_SOURCE_INDEXES && !write_colour_map(tiff, source))
        return RIDGEZ_ERROR_MEMORY;
    if (!rdz_tiff_write_tags(tiff, source->page))
        return RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < layout->height; y++) {
        ridgez_status status = rdz_source_row(source, y);
        if (status)
            return status;
        rdz_tiff_order_bytes(source->row, rdz_layout_stride(layout), layout->depth);
        if (TIFFWriteScanline(tiff, source->row, y, 0) != 1)
            return RIDGEZ_ERROR_MEMORY;
    }
    return TIFFWriteDirectory(tiff) ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

static ridgez_status write_page(TIFF *tiff, const ridgez_image *page, bool one_of_several,
                                const rdz_messages *messages)
{
    rdz_source source;
    ridgez_status status = open_source(&source, page, messages);
    if (!status)
        status = write_directory(tiff, &source, one_of_several);
    rdz_source_close(&source);
    return status;
}

ridgez_status rdz_tiff_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                             rdz_messages *messages)
{
    (void)format;
    if (rdz_tiff_load(messages))
        return RIDGEZ_ERROR_UNSUPPORTED;
    rdz_tiff_file memory = {.output = file};
    TIFF *tiff = rdz_tiff_open(&memory);
    if (!tiff)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = RIDGEZ_OK;
    for (const ridgez_image *page = image; page && !status; page = page->next)
        status = write_page(tiff, page, image->next != NULL, messages);
    if (status) /* closing would flush the page, and libtiff crashes on one that is half set up */
        TIFFSetMode(tiff, O_RDONLY);
    TIFFClose(tiff);
    if (status && memory.complaint.cause[0])
        rdz_fail(messages, status, "cannot write TIFF: %s", memory.complaint.cause);
    return status;
}
