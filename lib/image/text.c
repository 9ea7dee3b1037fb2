/* The entries of a page's text. */
#include "lib/image/text.h"

#include <string.h>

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
    entry->keyword += entry->latin1;
    return true;
}

bool rdz_has_utf8(const char *text)
{
    bool found = false;
    for (const uint8_t *c = (const uint8_t *)text; *c; c++) {
        if (*c < 0x80)
            continue;
        if (*c < 0xc2 || *c > 0xf4)
            return false;
        for (int rest = 1 + (*c >= 0xe0) + (*c >= 0xf0); rest > 0; rest--)
            if ((*++c & 0xc0) != 0x80)
                return false;
        found = true;
    }
    return found;
}

bool rdz_text_is_free(const rdz_text_entry *entry)
{
    return strcmp(entry->keyword, "Comment") == 0 || strcmp(entry->keyword, "Description") == 0;
}
