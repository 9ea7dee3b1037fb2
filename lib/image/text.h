/* The entries of a page's text. */
#ifndef RDZ_IMAGE_TEXT_H
#define RDZ_IMAGE_TEXT_H

#include <ridgez_types.h>

#include <stdbool.h>

/* Starts zeroed. */
typedef struct {
    const char *keyword, *value;
    bool latin1; /* by its file's word, though it looks like UTF-8 */
    size_t end;
} rdz_text_entry;

bool rdz_text_next(const ridgez_buffer *text, rdz_text_entry *entry);
/* Whether it is UTF-8 and not just ASCII. */
bool rdz_has_utf8(const char *text);
/* Whether it is a comment or a description, which needs no keyword to be understood. */
bool rdz_text_is_free(const rdz_text_entry *entry);

#endif
