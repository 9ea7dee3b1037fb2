/* A TIFF in memory, opened with libtiff, and its descriptive tags. */
#ifndef RDZ_TIFF_FILE_H
#define RDZ_TIFF_FILE_H

#include "lib/image/formats.h"
#include "lib/image/tiff/directory.h"
#include "lib/image/tiff/library.h"

typedef struct {
    const uint8_t *data;
    uint64_t size, position;
    rdz_writer *output;   /* NULL to read; else it holds the data */
    bool decoding;        /* makes every complaint of libtiff's a sign of damage */
    bool damaged;         /* though libtiff went on */
    rdz_remark complaint; /* libtiff's first */
} rdz_tiff_file;

/* NULL on failure. libtiff prints nothing. */
TIFF *rdz_tiff_open(rdz_tiff_file *file);

/* Swaps 16-bit samples between this CPU's order, which libtiff uses, and high byte first. */
void rdz_tiff_order_bytes(void *samples, size_t size, unsigned depth);

/* The page that libtiff is at. */
typedef struct {
    TIFF *tiff;
    const rdz_tiff_index *index;
    uint64_t directory;
    const rdz_layout *layout;
} rdz_tiff_page;

/* Fails if the page holds more images, or more or fewer pixels, than libtiff will give. */
ridgez_status rdz_tiff_check_page(const rdz_tiff_page *page, rdz_remark *remark);

/* The resolution and the text of the sink's page in progress. */
ridgez_status rdz_tiff_read_tags(const rdz_tiff_page *page, rdz_sink *sink);
bool rdz_tiff_write_tags(TIFF *tiff, const ridgez_image *page);

#endif
