/* Loading an image and binarizing it as two steps, for callers that need to see its greys first. */
#ifndef TOOLS_BINARIZING_H
#define TOOLS_BINARIZING_H

#include "tools/common/load.h"

/* As load_print if `one_page`, and otherwise as load_image, but pages of any kind stay as they are.
 */
bool load_unbinarized(const char *path, const image_settings *settings, bool one_page,
                      ridgez_image *image);

/* Replaces the image, if the settings ask for it. Frees the image if that fails. */
bool binarize_if_asked(const char *path, const image_settings *settings, ridgez_image *image);

#endif
