/* The text of a page: how a file's comments become entries of it, and how a writer walks through
 * the entries. ridgez_types.h describes the bytes, at ridgez_image.text. */
#ifndef RDZ_PAGE_TEXT_H
#define RDZ_PAGE_TEXT_H

#include "lib/image/page_sink.h"

#define RDZ_COMMENT_KEYWORD "Comment"
#define RDZ_DESCRIPTION_KEYWORD "Description"

/* Adds a comment of a WSQ or JPEG file to the page's text. NIST's form of comment also sets the
 * page's resolution. */
ridgez_status rdz_take_comment(rdz_sink *sink, const uint8_t *comment, size_t size);

typedef struct {
    const char *keyword;
    const char *value;
    bool latin1; /* its file declared it Latin-1, though it looks like UTF-8 */
    size_t end;  /* the offset of the next entry */
} rdz_text_entry;

/* Moves to the next entry, or from a zeroed entry to the first. False after the last. */
bool rdz_text_next(const ridgez_buffer *text, rdz_text_entry *entry);

/* Whether a format without keywords must write the keyword before the value. Only comments and
 * descriptions are understood without one. */
bool rdz_text_needs_keyword(const rdz_text_entry *entry);

/* Whether the string is UTF-8 and not just ASCII. */
bool rdz_has_utf8(const char *text);

#endif
