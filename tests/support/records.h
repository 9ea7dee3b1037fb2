/* Makes the files that ridgez only reads, each written from its format's definition. */
#ifndef TEST_RECORDS_H
#define TEST_RECORDS_H

#include "tests/support/wsq.h"

/* A baseline JPEG of 16x8 pixels, whose left half is 129 and right half 130. */
void put_jpeg(rdz_writer *file);
/* A lossless JPEG of 4x1 pixels, which count up from one above half the scale. */
void put_lossless_jpeg(rdz_writer *file, unsigned depth);

/* A square JPEG 2000 codestream with no wavelet levels, whose packets are all empty. Every pixel is
 * then 128. Zero is the default of every member but the side. */
typedef struct {
    unsigned side, tile_side;
    unsigned precinct_exponent, layers, components;
    unsigned tiles_left_out, parts_left_out; /* the last ones; each layer is a tile-part */
    bool allows_sop;                         /* but no packet has that marker */
    bool boxed;                              /* as a JP2 file, of 19685 pixels a metre */
} sample_jpeg2000;

void put_jpeg2000(rdz_writer *file, sample_jpeg2000 shape);

/* What a record's header says of an image, true or not. */
typedef struct {
    unsigned type; /* of an ANSI/NIST-ITL record */
    unsigned width, height, depth, position;
    bool compressed;
    const uint8_t *data;
    size_t size;
    bool own_header; /* in a binary record, the data follows the length and the number at once */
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
