/* Telling whether two images, or two entries, hold the same. */
#ifndef RDZ_ARCHIVE_COMPARE_H
#define RDZ_ARCHIVE_COMPARE_H

#include "codec/archive/read/decode.h"

/* Compares all pages as ridgez_image_equal does, but ignores whether a page was binarized, which a
 * stream of format version 1 does not record. */
bool rdz_same_images(const ridgez_image *stored, const ridgez_image *image);

/* Compares the pixels of all pages, and nothing else. */
bool rdz_same_page_pixels(const ridgez_image *a, const ridgez_image *b);

/* Whether the entries that two cursors are on are stored in the same way, and hold the same file,
 * or the same image if they have no file. Names and attributes are not compared. */
ridgez_status rdz_compare_entries(rdz_cursor *a, rdz_cursor *b, bool *same);

#endif
