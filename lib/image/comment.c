/* Reads the comments of WSQ and JPEG files.
 *
 * NIST's programs write a comment that starts with "NIST_COM" and has one field on each line: a
 * name, a space and a value. Some fields describe how this file is coded, and would be false in any
 * other file. The rest describe the subject or the print's origin, and are kept as text. */
#include "lib/base/integer.h"
#include "lib/image/formats.h"

#include <string.h>

#define NIST_COMMENT "NIST_COM"

static const char *const coding_fields[] = {
    NIST_COMMENT,  "PIX_WIDTH",     "PIX_HEIGHT",     "PIX_DEPTH",  "PPI",
    "LOSSY",       "COLORSPACE",    "NUM_COMPONENTS", "HV_FACTORS", "INTERLEAVE",
    "COMPRESSION", "JPEGB_QUALITY", "JPEGL_PREDICT",  "WSQ_BITRATE"};

typedef struct {
    const char *text;
    size_t length;
} line;

static bool has_name(line field, const char *name)
{
    size_t length = strlen(name);
    if (field.length < length || memcmp(field.text, name, length) != 0)
        return false;
    return field.length == length || field.text[length] == ' ';
}

static bool describes_coding(line field)
{
    for (size_t i = 0; i < RDZ_COUNT(coding_fields); i++)
        if (has_name(field, coding_fields[i]))
            return true;
    return false;
}

/* An unknown resolution is written as -1, which has no leading digit. */
static void read_ppi(line field, ridgez_resolution *resolution)
{
    uint32_t ppi = 0;
    for (size_t at = strlen("PPI "); at < field.length && ppi <= UINT16_MAX; at++) {
        if (field.text[at] < '0' || field.text[at] > '9')
            break;
        ppi = 10 * ppi + (uint32_t)(field.text[at] - '0');
    }
    if (ppi && ppi <= UINT16_MAX)
        *resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
}

static ridgez_status read_nist_fields(rdz_sink *sink, const char *text, size_t size)
{
    const char *keyword = "Comment";
    ridgez_status status = RIDGEZ_OK;
    for (size_t at = 0; at < size && !status;) {
        line field = {text + at, 0};
        while (at + field.length < size && !strchr("\r\n", field.text[field.length]))
            field.length++;
        at += field.length + 1;
        if (has_name(field, "PPI"))
            read_ppi(field, &sink->page.resolution);
        if (!field.length || describes_coding(field))
            continue;
        status = rdz_sink_text(sink, keyword, field.text, field.length);
        keyword = NULL; /* the other fields are further lines of the same comment */
    }
    return status;
}

ridgez_status rdz_take_comment(rdz_sink *sink, const uint8_t *comment, size_t size)
{
    const char *text = (const char *)comment;
    size = strnlen(text, size);
    if (size >= strlen(NIST_COMMENT) && memcmp(text, NIST_COMMENT, strlen(NIST_COMMENT)) == 0)
        return read_nist_fields(sink, text, size);
    return size ? rdz_sink_text(sink, "Comment", text, size) : RIDGEZ_OK;
}
