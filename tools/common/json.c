/* Writes indented JSON. */
#include "tools/common/json.h"

#include "tools/common/message.h"

#include <inttypes.h>
#include <math.h>

static void put_quoted(FILE *stream, const char *text)
{
    fputc('"', stream);
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (!length || is_control(code))
            fprintf(stream, "\\u%04" PRIx32, length ? code : 0xfffd);
        else if (code == '"' || code == '\\')
            fprintf(stream, "\\%c", *text);
        else
            fwrite(text, 1, length, stream);
        text += length ? length : 1;
    }
    fputc('"', stream);
}

static void begin_value(json_writer *json, const char *key)
{
    if (json->depth)
        fprintf(json->stream, "%s\n%*s", json->has_members ? "," : "", 2 * json->depth, "");
    json->has_members = true;
    if (key) {
        put_quoted(json->stream, key);
        fputs(": ", json->stream);
    }
}

static void open_bracket(json_writer *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->stream);
    json->depth++;
    json->has_members = false;
}

static void close_bracket(json_writer *json, char bracket)
{
    json->depth--;
    if (json->has_members)
        fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    fprintf(json->stream, "%c%s", bracket, json->depth ? "" : "\n");
    json->has_members = true;
}

void json_begin_object(json_writer *json, const char *key)
{
    open_bracket(json, key, '{');
}

void json_end_object(json_writer *json)
{
    close_bracket(json, '}');
}

void json_begin_array(json_writer *json, const char *key)
{
    open_bracket(json, key, '[');
}

void json_end_array(json_writer *json)
{
    close_bracket(json, ']');
}

void json_null(json_writer *json, const char *key)
{
    begin_value(json, key);
    fputs("null", json->stream);
}

void json_string(json_writer *json, const char *key, const char *value)
{
    begin_value(json, key);
    if (value)
        put_quoted(json->stream, value);
    else
        fputs("null", json->stream);
}

void json_uint(json_writer *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    fprintf(json->stream, "%" PRIu64, value);
}

void json_real(json_writer *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        fprintf(json->stream, "%.10g", value);
    else
        fputs("null", json->stream);
}

void json_bool(json_writer *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->stream);
}

void json_checksum(json_writer *json, const char *key, bool present, uint32_t checksum)
{
    char digits[9];
    snprintf(digits, sizeof digits, "%08" PRIx32, checksum);
    json_string(json, key, present ? digits : NULL);
}

const char *content_name(ridgez_content content)
{
    if (content == RIDGEZ_CONTENT_FILE)
        return "file";
    return content == RIDGEZ_CONTENT_BYTES ? "bytes" : "image";
}

const char *kind_name(ridgez_kind kind)
{
    if (kind == RIDGEZ_KIND_GREY)
        return "grey";
    return kind == RIDGEZ_KIND_COLOUR ? "colour" : "bilevel";
}
