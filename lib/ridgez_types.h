/* The statuses and images of libridgez. Programs include ridgez.h, which includes this. */
#ifndef RIDGEZ_TYPES_H
#define RIDGEZ_TYPES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RIDGEZ_MAX_SIDE 65535
#define RIDGEZ_DEFAULT_MAX_PIXELS (UINT64_C(256) << 20)
#define RIDGEZ_MAX_TEXT (1 << 20) /* bytes on a page; all pages may have 16 times as many */

typedef enum {
    RIDGEZ_OK = 0,
    RIDGEZ_ERROR_MEMORY,
    RIDGEZ_ERROR_ARGUMENT,
    RIDGEZ_ERROR_IO,          /* errno holds the cause */
    RIDGEZ_ERROR_FORMAT,      /* not the kind of file that was expected */
    RIDGEZ_ERROR_DAMAGED,     /* truncated or corrupt */
    RIDGEZ_ERROR_UNSUPPORTED, /* a newer version, or a feature that this build lacks */
    RIDGEZ_ERROR_LIMIT,
    RIDGEZ_ERROR_NOT_BILEVEL,
    RIDGEZ_ERROR_NEED_MODEL,
    RIDGEZ_ERROR_WRONG_MODEL,
    RIDGEZ_ERROR_NEED_REFERENCE,
    RIDGEZ_ERROR_WRONG_REFERENCE,
    RIDGEZ_ERROR_CPU, /* RIDGEZ_CPU names kernels that cannot run here */
    RIDGEZ_ERROR_NOT_FOUND
} ridgez_status;

/* A phrase for the status, in static storage. */
const char *ridgez_status_text(ridgez_status status);

/* Rows of (width + 7) / 8 bytes as in a raw PBM: the leftmost pixel is the high bit, and 1 is
 * ink. The library ignores the bits that pad a row, and writes them as 0. */
typedef struct {
    uint32_t width, height;
    uint8_t *bits;
} ridgez_bitmap;

/* Red, green, blue and alpha of the two pixel values, each from 0 to maxval.
 * A maxval of 0 stands for black ink on white paper. */
typedef struct {
    uint16_t maxval;
    uint16_t paper[4], ink[4];
} ridgez_palette;

typedef enum {
    RIDGEZ_UNIT_UNKNOWN = 0, /* no resolution */
    RIDGEZ_UNIT_INCH,
    RIDGEZ_UNIT_CENTIMETRE,
    RIDGEZ_UNIT_METRE,
    RIDGEZ_UNIT_ASPECT /* only the ratio of the axes is known */
} ridgez_unit;

typedef struct {
    uint32_t numerator, denominator;
} ridgez_ratio;

/* Pixels per unit, exactly as the source gave them. */
typedef struct {
    ridgez_unit unit;
    ridgez_ratio x, y;
} ridgez_resolution;

/* The kind of file that an image came from. */
typedef enum {
    RIDGEZ_FORMAT_UNKNOWN = 0,
    RIDGEZ_FORMAT_PBM,
    RIDGEZ_FORMAT_PGM,
    RIDGEZ_FORMAT_PNG,
    RIDGEZ_FORMAT_TIFF,
    RIDGEZ_FORMAT_BMP,
    RIDGEZ_FORMAT_PLAIN_PBM,
    RIDGEZ_FORMAT_PLAIN_PGM,
    RIDGEZ_FORMAT_PPM,
    RIDGEZ_FORMAT_PLAIN_PPM
} ridgez_format;

/* Bytes from malloc. */
typedef struct {
    uint8_t *data;
    size_t size;
} ridgez_buffer;

void ridgez_buffer_free(ridgez_buffer *buffer);

/* One page. Only the bitmap is required: zero is the default of every other member. */
typedef struct ridgez_image {
    ridgez_bitmap bitmap;
    ridgez_palette palette;
    ridgez_resolution resolution;
    ridgez_format format;
    /* Keyword, NUL, value, NUL, and so on; RIDGEZ_MAX_TEXT at most. From a PNG, a keyword may be
     * followed by a tab, a language, a tab and its translation. A tab before it marks UTF-8 that
     * stood in a chunk for Latin-1. */
    ridgez_buffer text;
    struct ridgez_image *next; /* the following page */
} ridgez_image;

/* Frees the bits, text and further pages of an image that the library filled, and zeroes it. */
void ridgez_image_free(ridgez_image *image);

#ifdef __cplusplus
}
#endif

#endif
