/* Steps of parsing that several formats share. */
#ifndef RDZ_IMAGE_PARSING_H
#define RDZ_IMAGE_PARSING_H

#include "lib/base/bytes.h"
#include "lib/base/integer.h"

#include <string.h>

/* The bytes that are left to parse. Each function named "take" moves past what it finds. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} rdz_text_span;

static inline size_t rdz_span_size(rdz_text_span span)
{
    return (size_t)(span.end - span.at);
}

static inline bool rdz_starts_with(rdz_text_span span, const char *text)
{
    return rdz_span_size(span) >= strlen(text) && memcmp(span.at, text, strlen(text)) == 0;
}

static inline bool rdz_starts_with_digit(rdz_text_span span)
{
    return span.at < span.end && *span.at >= '0' && *span.at <= '9';
}

static inline bool rdz_take_byte(rdz_text_span *span, uint8_t byte)
{
    if (span->at == span->end || *span->at != byte)
        return false;
    span->at++;
    return true;
}

static inline bool rdz_take_text(rdz_text_span *span, const char *text)
{
    if (!rdz_starts_with(*span, text))
        return false;
    span->at += strlen(text);
    return true;
}

/* Gives 0 if there is no digit, and UINT32_MAX if the number is larger than that. */
static inline uint32_t rdz_take_decimal(rdz_text_span *span)
{
    uint64_t value = 0;
    for (; rdz_starts_with_digit(*span); span->at++) {
        value = 10 * value + (uint64_t)(*span->at - '0');
        if (value > UINT32_MAX)
            value = UINT32_MAX;
    }
    return (uint32_t)value;
}

/* Returns the bytes before the separator, and moves past the separator too. */
static inline rdz_text_span rdz_take_until(rdz_text_span *span, uint8_t separator)
{
    const uint8_t *start = span->at;
    while (span->at < span->end && *span->at != separator)
        span->at++;
    rdz_text_span part = {start, span->at};
    rdz_take_byte(span, separator);
    return part;
}

/* Returns the rest of the line, and stops before the CR or LF that ends it. */
static inline rdz_text_span rdz_take_line(rdz_text_span *span)
{
    const uint8_t *start = span->at;
    while (span->at < span->end && *span->at != '\n' && *span->at != '\r')
        span->at++;
    return (rdz_text_span){start, span->at};
}

/* Reads a segment that begins with its length, which counts its own `length_size` bytes. Returns a
 * reader of the content, which is empty and has failed if the segment overruns the file. */
static inline rdz_reader rdz_get_segment(rdz_reader *file, unsigned length_size)
{
    uint64_t size = rdz_get_uint(file, length_size) - length_size;
    const uint8_t *data = rdz_get_bytes(file, size);
    if (!data)
        return (rdz_reader){.failed = true};
    return (rdz_reader){.data = data, .size = (size_t)size};
}

/* JFIF and both kinds of biometric record number the units alike: 0 for an aspect ratio, 1 for
 * inches and 2 for centimetres. The result is unknown if the numbers make no resolution. */
static inline ridgez_resolution rdz_numbered_resolution(uint64_t unit, uint32_t x, uint32_t y)
{
    static const ridgez_unit units[] = {RIDGEZ_UNIT_ASPECT, RIDGEZ_UNIT_INCH,
                                        RIDGEZ_UNIT_CENTIMETRE};
    if (unit >= RDZ_COUNT(units) || !x || !y)
        return (ridgez_resolution){0};
    return (ridgez_resolution){units[unit], {x, 1}, {y, 1}};
}

#endif
