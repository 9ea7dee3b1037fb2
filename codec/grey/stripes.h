/* Where an encoder turns refining on (refine.h).
 *
 * Refining takes as long as one of the smaller networks does, so their models use it only where it
 * is likely to pay. That is on the whole of a page of noise, and else on those STRIPES of rows that
 * are UNEVEN: some of their ranks are favoured over those beside them.
 *
 * These are an encoder's choices, and no part of the format. pixels.c codes them. */
#ifndef RDZ_GREY_STRIPES_H
#define RDZ_GREY_STRIPES_H

#include "codec/grey/ranks.h"

typedef struct {
    bool always;
    /* A page whose highest rank is lower is refined as a whole, since each rank's own odds are then
     * worth learning. */
    int32_t few_ranks;
    double uneven_loss; /* the nats a pixel that a smooth distribution loses on an uneven stripe */
    unsigned uneven_bits; /* so many low bits of its ranks are refined */
} grey_refining_rule;

bool rdz_grey_refines_whole_page(const grey_refining_rule *rule, const grey_ranks *ranks,
                                 const ridgez_raster *raster);

uint32_t rdz_grey_stripe_height(const ridgez_raster *raster);

/* How many bits to refine in the stripe that starts at row y. `counts` is room for a count of each
 * rank. */
unsigned rdz_grey_bits_to_refine(const grey_refining_rule *rule, const grey_ranks *ranks,
                                 const ridgez_raster *raster, uint32_t y, uint32_t *counts);

#endif
