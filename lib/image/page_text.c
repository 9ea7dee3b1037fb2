/* Turns comments into a page's text, and walks through that text. */
#include "lib/image/page_text.h"

#include "lib/image/parsing.h"

#include <string.h>

/* NIST's programs write a comment that starts with this, and has one field on each line: a name, a
 * space and a value. */
#define NIST_COMMENT "NIST_COM"

/* These fields describe how the file is coded, and would be false in any other file. The others
 * describe the subject or the print's origin, and are kept as text. */
static const char *const coding_fields[] = {
    NIST_COMMENT,  "PIX_WIDTH",     "PIX_HEIGHT",     "PIX_DEPTH",  "PPI",
    "LOSSY",       "COLORSPACE",    "NUM_COMPONENTS", "HV_FACTORS", "INTERLEAVE",
    "COMPRESSION", "JPEGB_QUALITY", "JPEGL_PREDICT",  "WSQ_BITRATE"};

static bool describes_coding(rdz_text_span field)
{
    rdz_text_span name = rdz_take_until(&field, ' ');
    for (size_t i = 0; i < RDZ_COUNT(coding_fields); i++)
        if (rdz_span_size(name) == strlen(coding_fields[i]) &&
            rdz_starts_with(name, coding_fields[i]))
            return true;
    return false;
}

/* An unknown resolution is written as -1, which reads as 0 here. */
static void read_ppi(rdz_text_span field, ridgez_resolution *resolution)
{
    if (!rdz_take_text(&field, "PPI "))
        return;
    uint32_t ppi = rdz_take_decimal(&field);
    if (ppi && ppi <= UINT16_MAX)
        *resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
}

static ridgez_status read_nist_fields(rdz_sink *sink, rdz_text_span comment)
{
    const char *keyword = RDZ_COMMENT_KEYWORD;
    ridgez_status status = RIDGEZ_OK;
    while (comment.at < comment.end && !status) {
        if (rdz_take_byte(&comment, '\r') || rdz_take_byte(&comment, '\n'))
            continue;
        rdz_text_span field = rdz_take_line(&comment);
        read_ppi(field, &sink->page.resolution);
        if (describes_coding(field))
            continue;
        status = rdz_sink_text(sink, keyword, (const char *)field.at, rdz_span_size(field));
        keyword = NULL; /* the other fields are further lines of the same entry */
    }
    return status;
}

ridgez_status rdz_take_comment(rdz_sink *sink, const uint8_t *comment, size_t size)
{
    size_t length = strnlen((const char *)comment, size);
    if (!length)
        return RIDGEZ_OK;
    rdz_text_span text = {comment, comment + length};
    if (rdz_starts_with(text, NIST_COMMENT))
        return read_nist_fields(sink, text);
    return rdz_sink_text(sink, RDZ_COMMENT_KEYWORD, (const char *)comment, length);
}

/* NULL if no whole string, with its NUL, begins at the position. */
static const char *next_string(const ridgez_buffer *text, size_t *position)
{
    if (*position >= text->size)
        return NULL;
    const char *string = (const char *)text->data + *position;
    *position += strnlen(string, text->size - *position) + 1;
    return *position <= text->size ? string : NULL;
}

bool rdz_text_next(const ridgez_buffer *text, rdz_text_entry *entry)
{
    entry->keyword = next_string(text, &entry->end);
    entry->value = next_string(text, &entry->end);
    if (!entry->keyword || !entry->value)
        return false;
    entry->latin1 = entry->keyword[0] == '\t';
    if (entry->latin1)
        entry->keyword++;
    return true;
}

bool rdz_text_needs_keyword(const rdz_text_entry *entry)
{
    return strcmp(entry->keyword, RDZ_COMMENT_KEYWORD) != 0 &&
           strcmp(entry->keyword, RDZ_DESCRIPTION_KEYWORD) != 0;
}

/* The bytes of the UTF-8 character that begins with this byte, or 0 if none does. */
static unsigned utf8_size(uint8_t first)
{
    if (first < 0x80)
        return 1;
    if (first < 0xc2 || first > 0xf4)
        return 0;
    if (first < 0xe0)
        return 2;
    return first < 0xf0 ? 3 : 4;
}

bool rdz_has_utf8(const char *text)
{
    bool beyond_ascii = false;
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        unsigned size = utf8_size(*at);
        if (!size)
            return false;
        for (unsigned i = 1; i < size; i++)
            if ((at[i] & 0xc0) != 0x80) /* each later byte is 10xxxxxx */
                return false;
        beyond_ascii |= size > 1;
        at += size;
    }
    return beyond_ascii;
}
