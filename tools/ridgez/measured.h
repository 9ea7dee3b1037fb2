/* What `entropy` and `mi` share: loading a print to measure, and saying what its figures rest on.
 */
#ifndef TOOLS_RIDGEZ_MEASURED_H
#define TOOLS_RIDGEZ_MEASURED_H

#include "tools/ridgez/coder.h"

/* Loads an image, binarized if the settings say so, and asks the models that will code it whether
 * they were trained on it. A print `of_pair` must have a single page, and the channel model is
 * asked about it too. */
bool measured_load(const coder *coding, const char *path, const image_settings *settings,
                   bool of_pair, ridgez_image *image, ridgez_recognition *recognition);

/* The answer for two prints, two models or two sums together. */
static inline ridgez_recognition recognition_of_both(ridgez_recognition a, ridgez_recognition b)
{
    return a > b ? a : b;
}

/* Adds "is_bound". It is null if only the training of a model is in doubt. */
void bound_to_json(json_writer *json, bool measured, ridgez_recognition recognition);

/* Adds the version, the models, the binarizer and the seed. `seed` is NULL if none was used. */
void method_to_json(json_writer *json, const coder *coding, bool uses_channel, const int *seed);

#endif
