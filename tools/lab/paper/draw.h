/* Training examples from random crops. */
#ifndef PAPER_DRAW_H
#define PAPER_DRAW_H

#include "tools/lab/paper/set.h"
#include "tools/lab/train/examples.h"

enum {
    TRAINING_SIDE = 80
};

/* Fills the pool from the fingers of a role or, for a channel model, from its kind of their pairs.
 * Mates must have aligned. RIDGEZ_ERROR_NOT_FOUND if there is no room for a crop. */
ridgez_status paper_draw(example_pool *pool, const paper_set *set, finger_role role,
                         const recipe *model, uint64_t seed);

#endif
