/* The bands of a large page.
 *
 * A model predicts each pixel from those before it, so one arithmetic code can use only one thread.
 * A large page is therefore cut across into BANDS. Each band is coded as a page of its own, by the
 * page's model, and the page's payload is theirs in a row. A band sees its own rows of the page's
 * warped reference or given map. A table in the header tells where the bands lie.
 *
 * Each band must learn the page anew, which costs bytes. So the encoder makes few bands, and cuts
 * them to equal work. It looks only at the pixels, so the bytes do not depend on the threads. */
#ifndef RDZ_BANDS_H
#define RDZ_BANDS_H

#include "codec/stream/payload/payload.h"

/* The format fixes these. */
enum {
    RDZ_MAX_BANDS = 256,
    /* A band starts at a multiple of so many rows, and so never within a cell of a given map. */
    RDZ_BAND_UNIT = 1 << RDZ_OMAP_FINE
};

typedef struct {
    uint32_t top, rows;
    size_t offset, size; /* of its payload, within the page's */
} rdz_band;

typedef struct rdz_bands {
    unsigned count; /* 1 for a page that is whole */
    rdz_band at[RDZ_MAX_BANDS];
} rdz_bands;

/* band_plan.c: the encoder's choice. The format fixes none of it. */

/* Sets the number of bands and their rows. A `count` of 0 leaves the number to this function. Any
 * other is at most RDZ_MAX_BANDS, and is met as far as the page has the rows. */
ridgez_status rdz_bands_plan(const ridgez_image *page, unsigned count, rdz_bands *bands);

/* bands.c */

/* These two stand in for those of the coding's codec, for a job that has several bands. The first
 * also notes where it has put each band's payload. */
ridgez_status rdz_bands_encode(const ridgez_image *page, const rdz_page_job *job,
                               const rdz_coding *coding, ridgez_buffer *payload);
ridgez_status rdz_bands_decode(const rdz_coding *coding, const rdz_page_job *job,
                               ridgez_image *page);

/* Makes the table of several bands that have been coded. */
ridgez_status rdz_bands_write_table(const rdz_bands *bands, ridgez_buffer *table);

/* Reads the table of a page with that height and that size of payload. An empty table gives one
 * band. False if it is damaged. */
bool rdz_bands_read_table(const uint8_t *table, size_t table_size, uint32_t height,
                          size_t payload_size, rdz_bands *bands);

#endif
