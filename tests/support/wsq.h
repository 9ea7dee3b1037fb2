/* A plain WSQ encoder, which can make each choice that real encoders make. */
#ifndef TEST_WSQ_H
#define TEST_WSQ_H

#include "lib/base/bytes.h"
#include "lib/image/wsq/wsq.h"

/* Lowpass and highpass: the FBI's of 9 and 7 taps, then 5 and 3, 2 and 2, and 2 and 6. */
extern const rdz_wsq_filter wavelet_pairs[4][2];

/* The pixel of every picture here. */
uint8_t sample_grey(int x, int y);

/* All 64 subbands, in bins so narrow that the pixels come back, at 569 ppi. A restart marker
 * follows every so many symbols, unless that is 0. */
void put_wsq(rdz_writer *file, int width, int height, const rdz_wsq_filter pair[2],
             unsigned restart);
/* A white image as NIST's encoder writes it: no subband is coded, and the tables are empty. */
void put_blank_wsq(rdz_writer *file, int width, int height, const char *comment);
void put_raw_greys(rdz_writer *file, int width, int height);

typedef enum {
    TABLES_AS_NBIS,   /* by the standard's procedure */
    TABLES_BY_COUNT,  /* as NIST's reference encoder: by count, and with a symbol 0 at the end */
    TABLES_OF_8_BITS, /* for every symbol, whatever the counts */
    TABLES_OF_9_BITS  /* likewise, and with symbol 1 listed twice */
} sample_tables;

/* Zero is the default of every member but the size, and gives a file much like those of NBIS. */
typedef struct {
    int width, height;
    const uint8_t *greys;          /* in place of sample_grey */
    const rdz_wsq_filter *filters; /* a pair */
    const char *comment;           /* in place of NIST's */
    double bin_width;              /* of the first subbands; 20 by default */
    bool has_even_bins;            /* all as wide as that, and those around zero too */
    bool has_all_subbands;

    sample_tables tables;
    bool joins_tables; /* in one segment, with an empty one that no block uses */
    bool ends_blocks_anywhere;
    unsigned restart;         /* a marker follows every so many tokens */
    unsigned longest_run;     /* of one token */
    bool escapes_needlessly;  /* for every value and run whose size is a multiple of 3 */
    bool has_zero_values;     /* in place of runs of one */
    bool pads_with_zeros;     /* which needs codes of 9 bits */
    bool has_spare_bytes;     /* of padding, and at the end of the segments of fixed size */
    unsigned fill;            /* needless bytes of 0xff before each marker */
    bool comments_everywhere; /* after each scan */
} sample_wsq;

void put_sample_wsq(rdz_writer *file, sample_wsq shape);

/* For each of the choices above, a shape without a size that makes it. The first makes none. */
typedef struct {
    const char *name;
    sample_wsq shape;
} wsq_quirk;

enum {
    WSQ_QUIRKS = 20
};
extern const wsq_quirk wsq_quirks[WSQ_QUIRKS];

/* The steps of that encoder. */

enum {
    SAMPLE_MEAN = 128,
    SAMPLE_SYMBOLS = 256,
    SAMPLE_CODE_BITS = 16
};

/* The plane of the picture's subbands, from malloc. The shape must have its filters. */
float *sample_subbands(const sample_wsq *shape);

typedef struct {
    unsigned counts[SAMPLE_CODE_BITS + 1]; /* of the codes of each length */
    uint8_t symbols[SAMPLE_SYMBOLS];
    unsigned size;
} sample_table;

sample_table make_sample_table(sample_tables kind, const uint32_t counts[SAMPLE_SYMBOLS]);

#endif
