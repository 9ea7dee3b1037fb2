/* Reads PNG through libpng.
 *
 * libpng reports an error by a long jump, so every step here leaves that way too, back to decode.
 * It is lenient by default, and passes over some damage with a warning or in silence. The callbacks
 * turn that into a failure wherever pixels would be lost. */
#include "lib/base/bytes.h"
#include "lib/image/page_text.h"
#include "lib/image/png/png.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    png_structp png;
    png_infop info;
    rdz_reader file;
    rdz_sink *sink;
    rdz_layout layout;
    uint8_t *row;
    rdz_colour palette[PNG_MAX_PALETTE_LENGTH];
    int palette_size;
    ridgez_status status;
} decoder;

/* Jumps back to decode if this status is a failure, or if a warning has noted one. */
static void check(decoder *in, ridgez_status status)
{
    if (!in->status)
        in->status = status;
    if (in->status)
        png_longjmp(in->png, 1);
}

static void note_damage(decoder *in, const char *message)
{
    in->status = rdz_fail(in->sink->messages, RIDGEZ_ERROR_DAMAGED, "damaged PNG: %s", message);
}

static void on_error(png_structp png, const char *message)
{
    note_damage(png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static bool is_about(const char *message, const char *chunk)
{
    return strncmp(message, chunk, strlen(chunk)) == 0;
}

/* libpng only warns when it drops a chunk, when rows are left over, and when the pixels' checksum,
 * which it reads late, is wrong. It may hold memory until this callback returns, so damage is only
 * noted here, and the next check acts on it. */
static void on_warning(png_structp png, const char *message)
{
    decoder *in = png_get_error_ptr(png);
    const ridgez_monitor *monitor = in->sink->messages->monitor;
    /* A tRNS chunk beside an alpha channel is needless, so dropping it loses nothing. */
    bool loses_alpha = is_about(message, "tRNS:") && !strstr(message, "alpha channel");
    if (errno == ENOMEM || is_about(message, "IDAT:") || loses_alpha)
        note_damage(in, message);
    else if (is_about(message, "tEXt") || is_about(message, "zTXt") || is_about(message, "iTXt"))
        rdz_report(monitor, RIDGEZ_OK, "damaged text is not read (%s)", message);
    else if (is_about(message, "pHYs"))
        rdz_report(monitor, RIDGEZ_OK, "a damaged resolution is not read (%s)", message);
    else if (strstr(message, "CRC error"))
        rdz_report(monitor, RIDGEZ_OK, "a chunk that holds no pixels is damaged (%s)", message);
}

/* Writes the keyword with the tabs that ridgez_image.text describes. False if it is cut short. */
static bool spell_keyword(const png_text *text, char *keyword, size_t size)
{
    int length;
    if (text->lang && text->lang_key && (*text->lang || *text->lang_key)) {
        length = snprintf(keyword, size, "%s\t%s\t%s", text->key, text->lang, text->lang_key);
    } else {
        bool latin1_chunk = text->compression < PNG_ITXT_COMPRESSION_NONE;
        const char *mark = latin1_chunk && rdz_has_utf8(text->text) ? "\t" : "";
        length = snprintf(keyword, size, "%s%s", mark, text->key);
    }
    return length < (int)size;
}

/* Moves the text that libpng has read so far to the page. */
static void take_text(decoder *in)
{
    png_textp texts = NULL;
    int count = png_get_text(in->png, in->info, &texts, NULL);
    for (int i = 0; i < count; i++) {
        char keyword[1024];
        if (!spell_keyword(&texts[i], keyword, sizeof keyword))
            rdz_report(in->sink->messages->monitor, RIDGEZ_OK, "a translated keyword is cut short");
        check(in, rdz_sink_text(in->sink, keyword, texts[i].text, strlen(texts[i].text)));
    }
    png_free_data(in->png, in->info, PNG_FREE_TEXT, -1);
}

static void on_read(png_structp png, png_bytep bytes, size_t count)
{
    decoder *in = png_get_io_ptr(png);
    check(in, RIDGEZ_OK);
    /* Text is taken between chunks, so that its limit is checked before more is inflated. */
    if (png_get_io_state(png) & PNG_IO_CHUNK_HDR)
        take_text(in);
    const uint8_t *data = rdz_get_bytes(&in->file, count);
    if (!data)
        png_error(png, "the file is truncated");
    memcpy(bytes, data, count);
}

/* Whether the chunk is a later frame of an animation, or announces more than one frame. */
static bool shows_animation(png_const_unknown_chunkp chunk)
{
    if (memcmp(chunk->name, "fdAT", 4) == 0)
        return true;
    return memcmp(chunk->name, "acTL", 4) == 0 && chunk->size >= 4 &&
           png_get_uint_32(chunk->data) > 1;
}

static int on_unknown_chunk(png_structp png, png_unknown_chunkp chunk)
{
    enum {
        CHUNK_REFUSED = -1,
        CHUNK_HANDLED = 1,
        LOWER_CASE_BIT = 0x20 /* in the first letter, it says that the chunk may be ignored */
    };
    decoder *in = png_get_io_ptr(png);
    if (shows_animation(chunk))
        check(in, rdz_fail(in->sink->messages, RIDGEZ_ERROR_UNSUPPORTED,
                           "an animated PNG of several images, which ridgez does not read; "
                           "save them as the pages of a TIFF, or one to a file"));
    return chunk->name[0] & LOWER_CASE_BIT ? CHUNK_HANDLED : CHUNK_REFUSED;
}

/* The sink applies the palette, because libpng would turn an index beyond it into black, and say
 * nothing. */
static void read_palette(decoder *in)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int alpha_count = 0;
    png_get_PLTE(in->png, in->info, &colours, &in->palette_size);
    png_get_tRNS(in->png, in->info, &alphas, &alpha_count, NULL);
    for (int i = 0; i < in->palette_size; i++) {
        png_byte alpha = i < alpha_count ? alphas[i] : UINT8_MAX;
        in->palette[i] = rdz_rgba(colours[i].red, colours[i].green, colours[i].blue, alpha);
    }
}

static void configure(decoder *in)
{
    /* These go to on_unknown_chunk, even if this libpng knows them: the two of an animation, and
     * two that ridgez has no use for. Each name takes five bytes. */
    static const png_byte unparsed[] = "acTL\0fdAT\0iCCP\0sPLT";
    png_structp png = in->png;
    png_set_read_fn(png, in, on_read);
    /* The sink's limits replace libpng's, on the sides and on the number of chunks. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_cache_max(png, 0);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_WARN_DISCARD);
    png_set_read_user_chunk_fn(png, NULL, on_unknown_chunk);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, unparsed, sizeof unparsed / 5);
}

static void read_layout(decoder *in)
{
    png_structp png = in->png;
    rdz_layout *layout = &in->layout;
    png_read_info(png, in->info);
    layout->width = png_get_image_width(png, in->info);
    layout->height = png_get_image_height(png, in->info);
    check(in, rdz_sink_check_size(in->sink, layout->width, layout->height));
    uint64_t raster_size = (uint64_t)png_get_rowbytes(png, in->info) * layout->height;
    if (raster_size / RDZ_DEFLATE_MAX_RATIO > in->file.size)
        png_error(png, "the file is too short for the size that it declares");

    if (png_get_color_type(png, in->info) == PNG_COLOR_TYPE_PALETTE) {
        read_palette(in);
        layout->palette = in->palette;
    } else if (png_get_valid(png, in->info, PNG_INFO_tRNS)) {
        png_set_expand(png); /* the one transparent colour becomes an alpha channel */
    }
    png_read_update_info(png, in->info);
    layout->depth = png_get_bit_depth(png, in->info);
    layout->channels = png_get_channels(png, in->info);
    layout->maxval = layout->palette ? UINT8_MAX : rdz_depth_maxval(layout->depth);
}

static void check_indexes(const decoder *in, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rdz_sample_at(in->row, i, in->layout.depth) >= (unsigned)in->palette_size)
            png_error(in->png, "a pixel's colour is not in the palette");
}

/* Reads the pixels from (x, y) on, at these steps. The sink puts each in its place, so an
 * interlaced file needs no buffer for the whole image. */
static void read_pass(decoder *in, uint32_t x, uint32_t x_step, uint32_t y, uint32_t y_step)
{
    const rdz_layout *layout = &in->layout;
    if (x >= layout->width)
        return;
    size_t columns = (layout->width - x + x_step - 1) / x_step;
    for (; y < layout->height; y += y_step) {
        png_read_row(in->png, in->row, NULL);
        if (layout->palette)
            check_indexes(in, columns);
        check(in, rdz_sink_span(in->sink, in->row, y, x, x_step, layout->width));
    }
}

static void read_pixels(decoder *in)
{
    if (png_get_interlace_type(in->png, in->info) == PNG_INTERLACE_NONE) {
        read_pass(in, 0, 1, 0, 1);
        return;
    }
    for (unsigned pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        read_pass(in, PNG_PASS_START_COL(pass), 1U << PNG_PASS_COL_SHIFT(pass),
                  PNG_PASS_START_ROW(pass), 1U << PNG_PASS_ROW_SHIFT(pass));
}

static void read_resolution(const decoder *in)
{
    png_uint_32 x = 0;
    png_uint_32 y = 0;
    int png_unit = 0;
    if (!png_get_pHYs(in->png, in->info, &x, &y, &png_unit) || !x || !y)
        return;
    ridgez_unit unit = png_unit == PNG_RESOLUTION_METER ? RIDGEZ_UNIT_METRE : RIDGEZ_UNIT_ASPECT;
    in->sink->page.resolution = (ridgez_resolution){unit, {x, 1}, {y, 1}};
}

/* The outcome is left in in->status. */
static void decode(decoder *in)
{
    if (setjmp(png_jmpbuf(in->png)))
        return;
    configure(in);
    read_layout(in);
    check(in, rdz_sink_begin(in->sink, &in->layout));
    in->row = calloc(1, rdz_layout_stride(&in->layout));
    check(in, in->row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY);
    read_pixels(in);
    png_read_end(in->png, in->info);
    in->sink->bytes_read = in->file.position;
    read_resolution(in);
    in->sink->page.format = RIDGEZ_FORMAT_PNG;
    check(in, rdz_sink_end(in->sink));
}

ridgez_status rdz_png_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    decoder in = {.file = {.data = data, .size = size}, .sink = sink};
    in.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &in, on_error, on_warning);
    in.info = png_create_info_struct(in.png);
    if (in.info)
        decode(&in);
    else
        in.status = RIDGEZ_ERROR_MEMORY;
    png_destroy_read_struct(&in.png, &in.info, NULL);
    free(in.row);
    return in.status;
}
