/* The public calls that make bi-level prints of grey and colour pages. */
#include <ridgez_binarize.h>

#include "lib/base/bitmap.h"
#include "lib/base/checksum.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/binarize/draw.h"
#include "lib/binarize/v1/binarize.h"

#include <stdlib.h>

static const ridgez_binarize_options defaults;

static bool valid(const ridgez_image *page, const ridgez_binarize_options *options)
{
    return (unsigned)options->method <= RIDGEZ_BINARIZE_OTSU && rdz_pixels_valid(page);
}

ridgez_status ridgez_binarizer_choose(const ridgez_image *page,
                                      const ridgez_binarize_options *options,
                                      ridgez_binarizer *binarizer)
{
    options = options ? options : &defaults;
    if (binarizer)
        *binarizer = (ridgez_binarizer){0};
    if (!page || !binarizer || page->kind == RIDGEZ_KIND_BILEVEL || !valid(page, options))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_binarizer chosen = {options->method, options->no_mask, options->invert, 0};
    ridgez_status status = rdz_choose_scale(page, &options->resolution, &chosen);
    if (!status)
        *binarizer = chosen;
    return status;
}

ridgez_status ridgez_binarizer_draw(const ridgez_image *page, const ridgez_binarizer *binarizer,
                                    const ridgez_monitor *monitor, ridgez_bitmap *print)
{
    if (print)
        *print = (ridgez_bitmap){0};
    if (!page || !binarizer || !print || !binarizer->scale || !rdz_binarizer_valid(binarizer) ||
        page->kind == RIDGEZ_KIND_BILEVEL || !rdz_pixels_valid(page))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_draw_print(page, binarizer, monitor, print);
    if (!status && !ridgez_bitmap_count_ink(print))
        status = RIDGEZ_ERROR_NO_FINGER;
    if (status)
        ridgez_bitmap_free(print);
    return status;
}

static ridgez_status draw_print(const ridgez_image *page, const ridgez_binarize_options *options,
                                ridgez_bitmap *print)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_copy(print, &page->bitmap);
    ridgez_binarizer binarizer;
    ridgez_status status = ridgez_binarizer_choose(page, options, &binarizer);
    return status ? status : ridgez_binarizer_draw(page, &binarizer, options->monitor, print);
}

static ridgez_status binarize_page(const ridgez_image *page, const ridgez_binarize_options *options,
                                   ridgez_image *result)
{
    if (!valid(page, options) || (page->text.size && !page->text.data))
        return RIDGEZ_ERROR_ARGUMENT;
    bool bilevel = page->kind == RIDGEZ_KIND_BILEVEL;
    *result = (ridgez_image){.palette = bilevel ? page->palette : (ridgez_palette){0},
                             .resolution = page->resolution,
                             .format = page->format,
                             .binarized = page->binarized || !bilevel,
                             .lossy = page->lossy};
    if (page->text.size) {
        result->text = (ridgez_buffer){malloc(page->text.size), page->text.size};
        if (!result->text.data)
            return RIDGEZ_ERROR_MEMORY;
        memcpy(result->text.data, page->text.data, page->text.size);
    }
    return draw_print(page, options, &result->bitmap);
}

ridgez_status ridgez_binarize(const ridgez_image *image, const ridgez_binarize_options *options,
                              ridgez_image *bilevel)
{
    if (!image || !bilevel || image == bilevel)
        return RIDGEZ_ERROR_ARGUMENT;
    options = options ? options : &defaults;
    *bilevel = (ridgez_image){0};
    ridgez_status status = binarize_page(image, options, bilevel);
    size_t number = 1;
    ridgez_image *last = bilevel;
    for (const ridgez_image *page = image->next; page && !status; page = page->next, number++) {
        last = last->next = calloc(1, sizeof *last);
        status = last ? binarize_page(page, options, last) : RIDGEZ_ERROR_MEMORY;
    }
    if (status)
        ridgez_image_free(bilevel);
    if (status == RIDGEZ_ERROR_NO_FINGER && image->next)
        rdz_report(options->monitor, status, "no finger was found on page %zu", number);
    return status;
}

/* Keeps a print that was made only if it is the one that the stream names. */
static ridgez_status confirm(ridgez_status made, uint32_t checksum, ridgez_bitmap *print)
{
    if (!made && rdz_checksum_matches(rdz_bitmap_checksum(print), checksum))
        return RIDGEZ_OK;
    ridgez_bitmap_free(print);
    return made && made != RIDGEZ_ERROR_NO_FINGER ? made : RIDGEZ_ERROR_WRONG_REFERENCE;
}

/* Tries the binarizer of each version. */
static ridgez_status find_print(const ridgez_image *page, const ridgez_binarize_options *options,
                                uint32_t checksum, ridgez_bitmap *print)
{
    ridgez_status status = confirm(draw_print(page, options, print), checksum, print);
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return status;
    for (int new_libm = 0; new_libm <= 1 && status == RIDGEZ_ERROR_WRONG_REFERENCE; new_libm++)
        status = confirm(rdz_binarize_legacy(page, options, new_libm, print), checksum, print);
    return status;
}

ridgez_status ridgez_binarize_reference(const ridgez_image *page,
                                        const ridgez_binarize_options *options, uint32_t checksum,
                                        ridgez_bitmap *print)
{
    options = options ? options : &defaults;
    if (print)
        *print = (ridgez_bitmap){0};
    if (!page || !print || !valid(page, options))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = find_print(page, options, checksum, print);
    if (status != RIDGEZ_ERROR_WRONG_REFERENCE || page->format != RIDGEZ_FORMAT_ANSI_NIST)
        return status;
    /* Version 0.2.0 doubled a low resolution of a type 4 or 6, and drew the print at that scale. */
    ridgez_image as_it_was = *page;
    as_it_was.resolution.x.numerator *= 2;
    as_it_was.resolution.y.numerator *= 2;
    return find_print(&as_it_was, options, checksum, print);
}
