/* What differs between the kinds of pixels. A container treats all pages alike through this table.
 *
 * The rest is public: ridgez_same_pixels compares pages, and ridgez_print_create makes the
 * aligner's view of one. */
#ifndef RDZ_KIND_H
#define RDZ_KIND_H

#include "codec/stream/payload/coding.h"
#include "lib/align/warp.h"

typedef struct {
    /* Whether a caller's page has pixels, all within its range. */
    bool (*valid)(const ridgez_image *page);
    /* Gives pixels to a page that has only a size. */
    ridgez_status (*allocate)(ridgez_image *page);
    /* The CRC-32 of the size and the pixels. */
    uint32_t (*checksum)(const ridgez_image *page);
    /* NULL for a model number that this version does not know. */
    const char *(*model_name)(unsigned model);
    /* The other print is options->given_page, and `given` too if it is bi-level. With a NULL warp
     * the page is coded alone. */
    ridgez_status (*encode)(const ridgez_image *page, const ridgez_options *options,
                            const rdz_warp *warp, rdz_coding *coding, ridgez_buffer *payload);
    ridgez_status (*decode)(const rdz_coding *coding, const ridgez_options *options,
                            ridgez_image *page, rdz_account *account);
} rdz_kind;

/* NULL if no codec takes the page's kind. */
const rdz_kind *rdz_kind_of(const ridgez_image *page);

/* The CRC-32 of a grey page's width, height, maxval and samples, each of 16 bits. */
uint32_t rdz_raster_checksum(const ridgez_raster *raster);

#endif
