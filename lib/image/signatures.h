/* Tells a file's format from its first bytes. Most callers want the public ridgez_format_detect. */
#ifndef RDZ_SIGNATURES_H
#define RDZ_SIGNATURES_H

#include <ridgez_image.h>

/* Like ridgez_format_detect, but it does not know PNM. Use it to search amid other data, where
 * PNM's signature of two letters would often occur by chance. */
ridgez_format rdz_detect_except_pnm(const uint8_t *data, size_t size);

/* For a file in none of the formats: a message that says what it is, and what to do with it. */
const char *rdz_describe_foreign(const uint8_t *data, size_t size);

#endif
