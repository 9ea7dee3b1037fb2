/* What the files that use libtiff share. */
#ifndef RDZ_LIBTIFF_H
#define RDZ_LIBTIFF_H

#include "lib/image/load_library.h"
#include "lib/image/tiff/tiff.h"

#include <tiffio.h>

/* Every function of libtiff that ridgez calls must be listed here. See load_library.h. */
#ifdef TIFF_SONAME
#define rdz_tiff_load(messages) rdz_load_library(TIFF_SONAME, "libtiff", messages)

#define TIFFClientOpenExt RDZ_LOADED(TIFF_SONAME, TIFFClientOpenExt)
#define TIFFClose RDZ_LOADED(TIFF_SONAME, TIFFClose)
#define TIFFComputeStrip RDZ_LOADED(TIFF_SONAME, TIFFComputeStrip)
#define TIFFComputeTile RDZ_LOADED(TIFF_SONAME, TIFFComputeTile)
#define TIFFGetField RDZ_LOADED(TIFF_SONAME, TIFFGetField)
#define TIFFGetFieldDefaulted RDZ_LOADED(TIFF_SONAME, TIFFGetFieldDefaulted)
#define TIFFGetStrileOffset RDZ_LOADED(TIFF_SONAME, TIFFGetStrileOffset)
#define TIFFIsCODECConfigured RDZ_LOADED(TIFF_SONAME, TIFFIsCODECConfigured)
#define TIFFIsTiled RDZ_LOADED(TIFF_SONAME, TIFFIsTiled)
#define TIFFOpenOptionsAlloc RDZ_LOADED(TIFF_SONAME, TIFFOpenOptionsAlloc)
#define TIFFOpenOptionsFree RDZ_LOADED(TIFF_SONAME, TIFFOpenOptionsFree)
#define TIFFOpenOptionsSetErrorHandlerExtR                                                         \
    RDZ_LOADED(TIFF_SONAME, TIFFOpenOptionsSetErrorHandlerExtR)
#define TIFFOpenOptionsSetWarningHandlerExtR                                                       \
    RDZ_LOADED(TIFF_SONAME, TIFFOpenOptionsSetWarningHandlerExtR)
#define TIFFReadEncodedStrip RDZ_LOADED(TIFF_SONAME, TIFFReadEncodedStrip)
#define TIFFReadEncodedTile RDZ_LOADED(TIFF_SONAME, TIFFReadEncodedTile)
#define TIFFReadScanline RDZ_LOADED(TIFF_SONAME, TIFFReadScanline)
#define TIFFReverseBits RDZ_LOADED(TIFF_SONAME, TIFFReverseBits)
#define TIFFScanlineSize64 RDZ_LOADED(TIFF_SONAME, TIFFScanlineSize64)
#define TIFFSetField RDZ_LOADED(TIFF_SONAME, TIFFSetField)
#define TIFFSetMode RDZ_LOADED(TIFF_SONAME, TIFFSetMode)
#define TIFFSetSubDirectory RDZ_LOADED(TIFF_SONAME, TIFFSetSubDirectory)
#define TIFFSwabArrayOfShort RDZ_LOADED(TIFF_SONAME, TIFFSwabArrayOfShort)
#define TIFFWriteDirectory RDZ_LOADED(TIFF_SONAME, TIFFWriteDirectory)
#define TIFFWriteScanline RDZ_LOADED(TIFF_SONAME, TIFFWriteScanline)
#else
#define rdz_tiff_load(messages) RIDGEZ_OK
#endif

/* memory_file.c */

typedef struct {
    const uint8_t *data;
    uint64_t size, position;
    rdz_writer *output;     /* NULL when reading; else it holds the data */
    bool decoding;          /* while this is set, each complaint of libtiff is a sign of damage */
    bool damaged;           /* even if libtiff went on */
    rdz_messages complaint; /* libtiff's first */
} rdz_tiff_file;

/* Gives NULL on failure. libtiff prints nothing about a file that is opened this way. */
TIFF *rdz_tiff_open(rdz_tiff_file *file);

/* Swaps 16-bit samples between this CPU's order, which libtiff uses, and high byte first. */
void rdz_tiff_order_bytes(void *samples, size_t size, unsigned depth);

/* The page that libtiff is at. */
typedef struct {
    TIFF *tiff;
    rdz_tiff_file *file;
    const rdz_tiff_index *index;
    uint64_t directory;
    rdz_layout layout;
} rdz_tiff_page;

/* A tag of the page as libtiff sees it, with its default. Each is for the tags of one type. */
static inline uint32_t rdz_tiff_long(const rdz_tiff_page *page, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(page->tiff, tag, &value);
    return value;
}

static inline uint16_t rdz_tiff_short(const rdz_tiff_page *page, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(page->tiff, tag, &value);
    return value;
}

static inline ridgez_status rdz_tiff_damaged(rdz_messages *messages, const char *cause)
{
    return rdz_fail(messages, RIDGEZ_ERROR_DAMAGED, "damaged TIFF: %s", cause);
}

/* Fails with libtiff's complaint as the cause. */
static inline ridgez_status rdz_tiff_undecodable(rdz_messages *messages, const rdz_tiff_file *file)
{
    const char *complaint = file->complaint.cause;
    return rdz_tiff_damaged(messages, complaint[0] ? complaint : "it cannot be decoded");
}

static inline ridgez_status rdz_tiff_unsupported(rdz_messages *messages, const char *feature)
{
    return rdz_fail(messages, RIDGEZ_ERROR_UNSUPPORTED,
                    "a TIFF with %s, which ridgez does not read; convert it to PNG", feature);
}

/* pixels.c: gives the rows of a page to the sink, which has begun it. */
ridgez_status rdz_tiff_read_pixels(const rdz_tiff_page *page, rdz_sink *sink);

/* checks.c: fails if the page holds more images, or more or fewer pixels, than libtiff gives. */
ridgez_status rdz_tiff_check_page(const rdz_tiff_page *page, rdz_messages *messages);

/* tags.c: the resolution and the text of a page. */
ridgez_status rdz_tiff_read_tags(const rdz_tiff_page *page, rdz_sink *sink);
bool rdz_tiff_write_tags(TIFF *tiff, const ridgez_image *page);

/* budget.c: limits the bytes that libtiff reads. */

typedef struct {
    const rdz_tiff_index *index;
    rdz_messages *messages;
    uint64_t bytes_left;
} rdz_tiff_budget;

rdz_tiff_budget rdz_tiff_budget_for(const rdz_tiff_index *index, rdz_messages *messages);

/* Both give RIDGEZ_ERROR_UNSUPPORTED if too little is left. The second needs a page whose size the
 * sink has accepted. */
ridgez_status rdz_tiff_pay_for_tags(rdz_tiff_budget *budget, uint64_t directory);
ridgez_status rdz_tiff_pay_for_blocks(rdz_tiff_budget *budget, const rdz_tiff_page *page);

#endif
