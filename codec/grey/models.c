/* The table of built-in grey models.
 *
 * A stream names its model by number alone, so a released row's weights and design may never
 * change. New weights get a new row and a new number. An encoder takes the first row of its level
 * and kind, so the new row goes above the old. The build makes each .inc file from
 * weights/LEVEL.rdzg.
 *
 * A level's channel model has the weights and the design of its plain one. It differs only in how
 * it reads a reference (sides.h, near_copy.h, v2/scaled.h), so a page without one keeps the number
 * that ridgez 0.2.0 knows. */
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
     .is_channel = true,
     .weights = fast_weights,
     .weights_size = sizeof fast_weights,
     .design = GREY_DESIGN_SMALL,
     .refining = GREY_REFINE_NOISE},
    {.number = 20,
     .level = RIDGEZ_LEVEL_DEFAULT,
     .is_channel = true,
     .weights = default_weights,
     .weights_size = sizeof default_weights,
     .design = GREY_DESIGN_MEDIUM,
     .refining = GREY_REFINE_NOISE_OR_UNEVEN},
    {.number = 21,
     .level = RIDGEZ_LEVEL_BEST,
     .is_channel = true,
     .weights = best_weights,
     .weights_size = sizeof best_weights,
     .design = GREY_DESIGN_LARGE,
     .refining = GREY_REFINE_ALWAYS},
    {.number = 16,
     .level = RIDGEZ_LEVEL_FAST,
     .weights = fast_weights,
     .weights_size = sizeof fast_weights,
     .design = GREY_DESIGN_SMALL,
     .refining = GREY_REFINE_NOISE},
    {.number = 17,
     .level = RIDGEZ_LEVEL_DEFAULT,
     .weights = default_weights,
     .weights_size = sizeof default_weights,
     .design = GREY_DESIGN_MEDIUM,
     .refining = GREY_REFINE_NOISE_OR_UNEVEN},
    {.number = 18,
     .level = RIDGEZ_LEVEL_BEST,
     .weights = best_weights,
     .weights_size = sizeof best_weights,
     .design = GREY_DESIGN_LARGE,
     .refining = GREY_REFINE_ALWAYS},
};

const grey_model *rdz_grey_model_numbered(unsigned number)
{
    for (size_t i = 0; i < RDZ_COUNT(models); i++)
        if (models[i].number == number)
            return &models[i];
    return NULL;
}

const grey_model *rdz_grey_model_at_level(ridgez_level level, bool is_channel)
{
    for (size_t i = 0; i < RDZ_COUNT(models); i++)
        if (models[i].level == level && models[i].is_channel == is_channel)
            return &models[i];
    return NULL;
}
