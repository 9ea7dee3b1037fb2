/* Identifies a probe by the bits that the prints of a gallery save in coding it.
 *
 * If the model of a print alone were exact, a print of another finger would save k bits with a
 * chance of at most 2^-k, and the bits would be all that is needed. But any print with a like flow
 * helps a real model a little, and the more so the larger the probe is. The aligner's score does
 * not share that weakness, so a match's score weighs both, and its threshold is measured. */
#include "codec/measure/gallery.h"
#include "codec/measure/measure.h"
#include "codec/stream/content.h"
#include "lib/align/align.h"
#include "lib/align/print.h"

#include <stdlib.h>
#include <string.h>

/* The score is the aligner's, plus this many times the bits saved per pixel of the probe's side.
 * The weight is from a logistic regression on probes of all sizes. */
#define BITS_WEIGHT 2.0

/* The threshold for a gallery of up to SMALL_GALLERY prints, and its rise for ten times as many.
 * Both are measured by tools/bench/identify.py. */
#define THRESHOLD 6.25
#define THRESHOLD_PER_DECADE 1.6

enum {
    SMALL_GALLERY = 10,
    FINALISTS = 5 /* at least so many prints are coded by, since the bits may reorder them */
};

/* The probe under one choice of models. */
typedef struct {
    ridgez_options options;
    double bits_alone;
} baseline;

typedef struct {
    const ridgez_print *probe;
    ridgez_image page; /* it borrows the probe's bitmap */
    rdz_candidates candidates;
    baseline for_score, for_bits;
    bool has_own_models;   /* `for_bits` is in use */
    ridgez_match *matches; /* one for each candidate */
} identification;

double ridgez_identify_threshold(size_t gallery_size)
{
    double decades = log10(fmax((double)gallery_size / SMALL_GALLERY, 1));
    return THRESHOLD + THRESHOLD_PER_DECADE * decades;
}

/* Codes the probe by the options' reference, or alone if the warp is null, and decodes it. */
static ridgez_status code_probe(const ridgez_image *probe, const ridgez_options *options,
                                const rdz_warp *warp, ridgez_cost *cost)
{
    ridgez_buffer stream;
    ridgez_status status = rdz_round_trip(probe, options, warp, &stream, cost, NULL);
    ridgez_buffer_free(&stream);
    return status;
}

static double ideal_bits(const ridgez_cost *cost)
{
    return cost->warp_bits + cost->map_bits + cost->pixel_bits;
}

/* As in baseline.h, the probe alone takes the lesser of the bits of the plain model, and those of
 * the channel model with a blank reference. */
static ridgez_status measure_baseline(const ridgez_image *probe, const ridgez_options *coding,
                                      ridgez_cache *cache, baseline *result)
{
    result->options = (ridgez_options){.model = coding->model,
                                       .second_model = coding->second_model,
                                       .level = coding->level,
                                       .omap = coding->omap,
                                       .deform = coding->deform,
                                       .max_pixels = UINT64_MAX,
                                       .cache = cache};
    rdz_blank blank;
    rdz_blank_create(&blank, probe, &result->options);
    ridgez_cost plain, given_blank;
    ridgez_status status = rdz_check_request(probe, &blank.options);
    if (!status)
        status = code_probe(probe, &blank.options, NULL, &plain);
    if (!status)
        status = code_probe(probe, &blank.options, &RDZ_IDENTITY_WARP, &given_blank);
    if (!status)
        result->bits_alone =
            fmin(ideal_bits(&plain), given_blank.map_bits + given_blank.pixel_bits);
    return status;
}

/* Sets the match's `bits` and `warp_bits`. */
static ridgez_status measure_saving(const identification *self, const baseline *alone,
                                    const ridgez_print *reference, const rdz_warp *warp,
                                    ridgez_match *match)
{
    ridgez_options options = alone->options;
    options.given = &reference->bitmap;
    ridgez_cost cost;
    ridgez_status status = code_probe(&self->page, &options, warp, &cost);
    if (status)
        return status;
    match->bits = alone->bits_alone - ideal_bits(&cost);
    match->warp_bits = cost.warp_bits;
    return RIDGEZ_OK;
}

/* The spread of the bits among non-mates grows as the probe's side does. */
static double score_of(const identification *self, const ridgez_match *match)
{
    const rdz_ridge_map *map = &self->probe->map;
    double side = sqrt((double)map->area) * map->window.reduction;
    return match->alignment.score + BITS_WEIGHT * match->bits / side;
}

static ridgez_status measure_match(void *context, size_t index)
{
    const identification *self = context;
    const rdz_candidate *candidate = &self->candidates.list[index];
    const ridgez_print *reference = candidate->entry->print;
    ridgez_match *match = &self->matches[index];
    *match = (ridgez_match){.name = candidate->entry->name, .alignment = candidate->alignment};
    rdz_warp warp;
    ridgez_status status = rdz_alignment_warp(self->probe, reference, &match->alignment, &warp);
    if (!status)
        status = measure_saving(self, &self->for_score, reference, &warp, match);
    match->score = score_of(self, match);
    if (!status && self->has_own_models)
        status = measure_saving(self, &self->for_bits, reference, &warp, match);
    return status;
}

static int best_first(const void *first, const void *second)
{
    const ridgez_match *a = first;
    const ridgez_match *b = second;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return strcmp(a->name, b->name);
}

static ridgez_status measure_matches(identification *self, const ridgez_gallery *gallery,
                                     const ridgez_options *coding, rdz_task *task)
{
    self->matches = calloc(self->candidates.count + 1, sizeof *self->matches);
    if (!self->matches)
        return RIDGEZ_ERROR_MEMORY;
    const ridgez_options fast = {.level = RIDGEZ_LEVEL_FAST};
    ridgez_status status = measure_baseline(&self->page, &fast, gallery->cache, &self->for_score);
    self->has_own_models = coding;
    if (!status && coding)
        status = measure_baseline(&self->page, coding, gallery->cache, &self->for_bits);
    if (!status)
        status = rdz_task_run(task, "coding", self->candidates.count, measure_match, self);
    return status;
}

static void give_matches(identification *self, size_t top, ridgez_identification *result)
{
    size_t count = self->candidates.count;
    qsort(self->matches, count, sizeof *self->matches, best_first);
    for (size_t i = 0; i < count; i++)
        self->matches[i].accepted = self->matches[i].score >= result->threshold;
    result->count = count < top ? count : top;
    result->matches = self->matches;
    self->matches = NULL;
}

static ridgez_status identify(const ridgez_gallery *gallery, const ridgez_print *probe,
                              const ridgez_identify_options *options, ridgez_identification *result)
{
    const ridgez_archive_options of_task = {.monitor = options->monitor,
                                            .threads = options->threads};
    rdz_task task;
    ridgez_status status = rdz_task_init(&task, &of_task);
    if (status)
        return status;
    identification self = {.probe = probe, .page = {.bitmap = probe->bitmap}};
    size_t top = options->top ? options->top : RIDGEZ_DEFAULT_TOP;
    size_t finalists = top > FINALISTS ? top : FINALISTS;
    double max_angle = options->limits_angle ? options->max_angle : M_PI;
    status = rdz_gallery_search(gallery, probe, max_angle, finalists, &task, &self.candidates);
    if (!status)
        status = measure_matches(&self, gallery, options->coding, &task);
    if (!status)
        give_matches(&self, top, result);
    free(self.matches);
    free(self.candidates.list);
    rdz_task_free(&task);
    return status;
}

/* A grey probe is binarized before it is cropped, since the binarizer needs to see the finger. The
 * print is NULL if no square fits. */
static ridgez_status analyse_probe(const ridgez_image *page, const ridgez_identify_options *options,
                                   ridgez_print **probe, ridgez_square *square)
{
    ridgez_status status = ridgez_print_create(page, probe);
    if (status || !options->crop)
        return status;
    const ridgez_image bilevel = {.bitmap = (*probe)->bitmap, .resolution = page->resolution};
    ridgez_image crop;
    status = ridgez_crop(&bilevel, NULL, options->crop, options->seed, &crop, square);
    ridgez_print_free(*probe);
    *probe = NULL;
    if (!status)
        status = ridgez_print_create(&crop, probe);
    ridgez_image_free(&crop);
    return status == RIDGEZ_ERROR_NO_FINGER ? RIDGEZ_OK : status;
}

static const char *why_no_match(const ridgez_print *probe)
{
    if (!probe)
        return "no square of that size fits on the finger";
    if (!probe->map.points)
        return "the probe shows no ridges";
    return probe->usable ? NULL : "the probe shows too little of a finger";
}

ridgez_status ridgez_identify(const ridgez_gallery *gallery, const ridgez_image *probe,
                              const ridgez_identify_options *options, ridgez_identification *result)
{
    static const ridgez_identify_options defaults;
    if (!options)
        options = &defaults;
    if (result)
        *result = (ridgez_identification){0};
    if (!gallery || !probe || !result || (options->limits_angle && !(options->max_angle >= 0)))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_identification found = {.threshold = ridgez_identify_threshold(gallery->count)};
    ridgez_print *print;
    ridgez_status status = analyse_probe(probe, options, &print, &found.crop);
    if (!status)
        found.reason = why_no_match(print);
    if (!status && !found.reason)
        status = identify(gallery, print, options, &found);
    if (!status)
        *result = found;
    ridgez_print_free(print);
    return status;
}

void ridgez_identification_free(ridgez_identification *result)
{
    if (!result)
        return;
    free(result->matches);
    *result = (ridgez_identification){0};
}
