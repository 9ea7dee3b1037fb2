/* The list of the samples that a page uses.
 *
 * A sensor may skip some samples, and stretching the contrast leaves others unused. A smooth
 * distribution would waste probability on them. So the payload lists the samples in use, and each
 * pixel is modelled by its RANK, which is its sample's index in that list. */
#ifndef RDZ_GREY_RANKS_H
#define RDZ_GREY_RANKS_H

#include "codec/coder/coder.h"

typedef struct {
    uint16_t *sample_of; /* for each rank, rising */
    uint16_t *rank_of;   /* for each sample; one that is not listed gets the rank below it, or 0 */
    int32_t top;         /* the highest rank */
} grey_ranks;

/* Makes an encoder's list. Free the ranks even if this fails. */
ridgez_status rdz_grey_ranks_find(grey_ranks *ranks, const ridgez_raster *raster);

/* A decoder passes zeroed ranks, and frees them even if this fails. */
ridgez_status rdz_grey_ranks_code(rdz_coder *coder, grey_ranks *ranks, uint16_t maxval);

void rdz_grey_ranks_free(grey_ranks *ranks);

#endif
