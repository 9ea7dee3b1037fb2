/* The samples that a page uses. Pixels are modelled by their rank among these, so the levels that
 * a sensor skips, or that stretching its contrast left empty, cost nothing. */
#ifndef RDZ_GREY_LEVELS_H
#define RDZ_GREY_LEVELS_H

#include "codec/coder/coder.h"

typedef struct {
    uint16_t *samples; /* by level, rising */
    uint16_t *levels;  /* by sample: the highest level that is not above it, or else 0 */
    int32_t top;       /* the highest level */
    bool uneven;       /* found, not coded: some levels are favoured over those beside them */
} grey_levels;

/* Free the levels even if one of these fails. */
ridgez_status rdz_grey_levels_find(grey_levels *levels, const ridgez_raster *raster);
/* A decoder passes zeroed levels. */
ridgez_status rdz_grey_levels_code(rdz_coder *coder, grey_levels *levels, uint16_t maxval);
void rdz_grey_levels_free(grey_levels *levels);

#endif
