/* Loads the prints for a model, and splits them into those that train and those that validate.
 *
 * The split is by finger. Impressions of one finger are alike, so a model that had trained on a
 * validation print's mate would seem better than it is. */
#ifndef TRAIN_SPLIT_H
#define TRAIN_SPLIT_H

#include "tools/common/collection.h"

/* Holds out the fingers of a comma-separated list or, for NULL, a tenth of them by the seed.
 * A name is held out in every folder, so no other copy of such a print is trained on. */
bool prints_hold_out(collection *set, const char *fingers, uint64_t seed);

/* Lists the prints at the paths, loads them as bi-level images, and holds out fingers as above.
 * Free the set even after a failure. */
bool prints_gather(collection *set, operands paths, const image_settings *settings,
                   const char *fingers, uint64_t seed);

/* A checksum of the pixels and the split, by which a checkpoint knows its run. */
uint32_t prints_checksum(const collection *set);

#endif
