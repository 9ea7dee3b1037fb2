/* Seeded pictures for tests. They abort the test if memory runs out. */
#ifndef TEST_PATTERNS_H
#define TEST_PATTERNS_H

#include <ridgez_types.h>

ridgez_bitmap blank_bitmap(uint32_t width, uint32_t height);
ridgez_bitmap crop_of(const ridgez_bitmap *bitmap, uint32_t left, uint32_t top, uint32_t width,
                      uint32_t height);

/* Independent pixels, ink with the given probability. */
ridgez_bitmap noise_bitmap(uint32_t width, uint32_t height, float ink, uint64_t seed);

/* Wavy ridges with ragged edges, about nine pixels apart. */
ridgez_bitmap ridge_bitmap(uint32_t width, uint32_t height, uint64_t seed);

#endif
