/* Writes PNG through libpng, which reports an error by a long jump back to encode. */
#include "lib/image/page_text.h"
#include "lib/image/png/png.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    png_structp png;
    png_infop info;
    rdz_source source;
    char *keyword; /* from malloc; it is kept here so that a long jump does not leak it */
} encoder;

static void on_error(png_structp png, const char *message)
{
    rdz_fail(png_get_error_ptr(png), RIDGEZ_ERROR_ARGUMENT, "cannot write PNG: %s", message);
    png_longjmp(png, 1);
}

/* libpng warns when it mends a keyword that PNG does not allow. */
static void on_warning(png_structp png, const char *message)
{
    const rdz_messages *messages = png_get_error_ptr(png);
    rdz_report(messages->monitor, RIDGEZ_OK, "the text is changed to suit PNG (%s)", message);
}

static void on_write(png_structp png, png_bytep bytes, size_t count)
{
    rdz_put_bytes(png_get_io_ptr(png), bytes, count);
}

static void on_flush(png_structp png)
{
    (void)png;
}

/* libpng refuses a keyword that has no visible character of Latin-1. */
static bool is_keyword(const char *keyword)
{
    const uint8_t no_break_space = 0xa0;
    for (const uint8_t *at = (const uint8_t *)keyword; *at && *at != '\t'; at++)
        if ((*at > ' ' && *at <= '~') || *at > no_break_space)
            return true;
    return false;
}

/* Ends the text at its first tab, and returns what follows that. NULL if there is no tab. */
static char *cut_at_tab(char *text)
{
    char *tab = text ? strchr(text, '\t') : NULL;
    if (!tab)
        return NULL;
    *tab = 0;
    return tab + 1;
}

/* Text keeps its bytes: UTF-8 goes into iTXt, and ASCII and Latin-1 into tEXt. */
static void set_text(encoder *out, const rdz_text_entry *entry)
{
    free(out->keyword);
    out->keyword = strdup(is_keyword(entry->keyword) ? entry->keyword : RDZ_COMMENT_KEYWORD);
    if (!out->keyword)
        png_error(out->png, "out of memory");
    png_text text = {.key = out->keyword, .text = (char *)entry->value};
    text.lang = cut_at_tab(text.key);
    text.lang_key = cut_at_tab(text.lang);
    bool xmp = strcmp(text.key, "XML:com.adobe.xmp") == 0; /* which must be in iTXt */
    bool utf8 = xmp || rdz_has_utf8(text.text);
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
        colours[i] = (png_color){(png_byte)rdz_tint(page, i, RDZ_RED, UINT8_MAX),
                                 (png_byte)rdz_tint(page, i, RDZ_GREEN, UINT8_MAX),
                                 (png_byte)rdz_tint(page, i, RDZ_BLUE, UINT8_MAX)};
        alphas[i] = (png_byte)rdz_tint(page, i, RDZ_ALPHA, UINT8_MAX);
        if (alphas[i] < UINT8_MAX)
            alpha_count = (int)i + 1;
    }
    png_set_PLTE(out->png, out->info, colours, page->raster.maxval + 1);
    if (alpha_count)
        png_set_tRNS(out->png, out->info, alphas, alpha_count, NULL);
}

static int colour_type(const rdz_source *source)
{
    static const int by_channels[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                      PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (source->content == RDZ_SOURCE_INDEXES)
        return PNG_COLOR_TYPE_PALETTE;
    return by_channels[source->layout.channels - 1];
}

static void set_resolution(encoder *out, const ridgez_resolution *resolution)
{
    uint32_t across = 0;
    uint32_t down = 0;
    if (!rdz_resolution_whole(resolution, &across, &down))
        return;
    bool aspect = resolution->unit == RIDGEZ_UNIT_ASPECT;
    png_set_pHYs(out->png, out->info, across, down,
                 aspect ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
}

/* Tells a reader how many bits the samples had before they were scaled up. */
static void set_significant_bits(encoder *out, const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return;
    png_byte bits = (png_byte)rdz_exact_depth(rdz_colour_maxval(page));
    if (bits && bits < out->source.layout.depth)
        png_set_sBIT(out->png, out->info, &(png_color_8){bits, bits, bits, bits, bits});
}

static void write_header(encoder *out, const ridgez_image *page)
{
    const rdz_layout *layout = &out->source.layout;
    png_set_IHDR(out->png, out->info, layout->width, layout->height, (int)layout->depth,
                 colour_type(&out->source), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (out->source.content == RDZ_SOURCE_INDEXES)
        set_palette(out, page);
    set_resolution(out, &page->resolution);
    for (rdz_text_entry entry = {0}; rdz_text_next(&page->text, &entry);)
        set_text(out, &entry);
    set_significant_bits(out, page);
    png_write_info(out->png, out->info);
}

static ridgez_status encode(encoder *out, const ridgez_image *page, rdz_writer *file)
{
    if (setjmp(png_jmpbuf(out->png)))
        return RIDGEZ_ERROR_ARGUMENT;
    png_set_write_fn(out->png, file, on_write, on_flush);
    write_header(out, page);
    if (out->source.layout.zero_is_white)
        png_set_invert_mono(out->png);
    for (uint32_t y = 0; y < out->source.layout.height; y++) {
        if (rdz_source_row(&out->source, y))
            return RIDGEZ_ERROR_CANCELLED;
        png_write_row(out->png, out->source.row);
    }
    png_write_end(out->png, NULL);
    return RIDGEZ_OK;
}

static ridgez_status open_source(rdz_source *source, const ridgez_image *page,
                                 const rdz_messages *messages)
{
    if (rdz_tints_fit(page, 8, UINT8_MAX))
        return rdz_source_open_indexes(source, page, 8, messages);
    rdz_needs needs = rdz_page_needs(page);
    if (needs.black_and_white)
        return rdz_source_open_ink_bits(source, page, messages);
    unsigned channels = rdz_needed_channels(&needs);
    unsigned depth = rdz_fits_8_bits(&needs) ? 8 : 16;
    /* PNG has depths of 2 and 4 only for greys without alpha. */
    unsigned exact_depth = rdz_exact_depth(needs.maxval);
    if (page->kind == RIDGEZ_KIND_GREY && channels == 1 && (exact_depth == 2 || exact_depth == 4))
        depth = exact_depth;
    return rdz_source_open(source, page, channels, depth, rdz_depth_maxval(depth), messages);
}

ridgez_status rdz_png_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                            rdz_messages *messages)
{
    (void)format;
    encoder out = {0};
    ridgez_status status = open_source(&out.source, image, messages);
    if (status)
        return status;
    out.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, messages, on_error, on_warning);
    out.info = png_create_info_struct(out.png);
    status = out.info ? encode(&out, image, file) : RIDGEZ_ERROR_MEMORY;
    png_destroy_write_struct(&out.png, &out.info);
    rdz_source_close(&out.source);
    free(out.keyword);
    return status;
}
