/* The mutual information of two prints. A difference of two upper bounds is easy to inflate, so
 * each doubt here is settled against it. */
#include "tools/common/mutual.h"

#include "codec/stream/decode.h"
#include "codec/stream/encode.h"
#include "lib/align/align.h"
#include "lib/base/bitmap.h"
#include "lib/ridgez_print.h"
#include "lib/ridgez_types.h"

typedef struct {
    const ridgez_image *x;
    ridgez_options options;
    ridgez_bitmap overlap;
    double map_share; /* the overlap's part of X's finger */
} subject;

typedef struct {
    ridgez_buffer stream;
    double overlap_bits, warp_bits;
    rdz_plane costs;
} coding;

static ridgez_status code(const subject *pair, const ridgez_bitmap *given, const rdz_warp *warp,
                          coding *result)
{
    const ridgez_bitmap *frame = &pair->x->bitmap;
    ridgez_options options = pair->options;
    options.given = given;
    ridgez_buffer *stream = &result->stream;
    ridgez_image decoded = {0};
    ridgez_cost cost = {0};
    ridgez_status status = rdz_plane_create(&result->costs, (int)frame->width, (int)frame->height);
    if (!status)
        status = rdz_compress_warped(pair->x, &options, warp, stream);
    if (!status)
        status = rdz_measure_pixels(stream->data, stream->size, &options, &decoded, &cost,
                                    result->costs.values);
    if (!status && !ridgez_image_equal(pair->x, &decoded))
        status = RIDGEZ_ERROR_DAMAGED;
    result->warp_bits = cost.warp_bits;
    result->overlap_bits = pair->map_share * cost.map_bits;
    for (uint32_t y = 0; !status && y < pair->overlap.height; y++)
        for (uint32_t x = 0; x < pair->overlap.width; x++)
            if (ridgez_bitmap_get(&pair->overlap, x, y))
                result->overlap_bits += rdz_plane_row(&result->costs, (int)y)[x];
    ridgez_image_free(&decoded);
    return status;
}

static ridgez_status find_overlap(subject *pair, const ridgez_bitmap *y, const rdz_warp *warp)
{
    ridgez_bitmap x_area = {0}, y_area = {0};
    ridgez_status status = ridgez_finger_area(&pair->x->bitmap, &x_area);
    if (!status)
        status = ridgez_finger_area(y, &y_area);
    if (!status)
        status = rdz_warp_overlap(warp, &x_area, &y_area, &pair->overlap);
    uint64_t shared = ridgez_bitmap_count_ink(&pair->overlap);
    pair->map_share = shared ? (double)shared / (double)ridgez_bitmap_count_ink(&x_area) : 0;
    ridgez_bitmap_free(&x_area);
    ridgez_bitmap_free(&y_area);
    return status;
}

/* What the channel model knows of prints in general is no information from Y. */
static ridgez_status code_blanked(const subject *pair, coding *result)
{
    uint8_t paper = 0;
    return code(pair, &(ridgez_bitmap){1, 1, &paper}, &RDZ_IDENTITY_WARP, result);
}

static void keep_map(subject *pair, coding *alone, const coding *given, mutual_result *result)
{
    for (int y = 0; y < alone->costs.height; y++) {
        float *row = rdz_plane_row(&alone->costs, y);
        for (int x = 0; x < alone->costs.width; x++)
            row[x] = ridgez_bitmap_get(&pair->overlap, (uint32_t)x, (uint32_t)y)
                         ? row[x] - rdz_plane_row(&given->costs, y)[x]
                         : 0;
    }
    result->saved = alone->costs;
    result->overlap = pair->overlap;
    alone->costs = (rdz_plane){0};
    pair->overlap = (ridgez_bitmap){0};
}

static ridgez_status compare(subject *pair, const ridgez_bitmap *y, const rdz_warp *warp,
                             const mutual_request *request, coding *plain, mutual_result *result)
{
    coding given = {0}, blanked = {0};
    mutual_sums *sums = &result->sums;
    ridgez_status status = code(pair, y, warp, &given);
    if (request->force || given.stream.size < plain->stream.size)
        sums->bytes_given = given.stream.size;
    result->given = given.stream;
    sums->overlap_pixels = ridgez_bitmap_count_ink(&pair->overlap);
    if (!status && sums->overlap_pixels)
        status = code_blanked(pair, &blanked);
    if (!status && sums->overlap_pixels) {
        coding *alone = blanked.overlap_bits < plain->overlap_bits ? &blanked : plain;
        sums->bits_alone = sums->bits_given = alone->overlap_bits;
        /* The warp was fitted to X, so the overlap pays for all of it. */
        double paid = given.overlap_bits + given.warp_bits;
        if (request->force || paid < sums->bits_alone) {
            sums->bits_given = paid;
            sums->warp_bits = given.warp_bits;
        }
        if (request->keep_map)
            keep_map(pair, alone, &given, result);
    }
    rdz_plane_free(&given.costs);
    rdz_plane_free(&blanked.costs);
    ridgez_buffer_free(&blanked.stream);
    return status;
}

ridgez_status mutual_measure(const ridgez_image *x, const ridgez_bitmap *y,
                             const mutual_request *request, mutual_result *result)
{
    subject pair = {.x = x, .options = request->options};
    coding plain = {0};
    rdz_warp warp;
    bool aligned = true;
    ridgez_status status = request->matrix ? rdz_matrix_warp(request->matrix, &x->bitmap, y, &warp)
                                           : rdz_find_warp(x, y, &warp, &aligned);
    bool usable = aligned || request->force;
    if (!status && usable)
        status = find_overlap(&pair, y, &warp);
    if (!status)
        status = code(&pair, y, NULL, &plain);
    *result =
        (mutual_result){.sums = {1, aligned, plain.stream.size, plain.stream.size, 0, 0, 0, 0},
                        .alone = plain.stream};
    if (!status && usable)
        status = compare(&pair, y, &warp, request, &plain, result);
    rdz_plane_free(&plain.costs);
    ridgez_bitmap_free(&pair.overlap);
    return status;
}

void mutual_free(mutual_result *result)
{
    ridgez_buffer_free(&result->alone);
    ridgez_buffer_free(&result->given);
    rdz_plane_free(&result->saved);
    ridgez_bitmap_free(&result->overlap);
}

void mutual_add(mutual_sums *total, const mutual_sums *part)
{
    total->pairs += part->pairs;
    total->aligned += part->aligned;
    total->bytes_alone += part->bytes_alone;
    total->bytes_given += part->bytes_given;
    total->overlap_pixels += part->overlap_pixels;
    total->bits_alone += part->bits_alone;
    total->bits_given += part->bits_given;
    total->warp_bits += part->warp_bits;
}
