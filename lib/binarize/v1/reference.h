/* The one call by which today's code reaches this folder.
 *
 * A stream of release 0.1.0 or 0.2.0 names its reference only by the checksum of the print. If that
 * print was drawn from a grey page, the stream does not say how. So the page is drawn in each way
 * that those releases had, until one gives the checksum. */
#ifndef RDZ_BINARIZE_V1_REFERENCE_H
#define RDZ_BINARIZE_V1_REFERENCE_H

#include <ridgez_binarize.h>

/* The page and the options must be valid. A bi-level page is its own print.
 * RIDGEZ_ERROR_WRONG_REFERENCE if no way gives the checksum. */
ridgez_status rdz_redraw_old_reference(const ridgez_image *page,
                                       const ridgez_binarize_options *options, uint32_t checksum,
                                       ridgez_bitmap *print);

#endif
