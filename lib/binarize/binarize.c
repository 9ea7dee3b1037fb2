/* The public calls that make bi-level prints of grey and colour pages. */
#include "lib/ridgez_binarize.h"

#include "lib/base/bitmap.h"
#include "lib/base/checksum.h"
#include "lib/base/monitor.h"
#include "lib/binarize/draw.h"
#include "lib/binarize/legacy.h"

#include <stdlib.h>

static const ridgez_binarize_options defaults;

static bool valid(const ridgez_image *page, const ridgez_binarize_options *options)
{
    const ridgez_raster *raster = &page->raster;
    if ((unsigned)options->method > RIDGEZ_BINARIZE_OTSU)
        return false;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_valid(&page->bitmap);
    return (page->kind == RIDGEZ_KIND_GREY || page->kind == RIDGEZ_KIND_COLOUR) &&
           raster->samples && raster->maxval &&
           !rdz_check_size(raster->width, raster->height, UINT64_MAX);
}

static ridgez_status draw_print(const ridgez_image *page, const ridgez_binarize_options *options,
                                ridgez_bitmap *print)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_copy(print, &page->bitmap);
    ridgez_status status = rdz_draw_print(page, options, print);
    return status || ridgez_bitmap_count_ink(print) ? status : RIDGEZ_ERROR_NO_FINGER;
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
                             .binarized = page->binarized || !bilevel};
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

ridgez_status ridgez_binarize_reference(const ridgez_image *page,
                                        const ridgez_binarize_options *options, uint32_t checksum,
                                        ridgez_bitmap *print)
{
    options = options ? options : &defaults;
    if (print)
        *print = (ridgez_bitmap){0};
    if (!page || !print || !valid(page, options))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = confirm(draw_print(page, options, print), checksum, print);
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return status;
    for (int new_libm = 0; new_libm <= 1 && status == RIDGEZ_ERROR_WRONG_REFERENCE; new_libm++)
        status = confirm(rdz_binarize_legacy(page, options, new_libm, print), checksum, print);
    return status;
}
