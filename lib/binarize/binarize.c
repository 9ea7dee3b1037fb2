/* The public calls that make bi-level prints of grey and colour pages. They check their arguments,
 * and leave the drawing to draw.c. */
#include <ridgez_binarize.h>

#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/binarize/draw.h"
#include "lib/binarize/v1/reference.h"

#include <stdlib.h>

static const ridgez_binarize_options *or_defaults(const ridgez_binarize_options *options)
{
    static const ridgez_binarize_options defaults;
    return options ? options : &defaults;
}

static bool options_valid(const ridgez_binarize_options *options)
{
    return (unsigned)options->method <= RIDGEZ_BINARIZE_OTSU;
}

static bool can_draw_from(const ridgez_image *page)
{
    return page && page->kind != RIDGEZ_KIND_BILEVEL && rdz_pixels_valid(page);
}

ridgez_status ridgez_binarizer_choose(const ridgez_image *page,
                                      const ridgez_binarize_options *options,
                                      ridgez_binarizer *binarizer)
{
    if (!binarizer)
        return RIDGEZ_ERROR_ARGUMENT;
    *binarizer = (ridgez_binarizer){0};
    options = or_defaults(options);
    if (!options_valid(options) || !can_draw_from(page))
        return RIDGEZ_ERROR_ARGUMENT;
    return rdz_choose_binarizer(page, options, binarizer);
}

ridgez_status ridgez_binarizer_draw(const ridgez_image *page, const ridgez_binarizer *binarizer,
                                    const ridgez_monitor *monitor, ridgez_bitmap *print)
{
    if (!print)
        return RIDGEZ_ERROR_ARGUMENT;
    *print = (ridgez_bitmap){0};
    if (!binarizer || !binarizer->scale || !rdz_binarizer_valid(binarizer) || !can_draw_from(page))
        return RIDGEZ_ERROR_ARGUMENT;
    return rdz_draw_print(page, binarizer, monitor, print);
}

/* Fills in one page of a bi-level copy. The caller frees it, even if this fails. */
static ridgez_status make_bilevel_page(const ridgez_image *page,
                                       const ridgez_binarize_options *options, ridgez_image *result)
{
    if (!rdz_pixels_valid(page) || (page->text.size && !page->text.data))
        return RIDGEZ_ERROR_ARGUMENT;
    bool is_bilevel = page->kind == RIDGEZ_KIND_BILEVEL;
    *result = (ridgez_image){.resolution = page->resolution,
                             .format = page->format,
                             .binarized = page->binarized || !is_bilevel,
                             .lossy = page->lossy};
    ridgez_status status = rdz_buffer_copy(&result->text, page->text.data, page->text.size);
    if (status)
        return status;
    if (!is_bilevel)
        return rdz_binarize_page(page, options, &result->bitmap);
    result->palette = page->palette;
    return rdz_bitmap_copy(&result->bitmap, &page->bitmap);
}

ridgez_status ridgez_binarize(const ridgez_image *image, const ridgez_binarize_options *options,
                              ridgez_image *bilevel)
{
    if (!image || !bilevel || image == bilevel)
        return RIDGEZ_ERROR_ARGUMENT;
    *bilevel = (ridgez_image){0};
    options = or_defaults(options);
    if (!options_valid(options))
        return RIDGEZ_ERROR_ARGUMENT;

    ridgez_status status = make_bilevel_page(image, options, bilevel);
    size_t page_number = 1;
    ridgez_image *last = bilevel;
    for (const ridgez_image *page = image->next; page && !status; page = page->next) {
        page_number++;
        last->next = calloc(1, sizeof *last);
        last = last->next;
        status = last ? make_bilevel_page(page, options, last) : RIDGEZ_ERROR_MEMORY;
    }
    if (status)
        ridgez_image_free(bilevel);
    if (status == RIDGEZ_ERROR_NO_FINGER && image->next)
        rdz_report(options->monitor, status, "no finger was found on page %zu", page_number);
    return status;
}

ridgez_status ridgez_binarize_reference(const ridgez_image *page,
                                        const ridgez_binarize_options *options, uint32_t checksum,
                                        ridgez_bitmap *print)
{
    if (!print)
        return RIDGEZ_ERROR_ARGUMENT;
    *print = (ridgez_bitmap){0};
    options = or_defaults(options);
    if (!page || !options_valid(options) || !rdz_pixels_valid(page))
        return RIDGEZ_ERROR_ARGUMENT;
    return rdz_redraw_old_reference(page, options, checksum, print);
}
