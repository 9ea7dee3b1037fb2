/* Writes the pages of an image as PNM or PAM, one after another. Their text becomes comments. */
#include "lib/image/page_text.h"
#include "lib/image/pnm/pnm.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_LINE_LENGTH = 70 /* in a plain file */
};

static void put_text(rdz_writer *file, const char *text)
{
    rdz_put_bytes(file, text, strlen(text));
}

/* Returns the number of digits. */
static size_t put_number(rdz_writer *file, unsigned value)
{
    char digits[16];
    size_t length = (size_t)snprintf(digits, sizeof digits, "%u", value);
    rdz_put_bytes(file, digits, length);
    return length;
}

/* Each line break, be it LF, CR or CRLF, starts a new comment. */
static void put_comment_text(rdz_writer *file, const char *text)
{
    for (; *text; text++) {
        if (text[0] == '\r' && text[1] == '\n')
            continue;
        if (*text == '\n' || *text == '\r')
            put_text(file, "\n# ");
        else
            rdz_put_bytes(file, text, 1);
    }
}

static void put_comments(rdz_writer *file, const ridgez_buffer *text)
{
    for (rdz_text_entry entry = {0}; rdz_text_next(text, &entry);) {
        put_text(file, "# ");
        if (rdz_text_needs_keyword(&entry)) {
            put_comment_text(file, entry.keyword);
            put_text(file, ": ");
        }
        put_comment_text(file, entry.value);
        put_text(file, "\n");
    }
}

static const char *tuple_type(const rdz_layout *layout)
{
    static const char *const by_channels[] = {"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
    if (layout->channels == 1 && layout->maxval == 1)
        return "BLACKANDWHITE";
    return by_channels[layout->channels - 1];
}

static void put_header(rdz_writer *file, const rdz_pnm_variant *variant, const rdz_source *source)
{
    const char magic[] = {'P', variant->digit, '\n'};
    rdz_put_bytes(file, magic, sizeof magic);
    put_comments(file, &source->page->text);

    const rdz_layout *layout = &source->layout;
    char lines[128];
    if (variant->format == RIDGEZ_FORMAT_PAM)
        snprintf(lines, sizeof lines,
                 "WIDTH %u\nHEIGHT %u\nDEPTH %u\nMAXVAL %d\nTUPLTYPE %s\nENDHDR\n", layout->width,
                 layout->height, layout->channels, layout->maxval, tuple_type(layout));
    else if (variant->bits)
        snprintf(lines, sizeof lines, "%u %u\n", layout->width, layout->height);
    else
        snprintf(lines, sizeof lines, "%u %u\n%d\n", layout->width, layout->height, layout->maxval);
    put_text(file, lines);
}

/* A line ends with the row, or where the longest number might no longer fit. */
static void put_plain_row(rdz_writer *file, const uint8_t *row, const rdz_layout *layout)
{
    size_t count = (size_t)layout->width * layout->channels;
    size_t column = 0;
    for (size_t i = 0; i < count; i++) {
        column += put_number(file, rdz_sample_at(row, i, layout->depth)) + 1;
        bool ends_line = i + 1 == count || column + sizeof "65535" > MAX_LINE_LENGTH;
        rdz_put_uint(file, ends_line ? '\n' : ' ', 1);
        if (ends_line)
            column = 0;
    }
}

static ridgez_status open_source(rdz_source *source, const ridgez_image *page,
                                 const rdz_pnm_variant *variant, const rdz_messages *messages)
{
    rdz_needs needs = rdz_page_needs(page);
    if (variant->bits) {
        if (!needs.black_and_white)
            return RIDGEZ_ERROR_UNSUPPORTED;
        return rdz_source_open_ink_bits(source, page, messages);
    }
    unsigned channels = rdz_needed_channels(&needs);
    uint16_t maxval = needs.maxval;
    if (variant->format != RIDGEZ_FORMAT_PAM) {
        if (needs.alpha || channels > variant->channels)
            return RIDGEZ_ERROR_UNSUPPORTED;
        channels = variant->channels;
        if (needs.black_and_white)
            maxval = UINT8_MAX;
    }
    unsigned depth = maxval > UINT8_MAX ? 16 : 8;
    return rdz_source_open(source, page, channels, depth, maxval, messages);
}

static ridgez_status put_rows(rdz_writer *file, const rdz_pnm_variant *variant, rdz_source *source)
{
    for (uint32_t y = 0; y < source->layout.height; y++) {
        ridgez_status status = rdz_source_row(source, y);
        if (status)
            return status;
        if (variant->plain)
            put_plain_row(file, source->row, &source->layout);
        else
            rdz_put_bytes(file, source->row, rdz_layout_stride(&source->layout));
    }
    return RIDGEZ_OK;
}

static ridgez_status put_page(rdz_writer *file, const ridgez_image *page,
                              const rdz_pnm_variant *variant, const rdz_messages *messages)
{
    /* A tinted page is a grey print, so PGM takes its samples and does not refuse it. */
    const ridgez_image untinted = {.kind = page->kind, .raster = page->raster, .text = page->text};
    bool pgm = variant->format == RIDGEZ_FORMAT_PGM || variant->format == RIDGEZ_FORMAT_PLAIN_PGM;
    if (pgm && page->appearance.tints && !rdz_page_needs(page).alpha) {
        rdz_report(messages->monitor, RIDGEZ_OK,
                   "PGM cannot hold the tints of the palette; PNG, TIFF and BMP can");
        page = &untinted;
    }
    rdz_source source;
    ridgez_status status = open_source(&source, page, variant, messages);
    if (status)
        return status;
    put_header(file, variant, &source);
    status = put_rows(file, variant, &source);
    rdz_source_close(&source);
    return status;
}

ridgez_status rdz_pnm_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                            rdz_messages *messages)
{
    const rdz_pnm_variant *variant = rdz_pnm_variant_of(format);
    ridgez_status status = RIDGEZ_OK;
    for (const ridgez_image *page = image; page && !status; page = page->next)
        status = put_page(file, page, variant, messages);
    return status;
}
