/* Grey pages for tests, and their round trip. */
#ifndef TESTS_GREY_PAGES_H
#define TESTS_GREY_PAGES_H

#include "codec/grey/grey.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>

static const ridgez_level all_levels[] = {RIDGEZ_LEVEL_FAST, RIDGEZ_LEVEL_DEFAULT,
                                          RIDGEZ_LEVEL_BEST};

/* Each is freed with ridgez_image_free. */
ridgez_image blank_page(uint32_t width, uint32_t height, uint16_t maxval);
/* Noisy waves, which clip at both ends. The seed sets their direction and the noise. */
ridgez_image wavy_page(uint32_t width, uint32_t height, uint16_t maxval, uint64_t seed);

double gaussian(rdz_random *random);

/* Fills `coding` with a payload that the caller frees through the buffer. */
ridgez_buffer encode_page(const ridgez_image *page, const ridgez_options *options,
                          const rdz_warp *warp, rdz_coding *coding);
/* Decodes to a page of that shape, and checks the pixels if it succeeds. */
ridgez_status decode_page(const ridgez_image *page, const ridgez_options *options,
                          const rdz_coding *coding, rdz_account *account);
/* The size of a payload that decodes. */
size_t coded_size(const ridgez_image *page, ridgez_options options, const rdz_warp *warp);

#endif
