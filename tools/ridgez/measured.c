/* Loads a print to measure, and says what its figures rest on. */
#include "tools/ridgez/measured.h"

#include "tools/common/load.h"
#include "tools/common/message.h"

#include <math.h>

static ridgez_recognition recognise(const model_files *models, bool of_pair,
                                    const ridgez_image *image)
{
    ridgez_recognition by_plain = ridgez_model_recognises(models->plain, image);
    if (!of_pair)
        return by_plain;
    return recognition_of_both(by_plain, ridgez_model_recognises(models->channel, image));
}

static bool is_measurable(const coder *coding, const char *name, const ridgez_image *image)
{
    for (const ridgez_image *page = image; page; page = page->next) {
        if (page->kind == RIDGEZ_KIND_COLOUR)
            return fail(
                name,
                "is in colour, but only bi-level and grey prints can be measured; use --binarize");
        if (page->kind == RIDGEZ_KIND_GREY && coding->models.count)
            return fail(name, "is grey, but model files code only bi-level prints; use --binarize");
    }
    return true;
}

static bool has_lossy_page(const ridgez_image *image)
{
    for (const ridgez_image *page = image; page; page = page->next)
        if (page->lossy)
            return true;
    return false;
}

bool measured_load(const coder *coding, const char *path, const image_settings *settings,
                   bool of_pair, ridgez_image *image, ridgez_recognition *recognition)
{
    const char *name = input_name(path);
    if (!load_unbinarized(path, settings, of_pair, image))
        return false;
    if (has_lossy_page(image))
        warning(name,
                "its format is lossy, so the figures measure the decoded pixels, not the sensor's");
    /* A model may know the print in grey or binarized, so it is asked before and after. */
    *recognition = recognise(&coding->models, of_pair, image);
    if (!binarize_if_asked(path, settings, image) || !is_measurable(coding, name, image)) {
        ridgez_image_free(image);
        return false;
    }
    if (settings->binarize)
        *recognition =
            recognition_of_both(*recognition, recognise(&coding->models, of_pair, image));
    return true;
}

void bound_to_json(json_writer *json, bool measured, ridgez_recognition recognition)
{
    if (measured && recognition == RIDGEZ_NOT_RECORDED)
        json_null(json, "is_bound");
    else
        json_bool(json, "is_bound", measured && recognition == RIDGEZ_NOT_RECOGNISED);
}

void method_to_json(json_writer *json, const coder *coding, bool uses_channel, const int *seed)
{
    json_string(json, "version", ridgez_version());
    models_to_json(json, &coding->models, coding->level, uses_channel);
    binarizer_to_json(json, &coding->images);
    json_real(json, "seed", seed ? (double)*seed : NAN);
}
