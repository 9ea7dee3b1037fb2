/* A print X and its codes without a reference, against which each of its pairs is measured.
 *
 * The channel model, which codes X given Y, may simply be a better model of prints than the plain
 * one. So X is coded twice: by the plain model, and by the channel model given a blank Y. Neither
 * depends on Y, so each is made once, by the first pair that needs it. */
#ifndef RDZ_MEASURE_BASELINE_H
#define RDZ_MEASURE_BASELINE_H

#include "codec/measure/measure.h"

#include <pthread.h>

/* One way of coding a page, and its result. It is zeroed until it has been run. */
typedef struct {
    ridgez_buffer stream;
    ridgez_cost cost;
    float *costs; /* the bits of each pixel */
} rdz_trial;

/* Codes the page given the options' reference under the warp, or alone if the warp is null. */
ridgez_status rdz_trial_run(rdz_trial *trial, const ridgez_image *page,
                            const ridgez_options *options, const rdz_warp *warp);
void rdz_trial_free(rdz_trial *trial);

struct ridgez_baseline {
    ridgez_image page;      /* the first, without its text; it borrows the caller's pixels */
    ridgez_options options; /* as they were; what they point to may be gone */
    const ridgez_print *print;
    ridgez_print *own_print; /* null if `print` is the caller's */

    pthread_mutex_t lock; /* held while a trial runs; one that has run never changes */
    rdz_trial plain, given_blank;
};

/* Whether these options code X as the baseline's did. */
bool rdz_baseline_suits(const ridgez_baseline *baseline, const ridgez_options *options);

/* Runs the plain trial, and with `needs_blank` the other too, unless they have been run. The
 * options must suit the baseline. */
ridgez_status rdz_baseline_run(ridgez_baseline *baseline, bool needs_blank,
                               const ridgez_options *options);

/* The same, but it does nothing if another thread is running them. A pair that calls this first and
 * rdz_baseline_run last does its own work in the time that it would otherwise wait. */
ridgez_status rdz_baseline_run_if_free(ridgez_baseline *baseline, bool needs_blank,
                                       const ridgez_options *options);

#endif
