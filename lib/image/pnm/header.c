/* Parses the header of a PNM or PAM image, for the reader and for the codec that rebuilds the file.
 * It accepts what editors and careless programs add, beyond what Netpbm specifies. */
#include "lib/image/page_text.h"
#include "lib/image/pnm/pnm.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf" /* which editors put first */

enum {
    DOS_END_OF_FILE = 0x1a,
    MAGIC_SIZE = 2
};

/* In the order of their digits. */
static const rdz_pnm_variant variants[] = {
    {RIDGEZ_FORMAT_PLAIN_PBM, '1', .channels = 1, .plain = true, .bits = true},
    {RIDGEZ_FORMAT_PLAIN_PGM, '2', .channels = 1, .plain = true},
    {RIDGEZ_FORMAT_PLAIN_PPM, '3', .channels = 3, .plain = true},
    {RIDGEZ_FORMAT_PBM, '4', .channels = 1, .bits = true},
    {RIDGEZ_FORMAT_PGM, '5', .channels = 1},
    {RIDGEZ_FORMAT_PPM, '6', .channels = 3},
    {RIDGEZ_FORMAT_PAM, '7', .channels = 1},
};

const rdz_pnm_variant *rdz_pnm_variant_of(ridgez_format format)
{
    for (size_t i = 0; i < RDZ_COUNT(variants); i++)
        if (variants[i].format == format)
            return &variants[i];
    return NULL;
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* NULL unless a magic number begins here, and a blank or a comment follows it. */
static const rdz_pnm_variant *variant_at(rdz_text_span text)
{
    if (rdz_span_size(text) <= MAGIC_SIZE || text.at[0] != 'P')
        return NULL;
    uint8_t digit = text.at[1];
    uint8_t after = text.at[MAGIC_SIZE];
    if (digit < '1' || digit > '7' || (!is_space(after) && after != '#'))
        return NULL;
    return &variants[digit - '1'];
}

bool rdz_pnm_at_magic(rdz_text_span text)
{
    return variant_at(text) != NULL;
}

void rdz_pnm_damaged(rdz_pnm_parser *in, const char *cause)
{
    if (in->status)
        return;
    in->status = RIDGEZ_ERROR_DAMAGED;
    if (in->sink)
        rdz_fail(in->sink->messages, in->status, "damaged PNM: %s", cause);
}

static void fail_to_parse(rdz_pnm_parser *in, const char *cause)
{
    rdz_pnm_damaged(in, in->rest.at == in->rest.end ? "the file is truncated" : cause);
}

/* Starts at the '#', and stops before the end of the line. All the comments of a page become the
 * lines of one entry of its text. */
static void read_comment(rdz_pnm_parser *in)
{
    rdz_take_byte(&in->rest, '#');
    rdz_take_byte(&in->rest, ' ');
    rdz_text_span line = rdz_take_line(&in->rest);
    if (!in->sink || in->status)
        return;
    const char *keyword = in->sink->text.size ? NULL : RDZ_COMMENT_KEYWORD;
    in->status = rdz_sink_text(in->sink, keyword, (const char *)line.at, rdz_span_size(line));
}

void rdz_pnm_skip_filler(rdz_pnm_parser *in)
{
    while (in->rest.at < in->rest.end) {
        uint8_t byte = *in->rest.at;
        if (is_space(byte) || byte == DOS_END_OF_FILE)
            in->rest.at++;
        else if (byte == '#')
            read_comment(in);
        else if (byte != (uint8_t)BYTE_ORDER_MARK[0] || !rdz_take_text(&in->rest, BYTE_ORDER_MARK))
            break;
    }
}

static void skip_spaces_and_tabs(rdz_text_span *text)
{
    while (rdz_take_byte(text, ' ') || rdz_take_byte(text, '\t'))
        continue;
}

ridgez_format rdz_pnm_detect(const uint8_t *data, size_t size)
{
    rdz_pnm_parser in = {.rest = {data, data + size}};
    rdz_pnm_skip_filler(&in);
    const rdz_pnm_variant *variant = variant_at(in.rest);
    return variant ? variant->format : RIDGEZ_FORMAT_UNKNOWN;
}

uint32_t rdz_pnm_read_number(rdz_pnm_parser *in, bool one_digit)
{
    rdz_pnm_skip_filler(in);
    if (!rdz_starts_with_digit(in->rest)) {
        fail_to_parse(in, "a number is expected");
        return 0;
    }
    if (one_digit)
        return (uint32_t)(*in->rest.at++ - '0');
    return rdz_take_decimal(&in->rest);
}

/* The number of planes that the rest of a TUPLTYPE line announces. */
static unsigned read_tuple_type(rdz_pnm_parser *in)
{
    skip_spaces_and_tabs(&in->rest);
    rdz_text_span line = rdz_take_line(&in->rest);
    unsigned planes = rdz_starts_with(line, "RGB") ? 3 : 1;
    for (; line.at < line.end; line.at++)
        if (rdz_starts_with(line, "_ALPHA"))
            return planes + 1;
    return planes;
}

/* Reads the lines up to ENDHDR into the layout, and returns the maxval. */
static uint32_t read_pam_fields(rdz_pnm_parser *in, rdz_layout *layout)
{
    uint32_t maxval = 0;
    unsigned known_planes = 1;
    for (;;) {
        rdz_pnm_skip_filler(in);
        if (in->status || rdz_take_text(&in->rest, "ENDHDR"))
            break;
        if (rdz_take_text(&in->rest, "WIDTH"))
            layout->width = rdz_pnm_read_number(in, false);
        else if (rdz_take_text(&in->rest, "HEIGHT"))
            layout->height = rdz_pnm_read_number(in, false);
        else if (rdz_take_text(&in->rest, "DEPTH"))
            layout->channels = rdz_pnm_read_number(in, false);
        else if (rdz_take_text(&in->rest, "MAXVAL"))
            maxval = rdz_pnm_read_number(in, false);
        else if (rdz_take_text(&in->rest, "TUPLTYPE"))
            known_planes = read_tuple_type(in);
        else
            fail_to_parse(in, "its header has an unknown line");
    }
    /* Planes of any other kind may be images of their own, or inks. */
    if (!in->status && layout->channels != 1 && layout->channels != known_planes) {
        in->status = RIDGEZ_ERROR_UNSUPPORTED;
        if (in->sink)
            rdz_fail(in->sink->messages, in->status,
                     "a PAM of %u planes that are not grey, RGB or alpha, which ridgez does not "
                     "read; split them with pamchannel",
                     layout->channels);
    }
    return maxval;
}

static rdz_layout read_layout(rdz_pnm_parser *in, const rdz_pnm_variant *variant)
{
    rdz_layout layout = {.channels = variant->channels, .zero_is_white = variant->bits};
    uint32_t maxval = 1;
    if (variant->format == RIDGEZ_FORMAT_PAM) {
        maxval = read_pam_fields(in, &layout);
    } else {
        layout.width = rdz_pnm_read_number(in, false);
        layout.height = rdz_pnm_read_number(in, false);
        if (!variant->bits)
            maxval = rdz_pnm_read_number(in, false);
    }
    if (maxval == 0 || maxval > UINT16_MAX)
        rdz_pnm_damaged(in, "the maximum value is not from 1 to 65535");
    layout.maxval = (uint16_t)maxval;
    if (variant->bits)
        layout.depth = 1;
    else
        layout.depth = maxval > UINT8_MAX ? 16 : 8;
    return layout;
}

/* Whether a raster of this size, at the start of the text, is followed by nothing but blanks and
 * perhaps the next image. */
static bool raster_fits(rdz_text_span text, uint64_t size)
{
    if (rdz_span_size(text) < size)
        return false;
    text.at += size;
    while (text.at < text.end && is_space(*text.at))
        text.at++;
    return text.at == text.end || rdz_pnm_at_magic(text);
}

/* Whether the header goes on to the end of the line, where the rest begins with its last blank.
 *
 * By the specification, one blank ends a raw header, and any further ones are pixels. Yet some
 * programs end it with CRLF, more blanks or a comment. That is assumed if the header's first line
 * ended in CRLF, or if a comment touches the last number, or if the file's length fits no other
 * way. */
static bool header_fills_line(rdz_text_span rest, uint64_t raster_size, bool crlf)
{
    rdz_text_span line = rest;
    skip_spaces_and_tabs(&line);
    if (rdz_starts_with(line, "#"))
        rdz_take_line(&line);
    rdz_take_byte(&line, '\r');
    if (!rdz_take_byte(&line, '\n') || rdz_span_size(line) < raster_size)
        return false;
    rdz_text_span after_one_blank = {rest.at + 1, rest.end};
    return crlf || rdz_starts_with(rest, "#") || !raster_fits(after_one_blank, raster_size);
}

static void skip_to_raw_raster(rdz_pnm_parser *in, uint64_t raster_size, bool crlf)
{
    rdz_text_span *rest = &in->rest;
    if (header_fills_line(*rest, raster_size, crlf)) {
        skip_spaces_and_tabs(rest);
        if (rdz_starts_with(*rest, "#"))
            read_comment(in);
        rdz_take_byte(rest, '\r');
    }
    if (rest->at == rest->end)
        return;
    if (!is_space(*rest->at))
        rdz_pnm_damaged(in, "no blank follows the header");
    rest->at++;
}

bool rdz_pnm_read_header(rdz_pnm_parser *in, rdz_pnm_header *header)
{
    rdz_pnm_skip_filler(in);
    header->variant = variant_at(in->rest);
    if (!header->variant) {
        rdz_pnm_damaged(in, "a magic number is expected");
        return false;
    }
    in->rest.at += MAGIC_SIZE;
    bool crlf = rdz_starts_with(in->rest, "\r\n");
    header->layout = read_layout(in, header->variant);
    if (!in->status && in->sink)
        in->status = rdz_sink_check_size(in->sink, header->layout.width, header->layout.height);
    if (!in->status && !header->variant->plain)
        skip_to_raw_raster(in, rdz_layout_size(&header->layout), crlf);
    return !in->status;
}
