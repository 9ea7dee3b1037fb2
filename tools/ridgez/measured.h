/* Loads a print to measure, and tells whether its figures are bounds. */
#ifndef TOOLS_RIDGEZ_MEASURED_H
#define TOOLS_RIDGEZ_MEASURED_H

#include "tools/ridgez/coder.h"

/* Loads an image, binarized if the settings say so, and asks the models that will code it whether
 * they were trained on it. One of a pair has a single page, and is coded by the channel model too.
 */
bool measured_load(const coder *coding, const char *path, const image_settings *settings,
                   bool of_pair, ridgez_image *image, ridgez_recognition *recognition);

/* The answer for two prints, two models or two sums together. */
static inline ridgez_recognition recognition_of_both(ridgez_recognition a, ridgez_recognition b)
{
    return a > b ? a : b;
}

/* Adds "is_bound". It is null if a model does not record its training, and nothing else settles it.
 */
void bound_to_json(json_writer *json, bool measured, ridgez_recognition recognition);

#endif
