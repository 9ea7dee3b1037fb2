/* The near table: corrections to a pixel's logit, looked up by the 14 pixels nearest to it.
 *
 * Each binarizer has its habits at the edge of a ridge, which a network that was trained on many
 * cannot know. The table learns them from the page: after each step, every entry that was used
 * moves so as to shrink its pixel's error. */
#ifndef RDZ_CORRECTIONS_H
#define RDZ_CORRECTIONS_H

#include "codec/bilevel/context/nearby.h"

/* The entry that a pixel uses and, once the pixel is known, how far that entry is to move. */
typedef struct {
    int16_t *entry;
    int16_t move;
} rdz_correction;

RDZ_INLINE int16_t *rdz_near_entry(int16_t *table, const rdz_shape *shape, uint64_t above,
                                   uint64_t left)
{
    int16_t *group = table + rdz_near_group(above);
    /* A decoder knows `above` long before `left`. This barrier keeps the compiler from reordering
     * the two additions, so that only the second has to wait. */
    __asm__("" : "+r"(group));
    return group + rdz_near_left(shape, left);
}

/* An entry would wrap around at 16 bits, but its errors vanish long before that. */
RDZ_INLINE void rdz_correction_update(const rdz_correction *correction)
{
    *correction->entry = (int16_t)(*correction->entry + correction->move);
}

#endif
