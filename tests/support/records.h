/* Makes the files that ridgez only reads, each written from its format's definition. */
#ifndef TEST_RECORDS_H
#define TEST_RECORDS_H

#include "lib/base/bytes.h"
#include "lib/image/wavelet.h"

/* Lowpass and highpass: the FBI's of 9 and 7 taps, then 5 and 3, 2 and 2, and 2 and 6. */
extern const rdz_filter wavelet_pairs[4][2];

/* The pixel of every picture here. */
uint8_t sample_grey(int x, int y);

/* All 64 subbands, in bins so narrow that the pixels come back, at 569 ppi. A restart marker
 * follows every so many symbols, unless that is 0. */
void put_wsq(rdz_writer *file, int width, int height, const rdz_filter pair[2], unsigned restart);
void put_raw_greys(rdz_writer *file, int width, int height);

/* What a record's header says of an image, true or not. */
typedef struct {
    unsigned type; /* of an ANSI/NIST-ITL record */
    unsigned width, height, depth, position;
    bool compressed;
    const uint8_t *data;
    size_t size;
} sample_image;

/* Types 3 to 8 are binary, and are sent at 19.69 pixels a millimetre. The rest say 1000x500 ppi. */
void put_ansi_nist(rdz_writer *file, const sample_image *images, size_t count);

typedef enum {
    ISO_2005,
    INCITS_381,
    ISO_2011
} iso_edition;

/* At 197 pixels a centimetre. Before 2011, the first image's depth and compression hold for all. */
void put_iso_19794(rdz_writer *file, iso_edition edition, const sample_image *images, size_t count);

#endif
