/* The binarizer of release 0.1.0, kept to open the streams that were coded by its prints. */
#ifndef RDZ_BINARIZE_LEGACY_H
#define RDZ_BINARIZE_LEGACY_H

#include <ridgez_binarize.h>

/* The page is grey or colour. That release had neither `no_mask` nor `invert`. Its result hung on
 * the C library's atan2f, which glibc has since replaced: `new_libm` chooses the later one. */
ridgez_status rdz_binarize_legacy(const ridgez_image *page, const ridgez_binarize_options *options,
                                  bool new_libm, ridgez_bitmap *bitmap);

#endif
