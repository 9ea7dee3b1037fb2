/* Splitting prints by finger into those that train and those that validate. */
#ifndef TRAIN_SPLIT_H
#define TRAIN_SPLIT_H

#include "tools/common/collection.h"

/* Holds out the fingers of a comma-separated list or, for NULL, a tenth of them by the seed.
 * A name is held out in every folder, so no other copy of such a print is trained on. */
bool prints_hold_out(collection *set, const char *fingers, uint64_t seed);

/* Of the pixels and the split. */
uint32_t prints_checksum(const collection *set);

#endif
