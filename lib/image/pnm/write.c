/* Writes PBM, PGM and PPM, plain and raw, and PAM. */
#include "lib/image/formats.h"
#include "lib/image/text.h"

#include <stdio.h>
#include <string.h>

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

static void put_header(rdz_writer *file, char magic, const ridgez_image *page,
                       const rdz_layout *layout)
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
    static const char *const tuples[] = {"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
    bool bits = layout->maxval == 1 && layout->channels == 1;
    char lines[128];
    if (magic == '7')
        snprintf(lines, sizeof lines,
                 "WIDTH %u\nHEIGHT %u\nDEPTH %u\nMAXVAL %d\nTUPLTYPE %s\nENDHDR\n", layout->width,
                 layout->height, layout->channels, layout->maxval,
                 bits ? "BLACKANDWHITE" : tuples[layout->channels - 1]);
    else if (layout->maxval)
        snprintf(lines, sizeof lines, "%u %u\n%d\n", layout->width, layout->height, layout->maxval);
    else
        snprintf(lines, sizeof lines, "%u %u\n", layout->width, layout->height);
    rdz_put_bytes(file, lines, strlen(lines));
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

static ridgez_status put_page(rdz_writer *file, const ridgez_image *page, char magic,
                              const rdz_remark *remark)
{
    rdz_needs needs = rdz_page_needs(page);
    bool bits = magic == '1' || magic == '4', colour = magic == '3' || magic == '6',
         pam = magic == '7';
    /* A tinted page is a grey print, so PGM takes its samples. */
    const ridgez_image untinted = {.kind = page->kind, .raster = page->raster, .text = page->text};
    if (page->appearance.tints && !needs.alpha && (magic == '2' || magic == '5')) {
        rdz_report(remark->monitor, RIDGEZ_OK,
                   "PGM cannot hold the tints of the palette; PNG, TIFF and BMP can");
        page = &untinted;
        needs = rdz_page_needs(page);
    }
    if (!pam && ((bits && !needs.black_and_white) || (needs.colour && !colour) || needs.alpha))
        return RIDGEZ_ERROR_UNSUPPORTED;
    uint16_t maxval = needs.black_and_white && !pam ? 255 : needs.maxval;
    rdz_source source;
    ridgez_status status =
        bits ? rdz_source_open(&source, page, 1, 1, 0, remark)
             : rdz_source_open(&source, page, colour ? 3 : rdz_needed_channels(&needs),
                               maxval > 255 ? 16 : 8, maxval, remark);
    if (status)
        return status;
    put_header(file, magic, page, &source.layout);
    for (uint32_t y = 0; y < needs.height && !(status = rdz_source_row(&source, y)); y++) {
        if (magic <= '3')
            put_plain_row(file, source.row, &source.layout);
        else
            rdz_put_bytes(file, source.row, rdz_layout_stride(&source.layout));
    }
    rdz_source_close(&source);
    return status;
}

ridgez_status rdz_pnm_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                            rdz_remark *remark)
{
    static const char magics[] = {[RIDGEZ_FORMAT_PLAIN_PBM] = '1', [RIDGEZ_FORMAT_PLAIN_PGM] = '2',
                                  [RIDGEZ_FORMAT_PLAIN_PPM] = '3', [RIDGEZ_FORMAT_PBM] = '4',
                                  [RIDGEZ_FORMAT_PGM] = '5',       [RIDGEZ_FORMAT_PPM] = '6',
                                  [RIDGEZ_FORMAT_PAM] = '7'};
    ridgez_status status = RIDGEZ_OK;
    for (; image && !status; image = image->next)
        status = put_page(file, image, magics[format], remark);
    return status;
}
