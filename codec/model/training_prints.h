/* Recognises the public prints that the built-in models were made from. */
#ifndef RDZ_TRAINING_PRINTS_H
#define RDZ_TRAINING_PRINTS_H

#include "codec/ridgez.h"

/* What a page is known by in the list: a CRC-32 of its size and pixels. */
uint32_t rdz_training_checksum(const ridgez_image *page);

#endif
