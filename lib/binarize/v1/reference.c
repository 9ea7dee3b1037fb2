/* Tries each way in which an old release may have drawn the reference of a stream. */
#include "lib/binarize/v1/reference.h"

#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/integer.h"
#include "lib/binarize/draw.h"
#include "lib/binarize/v1/analysis.h"

typedef ridgez_status drawing_way(const ridgez_image *page, const ridgez_binarize_options *options,
                                  ridgez_bitmap *print);

/* Release 0.2.0 had today's binarizer. */
static ridgez_status draw_in_integers(const ridgez_image *page,
                                      const ridgez_binarize_options *options, ridgez_bitmap *print)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_copy(print, &page->bitmap);
    return rdz_binarize_page(page, options, print);
}

/* The prints of release 0.1.0 depended on the C library's atan2f, which glibc has
 * since replaced. */
static ridgez_status draw_with_old_glibc(const ridgez_image *page,
                                         const ridgez_binarize_options *options,
                                         ridgez_bitmap *print)
{
    return rdz_v1_binarize(page, options, rdz_v1_series_atan2, print);
}

static ridgez_status draw_with_new_glibc(const ridgez_image *page,
                                         const ridgez_binarize_options *options,
                                         ridgez_bitmap *print)
{
    return rdz_v1_binarize(page, options, rdz_v1_exact_atan2, print);
}

/* Keeps the first print that has the checksum, and tells whether there was one. */
static ridgez_status try_each_way(const ridgez_image *page, const ridgez_binarize_options *options,
                                  uint32_t checksum, ridgez_bitmap *print, bool *found)
{
    static drawing_way *const ways[] = {draw_in_integers, draw_with_old_glibc, draw_with_new_glibc};
    size_t way_count = page->kind == RIDGEZ_KIND_BILEVEL ? 1 : RDZ_COUNT(ways);
    for (size_t i = 0; i < way_count; i++) {
        ridgez_status status = ways[i](page, options, print);
        *found = !status && rdz_checksum_matches(rdz_bitmap_checksum(print), checksum);
        if (*found)
            break;
        ridgez_bitmap_free(print);
        if (status && status != RIDGEZ_ERROR_NO_FINGER)
            return status;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_redraw_old_reference(const ridgez_image *page,
                                       const ridgez_binarize_options *options, uint32_t checksum,
                                       ridgez_bitmap *print)
{
    bool found = false;
    ridgez_status status = try_each_way(page, options, checksum, print, &found);
    if (!status && !found && page->format == RIDGEZ_FORMAT_ANSI_NIST) {
        /* Release 0.2.0 doubled a low resolution in a record of type 4 or 6, and drew the print at
         * that scale. */
        ridgez_image as_it_was_read = *page;
        as_it_was_read.resolution.x.numerator *= 2;
        as_it_was_read.resolution.y.numerator *= 2;
        status = try_each_way(&as_it_was_read, options, checksum, print, &found);
    }
    if (!status && !found)
        return RIDGEZ_ERROR_WRONG_REFERENCE;
    return status;
}
