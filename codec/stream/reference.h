/* The reference: the print that a page is coded by.
 *
 * A caller may give it as a bitmap, a page or an analysed print, and may give a grey one for a
 * bi-level page. This turns all of those into one page of the right kind, and finds its warp. */
#ifndef RDZ_STREAM_REFERENCE_H
#define RDZ_STREAM_REFERENCE_H

#include "lib/align/warp.h"

#include <ridgez.h>

/* The caller's options, changed so that `given_page` is the reference if there is one, and `given`
 * its bitmap if it is bi-level. They may point into this struct, so it must not be copied. */
typedef struct {
    ridgez_options options;
    ridgez_image borrowed;  /* a page around the caller's bare bitmap */
    ridgez_image binarized; /* made from a reference that is not bi-level */
} rdz_resolved;

static inline bool rdz_has_reference(const ridgez_options *options)
{
    return options->given || options->given_page || options->given_print;
}

/* `resolved` must be freed even after a failure. */
ridgez_status rdz_reference_resolve(rdz_resolved *resolved, const ridgez_options *options);
void rdz_resolved_free(rdz_resolved *resolved);

/* Checks the reference's pixels, and binarizes it if only the page is bi-level. The settings that
 * did so are left in the options' `binarizer`, for the stream to hold. */
ridgez_status rdz_reference_for_encoding(rdz_resolved *resolved, const ridgez_image *page);

/* Binarizes the reference as the encoder did, by the stream's `binarizer`. An older stream has
 * none, so its scale is 0. The default settings of each release are then tried until the print has
 * this checksum. */
ridgez_status rdz_reference_for_decoding(rdz_resolved *resolved, const ridgez_image *page,
                                         const ridgez_binarizer *binarizer, uint32_t checksum);

/* Analyses a page without its resolution, so that a stream depends on the pixels alone. */
ridgez_status rdz_analyse_pixels(const ridgez_image *page, ridgez_print **print);

/* Gives the best warp of options->given_page onto the page, however poor, and whether the two
 * align. It reuses the analyses and the alignment that the options hold. */
ridgez_status rdz_find_warp(const ridgez_image *page, const ridgez_options *options, rdz_warp *warp,
                            bool *aligned);

#endif
