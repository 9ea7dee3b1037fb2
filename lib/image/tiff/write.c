/* Writes TIFF through libtiff: G4 for black and white, else LZW. */
#include "lib/image/tiff/file.h"

#include <fcntl.h>
#include <stdlib.h>

static bool write_layout(TIFF *tiff, const rdz_source *source, bool paged)
{
    const rdz_layout *layout = &source->layout;
    static const uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    bool bits = !layout->maxval;
    int photometric = layout->channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
    if (source->indexes)
        photometric = PHOTOMETRIC_PALETTE;
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, layout->width) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, layout->height) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, layout->height) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, layout->depth) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, layout->channels) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, bits ? PHOTOMETRIC_MINISWHITE : photometric) &&
           TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                        bits ? COMPRESSION_CCITTFAX4 : COMPRESSION_LZW) &&
           (layout->channels % 2 || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha)) &&
           (!paged || TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_PAGE));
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

static ridgez_status open_source(rdz_source *source, const ridgez_image *page,
                                 const rdz_remark *remark)
{
    rdz_needs needs = rdz_page_needs(page);
    if (!needs.alpha && rdz_tints_fit(page, 16, UINT16_MAX))
        return rdz_source_open_indexes(source, page, page->raster.maxval > 255 ? 16 : 8, remark);
    unsigned depth = rdz_exact_depth(needs.maxval);
    bool few_bits = depth == 1 || (page->kind == RIDGEZ_KIND_BILEVEL && 255 % needs.maxval == 0);
    if (!needs.black_and_white && (!depth || few_bits))
        depth = rdz_byte_depth(&needs);
    return rdz_source_open(source, page, rdz_needed_channels(&needs), depth,
                           needs.black_and_white ? 0 : (uint16_t)((1U << depth) - 1), remark);
}

static ridgez_status write_page(TIFF *tiff, const ridgez_image *page, bool paged,
                                const rdz_remark *remark)
{
    rdz_source source;
    ridgez_status status = open_source(&source, page, remark);
    if (status)
        return status;
    bool done = write_layout(tiff, &source, paged) &&
                (!source.indexes || write_colour_map(tiff, &source)) &&
                rdz_tiff_write_tags(tiff, page);
    for (uint32_t y = 0; y < source.layout.height && done && !(status = rdz_source_row(&source, y));
         y++) {
        rdz_tiff_order_bytes(source.row, rdz_layout_stride(&source.layout), source.layout.depth);
        done = TIFFWriteScanline(tiff, source.row, y, 0) == 1;
    }
    rdz_source_close(&source);
    return status || (done && TIFFWriteDirectory(tiff)) ? status : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_tiff_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                             rdz_remark *remark)
{
    (void)format;
    if (rdz_tiff_load(remark))
        return RIDGEZ_ERROR_UNSUPPORTED;
    rdz_tiff_file memory = {.output = file};
    TIFF *tiff = rdz_tiff_open(&memory);
    if (!tiff)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = RIDGEZ_OK;
    for (const ridgez_image *page = image; page && !status; page = page->next)
        status = write_page(tiff, page, image->next != NULL, remark);
    if (status) /* closing would flush the page, and libtiff crashes on one that is half set up */
        TIFFSetMode(tiff, O_RDONLY);
    TIFFClose(tiff);
    if (status && memory.complaint.text[0])
        rdz_fail(remark, status, "cannot write TIFF: %s", memory.complaint.text);
    return status;
}
