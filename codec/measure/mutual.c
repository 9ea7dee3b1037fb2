/* The mutual information (MI) of a print X and a reference Y: H(X) - H(X|Y).
 *
 * Both entropies are bounded by coding X, alone and given Y. Only the overlap counts, which is
 * where both prints show the finger. A difference of two upper bounds is itself not a bound, and is
 * easy to inflate. So every choice here is made in the way that lowers it:
 *
 *  - The channel model, which codes X given Y, may simply be a better model of prints than the
 *    plain one. So X is also coded given a blank Y, and H(X) is the lower of the two.
 *  - The warp of Y onto X was fitted to X, so H(X|Y) pays for all of its bits. */
#include "codec/measure/measure.h"
#include "codec/stream/content.h"
#include "codec/stream/reference.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/print/crop.h"

#include <stdlib.h>

/* One way of coding X, and its result. */
typedef struct {
    ridgez_buffer stream;
    float *costs;        /* the bits of each pixel */
    double overlap_bits; /* of the overlap's pixels, with their share of the orientation map */
    double warp_bits;
} trial;

/* The work on one pair. A trial that is not needed stays zeroed. */
typedef struct {
    ridgez_image x;         /* the first page, without its text */
    ridgez_options options; /* `given_page` is Y, which is of the same kind as X */
    rdz_warp warp;
    bool aligned;
    ridgez_bitmap overlap;
    uint64_t overlap_pixels;
    double overlap_share; /* of X's finger area */
    trial plain, given_y, given_blank;
} measurement;

static double add_overlap_costs(double sum, const ridgez_bitmap *overlap, const float *costs)
{
    for (uint32_t row = 0; row < overlap->height; row++)
        for (uint32_t column = 0; column < overlap->width; column++)
            if (ridgez_bitmap_get(overlap, column, row))
                sum += costs[(size_t)row * overlap->width + column];
    return sum;
}

/* Codes X given the reference under the warp, or alone if the warp is null. */
static ridgez_status run_trial(const measurement *self, const ridgez_image *reference,
                               const rdz_warp *warp, trial *result)
{
    result->costs = calloc((size_t)rdz_page_pixels(&self->x), sizeof *result->costs);
    if (!result->costs)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_options options = self->options;
    options.given_page = reference;
    ridgez_cost cost;
    ridgez_status status =
        rdz_round_trip(&self->x, &options, warp, &result->stream, &cost, result->costs);
    if (status)
        return status;
    double map_bits = self->overlap_share * cost.map_bits;
    result->overlap_bits = add_overlap_costs(map_bits, &self->overlap, result->costs);
    result->warp_bits = cost.warp_bits;
    return RIDGEZ_OK;
}

void rdz_blank_like(const ridgez_image *page, rdz_blank *blank)
{
    uint16_t white = page->raster.maxval;
    *blank = (rdz_blank){
        .page = {.kind = page->kind,
                 .bitmap = {.width = 1, .height = 1, .bits = &blank->paper},
                 .raster = {.width = 1, .height = 1, .maxval = white, .samples = &blank->white}},
        .white = white};
}

static ridgez_status run_blank_trial(measurement *self)
{
    rdz_blank blank;
    rdz_blank_like(&self->x, &blank);
    return run_trial(self, &blank.page, &RDZ_IDENTITY_WARP, &self->given_blank);
}

static void free_trial(trial *self)
{
    ridgez_buffer_free(&self->stream);
    free(self->costs);
}

ridgez_status rdz_overlap_with(const ridgez_bitmap *x_area, const ridgez_image *y,
                               const rdz_warp *warp, ridgez_bitmap *overlap)
{
    ridgez_bitmap y_area = {0};
    ridgez_status status = ridgez_page_area(y, &y_area);
    if (!status)
        status = rdz_warp_overlap(warp, x_area, &y_area, overlap);
    ridgez_bitmap_free(&y_area);
    return status;
}

/* A mask is the overlap as it stands. X's finger is then only needed to share out a coded map. */
static ridgez_status find_overlap(measurement *self)
{
    const ridgez_bitmap *mask = self->options.region.mask;
    ridgez_bitmap x_area = {0};
    ridgez_status status = ridgez_page_area(&self->x, &x_area);
    if (!status && mask)
        status = rdz_bitmap_copy(&self->overlap, mask);
    else if (!status)
        status = rdz_overlap_with(&x_area, self->options.given_page, &self->warp, &self->overlap);
    self->overlap_pixels = ridgez_bitmap_count_ink(&self->overlap);
    double finger_pixels = (double)ridgez_bitmap_count_ink(&x_area);
    if (self->overlap_pixels)
        self->overlap_share = fmin((double)self->overlap_pixels / fmax(finger_pixels, 1), 1);
    ridgez_bitmap_free(&x_area);
    return status;
}

static ridgez_status run_trials(measurement *self)
{
    const ridgez_image *y = self->options.given_page;
    ridgez_status status = rdz_find_warp(&self->x, &self->options, &self->warp, &self->aligned);
    bool uses_y = self->aligned || self->options.force;
    if (!status && uses_y)
        status = find_overlap(self);
    if (!status)
        status = run_trial(self, y, NULL, &self->plain);
    if (!status && uses_y)
        status = run_trial(self, y, &self->warp, &self->given_y);
    if (!status && self->overlap_pixels)
        status = run_blank_trial(self);
    return status;
}

/* The trial that counts as X alone. */
static const trial *best_without_y(const measurement *self)
{
    if (self->given_blank.overlap_bits < self->plain.overlap_bits)
        return &self->given_blank;
    return &self->plain;
}

/* The figures with Y in use, whether or not it helps. */
static ridgez_mi forced_figures(const measurement *self)
{
    ridgez_mi mi = {.aligned = self->aligned,
                    .negated = self->warp.negated,
                    .bytes_alone = self->plain.stream.size,
                    .bytes_given = self->given_y.stream.size,
                    .overlap_pixels = self->overlap_pixels};
    if (self->overlap_pixels) {
        mi.bits_alone = best_without_y(self)->overlap_bits;
        mi.bits_given = self->given_y.overlap_bits + self->given_y.warp_bits;
        mi.warp_bits = self->given_y.warp_bits;
    }
    return mi;
}

ridgez_mi rdz_mi_with_fallback(ridgez_mi forced)
{
    if (!forced.aligned)
        return (ridgez_mi){.negated = forced.negated,
                           .bytes_alone = forced.bytes_alone,
                           .bytes_given = forced.bytes_alone,
                           .crop = forced.crop};
    if (forced.bytes_given > forced.bytes_alone)
        forced.bytes_given = forced.bytes_alone;
    return forced;
}

/* The figures with Y in use only where it helps, so that the MI is never below 0. */
static ridgez_mi unforced_figures(ridgez_mi forced)
{
    ridgez_mi mi = rdz_mi_with_fallback(forced);
    if (mi.bits_given >= mi.bits_alone) {
        mi.bits_given = mi.bits_alone;
        mi.warp_bits = 0;
    }
    return mi;
}

/* Gives the caller a trial's costs within the overlap, and NaN outside it. */
static void copy_costs(const measurement *self, const trial *from, float *wanted)
{
    rdz_clear_costs(&self->x, &self->options, wanted);
    if (!wanted || !self->overlap_pixels)
        return;
    const ridgez_bitmap *overlap = &self->overlap;
    for (uint32_t row = 0; row < overlap->height; row++)
        for (uint32_t column = 0; column < overlap->width; column++) {
            size_t at = (size_t)row * overlap->width + column;
            if (ridgez_bitmap_get(overlap, column, row))
                wanted[at] = from->costs[at];
        }
}

static void move_stream(trial *from, ridgez_buffer *wanted)
{
    if (wanted) {
        *wanted = from->stream;
        from->stream = (ridgez_buffer){0};
    }
}

ridgez_status rdz_measure_page(const ridgez_image *page, const ridgez_options *options,
                               ridgez_mi *mi, const ridgez_mi_details *details)
{
    measurement self = {.x = *page, .options = *options};
    ridgez_status status = run_trials(&self);
    if (!status) {
        *mi = forced_figures(&self);
        if (!options->force)
            *mi = unforced_figures(*mi);
        copy_costs(&self, best_without_y(&self), details->costs_alone);
        copy_costs(&self, &self.given_y, details->costs_given);
        move_stream(&self.plain, details->stream_alone);
        move_stream(&self.given_y, details->stream_given);
    }
    free_trial(&self.plain);
    free_trial(&self.given_y);
    free_trial(&self.given_blank);
    ridgez_bitmap_free(&self.overlap);
    return status;
}

static ridgez_status prepare_and_measure(const ridgez_image *x, const ridgez_options *options,
                                         ridgez_mi *mi, const ridgez_mi_details *details)
{
    if (!x || !options || !mi)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_image page = *x;
    page.next = NULL;
    page.text = (ridgez_buffer){0};
    rdz_resolved resolved;
    ridgez_status status = rdz_reference_resolve(&resolved, options);
    if (!status)
        status = rdz_check_request(&page, options);
    if (!status)
        status = rdz_reference_for_encoding(&resolved, &page);
    if (!status && resolved.options.given_page->kind != page.kind)
        status = rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                            "a grey print is measured only given another grey one");
    const ridgez_region *region = &options->region;
    if (!status && region->mask && !rdz_is_area_of(region->mask, &page))
        status = rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                            "the mask must have the size of the print that is measured");
    if (!status && region->crop)
        status = rdz_measure_crop(&page, &resolved.options, mi, details);
    else if (!status)
        status = rdz_measure_page(&page, &resolved.options, mi, details);
    rdz_resolved_free(&resolved);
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
    clear_outputs(x, options, mi, details);
    ridgez_status status = prepare_and_measure(x, options, mi, details);
    if (status)
        clear_outputs(x, options, mi, details);
    return status;
}

ridgez_status ridgez_measure_pair(const ridgez_image *x, const ridgez_options *options,
                                  ridgez_pair *pair)
{
    if (!pair)
        return RIDGEZ_ERROR_ARGUMENT;
    pair->measured = false;
    pair->mi = (ridgez_mi){0};
    pair->forced = (ridgez_mi){0};
    if (!options || (unsigned)pair->kind > RIDGEZ_PAIR_CONTROL_AT_IDENTITY)
        return RIDGEZ_ERROR_ARGUMENT;

    ridgez_options forced = *options;
    forced.force = true;
    ridgez_status status = RIDGEZ_OK;
    ridgez_alignment identity;
    if (pair->kind == RIDGEZ_PAIR_CONTROL_AT_IDENTITY) {
        status = ridgez_alignment_from_matrix((const double[]){1, 0, 0, 0, 1, 0}, &identity);
        forced.alignment = &identity;
    }
    if (!status)
        status = ridgez_measure_mi(x, &forced, &pair->forced, NULL);
    if (status)
        return status;

    /* A pose that was given does not show that two different fingers align. */
    if (pair->kind != RIDGEZ_PAIR_MATES && forced.alignment)
        pair->forced.aligned = false;
    pair->mi = unforced_figures(pair->forced);
    pair->measured = !options->region.crop || pair->forced.crop.side;
    return RIDGEZ_OK;
}
