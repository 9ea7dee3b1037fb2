/* The table of built-in grey models.
 *
 * A stream names its model by number alone, so a released row's weights and design may never
 * change. New weights or a new design get a new row and a new number. An encoder takes the first
 * row of its level that suits the page, so the new row goes above the old. The build makes each
 * .inc file from weights/LEVEL.rdzg.
 *
 * Mutual information compares a page's size with and without a reference, so both must have the
 * same design. Model 21 differs from model 18 only by what a reference needs, so a page without one
 * keeps the number that ridgez 0.2.0 knows. */
#include "codec/grey/models.h"

static const uint8_t fast_weights[] = {
#include "codec/grey/weights/fast.inc"
};

static const uint8_t default_weights[] = {
#include "codec/grey/weights/default.inc"
};

static const uint8_t best_weights[] = {
#include "codec/grey/weights/best.inc"
};

static const grey_model models[] = {
    {.number = 19,
     .level = RIDGEZ_LEVEL_FAST,
     .weights = fast_weights,
     .weights_size = sizeof fast_weights,
     .design = GREY_DESIGN_SMALL,
     .refining = {.uneven_loss = 0.1, .uneven_bits = 2}},
    {.number = 20,
     .level = RIDGEZ_LEVEL_DEFAULT,
     .weights = default_weights,
     .weights_size = sizeof default_weights,
     .design = GREY_DESIGN_MEDIUM,
     .refining = {.few_ranks = 64, .uneven_loss = 0.003, .uneven_bits = GREY_MAX_SPLITS}},
    {.number = 21,
     .level = RIDGEZ_LEVEL_BEST,
     .needs_reference = true,
     .weights = best_weights,
     .weights_size = sizeof best_weights,
     .design = GREY_DESIGN_LARGE,
     .refining = {.always = true}},
    {.number = 16,
     .level = RIDGEZ_LEVEL_FAST,
     .is_v2 = true,
     .weights = fast_weights,
     .weights_size = sizeof fast_weights,
     .design = GREY_DESIGN_SMALL_V2},
    {.number = 17,
     .level = RIDGEZ_LEVEL_DEFAULT,
     .is_v2 = true,
     .weights = default_weights,
     .weights_size = sizeof default_weights,
     .design = GREY_DESIGN_MEDIUM_V2},
    {.number = 18,
     .level = RIDGEZ_LEVEL_BEST,
     .is_v2 = true,
     .weights = best_weights,
     .weights_size = sizeof best_weights,
     .design = GREY_DESIGN_LARGE,
     .refining = {.always = true}},
};

const grey_model *rdz_grey_model_numbered(unsigned number)
{
    for (size_t i = 0; i < RDZ_COUNT(models); i++)
        if (models[i].number == number)
            return &models[i];
    return NULL;
}

const grey_model *rdz_grey_model_at_level(ridgez_level level, bool has_reference)
{
    for (size_t i = 0; i < RDZ_COUNT(models); i++)
        if (models[i].level == level && (has_reference || !models[i].needs_reference))
            return &models[i];
    return NULL;
}
