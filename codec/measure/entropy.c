/* An upper bound on the entropy of prints.
 *
 * No lossless code is shorter on average than the entropy of its source, so the mean size of the
 * streams is a bound. That holds only if the streams really are lossless: a model that saw the
 * pixel it predicts would report any size. So each stream is decoded before it counts. */
#include "codec/measure/measure.h"

#include "codec/stream/content.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/sys/array.h"

#include <stdlib.h>

ridgez_status rdz_round_trip(const ridgez_image *image, const ridgez_options *options,
                             const rdz_warp *warp, ridgez_buffer *stream, ridgez_cost *cost,
                             float *pixel_costs)
{
    rdz_content decoded = {0};
    ridgez_status status = rdz_compress_warped(image, options, warp, stream);
    if (!status)
        status =
            rdz_content_decode(stream->data, stream->size, options, &decoded, cost, pixel_costs);
    if (!status && !ridgez_image_equal(image, &decoded.image))
        status = rdz_report(options->monitor, RIDGEZ_ERROR_DAMAGED,
                            "verification failed: the stream decodes to another image");
    rdz_content_free(&decoded);
    return status;
}

/* Copies the list of pages without their text. The copies borrow the pixels, and lie in one block
 * from malloc. */
static ridgez_image *without_text(const ridgez_image *image)
{
    ridgez_image *pages = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (const ridgez_image *page = image; page; page = page->next)
        if (!ARRAY_APPEND(pages, count, capacity, *page)) {
            free(pages);
            return NULL;
        }
    for (size_t i = 0; i < count; i++) {
        pages[i].text = (ridgez_buffer){0};
        pages[i].next = i + 1 < count ? &pages[i + 1] : NULL;
    }
    return pages;
}

void rdz_clear_costs(const ridgez_image *page, const ridgez_options *options, float *pixel_costs)
{
    if (!page || !pixel_costs)
        return;
    uint64_t max_pixels = options ? options->max_pixels : 0;
    if (rdz_check_size(ridgez_image_width(page), ridgez_image_height(page), max_pixels))
        return;
    size_t count = (size_t)rdz_page_pixels(page);
    for (size_t i = 0; i < count; i++)
        pixel_costs[i] = NAN;
}

static ridgez_status measure_entropy(const ridgez_image *image, const ridgez_options *options,
                                     ridgez_cost *cost, float *pixel_costs)
{
    if (!image || !cost)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_image *pages = without_text(image);
    if (!pages)
        return RIDGEZ_ERROR_MEMORY;
    const ridgez_options defaults = {0};
    if (!options)
        options = &defaults;
    ridgez_buffer stream = {0};
    ridgez_status status = rdz_check_request(pages, options);
    if (!status)
        status = rdz_round_trip(pages, options, NULL, &stream, cost, pixel_costs);
    ridgez_buffer_free(&stream);
    free(pages);
    return status;
}

ridgez_status ridgez_measure_entropy(const ridgez_image *image, const ridgez_options *options,
                                     ridgez_cost *cost, float *pixel_costs)
{
    ridgez_status status = measure_entropy(image, options, cost, pixel_costs);
    if (status) {
        if (cost)
            *cost = (ridgez_cost){0};
        rdz_clear_costs(image, options, pixel_costs);
    }
    return status;
}

ridgez_status ridgez_finger_pixels(const ridgez_image *page, uint64_t *count)
{
    if (count)
        *count = 0;
    if (!page || !count)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_bitmap area;
    ridgez_status status = ridgez_page_area(page, &area);
    if (!status)
        *count = ridgez_bitmap_count_ink(&area);
    ridgez_bitmap_free(&area);
    return status;
}
