/* Makes a page of the caller's reference, and finds its warp onto the page that is coded by it. */
#include "codec/stream/reference.h"

#include "lib/align/align.h"
#include "lib/align/print.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/binarize/draw.h"

/* Makes a page of a bare bitmap or of an analysed print, if that is all that the caller gave. */
static void borrow_bitmap(rdz_resolved *resolved)
{
    ridgez_options *options = &resolved->options;
    const ridgez_print *print = options->given_print;
    if (options->given_page || (!options->given && !print))
        return;
    if (options->given) {
        resolved->borrowed.bitmap = *options->given;
    } else {
        resolved->borrowed.bitmap = print->bitmap;
        resolved->borrowed.lossy = print->lossy;
        if (print->binarizer.scale)
            options->binarizer = print->binarizer;
    }
    options->given_page = &resolved->borrowed;
}

ridgez_status rdz_reference_resolve(rdz_resolved *resolved, const ridgez_options *options)
{
    *resolved = (rdz_resolved){.options = *options};
    borrow_bitmap(resolved);
    const ridgez_image *reference = resolved->options.given_page;
    if (!reference)
        return RIDGEZ_OK;
    const bool is_bilevel = reference->kind == RIDGEZ_KIND_BILEVEL;
    resolved->options.given = is_bilevel ? &reference->bitmap : NULL;
    /* Its samples are checked later, and only if the reference is used. */
    if (is_bilevel ? !reference->bitmap.bits : !reference->raster.samples)
        return RIDGEZ_ERROR_ARGUMENT;
    if (rdz_check_size(ridgez_image_width(reference), ridgez_image_height(reference), UINT64_MAX))
        return RIDGEZ_ERROR_ARGUMENT;
    return RIDGEZ_OK;
}

void rdz_resolved_free(rdz_resolved *resolved)
{
    ridgez_image_free(&resolved->binarized);
}

static bool needs_binarizing(const rdz_resolved *resolved, const ridgez_image *page)
{
    const ridgez_image *reference = resolved->options.given_page;
    return page->kind == RIDGEZ_KIND_BILEVEL && reference && reference->kind != RIDGEZ_KIND_BILEVEL;
}

static void use_binarized(rdz_resolved *resolved)
{
    resolved->options.given_page = &resolved->binarized;
    resolved->options.given = &resolved->binarized.bitmap;
}

ridgez_status rdz_reference_for_encoding(rdz_resolved *resolved, const ridgez_image *page)
{
    const ridgez_image *reference = resolved->options.given_page;
    ridgez_binarizer *binarizer = &resolved->options.binarizer;
    if (!reference || !rdz_pixels_valid(reference) || !rdz_binarizer_valid(binarizer))
        return RIDGEZ_ERROR_ARGUMENT;
    if (!needs_binarizing(resolved, page))
        return RIDGEZ_OK;
    ridgez_status status = RIDGEZ_OK;
    if (!binarizer->scale)
        status = rdz_choose_scale(reference, &(ridgez_resolution){0}, binarizer);
    if (!status)
        status = ridgez_binarizer_draw(reference, binarizer, NULL, &resolved->binarized.bitmap);
    if (!status)
        use_binarized(resolved);
    return status;
}

ridgez_status rdz_reference_for_decoding(rdz_resolved *resolved, const ridgez_image *page,
                                         const ridgez_binarizer *binarizer, uint32_t checksum)
{
    if (!needs_binarizing(resolved, page))
        return RIDGEZ_OK;
    const ridgez_image *reference = resolved->options.given_page;
    ridgez_bitmap *print = &resolved->binarized.bitmap;
    ridgez_status status;
    if (binarizer->scale)
        status = ridgez_binarizer_draw(reference, binarizer, NULL, print);
    else
        status = ridgez_binarize_reference(reference, NULL, checksum, print);
    if (status == RIDGEZ_ERROR_NO_FINGER) /* the encoder's reference had one */
        return RIDGEZ_ERROR_WRONG_REFERENCE;
    if (!status)
        use_binarized(resolved);
    return status;
}

ridgez_status rdz_analyse_pixels(const ridgez_image *page, ridgez_print **print)
{
    const ridgez_image pixels = {.kind = page->kind,
                                 .bitmap = page->bitmap,
                                 .raster = page->raster,
                                 .appearance = page->appearance};
    return ridgez_print_create(&pixels, print);
}

static bool is_blank(const ridgez_image *page)
{
    if (page->kind != RIDGEZ_KIND_BILEVEL)
        return false;
    uint64_t ink = ridgez_bitmap_count_ink(&page->bitmap);
    return ink == 0 || ink == rdz_page_pixels(page);
}

static ridgez_status warp_between(const ridgez_print *x, const ridgez_print *y,
                                  const ridgez_options *options, rdz_warp *warp, bool *aligned)
{
    ridgez_alignment alignment;
    if (options->alignment) {
        alignment = *options->alignment;
    } else {
        ridgez_status status = ridgez_align(x, y, options->monitor, &alignment);
        if (status)
            return status;
    }
    *aligned = alignment.aligned;
    return rdz_alignment_warp(x, y, &alignment, warp);
}

ridgez_status rdz_find_warp(const ridgez_image *page, const ridgez_options *options, rdz_warp *warp,
                            bool *aligned)
{
    *warp = RDZ_IDENTITY_WARP;
    *aligned = false;
    if (!options->alignment && ridgez_same_pixels(page, options->given_page) && !is_blank(page)) {
        *aligned = true;
        return RIDGEZ_OK;
    }
    ridgez_print *own_x = NULL;
    ridgez_print *own_y = NULL;
    ridgez_status status = RIDGEZ_OK;
    if (!options->print)
        status = rdz_analyse_pixels(page, &own_x);
    if (!status && !options->given_print)
        status = rdz_analyse_pixels(options->given_page, &own_y);
    const ridgez_print *x = options->print ? options->print : own_x;
    const ridgez_print *y = options->given_print ? options->given_print : own_y;
    if (!status)
        status = warp_between(x, y, options, warp, aligned);
    ridgez_print_free(own_x);
    ridgez_print_free(own_y);
    return status;
}
