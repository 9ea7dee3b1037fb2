/* Reads PNG through libpng. */
#include "lib/base/deflate.h"
#include "lib/image/formats.h"
#include "lib/image/text.h"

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
    uint8_t *row;
    rdz_colour palette[PNG_MAX_PALETTE_LENGTH];
    int palette_size;
    ridgez_status status;
} decoder;

/* Stops for this status, or for one that a warning has left. */
static void check(decoder *in, ridgez_status status)
{
    if (!in->status)
        in->status = status;
    if (in->status)
        png_longjmp(in->png, 1);
}

static void note_damage(decoder *in, const char *message)
{
    in->status = rdz_fail(in->sink->remark, RIDGEZ_ERROR_DAMAGED, "damaged PNG: %s", message);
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
 * read late, is wrong. It expects this to return, and may hold memory until then. */
static void on_warning(png_structp png, const char *message)
{
    decoder *in = png_get_error_ptr(png);
    const ridgez_monitor *monitor = in->sink->remark->monitor;
    if (errno == ENOMEM || is_about(message, "IDAT:") ||
        (is_about(message, "tRNS:") && !strstr(message, "alpha channel")))
        note_damage(in, message);
    else if (is_about(message, "tEXt") || is_about(message, "zTXt") || is_about(message, "iTXt"))
        rdz_report(monitor, RIDGEZ_OK, "damaged text is not read (%s)", message);
    else if (is_about(message, "pHYs"))
        rdz_report(monitor, RIDGEZ_OK, "a damaged resolution is not read (%s)", message);
    else if (strstr(message, "CRC error"))
        rdz_report(monitor, RIDGEZ_OK, "a chunk that holds no pixels is damaged (%s)", message);
}

/* See ridgez_image.text for what the tabs mean. Whether it fits. */
static bool spell_keyword(const png_text *text, char *keyword, size_t size)
{
    if (text->lang && text->lang_key && (*text->lang || *text->lang_key))
        return snprintf(keyword, size, "%s\t%s\t%s", text->key, text->lang, text->lang_key) <
               (int)size;
    bool latin1 = text->compression < PNG_ITXT_COMPRESSION_NONE && rdz_has_utf8(text->text);
    return snprintf(keyword, size, "%s%s", latin1 ? "\t" : "", text->key) < (int)size;
}

static void take_text(decoder *in)
{
    png_textp texts = NULL;
    int count = png_get_text(in->png, in->info, &texts, NULL);
    for (int i = 0; i < count; i++) {
        char keyword[1024];
        if (!spell_keyword(&texts[i], keyword, sizeof keyword))
            rdz_report(in->sink->remark->monitor, RIDGEZ_OK, "a translated keyword is cut short");
        check(in, rdz_sink_text(in->sink, keyword, texts[i].text, strlen(texts[i].text)));
    }
    png_free_data(in->png, in->info, PNG_FREE_TEXT, -1);
}

static void on_read(png_structp png, png_bytep bytes, size_t count)
{
    decoder *in = png_get_io_ptr(png);
    check(in, RIDGEZ_OK);
    /* Between chunks, so that the limit on text holds before more of it is inflated. */
    if (png_get_io_state(png) & PNG_IO_CHUNK_HDR)
        take_text(in);
    const uint8_t *data = rdz_get_bytes(&in->file, count);
    if (!data)
        png_error(png, "the file is truncated");
    memcpy(bytes, data, count);
}

static void refuse_frames(decoder *in)
{
    check(in, rdz_fail(in->sink->remark, RIDGEZ_ERROR_UNSUPPORTED,
                       "an animated PNG of several images, which ridgez does not read; "
                       "save them as the pages of a TIFF, or one to a file"));
}

static int on_unknown_chunk(png_structp png, png_unknown_chunkp chunk)
{
    if (!memcmp(chunk->name, "fdAT", 4) ||
        (!memcmp(chunk->name, "acTL", 4) && chunk->size >= 4 && png_get_uint_32(chunk->data) > 1))
        refuse_frames(png_get_io_ptr(png));
    bool ancillary = chunk->name[0] & 0x20;
    return ancillary ? 1 : -1;
}

/* libpng would expand an index beyond the palette to black, and say nothing. */
static void read_palette(decoder *in)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int alpha_count = 0;
    png_get_PLTE(in->png, in->info, &colours, &in->palette_size);
    png_get_tRNS(in->png, in->info, &alphas, &alpha_count, NULL);
    for (int i = 0; i < in->palette_size; i++)
        in->palette[i] = rdz_rgba(colours[i].red, colours[i].green, colours[i].blue,
                                  i < alpha_count ? alphas[i] : 255);
}

static rdz_layout read_header(decoder *in)
{
    png_structp png = in->png;
    png_set_read_fn(png, in, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_cache_max(png, 0);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_WARN_DISCARD);
    png_set_read_user_chunk_fn(png, NULL, on_unknown_chunk);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER,
                                (png_const_bytep) "acTL\0fdAT\0iCCP\0sPLT", 4);
    png_read_info(png, in->info);
    rdz_layout layout = {.width = png_get_image_width(png, in->info),
                         .height = png_get_image_height(png, in->info)};
    check(in, rdz_sink_check_size(in->sink, layout.width, layout.height));
    if ((uint64_t)png_get_rowbytes(png, in->info) * layout.height / RDZ_DEFLATE_MAX_RATIO >
        in->file.size)
        png_error(png, "the file is too short for the size that it declares");
    if (png_get_color_type(png, in->info) == PNG_COLOR_TYPE_PALETTE) {
        read_palette(in);
        layout.palette = in->palette;
    } else if (png_get_valid(png, in->info, PNG_INFO_tRNS)) {
        png_set_expand(png);
    }
    png_read_update_info(png, in->info);
    layout.depth = png_get_bit_depth(png, in->info);
    layout.channels = png_get_channels(png, in->info);
    layout.maxval = layout.palette ? 255 : (uint16_t)((1U << layout.depth) - 1);
    return layout;
}

static void read_pass(decoder *in, uint32_t x, uint32_t x_step, uint32_t y, uint32_t y_step)
{
    const rdz_layout *layout = &in->sink->layout;
    for (; x < layout->width && y < layout->height; y += y_step) {
        png_read_row(in->png, in->row, NULL);
        for (size_t i = 0; layout->palette && x + i * x_step < layout->width; i++)
            if (rdz_sample_at(in->row, i, layout->depth) >= (unsigned)in->palette_size)
                png_error(in->png, "a pixel's colour is not in the palette");
        check(in, rdz_sink_span(in->sink, in->row, y, x, x_step, layout->width));
    }
}

static void read_resolution(const decoder *in)
{
    png_uint_32 x = 0, y = 0;
    int unit = 0;
    if (png_get_pHYs(in->png, in->info, &x, &y, &unit) && x && y)
        in->sink->page.resolution = (ridgez_resolution){
            unit == PNG_RESOLUTION_METER ? RIDGEZ_UNIT_METRE : RIDGEZ_UNIT_ASPECT, {x, 1}, {y, 1}};
}

static void decode(decoder *in)
{
    if (setjmp(png_jmpbuf(in->png)))
        return;
    rdz_layout layout = read_header(in);
    check(in, rdz_sink_begin(in->sink, &layout));
    in->row = calloc(1, rdz_layout_stride(&layout));
    check(in, in->row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY);
    if (png_get_interlace_type(in->png, in->info) == PNG_INTERLACE_NONE)
        read_pass(in, 0, 1, 0, 1);
    else
        for (unsigned pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
            read_pass(in, PNG_PASS_START_COL(pass), 1U << PNG_PASS_COL_SHIFT(pass),
                      PNG_PASS_START_ROW(pass), 1U << PNG_PASS_ROW_SHIFT(pass));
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
