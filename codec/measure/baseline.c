/* Codes a print without a reference, once for all its pairs. */
#include "codec/measure/baseline.h"

#include "codec/stream/content.h"
#include "codec/stream/reference.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/print/crop.h"

#include <stdlib.h>

ridgez_status rdz_trial_run(rdz_trial *trial, const ridgez_image *page,
                            const ridgez_options *options, const rdz_warp *warp)
{
    trial->costs = calloc((size_t)rdz_page_pixels(page), sizeof *trial->costs);
    if (!trial->costs)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status =
        rdz_round_trip(page, options, warp, &trial->stream, &trial->cost, trial->costs);
    if (status)
        rdz_trial_free(trial);
    return status;
}

void rdz_trial_free(rdz_trial *trial)
{
    ridgez_buffer_free(&trial->stream);
    free(trial->costs);
    *trial = (rdz_trial){0};
}

void rdz_blank_create(rdz_blank *blank, const ridgez_image *page, const ridgez_options *options)
{
    uint16_t white = page->raster.maxval;
    *blank = (rdz_blank){
        .options = *options,
        .page = {.kind = page->kind,
                 .bitmap = {.width = 1, .height = 1, .bits = &blank->paper},
                 .raster = {.width = 1, .height = 1, .maxval = white, .samples = &blank->white}},
        .white = white};
    blank->options.given_page = &blank->page;
    blank->options.given_print = NULL;
    blank->options.deform = RIDGEZ_DEFORM_NONE; /* a blank looks the same at every shift */
}

static ridgez_status check_and_analyse(ridgez_baseline *baseline)
{
    const ridgez_options *options = &baseline->options;
    ridgez_options of_pair = *options;
    of_pair.given_page = &baseline->page; /* each pair will bring a reference */
    ridgez_status status = rdz_check_request(&baseline->page, &of_pair);
    if (status)
        return status;
    baseline->print = options->print;
    if (!baseline->print) {
        status = rdz_analyse_pixels(&baseline->page, &baseline->own_print);
        baseline->print = baseline->own_print;
    }
    if (!status && !rdz_is_area_of(ridgez_print_bitmap(baseline->print), &baseline->page))
        status = rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                            "the analysed print is not of the page that is measured");
    return status;
}

ridgez_status ridgez_baseline_create(const ridgez_image *x, const ridgez_options *options,
                                     ridgez_baseline **baseline)
{
    if (baseline)
        *baseline = NULL;
    if (!x || !baseline)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_baseline *made = calloc(1, sizeof *made);
    if (!made || pthread_mutex_init(&made->lock, NULL) != 0) {
        free(made);
        return RIDGEZ_ERROR_MEMORY;
    }
    made->page = *x;
    made->page.next = NULL;
    made->page.text = (ridgez_buffer){0};
    if (options)
        made->options = *options;
    ridgez_status status = check_and_analyse(made);
    if (status)
        ridgez_baseline_free(made);
    else
        *baseline = made;
    return status;
}

void ridgez_baseline_free(ridgez_baseline *baseline)
{
    if (!baseline)
        return;
    rdz_trial_free(&baseline->plain);
    rdz_trial_free(&baseline->given_blank);
    ridgez_print_free(baseline->own_print);
    pthread_mutex_destroy(&baseline->lock);
    free(baseline);
}

static ridgez_status run_missing_trials(ridgez_baseline *baseline, bool needs_blank,
                                        const ridgez_options *options)
{
    const ridgez_image *page = &baseline->page;
    rdz_blank blank;
    rdz_blank_create(&blank, page, options);
    ridgez_status status = RIDGEZ_OK;
    if (!baseline->plain.costs)
        status = rdz_trial_run(&baseline->plain, page, &blank.options, NULL);
    if (!status && needs_blank && !baseline->given_blank.costs)
        status = rdz_trial_run(&baseline->given_blank, page, &blank.options, &RDZ_IDENTITY_WARP);
    return status;
}

ridgez_status rdz_baseline_run(ridgez_baseline *baseline, bool needs_blank,
                               const ridgez_options *options)
{
    pthread_mutex_lock(&baseline->lock);
    ridgez_status status = run_missing_trials(baseline, needs_blank, options);
    pthread_mutex_unlock(&baseline->lock);
    return status;
}

ridgez_status rdz_baseline_run_if_free(ridgez_baseline *baseline, bool needs_blank,
                                       const ridgez_options *options)
{
    if (pthread_mutex_trylock(&baseline->lock) != 0)
        return RIDGEZ_OK;
    ridgez_status status = run_missing_trials(baseline, needs_blank, options);
    pthread_mutex_unlock(&baseline->lock);
    return status;
}

bool rdz_baseline_suits(const ridgez_baseline *baseline, const ridgez_options *options)
{
    const ridgez_options *own = &baseline->options;
    return options->model == own->model && options->second_model == own->second_model &&
           options->level == own->level && options->omap == own->omap &&
           options->deform == own->deform && options->given_map == own->given_map;
}
