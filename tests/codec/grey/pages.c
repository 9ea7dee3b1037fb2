/* Makes grey pages for tests, and takes them through the codec. */
#include "tests/codec/grey/pages.h"

#include "lib/base/integer.h"

#include <math.h>

ridgez_image blank_page(uint32_t width, uint32_t height, uint16_t maxval)
{
    ridgez_image page = {
        .kind = RIDGEZ_KIND_GREY,
        .raster = {width, height, maxval, calloc(width, height * sizeof(uint16_t))}};
    cr_assert(page.raster.samples);
    return page;
}

double gaussian(rdz_random *random)
{
    double radius = sqrt(-2 * log(1.0 - rdz_random_between(random, 0, 1)));
    return radius * cos(2 * M_PI * rdz_random_between(random, 0, 1));
}

ridgez_image wavy_page(uint32_t width, uint32_t height, uint16_t maxval, uint64_t seed)
{
    ridgez_image page = blank_page(width, height, maxval);
    rdz_random random = {seed};
    double angle = rdz_random_between(&random, 0, 6), phase = rdz_random_between(&random, 0, 6);
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++) {
            double wave = sin(0.7 * (x * cos(angle) + y * sin(angle)) + phase + sin(0.05 * y));
            double light = 0.5 + 0.5 * wave + 0.015 * gaussian(&random);
            page.raster.samples[y * width + x] =
                (uint16_t)rdz_clamp((int32_t)lround(light * maxval), 0, maxval);
        }
    return page;
}

ridgez_buffer encode_page(const ridgez_image *page, const ridgez_options *options,
                          const rdz_warp *warp, rdz_coding *coding)
{
    ridgez_buffer payload;
    const rdz_page_job job = {.options = options, .reference = options->given_page, .warp = warp};
    cr_assert_eq(rdz_payload_encode(&rdz_grey_codec, page, &job, coding, &payload), RIDGEZ_OK);
    return payload;
}

ridgez_status decode_page(const ridgez_image *page, const ridgez_options *options,
                          const rdz_coding *coding, rdz_account *account)
{
    ridgez_image decoded = *page;
    decoded.raster.samples = NULL;
    const rdz_page_job job = {
        .options = options, .reference = options->given_page, .account = account};
    ridgez_status status = rdz_payload_decode(coding, &job, &decoded);
    cr_assert(status || ridgez_same_pixels(page, &decoded));
    ridgez_image_free(&decoded);
    return status;
}

size_t coded_size(const ridgez_image *page, ridgez_options options, const rdz_warp *warp)
{
    rdz_coding coding;
    ridgez_buffer payload = encode_page(page, &options, warp, &coding);
    cr_assert_eq(decode_page(page, &options, &coding, NULL), RIDGEZ_OK);
    ridgez_buffer_free(&payload);
    return coding.payload_size;
}
