/* The table of built-in grey models.
 *
 * A stream names its model by number alone, so a released row's weights and design may never
 * change. New weights get a new row and a new number. An encoder takes the first row of its level,
 * so the new row goes above the old. The build makes each .inc file from weights/LEVEL.rdzg. */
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

const grey_model *rdz_grey_model_at_level(ridgez_level level)
{
    for (size_t i = 0; i < RDZ_COUNT(models); i++)
        if (models[i].level == level)
            return &models[i];
    return NULL;
}
