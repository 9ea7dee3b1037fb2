/* Trains one of the paper's models, in rounds that each draw fresh crops. */
#ifndef PAPER_FIT_H
#define PAPER_FIT_H

#include "tools/paper/recipe.h"
#include "tools/paper/set.h"

typedef struct {
    uint64_t seed;
    /* The rate halves after a round that fails to lower the validation loss by 0.1%, and the fifth
     * such round is the last. A brief run has five short rounds. */
    bool brief;
} fit_plan;

typedef struct {
    double examples, validation; /* the second in bit/pixel */
} fit_outcome;

/* Validates on the training fingers if no others have a crop. RIDGEZ_ERROR_NOT_FOUND if those have
 * none either. The same set and plan give the same file. Any thread may call. */
ridgez_status paper_fit(const paper_set *set, const recipe *model, const fit_plan *plan,
                        ridgez_buffer *file, fit_outcome *outcome);

#endif
