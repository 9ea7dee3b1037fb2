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
 * had. A page that is bi-level already keeps its pixels. RIDGEZ_ERROR_NO_FINGER if another shows
 * none. */
ridgez_status ridgez_binarize(const ridgez_image *image, const ridgez_binarize_options *options,
                              ridgez_image *bilevel);

/* Makes the print that a stream was coded by, from the grey page that it was binarized from, by
 * this version or an earlier one. `checksum` is the stream's reference_checksum.
 * RIDGEZ_ERROR_WRONG_REFERENCE if the page and the options give no such print. */
ridgez_status ridgez_binarize_reference(const ridgez_image *page,
                                        const ridgez_binarize_options *options, uint32_t checksum,
                                        ridgez_bitmap *print);

#ifdef __cplusplus
}
#endif

#endif
