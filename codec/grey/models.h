/* The built-in grey models, which are the rows of a table in models.c. */
#ifndef RDZ_GREY_MODELS_H
#define RDZ_GREY_MODELS_H

#include "codec/grey/design.h"

#include <ridgez.h>

/* On which pages an encoder turns refining on (refine.h). That takes as long as one of the smaller
 * networks does, so their models use it only where it is likely to pay. The payload says whether it
 * is on, so this rule is no part of the format. */
typedef enum {
    GREY_REFINE_NOISE,
    GREY_REFINE_NOISE_OR_UNEVEN, /* as grey_ranks.uneven says */
    GREY_REFINE_ALWAYS
} grey_refining_rule;

typedef struct grey_model {
    unsigned number; /* in a page's header */
    ridgez_level level;
    bool is_channel;        /* an encoder takes it for a page with a reference, and for no other */
    const uint8_t *weights; /* that the network starts from, as lib/learn reads them */
    size_t weights_size;
    grey_design_id design;
    grey_refining_rule refining;
} grey_model;

/* Both return NULL if there is no such model. */
const grey_model *rdz_grey_model_numbered(unsigned number);
const grey_model *rdz_grey_model_at_level(ridgez_level level, bool is_channel);

#endif
