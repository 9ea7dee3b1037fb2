/* Writes PNG through libpng. */
#include "lib/image/formats.h"
#include "lib/image/text.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    png_structp png;
    png_infop info;
    rdz_source source;
    char *keyword;
} encoder;

static void on_error(png_structp png, const char *message)
{
    rdz_fail(png_get_error_ptr(png), RIDGEZ_ERROR_ARGUMENT, "cannot write PNG: %s", message);
    png_longjmp(png, 1);
}

/* It warns when it mends a keyword that PNG does not allow. */
static void on_warning(png_structp png, const char *message)
{
    const rdz_remark *remark = png_get_error_ptr(png);
    rdz_report(remark->monitor, RIDGEZ_OK, "the text is changed to suit PNG (%s)", message);
}

static void on_write(png_structp png, png_bytep bytes, size_t count)
{
    rdz_put_bytes(png_get_io_ptr(png), bytes, count);
}

static void on_flush(png_structp png)
{
    (void)png;
}

/* libpng refuses a keyword that has no printing character. */
static bool is_keyword(const char *keyword)
{
    for (const uint8_t *c = (const uint8_t *)keyword; *c && *c != '\t'; c++)
        if ((*c > ' ' && *c <= '~') || *c > 0xa0)
            return true;
    return false;
}

/* Returns what follows the tab, or NULL. */
static char *cut_at_tab(char *text)
{
    char *rest = text ? strchr(text, '\t') : NULL;
    if (rest)
        *rest++ = 0;
    return rest;
}

/* Text keeps its bytes: UTF-8 goes into iTXt, and ASCII and Latin-1 into tEXt. */
static void set_text(encoder *out, const rdz_text_entry *entry)
{
    free(out->keyword);
    out->keyword = strdup(is_keyword(entry->keyword) ? entry->keyword : "Comment");
    if (!out->keyword)
        png_error(out->png, "out of memory");
    png_text text = {.key = out->keyword, .text = (char *)entry->value};
    text.lang = cut_at_tab(text.key);
    text.lang_key = cut_at_tab(text.lang);
    bool utf8 = rdz_has_utf8(text.text) || !strcmp(text.key, "XML:com.adobe.xmp");
    bool international = text.lang || (utf8 && !entry->latin1);
    text.compression = international ? PNG_ITXT_COMPRESSION_NONE : PNG_TEXT_COMPRESSION_NONE;
    png_set_text(out->png, out->info, &text, 1);
}

static void set_palette(encoder *out, const ridgez_image *page)
{
    png_color colours[PNG_MAX_PALETTE_LENGTH];
    png_byte alphas[PNG_MAX_PALETTE_LENGTH];
    int alpha_count = 0; /* the entries after these are opaque */
    for (uint32_t i = 0; i <= page->raster.maxval; i++) {
        colours[i] = (png_color){(png_byte)rdz_tint(page, i, RDZ_RED, 255),
                                 (png_byte)rdz_tint(page, i, RDZ_GREEN, 255),
                                 (png_byte)rdz_tint(page, i, RDZ_BLUE, 255)};
        alphas[i] = (png_byte)rdz_tint(page, i, RDZ_ALPHA, 255);
        if (alphas[i] < 255)
            alpha_count = (int)i + 1;
    }
    png_set_PLTE(out->png, out->info, colours, page->raster.maxval + 1);
    if (alpha_count)
        png_set_tRNS(out->png, out->info, alphas, alpha_count, NULL);
}

static ridgez_status encode(encoder *out, const ridgez_image *image, rdz_writer *file)
{
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(out->png)))
        return RIDGEZ_ERROR_ARGUMENT;
    const rdz_layout *layout = &out->source.layout;
    png_set_write_fn(out->png, file, on_write, on_flush);
    png_set_IHDR(out->png, out->info, layout->width, layout->height, (int)layout->depth,
                 out->source.indexes ? PNG_COLOR_TYPE_PALETTE : types[layout->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (out->source.indexes)
        set_palette(out, image);
    uint32_t across = 0, down = 0;
    if (rdz_resolution_whole(&image->resolution, &across, &down))
        png_set_pHYs(out->png, out->info, across, down,
                     image->resolution.unit == RIDGEZ_UNIT_ASPECT ? PNG_RESOLUTION_UNKNOWN
                                                                  : PNG_RESOLUTION_METER);
    for (rdz_text_entry entry = {0}; rdz_text_next(&image->text, &entry);)
        set_text(out, &entry);
    /* Tells a reader how many bits the samples had before they were scaled. */
    png_byte bits = image->kind == RIDGEZ_KIND_BILEVEL
                        ? 0
                        : (png_byte)rdz_exact_depth(rdz_colour_maxval(image));
    if (bits && bits < layout->depth)
        png_set_sBIT(out->png, out->info, &(png_color_8){bits, bits, bits, bits, bits});
    png_write_info(out->png, out->info);
    if (!layout->maxval)
        png_set_invert_mono(out->png);
    for (uint32_t y = 0; y < layout->height; y++) {
        if (rdz_source_row(&out->source, y))
            return RIDGEZ_ERROR_CANCELLED;
        png_write_row(out->png, out->source.row);
    }
    png_write_end(out->png, NULL);
    return RIDGEZ_OK;
}

static ridgez_status open_source(rdz_source *source, const ridgez_image *image,
                                 const rdz_remark *remark)
{
    if (rdz_tints_fit(image, 8, 255))
        return rdz_source_open_indexes(source, image, 8, remark);
    rdz_needs needs = rdz_page_needs(image);
    unsigned channels = rdz_needed_channels(&needs), depth = rdz_byte_depth(&needs);
    /* Only plain greys may have fewer than 8 bits. */
    bool plain_grey = image->kind == RIDGEZ_KIND_GREY && channels == 1;
    if (needs.black_and_white || (plain_grey && (needs.maxval == 3 || needs.maxval == 15)))
        depth = rdz_exact_depth(needs.maxval);
    uint16_t maxval = needs.black_and_white ? 0 : (uint16_t)((1U << depth) - 1);
    return rdz_source_open(source, image, channels, depth, maxval, remark);
}

ridgez_status rdz_png_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                            rdz_remark *remark)
{
    (void)format;
    encoder out = {0};
    ridgez_status status = open_source(&out.source, image, remark);
    if (status)
        return status;
    out.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, remark, on_error, on_warning);
    out.info = png_create_info_struct(out.png);
    status = out.info ? encode(&out, image, file) : RIDGEZ_ERROR_MEMORY;
    png_destroy_write_struct(&out.png, &out.info);
    rdz_source_close(&out.source);
    free(out.keyword);
    return status;
}
