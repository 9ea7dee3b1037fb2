/* Reads PBM, PGM and PPM, plain and raw, and PAM. Images that follow one another are pages. */
#include "lib/image/formats.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const uint8_t *at, *end;
    rdz_sink *sink;
    ridgez_status status; /* the first failure */
} parser;

static bool is_space(uint8_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_digit(uint8_t c)
{
    return c >= '0' && c <= '9';
}

static bool looks_at(const parser *in, const char *text)
{
    return (size_t)(in->end - in->at) >= strlen(text) && memcmp(in->at, text, strlen(text)) == 0;
}

static void damaged(parser *in, const char *cause)
{
    if (!in->status)
        in->status = rdz_fail(in->sink->remark, RIDGEZ_ERROR_DAMAGED, "damaged PNM: %s", cause);
}

/* Stops before the end of the line. Without a sink the comment is only passed over. */
static void read_comment(parser *in)
{
    in->at += looks_at(in, "# ") ? 2 : 1;
    const uint8_t *start = in->at;
    while (in->at < in->end && *in->at != '\n' && *in->at != '\r')
        in->at++;
    if (in->sink && !in->status)
        in->status = rdz_sink_text(in->sink, in->sink->text.size ? NULL : "Comment",
                                   (const char *)start, (size_t)(in->at - start));
}

/* Editors add a byte order mark, and DOS a ^Z. */
static void skip_filler(parser *in)
{
    while (in->at < in->end) {
        if (*in->at == '#')
            read_comment(in);
        else if (is_space(*in->at) || *in->at == 0x1a)
            in->at++;
        else if (*in->at == 0xef && looks_at(in, "\xef\xbb\xbf"))
            in->at += 3;
        else
            break;
    }
}

static bool at_magic(const parser *in)
{
    return in->end - in->at > 2 && in->at[0] == 'P' && in->at[1] >= '1' && in->at[1] <= '7' &&
           (is_space(in->at[2]) || in->at[2] == '#');
}

static ridgez_format format_at_magic(const parser *in)
{
    static const ridgez_format formats[] = {RIDGEZ_FORMAT_PLAIN_PBM, RIDGEZ_FORMAT_PLAIN_PGM,
                                            RIDGEZ_FORMAT_PLAIN_PPM, RIDGEZ_FORMAT_PBM,
                                            RIDGEZ_FORMAT_PGM,       RIDGEZ_FORMAT_PPM,
                                            RIDGEZ_FORMAT_PAM};
    return at_magic(in) ? formats[in->at[1] - '1'] : RIDGEZ_FORMAT_UNKNOWN;
}

ridgez_format rdz_pnm_detect(const uint8_t *data, size_t size)
{
    parser in = {.at = data, .end = data + size};
    skip_filler(&in);
    return format_at_magic(&in);
}

/* Saturates. */
static uint32_t read_number(parser *in, bool one_digit)
{
    skip_filler(in);
    if (in->at == in->end || !is_digit(*in->at)) {
        damaged(in, in->at == in->end ? "the file is truncated" : "a number is expected");
        return 0;
    }
    uint64_t value = 0;
    do {
        value = value * 10 + (uint64_t)(*in->at++ - '0');
        value = value < UINT32_MAX ? value : UINT32_MAX;
    } while (!one_digit && in->at < in->end && is_digit(*in->at));
    return (uint32_t)value;
}

static bool raster_fits(const parser *in, const uint8_t *start, uint64_t size)
{
    if ((uint64_t)(in->end - start) < size)
        return false;
    parser rest = {.at = start + size, .end = in->end};
    while (rest.at < rest.end && is_space(*rest.at))
        rest.at++;
    return rest.at == rest.end || at_magic(&rest);
}

/* One blank ends a raw header, and the raster may begin with more. Yet some programs end the
 * header with CRLF, blanks or a comment, which shows in the first line or in the file's length. */
static void find_raster(parser *in, uint64_t size, bool crlf)
{
    parser line = {.at = in->at, .end = in->end};
    while (looks_at(&line, " ") || looks_at(&line, "\t"))
        line.at++;
    const uint8_t *comment = looks_at(&line, "#") ? line.at : NULL;
    if (comment)
        read_comment(&line);
    line.at += looks_at(&line, "\r\n");
    bool whole_line = looks_at(&line, "\n") && (uint64_t)(in->end - line.at) > size;
    if (whole_line && (crlf || comment == in->at || !raster_fits(in, in->at + 1, size))) {
        if (comment) {
            in->at = comment;
            read_comment(in);
        }
        in->at = line.at;
    }
    if (in->at < in->end && !is_space(*in->at++))
        damaged(in, "no blank follows the header");
}

static void check_sample(parser *in, uint32_t sample)
{
    if (sample > in->sink->layout.maxval)
        damaged(in, "a value is above the image's maximum");
}

static void read_raw_raster(parser *in, const rdz_layout *layout)
{
    size_t stride = rdz_layout_stride(layout), step = layout->depth / 8;
    bool may_exceed = layout->maxval < (1U << layout->depth) - 1;
    for (uint32_t y = 0; y < layout->height && !in->status; y++, in->at += stride) {
        for (size_t i = 0; may_exceed && i < stride; i += step)
            check_sample(in, step == 1 ? in->at[i] : (uint32_t)in->at[i] << 8 | in->at[i + 1]);
        if (!in->status)
            in->status = rdz_sink_row(in->sink, in->at, y);
    }
}

static void read_plain_raster(parser *in, const rdz_layout *layout)
{
    size_t stride = rdz_layout_stride(layout);
    uint8_t *row = malloc(stride);
    if (!row)
        in->status = RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; row && y < layout->height && !in->status; y++) {
        for (size_t i = 0; i < stride && !in->status; i += 2) {
            uint32_t sample = read_number(in, layout->zero_is_white);
            check_sample(in, sample);
            row[i] = (uint8_t)(sample >> 8);
            row[i + 1] = (uint8_t)sample;
        }
        if (!in->status)
            in->status = rdz_sink_row(in->sink, row, y);
    }
    free(row);
}

static bool take_word(parser *in, const char *word)
{
    bool found = looks_at(in, word);
    in->at += found ? strlen(word) : 0;
    return found;
}

/* Whether the rest of the line has "_ALPHA". */
static bool read_tuple_type(parser *in)
{
    bool alpha = false;
    for (; in->at < in->end && *in->at != '\n' && *in->at != '\r'; in->at++)
        alpha = alpha || looks_at(in, "_ALPHA");
    return alpha;
}

/* Returns the maximum value. */
static uint32_t read_pam_header(parser *in, rdz_layout *layout)
{
    uint32_t maxval = 0;
    bool alpha = false, rgb = false;
    for (skip_filler(in); !in->status && !take_word(in, "ENDHDR"); skip_filler(in)) {
        if (take_word(in, "WIDTH")) {
            layout->width = read_number(in, false);
        } else if (take_word(in, "HEIGHT")) {
            layout->height = read_number(in, false);
        } else if (take_word(in, "DEPTH")) {
            layout->channels = read_number(in, false);
        } else if (take_word(in, "MAXVAL")) {
            maxval = read_number(in, false);
        } else if (take_word(in, "TUPLTYPE")) {
            while (take_word(in, " ") || take_word(in, "\t"))
                continue;
            rgb = looks_at(in, "RGB");
            alpha = read_tuple_type(in);
        } else {
            damaged(in,
                    in->at == in->end ? "the file is truncated" : "its header has an unknown line");
        }
    }
    /* Planes of any other kind may be images of their own, or inks. */
    if (!in->status && layout->channels != 1 && layout->channels != (rgb ? 3U : 1U) + alpha)
        in->status = rdz_fail(in->sink->remark, RIDGEZ_ERROR_UNSUPPORTED,
                              "a PAM of %u planes that are not grey, RGB or alpha, which ridgez "
                              "does not read; part them with pamchannel",
                              layout->channels);
    return maxval;
}

static void read_page(parser *in)
{
    ridgez_format format = format_at_magic(in);
    int kind = in->at[1] - '1';
    in->at += 2;
    bool pam = format == RIDGEZ_FORMAT_PAM;
    bool plain = kind < 3, bits = !pam && kind % 3 == 0, crlf = looks_at(in, "\r\n");
    rdz_layout layout = {.channels = kind % 3 == 2 ? 3 : 1, .zero_is_white = bits};
    uint32_t maxval = 1;
    if (pam) {
        maxval = read_pam_header(in, &layout);
    } else {
        layout.width = read_number(in, false);
        layout.height = read_number(in, false);
        maxval = bits ? 1 : read_number(in, false);
    }
    if (maxval == 0 || maxval > UINT16_MAX)
        damaged(in, "the maximum value is not from 1 to 65535");
    layout.maxval = (uint16_t)maxval;
    layout.depth = bits ? 1 : 8;
    if (plain || maxval > 255)
        layout.depth = 16;
    if (in->status || (in->status = rdz_sink_check_size(in->sink, layout.width, layout.height)))
        return;
    uint64_t least_size = (uint64_t)rdz_layout_stride(&layout) * layout.height / (plain ? 2 : 1);
    if (!plain)
        find_raster(in, least_size, crlf);
    if (least_size > (uint64_t)(in->end - in->at))
        damaged(in, "the file is truncated");
    if (in->status || (in->status = rdz_sink_begin(in->sink, &layout)))
        return;
    in->sink->page.format = format;
    (plain ? read_plain_raster : read_raw_raster)(in, &layout);
}

ridgez_status rdz_pnm_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    parser in = {data, data + size, sink, RIDGEZ_OK};
    skip_filler(&in);
    const uint8_t *page = in.at;
    while (!in.status && at_magic(&in)) {
        page = in.at;
        read_page(&in);
        skip_filler(&in);
        /* Bytes that begin no file show that this page's size is wrong, so it must not be kept. */
        if (!in.status && in.at < in.end && !ridgez_format_detect(in.at, (size_t)(in.end - in.at)))
            damaged(&in, "more data follows than the header's size holds");
        if (!in.status)
            in.status = rdz_sink_end(sink);
    }
    /* A page that was cut short has taken the next one's bytes, so the search for that one starts
     * just inside the page that failed. */
    sink->bytes_read = (size_t)(in.status ? page + 1 - data : in.at - data);
    return in.status;
}
