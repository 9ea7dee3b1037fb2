/* The mutual information of two prints. A difference of two upper bounds is easy to inflate, so
 * each open choice here is made in the way that lowers it. */
#include "codec/measure/entropy.h"
#include "codec/stream/encode.h"
#include "codec/stream/given.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    ridgez_image x;
    ridgez_options options;
    rdz_warp warp;
    ridgez_bitmap overlap;
    double map_share; /* the overlap's part of X's finger */
} print_pair;

/* One way of coding X. */
typedef struct {
    ridgez_buffer stream;
    double overlap_bits, warp_bits;
    float *costs;
} trial;

static ridgez_status run_trial(const print_pair *pair, const ridgez_image *y, const rdz_warp *warp,
                               trial *result)
{
    ridgez_options options = pair->options;
    options.given_page = y;
    result->costs = calloc((size_t)rdz_page_pixels(&pair->x), sizeof *result->costs);
    if (!result->costs)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_cost cost;
    ridgez_status status =
        rdz_account_for(&pair->x, &options, warp, &result->stream, &cost, result->costs);
    if (status)
        return status;
    result->warp_bits = cost.warp_bits;
    result->overlap_bits = pair->map_share * cost.map_bits;
    const float *bits = result->costs;
    for (uint32_t row = 0; row < pair->overlap.height; row++)
        for (uint32_t column = 0; column < pair->overlap.width; column++, bits++)
            if (ridgez_bitmap_get(&pair->overlap, column, row))
                result->overlap_bits += *bits;
    return RIDGEZ_OK;
}

/* Hands the stream over if it is wanted. */
static void end_trial(trial *self, ridgez_buffer *wanted)
{
    if (wanted)
        *wanted = self->stream;
    else
        ridgez_buffer_free(&self->stream);
    free(self->costs);
}

/* What the channel model knows of prints in general is no information from Y. So X is also coded
 * given a blank Y, and the cheaper of that and the plain coding counts as X alone. */
static ridgez_status run_blank_trial(const print_pair *pair, trial *result)
{
    uint8_t paper = 0;
    uint16_t white = pair->x.raster.maxval;
    const ridgez_image blank = {
        .kind = pair->x.kind, .bitmap = {1, 1, &paper}, .raster = {1, 1, white, &white}};
    return run_trial(pair, &blank, &RDZ_IDENTITY_WARP, result);
}

static ridgez_status find_overlap(print_pair *pair)
{
    ridgez_bitmap x_area = {0}, y_area = {0};
    ridgez_status status = rdz_page_area(&pair->x, &x_area);
    if (!status)
        status = rdz_page_area(pair->options.given_page, &y_area);
    if (!status)
        status = rdz_warp_overlap(&pair->warp, &x_area, &y_area, &pair->overlap);
    uint64_t shared = ridgez_bitmap_count_ink(&pair->overlap);
    pair->map_share = shared ? (double)shared / (double)ridgez_bitmap_count_ink(&x_area) : 0;
    ridgez_bitmap_free(&x_area);
    ridgez_bitmap_free(&y_area);
    return status;
}

static void copy_overlap(const print_pair *pair, const trial *from, float *costs)
{
    size_t at = 0;
    for (uint32_t row = 0; costs && row < ridgez_image_height(&pair->x); row++)
        for (uint32_t column = 0; column < ridgez_image_width(&pair->x); column++, at++)
            costs[at] = from->costs && ridgez_bitmap_get(&pair->overlap, column, row)
                            ? from->costs[at]
                            : NAN;
}

static void compare(const trial *alone, const trial *given, bool force, ridgez_mi *mi)
{
    /* The warp was fitted to X, so the overlap pays for all of it. */
    double paid = given->overlap_bits + given->warp_bits;
    bool use_given = force || paid < alone->overlap_bits;
    mi->bits_alone = alone->overlap_bits;
    mi->bits_given = use_given ? paid : alone->overlap_bits;
    mi->warp_bits = use_given ? given->warp_bits : 0;
}

static ridgez_status measure(print_pair *pair, ridgez_mi *mi, const ridgez_mi_details *details)
{
    const ridgez_image *y = pair->options.given_page;
    bool force = pair->options.force;
    trial plain = {0}, given = {0}, blank = {0};
    ridgez_status status = rdz_find_warp(&pair->x, &pair->options, &pair->warp, &mi->aligned);
    mi->negated = pair->warp.negated;
    bool usable = mi->aligned || force;
    if (!status && usable)
        status = find_overlap(pair);
    mi->overlap_pixels = ridgez_bitmap_count_ink(&pair->overlap);
    if (!status)
        status = run_trial(pair, y, NULL, &plain);
    if (!status && usable)
        status = run_trial(pair, y, &pair->warp, &given);
    if (!status && mi->overlap_pixels)
        status = run_blank_trial(pair, &blank);
    mi->bytes_alone = plain.stream.size;
    mi->bytes_given = usable && (force || given.stream.size < plain.stream.size)
                          ? given.stream.size
                          : plain.stream.size;
    const trial *alone = blank.overlap_bits < plain.overlap_bits || !usable ? &blank : &plain;
    if (!status && mi->overlap_pixels)
        compare(alone, &given, force, mi);
    if (!status) {
        copy_overlap(pair, alone, details->costs_alone);
        copy_overlap(pair, &given, details->costs_given);
    }
    end_trial(&plain, status ? NULL : details->stream_alone);
    end_trial(&given, status ? NULL : details->stream_given);
    end_trial(&blank, NULL);
    return status;
}

static ridgez_status prepare_and_measure(const ridgez_image *x, const ridgez_options *options,
                                         ridgez_mi *mi, const ridgez_mi_details *details)
{
    if (!x || !options || !mi)
        return RIDGEZ_ERROR_ARGUMENT;
    *mi = (ridgez_mi){0};
    print_pair pair = {.x = *x};
    pair.x.next = NULL;
    pair.x.text = (ridgez_buffer){0};
    rdz_given given;
    ridgez_status status = rdz_given_open(&given, options);
    if (!status)
        status = rdz_check_request(&pair.x, options);
    if (!status)
        status = rdz_given_for_encoding(&given, x);
    if (!status && given.options.given_page->kind != x->kind)
        status = rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                            "a grey print is measured only given another grey one");
    pair.options = given.options;
    if (!status)
        status = measure(&pair, mi, details);
    ridgez_bitmap_free(&pair.overlap);
    rdz_given_close(&given);
    return status;
}

static void clear_outputs(const ridgez_image *x, const ridgez_options *options, ridgez_mi *mi,
                          const ridgez_mi_details *details)
{
    if (mi)
        *mi = (ridgez_mi){0};
    if (details->stream_alone)
        *details->stream_alone = (ridgez_buffer){0};
    if (details->stream_given)
        *details->stream_given = (ridgez_buffer){0};
    rdz_clear_costs(x, options, details->costs_alone);
    rdz_clear_costs(x, options, details->costs_given);
}

ridgez_status ridgez_measure_mi(const ridgez_image *x, const ridgez_options *options, ridgez_mi *mi,
                                const ridgez_mi_details *details)
{
    static const ridgez_mi_details no_details;
    if (!details)
        details = &no_details;
    ridgez_status status = prepare_and_measure(x, options, mi, details);
    if (status)
        clear_outputs(x, options, mi, details);
    return status;
}
