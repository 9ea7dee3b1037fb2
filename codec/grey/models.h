/* The built-in grey models, which are the rows of a table in models.c. */
#ifndef RDZ_GREY_MODELS_H
#define RDZ_GREY_MODELS_H

#include "codec/grey/design.h"
#include "codec/grey/stripes.h"

#include <ridgez.h>

typedef struct grey_model {
    unsigned number; /* in a page's header */
    ridgez_level level;
    bool needs_reference; /* an encoder takes it for no page without one */
    /* Ridgez 0.2.0 had it. It reads a reference as v2/scaled.h tells, knows no near copies, and
     * refines either the whole page or none of it. */
    bool is_v2;
    const uint8_t *weights; /* that the network starts from, as lib/learn reads them */
    size_t weights_size;
    grey_design_id design;
    grey_refining_rule refining;
} grey_model;

/* Both return NULL if there is no such model. */
const grey_model *rdz_grey_model_numbered(unsigned number);
const grey_model *rdz_grey_model_at_level(ridgez_level level, bool has_reference);

#endif
