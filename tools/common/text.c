/* Users' text, which may hold any bytes. */
#include "tools/common/message.h"

size_t utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    if (*code < 0xc0 || *code >= 0xf8)
        return 0;
    size_t length = 2 + (size_t)(*code >= 0xe0) + (size_t)(*code >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < lowest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

bool is_control(uint32_t code)
{
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

size_t print_character(FILE *stream, const char *text)
{
    uint32_t code;
    size_t length = utf8_decode(text, &code);
    if (length && !is_control(code)) {
        fwrite(text, 1, length, stream);
        return length;
    }
    fprintf(stream, "\\x%02x", (uint8_t)*text);
    return 1;
}

void print_safely(FILE *stream, const char *text)
{
    while (*text)
        text += print_character(stream, text);
}
