/* The statuses and images of libridgez. Programs include ridgez.h, which includes this.
 *
 * Many structures end in `reserved`. A later version takes new members from there, so that their
 * size never changes. Zero a structure before you fill it. */
#ifndef RIDGEZ_TYPES_H
#define RIDGEZ_TYPES_H

#include <stdbool.h>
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
    RIDGEZ_ERROR_NOT_FOUND,
    RIDGEZ_ERROR_CANCELLED,
    RIDGEZ_ERROR_NO_FINGER,
    RIDGEZ_ERROR_EXISTS,    /* an archive has another file under that name */
    RIDGEZ_ERROR_INCOMPLETE /* entries may be missing from an archive */
} ridgez_status;

/* A phrase for the status, in static storage. */
const char *ridgez_status_text(ridgez_status status);

/* How many threads this process can keep busy: its cores, or a container's CPU quota if less. */
unsigned ridgez_core_count(void);

/* How a call keeps its caller informed. Either function may be null. A call that uses several
 * threads may call them from any, but from one at a time. */
typedef struct {
    /* Reports that `done` of `total` steps of a stage, such as "coding", are done. False cancels
     * the call, which then gives RIDGEZ_ERROR_CANCELLED. */
    bool (*progress)(void *context, const char *stage, uint64_t done, uint64_t total);
    /* The cause of the failure that the call is about to return, where there is more to say than
     * ridgez_status_text does; or, with RIDGEZ_OK, a warning. The text may quote a file's bytes. */
    void (*message)(void *context, ridgez_status status, const char *text);
    void *context;
    uint64_t reserved[2];
} ridgez_monitor;

/* Rows of (width + 7) / 8 bytes as in a raw PBM: the leftmost pixel is the high bit, and 1 is
 * ink. The library ignores the bits that pad a row, and writes them as 0. */
typedef struct {
    uint32_t width, height;
    uint8_t *bits;
} ridgez_bitmap;

static inline bool ridgez_bitmap_get(const ridgez_bitmap *bitmap, uint32_t x, uint32_t y)
{
    return (bitmap->bits[y * (((size_t)bitmap->width + 7) / 8) + x / 8] >> (7 - x % 8)) & 1;
}

uint64_t ridgez_bitmap_count_ink(const ridgez_bitmap *bitmap);
/* Frees a bitmap that the library filled. */
void ridgez_bitmap_free(ridgez_bitmap *bitmap);

typedef enum {
    RIDGEZ_KIND_BILEVEL = 0, /* two values at most, in a ridgez_bitmap */
    RIDGEZ_KIND_GREY,        /* a ridgez_raster of one sample a pixel */
    RIDGEZ_KIND_COLOUR       /* one of four: red, green, blue and alpha */
} ridgez_kind;

/* Rows with no padding. A sample runs from 0, which is black or transparent, to maxval. */
typedef struct {
    uint32_t width, height;
    uint16_t maxval;
    uint16_t *samples;
} ridgez_raster;

/* Red, green, blue and alpha of the two pixel values, each from 0 to maxval.
 * A maxval of 0 stands for black ink on white paper. */
typedef struct {
    uint16_t maxval;
    uint16_t paper[4], ink[4];
} ridgez_palette;

/* How the samples of a grey page are shown. Both pointers are null for opaque greys, and at most
 * one is set. A page of another kind has neither. */
typedef struct {
    uint16_t *alpha; /* of each pixel, on the raster's scale; 0 is fully transparent */
    /* The palette of a tinted page: red, green, blue and alpha for each sample value from 0 to the
     * raster's maxval. Its numbers run from 0 to tint_maxval. */
    uint16_t *tints;
    uint16_t tint_maxval;
    uint16_t reserved[3];
} ridgez_appearance;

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

/* Pixels per inch by axis; false if the resolution does not tell. */
bool ridgez_resolution_ppi(const ridgez_resolution *resolution, double *x, double *y);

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
    RIDGEZ_FORMAT_PLAIN_PPM,
    RIDGEZ_FORMAT_PAM,
    /* These are only read. */
    RIDGEZ_FORMAT_WSQ,
    RIDGEZ_FORMAT_JPEG,
    RIDGEZ_FORMAT_JPEG2000,
    RIDGEZ_FORMAT_ANSI_NIST,
    RIDGEZ_FORMAT_ISO_19794,
    RIDGEZ_FORMAT_RAW /* a sensor's 8-bit pixels, with no header */
} ridgez_format;

/* Bytes from malloc. */
typedef struct {
    uint8_t *data;
    size_t size;
} ridgez_buffer;

void ridgez_buffer_free(ridgez_buffer *buffer);

/* One page. Only the pixels are required: zero is the default of every other member. */
typedef struct ridgez_image {
    ridgez_bitmap bitmap; /* the pixels of a bi-level page */
    ridgez_palette palette;
    ridgez_resolution resolution;
    ridgez_format format;
    /* Keyword, NUL, value, NUL, and so on; RIDGEZ_MAX_TEXT at most. From a PNG, a keyword may be
     * followed by a tab, a language, a tab and its translation. A tab before it marks UTF-8 that
     * stood in a chunk for Latin-1. */
    ridgez_buffer text;
    struct ridgez_image *next; /* the following page */
    ridgez_kind kind;
    bool binarized;       /* it was grey or colour, and its greys were discarded */
    bool lossy;           /* from a decoder, such as JPEG's, that may give other pixels elsewhere */
    ridgez_raster raster; /* the pixels of every other kind of page */
    ridgez_appearance appearance;
    uint64_t reserved[8 - sizeof(ridgez_appearance) / 8];
} ridgez_image;

/* The size of a page of any kind. */
static inline uint32_t ridgez_image_width(const ridgez_image *page)
{
    return page->kind == RIDGEZ_KIND_BILEVEL ? page->bitmap.width : page->raster.width;
}

static inline uint32_t ridgez_image_height(const ridgez_image *page)
{
    return page->kind == RIDGEZ_KIND_BILEVEL ? page->bitmap.height : page->raster.height;
}

/* Frees the pixels, text and further pages of an image that the library filled, and zeroes it. */
void ridgez_image_free(ridgez_image *image);

/* Whether two pages are of one kind and size, and have the same pixels. Those of a grey page
 * include its alpha and its tints. */
bool ridgez_same_pixels(const ridgez_image *a, const ridgez_image *b);
/* Compares all that a stream keeps of an image, on every page. */
bool ridgez_image_equal(const ridgez_image *a, const ridgez_image *b);

#ifdef __cplusplus
}
#endif

#endif
