/* Bi-level prints from grey and colour ones. Programs include ridgez.h. */
#ifndef RIDGEZ_BINARIZE_H
#define RIDGEZ_BINARIZE_H

#include "ridgez_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    RIDGEZ_BINARIZE_LOCAL = 0, /* keeps pores and ridge edges */
    RIDGEZ_BINARIZE_RIDGE,     /* smooths along the ridges */
    RIDGEZ_BINARIZE_OTSU       /* one threshold for a whole finger */
} ridgez_binarize_method;

/* Zero is the default of every member, and a null pointer stands for all defaults. */
typedef struct {
    ridgez_binarize_method method;
    bool no_mask; /* draw the whole page, and not only the fingers */
    bool invert;  /* the ridges are light */
    /* If it has a unit, it sizes the filters. Otherwise the page's resolution does, or its ridges
     * where that is missing or plainly wrong. */
    ridgez_resolution resolution;
    const ridgez_monitor *monitor;
    uint64_t reserved[6];
} ridgez_binarize_options;

/* Makes a copy of an image in which every page is bi-level, with the resolution and text that it
 * had. A page that is bi-level already keeps its pixels, and one that is `lossy` stays so.
 * RIDGEZ_ERROR_NO_FINGER if a grey or colour page shows no finger. */
ridgez_status ridgez_binarize(const ridgez_image *image, const ridgez_binarize_options *options,
                              ridgez_image *bilevel);

#define RIDGEZ_MIN_SCALE 32
#define RIDGEZ_MAX_SCALE 910

/* The binarizer's settings once its scale is chosen. With the pixels of a page, and without its
 * resolution, they decide the print. */
typedef struct {
    ridgez_binarize_method method;
    bool no_mask, invert;
    uint16_t scale; /* of the filters, with 64 for 500 ppi; 0 if it is not chosen */
} ridgez_binarizer;

/* Gives the settings that ridgez_binarize would use for a grey or colour page. */
ridgez_status ridgez_binarizer_choose(const ridgez_image *page,
                                      const ridgez_binarize_options *options,
                                      ridgez_binarizer *binarizer);

/* Makes the print of a grey or colour page. RIDGEZ_ERROR_NO_FINGER if it would be blank. */
ridgez_status ridgez_binarizer_draw(const ridgez_image *page, const ridgez_binarizer *binarizer,
                                    const ridgez_monitor *monitor, ridgez_bitmap *print);

/* For a stream that does not hold its binarizer, as none of release 0.1.0 or 0.2.0 does: makes the
 * print that it was coded by, from the grey page and the options that the encoder had. `checksum`
 * is the stream's reference_checksum. RIDGEZ_ERROR_WRONG_REFERENCE if they give no such print. */
ridgez_status ridgez_binarize_reference(const ridgez_image *page,
                                        const ridgez_binarize_options *options, uint32_t checksum,
                                        ridgez_bitmap *print);

#ifdef __cplusplus
}
#endif

#endif
