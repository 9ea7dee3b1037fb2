/* Corrections to a pixel's logit, looked up by the exact pixels around it. They follow the page's
 * binarizer: after each step, every entry that was used moves so as to shrink its pixel's error.
 * The near table is indexed by 14 pixels. The wide one, if the design has it, by a hash of 23. */
#ifndef RDZ_CORRECTIONS_H
#define RDZ_CORRECTIONS_H

#include "codec/bilevel/kernel/pass.h"

/* The entries that a pixel uses, and then how they are to move. */
typedef struct {
    int16_t *near, *wide;
    int16_t near_move, wide_move;
} rdz_corrections;

RDZ_INLINE rdz_corrections rdz_corrections_find(rdz_pass *pass, const rdz_design *design,
                                                uint64_t above, uint64_t left)
{
    int16_t *group = pass->near + rdz_near_group(above);
    /* A decoder knows `above` long before `left`. This keeps the compiler from reordering the two
     * additions, so that only one has to wait. */
    __asm__("" : "+r"(group));
    return (rdz_corrections){.near = group + rdz_near_left(&design->shape, left),
                             .wide = design->wide_rate ? pass->wide + rdz_wide_context(above, left)
                                                       : NULL};
}

RDZ_INLINE int64_t rdz_corrections_sum(const rdz_corrections *corrections)
{
    return *corrections->near + (int64_t)(corrections->wide ? *corrections->wide : 0);
}

/* An entry would wrap around at 16 bits, but errors vanish long before that. */
RDZ_INLINE void rdz_corrections_update(const rdz_corrections *corrections)
{
    *corrections->near = (int16_t)(*corrections->near + corrections->near_move);
    if (corrections->wide)
        *corrections->wide = (int16_t)(*corrections->wide + corrections->wide_move);
}

#endif
