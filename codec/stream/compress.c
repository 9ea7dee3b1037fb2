/* The public encoder: the smaller of a plain stream and one given the other print. */
#include "codec/stream/encode.h"
#include "lib/align/align.h"
#include "lib/base/bitmap.h"

ridgez_status rdz_find_warp(const ridgez_image *image, const ridgez_bitmap *given, rdz_warp *warp,
                            bool *aligned)
{
    uint64_t ink = ridgez_bitmap_count_ink(given);
    *warp = RDZ_IDENTITY_WARP;
    *aligned = ink > 0 && ink < rdz_bitmap_pixels(given) && rdz_bitmap_equal(&image->bitmap, given);
    if (*aligned)
        return RIDGEZ_OK;
    ridgez_print *x = NULL, *y = NULL;
    ridgez_alignment alignment = {0};
    /* No resolution is passed, so that the warp depends on the pixels alone. */
    ridgez_status status = ridgez_print_create(&(ridgez_image){.bitmap = image->bitmap}, &x);
    if (!status)
        status = ridgez_print_create(&(ridgez_image){.bitmap = *given}, &y);
    if (!status)
        status = ridgez_align(x, y, NULL, &alignment);
    if (!status)
        status = rdz_alignment_warp(x, y, &alignment, warp);
    *aligned = alignment.aligned;
    ridgez_print_free(x);
    ridgez_print_free(y);
    return status;
}

/* A stream must not come to need a stranger's print for the sake of a chance byte. */
static ridgez_status try_given(const ridgez_image *image, const ridgez_options *options,
                               ridgez_buffer *stream)
{
    rdz_warp warp;
    bool aligned;
    ridgez_buffer other = {0};
    ridgez_status status = rdz_find_warp(image, options->given, &warp, &aligned);
    if (!status && aligned)
        status = rdz_compress_warped(image, options, &warp, &other);
    bool better = other.data && other.size < stream->size;
    ridgez_buffer_free(status || better ? stream : &other);
    if (better)
        *stream = other;
    return status;
}

ridgez_status ridgez_compress(const ridgez_image *image, const ridgez_options *options,
                              ridgez_buffer *stream)
{
    static const ridgez_options defaults;
    if (!stream)
        return RIDGEZ_ERROR_ARGUMENT;
    options = options ? options : &defaults;
    ridgez_status status = rdz_compress_warped(image, options, NULL, stream);
    return status || !options->given ? status : try_given(image, options, stream);
}
