/* The mutual information (MI) of a print X and a reference Y: H(X) - H(X|Y).
 *
 * Both entropies are bounded by coding X, alone and given Y. Only the overlap counts, which is
 * where both prints show the finger. A difference of two upper bounds is itself not a bound, and is
 * easy to inflate. So every choice here is made in the way that lowers it:
 *
 *  - H(X) is the lower of the two that the baseline gives (baseline.h).
 *  - The warp of Y onto X was fitted to X, so H(X|Y) pays for all of its bits. */
#include "codec/measure/baseline.h"
#include "codec/stream/reference.h"
#include "lib/align/print.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/monitor.h"
#include "lib/print/crop.h"

/* The work on one pair. */
typedef struct {
    ridgez_baseline *x;
    const ridgez_options *options; /* `given_page` is Y, which is of the same kind as X */
    rdz_warp warp;
    bool aligned;
    ridgez_bitmap overlap;
    uint64_t overlap_pixels;
    double overlap_share;   /* of X's finger area */
    rdz_trial given_y;      /* it stays zeroed if Y is not used */
    const rdz_trial *alone; /* the baseline's better trial; null if there is no overlap */
    double bits_alone;
} measurement;

ridgez_status rdz_overlap_of(const ridgez_print *x, const ridgez_print *y, const rdz_warp *warp,
                             ridgez_bitmap *overlap)
{
    return rdz_warp_overlap(warp, &x->map.finger, &y->map.finger, overlap);
}

/* A mask is the overlap as it stands. X's finger is then only needed to share out a coded map. */
static ridgez_status find_overlap(measurement *self)
{
    const ridgez_options *options = self->options;
    ridgez_status status;
    if (options->region.mask)
        status = rdz_bitmap_copy(&self->overlap, options->region.mask);
    else
        status = rdz_overlap_of(options->print, options->given_print, &self->warp, &self->overlap);
    if (status)
        return status;
    self->overlap_pixels = ridgez_bitmap_count_ink(&self->overlap);
    double finger_pixels = (double)ridgez_bitmap_count_ink(&options->print->map.finger);
    self->overlap_share = fmin((double)self->overlap_pixels / fmax(finger_pixels, 1), 1);
    return RIDGEZ_OK;
}

/* The sum of the costs of a row's pixels that are ink in `mask`. */
static double sum_of_row(const uint8_t *mask, const float *costs, uint32_t width)
{
    double sum = 0;
    for (uint32_t first = 0; first < width; first += 8) {
        const unsigned pixels = mask[first / 8];
        const uint32_t count = width - first < 8 ? width - first : 8;
        double of_byte = 0; /* a sum of its own need not wait for that of the last byte */
        for (uint32_t i = 0; pixels && i < count; i++)
            if (pixels & 0x80U >> i)
                of_byte += costs[first + i];
        sum += of_byte;
    }
    return sum;
}

/* The bits of the overlap's pixels, with their share of the orientation map. */
static double overlap_bits(const measurement *self, const rdz_trial *trial)
{
    const ridgez_bitmap *overlap = &self->overlap;
    double bits = self->overlap_share * trial->cost.map_bits;
    for (uint32_t row = 0; row < overlap->height; row++) {
        const float *costs = trial->costs + (size_t)row * overlap->width;
        bits += sum_of_row(rdz_bitmap_row(overlap, row), costs, overlap->width);
    }
    return bits;
}

/* Finds the trial that counts as X alone, and its bits. */
static void choose_alone(measurement *self)
{
    self->alone = &self->x->plain;
    self->bits_alone = overlap_bits(self, self->alone);
    double bits_given_blank = overlap_bits(self, &self->x->given_blank);
    if (bits_given_blank < self->bits_alone) {
        self->alone = &self->x->given_blank;
        self->bits_alone = bits_given_blank;
    }
}

static ridgez_status run_trials(measurement *self)
{
    const ridgez_image *page = &self->x->page;
    const ridgez_options *options = self->options;
    ridgez_status status = rdz_find_warp(page, options, &self->warp, &self->aligned);
    bool uses_y = self->aligned || options->force;
    if (!status && uses_y)
        status = find_overlap(self);
    bool needs_blank = self->overlap_pixels > 0;
    if (!status)
        status = rdz_baseline_run_if_free(self->x, needs_blank, options);
    if (!status && uses_y)
        status = rdz_trial_run(&self->given_y, page, options, &self->warp);
    if (!status)
        status = rdz_baseline_run(self->x, needs_blank, options);
    if (!status && needs_blank)
        choose_alone(self);
    return status;
}

/* The figures with Y in use, whether or not it helps. */
static ridgez_mi forced_figures(const measurement *self)
{
    ridgez_mi mi = {.aligned = self->aligned,
                    .negated = self->warp.negated,
                    .bytes_alone = self->x->plain.stream.size,
                    .bytes_given = self->given_y.stream.size,
                    .overlap_pixels = self->overlap_pixels};
    if (self->overlap_pixels) {
        mi.warp_bits = self->given_y.cost.warp_bits;
        mi.bits_alone = self->bits_alone;
        mi.bits_given = overlap_bits(self, &self->given_y) + mi.warp_bits;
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
static void copy_costs(const measurement *self, const rdz_trial *from, float *wanted)
{
    rdz_clear_costs(&self->x->page, self->options, wanted);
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

static ridgez_status give_details(measurement *self, const ridgez_mi_details *details)
{
    const ridgez_buffer *plain = &self->x->plain.stream;
    if (details->stream_alone) {
        ridgez_status status = rdz_buffer_copy(details->stream_alone, plain->data, plain->size);
        if (status)
            return status;
    }
    if (details->stream_given) {
        *details->stream_given = self->given_y.stream;
        self->given_y.stream = (ridgez_buffer){0};
    }
    copy_costs(self, self->alone, details->costs_alone);
    copy_costs(self, &self->given_y, details->costs_given);
    return RIDGEZ_OK;
}

ridgez_status rdz_measure_page(ridgez_baseline *x, const ridgez_options *options, ridgez_mi *mi,
                               const ridgez_mi_details *details)
{
    measurement self = {.x = x, .options = options};
    ridgez_status status = run_trials(&self);
    if (!status) {
        *mi = forced_figures(&self);
        if (!options->force)
            *mi = unforced_figures(*mi);
        status = give_details(&self, details);
    }
    rdz_trial_free(&self.given_y);
    ridgez_bitmap_free(&self.overlap);
    return status;
}

static ridgez_status check_pair(const ridgez_image *page, const ridgez_options *options)
{
    if (options->given_page->kind != page->kind)
        return rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                          "a grey print is measured only given another grey one");
    if (options->region.mask && !rdz_is_area_of(options->region.mask, page))
        return rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                          "the mask must have the size of the print that is measured");
    return RIDGEZ_OK;
}

static ridgez_status prepare_and_measure(ridgez_baseline *x, const ridgez_options *options,
                                         ridgez_mi *mi, const ridgez_mi_details *details)
{
    rdz_resolved resolved;
    ridgez_status status = rdz_reference_resolve(&resolved, options);
    ridgez_options *ready = &resolved.options;
    ready->print = x->print;
    if (!status)
        status = rdz_reference_for_encoding(&resolved, &x->page);
    if (!status)
        status = check_pair(&x->page, ready);
    ridgez_print *own_y = NULL;
    if (!status && !ready->given_print) {
        status = rdz_analyse_pixels(ready->given_page, &own_y);
        ready->given_print = own_y;
    }
    if (!status && ready->region.crop)
        status = rdz_measure_crop(&x->page, ready, mi, details);
    else if (!status)
        status = rdz_measure_page(x, ready, mi, details);
    ridgez_print_free(own_y);
    rdz_resolved_free(&resolved);
    return status;
}

static const ridgez_mi_details no_details;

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
    if (!details)
        details = &no_details;
    clear_outputs(x, options, mi, details);
    if (!options || !mi)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_baseline *baseline;
    ridgez_status status = ridgez_baseline_create(x, options, &baseline);
    if (!status)
        status = prepare_and_measure(baseline, options, mi, details);
    ridgez_baseline_free(baseline);
    if (status)
        clear_outputs(x, options, mi, details);
    return status;
}

ridgez_status ridgez_measure_pair(ridgez_baseline *x, const ridgez_options *options,
                                  ridgez_pair *pair)
{
    if (!pair)
        return RIDGEZ_ERROR_ARGUMENT;
    pair->measured = false;
    pair->mi = (ridgez_mi){0};
    pair->forced = (ridgez_mi){0};
    if (!x || !options || (unsigned)pair->kind > RIDGEZ_PAIR_CONTROL_AT_IDENTITY)
        return RIDGEZ_ERROR_ARGUMENT;
    if (!rdz_baseline_suits(x, options))
        return rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                          "a pair must be coded with the same options as its baseline");

    ridgez_options forced = *options;
    forced.force = true;
    ridgez_status status = RIDGEZ_OK;
    ridgez_alignment identity;
    if (pair->kind == RIDGEZ_PAIR_CONTROL_AT_IDENTITY) {
        status = ridgez_alignment_from_matrix((const double[]){1, 0, 0, 0, 1, 0}, &identity);
        forced.alignment = &identity;
    }
    if (!status)
        status = prepare_and_measure(x, &forced, &pair->forced, &no_details);
    if (status)
        return status;

    /* A pose that was given does not show that two different fingers align. */
    if (pair->kind != RIDGEZ_PAIR_MATES && forced.alignment)
        pair->forced.aligned = false;
    pair->mi = unforced_figures(pair->forced);
    pair->measured = !options->region.crop || pair->forced.crop.side;
    return RIDGEZ_OK;
}
