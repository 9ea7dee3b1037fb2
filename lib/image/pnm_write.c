/* Writes PBM, PGM and PPM, plain and raw. */
#include "lib/image/formats.h"
#include "lib/image/text.h"

#include <stdio.h>

enum {
    LINE_LENGTH = 70 /* the most that plain files may have */
};

/* Returns the characters written. */
static size_t put_number(rdz_writer *file, unsigned value)
{
    char digits[16];
    size_t length = (size_t)snprintf(digits, sizeof digits, "%u", value);
    rdz_put_bytes(file, digits, length);
    return length;
}

static void put_comment(rdz_writer *file, const char *text)
{
    for (; *text; text++) {
        if (*text == '\n' || (*text == '\r' && text[1] != '\n'))
            rdz_put_bytes(file, "\n# ", 3);
        else if (*text != '\r')
            rdz_put_bytes(file, text, 1);
    }
}

static void put_header(rdz_writer *file, char magic, const ridgez_image *page, uint16_t maxval)
{
    rdz_put_bytes(file, (char[]){'P', magic, '\n'}, 3);
    for (rdz_text_entry entry = {0}; rdz_text_next(&page->text, &entry);) {
        rdz_put_bytes(file, "# ", 2);
        if (!rdz_text_is_free(&entry)) {
            put_comment(file, entry.keyword);
            put_comment(file, ": ");
        }
        put_comment(file, entry.value);
        rdz_put_uint(file, '\n', 1);
    }
    put_number(file, page->bitmap.width);
    rdz_put_uint(file, ' ', 1);
    put_number(file, page->bitmap.height);
    rdz_put_uint(file, '\n', 1);
    if (maxval) {
        put_number(file, maxval);
        rdz_put_uint(file, '\n', 1);
    }
}

static void put_plain_row(rdz_writer *file, const uint8_t *row, const rdz_layout *layout)
{
    size_t count = (size_t)layout->width * layout->channels, column = 0;
    for (size_t i = 0; i < count; i++) {
        column += put_number(file, rdz_sample_at(row, i, layout->depth)) + 1;
        if (i + 1 == count || column + sizeof "65535" > LINE_LENGTH)
            column = 0;
        rdz_put_uint(file, column ? ' ' : '\n', 1);
    }
}

static ridgez_status put_page(rdz_writer *file, const ridgez_image *page, char magic)
{
    bool bits = magic == '1' || magic == '4', colour = magic == '3' || magic == '6';
    const ridgez_palette *palette = &page->palette;
    if ((bits && palette->maxval) || !(colour || rdz_palette_is_grey(palette)) ||
        !rdz_palette_is_opaque(palette))
        return RIDGEZ_ERROR_UNSUPPORTED;
    uint16_t maxval = bits || palette->maxval ? palette->maxval : 255;
    rdz_source source;
    ridgez_status status = rdz_source_open(&source, page, maxval, colour ? 3 : 1);
    if (status)
        return status;
    put_header(file, magic, page, maxval);
    for (uint32_t y = 0; y < page->bitmap.height; y++) {
        if (magic <= '3')
            put_plain_row(file, rdz_source_row(&source, y), &source.layout);
        else
            rdz_put_bytes(file, rdz_source_row(&source, y), rdz_layout_stride(&source.layout));
    }
    rdz_source_close(&source);
    return RIDGEZ_OK;
}

ridgez_status rdz_pnm_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                            rdz_remark *remark)
{
    static const char magics[] = {[RIDGEZ_FORMAT_PLAIN_PBM] = '1', [RIDGEZ_FORMAT_PLAIN_PGM] = '2',
                                  [RIDGEZ_FORMAT_PLAIN_PPM] = '3', [RIDGEZ_FORMAT_PBM] = '4',
                                  [RIDGEZ_FORMAT_PGM] = '5',       [RIDGEZ_FORMAT_PPM] = '6'};
    (void)remark;
    ridgez_status status = RIDGEZ_OK;
    for (; image && !status; image = image->next)
        status = put_page(file, image, magics[format]);
    return status;
}
