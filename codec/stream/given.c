/* The other print: its forms, and its warp onto the page that is coded by it. */
#include "codec/stream/given.h"

#include "lib/align/align.h"
#include "lib/align/print.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/binarize/draw.h"

/* Makes a page of a bare bitmap or of an analysed print, if that is all that the caller gave. */
static void borrow_bitmap(rdz_given *given)
{
    ridgez_options *options = &given->options;
    if (options->given_page || (!options->given && !options->given_print))
        return;
    if (options->given) {
        given->page.bitmap = *options->given;
    } else {
        given->page.bitmap = options->given_print->bitmap;
        given->page.lossy = options->given_print->lossy;
        if (options->given_print->binarizer.scale)
            options->binarizer = options->given_print->binarizer;
    }
    options->given_page = &given->page;
}

ridgez_status rdz_given_open(rdz_given *given, const ridgez_options *options)
{
    *given = (rdz_given){.options = *options, .page.kind = RIDGEZ_KIND_BILEVEL};
    borrow_bitmap(given);
    const ridgez_image *page = given->options.given_page;
    if (!page)
        return RIDGEZ_OK;
    bool bilevel = page->kind == RIDGEZ_KIND_BILEVEL;
    given->options.given = bilevel ? &page->bitmap : NULL;
    bool valid = (bilevel ? (bool)page->bitmap.bits : (bool)page->raster.samples) &&
                 !rdz_check_size(ridgez_image_width(page), ridgez_image_height(page), UINT64_MAX);
    return valid ? RIDGEZ_OK : RIDGEZ_ERROR_ARGUMENT;
}

void rdz_given_close(rdz_given *given)
{
    ridgez_image_free(&given->made);
}

static bool needs_binarizing(const rdz_given *given, const ridgez_image *page)
{
    return page->kind == RIDGEZ_KIND_BILEVEL && given->options.given_page && !given->options.given;
}

static ridgez_status use_made(rdz_given *given, ridgez_status status)
{
    if (!status) {
        given->options.given_page = &given->made;
        given->options.given = &given->made.bitmap;
    }
    return status;
}

ridgez_status rdz_given_for_encoding(rdz_given *given, const ridgez_image *page)
{
    const ridgez_image *other = given->options.given_page;
    ridgez_binarizer *binarizer = &given->options.binarizer;
    if (!other || !rdz_pixels_valid(other) || !rdz_binarizer_valid(binarizer))
        return RIDGEZ_ERROR_ARGUMENT;
    if (!needs_binarizing(given, page))
        return RIDGEZ_OK;
    ridgez_status status = RIDGEZ_OK;
    if (!binarizer->scale)
        status = rdz_choose_scale(other, &(ridgez_resolution){0}, binarizer);
    if (!status)
        status = ridgez_binarizer_draw(other, binarizer, NULL, &given->made.bitmap);
    return use_made(given, status);
}

ridgez_status rdz_given_for_decoding(rdz_given *given, const ridgez_image *page,
                                     const ridgez_binarizer *binarizer, uint32_t checksum)
{
    if (!needs_binarizing(given, page))
        return RIDGEZ_OK;
    const ridgez_image *other = given->options.given_page;
    ridgez_bitmap *print = &given->made.bitmap;
    if (!binarizer->scale)
        return use_made(given, ridgez_binarize_reference(other, NULL, checksum, print));
    ridgez_status status = ridgez_binarizer_draw(other, binarizer, NULL, print);
    return use_made(given,
                    status == RIDGEZ_ERROR_NO_FINGER ? RIDGEZ_ERROR_WRONG_REFERENCE : status);
}

/* The resolution is left out, so that a stream depends on the pixels alone. */
static ridgez_status analyse(const ridgez_image *page, const ridgez_print **print,
                             ridgez_print **made)
{
    if (*print)
        return RIDGEZ_OK;
    const ridgez_image pixels = {.kind = page->kind,
                                 .bitmap = page->bitmap,
                                 .raster = page->raster,
                                 .appearance = page->appearance};
    ridgez_status status = ridgez_print_create(&pixels, made);
    *print = *made;
    return status;
}

static bool is_blank(const ridgez_image *page)
{
    uint64_t ink = page->kind == RIDGEZ_KIND_BILEVEL ? ridgez_bitmap_count_ink(&page->bitmap) : 1;
    return ink == 0 || ink == rdz_page_pixels(page);
}

ridgez_status rdz_find_warp(const ridgez_image *page, const ridgez_options *options, rdz_warp *warp,
                            bool *aligned)
{
    *warp = RDZ_IDENTITY_WARP;
    *aligned =
        !options->alignment && ridgez_same_pixels(page, options->given_page) && !is_blank(page);
    if (*aligned)
        return RIDGEZ_OK;
    const ridgez_print *x = options->print, *y = options->given_print;
    ridgez_print *made_x = NULL, *made_y = NULL;
    ridgez_alignment alignment = options->alignment ? *options->alignment : (ridgez_alignment){0};
    ridgez_status status = analyse(page, &x, &made_x);
    if (!status)
        status = analyse(options->given_page, &y, &made_y);
    if (!status && !options->alignment)
        status = ridgez_align(x, y, options->monitor, &alignment);
    if (!status)
        status = rdz_alignment_warp(x, y, &alignment, warp);
    *aligned = alignment.aligned;
    ridgez_print_free(made_x);
    ridgez_print_free(made_y);
    return status;
}
