/* What a caller's monitor sees of jobs that run side by side. */
#include "codec/stream/payload/jobs.h"
#include "lib/base/monitor.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    JOBS = 12,
    ROWS = 50
};

static struct {
    atomic_int callers;
    bool overlapped, fell, left_own_thread;
    pthread_t own_thread;
    uint64_t done, total;
    unsigned reports, last_report; /* the call is cancelled at that one, unless it is 0 */
    unsigned messages;
    char message[64];
} seen;

static bool note_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context;
    (void)stage;
    seen.overlapped |= seen.callers++ > 0;
    sched_yield();
    seen.fell |= done < seen.done;
    seen.left_own_thread |= !pthread_equal(pthread_self(), seen.own_thread);
    seen.done = done;
    seen.total = total;
    const bool goes_on = ++seen.reports != seen.last_report;
    seen.callers--;
    return goes_on;
}

static void note_message(void *context, ridgez_status status, const char *text)
{
    (void)context;
    (void)status;
    seen.messages++;
    snprintf(seen.message, sizeof seen.message, "%s", text);
}

static ridgez_status run(unsigned threads, rdz_coding_job *job)
{
    const ridgez_monitor monitor = {.progress = note_progress, .message = note_message};
    const ridgez_options options = {.monitor = &monitor, .threads = threads};
    seen.own_thread = pthread_self();
    return rdz_run_coding_jobs(&options, "coding", JOBS, job, NULL);
}

/* It goes over its rows twice, as an encoder may. */
static ridgez_status code_rows(void *context, size_t index, const ridgez_options *options)
{
    (void)context;
    (void)index;
    ridgez_status status = RIDGEZ_OK;
    for (unsigned row = 0; row < 2 * ROWS && !status; row++)
        status = rdz_progress(options->monitor, "coding", row % ROWS, ROWS);
    return status;
}

static ridgez_status code_bands(void *context, size_t index, const ridgez_options *options)
{
    (void)index;
    return rdz_run_coding_jobs(options, "coding", 3, code_rows, context);
}

Test(jobs, progress_comes_one_at_a_time_and_rises_to_its_total)
{
    cr_assert_eq(run(5, code_bands), RIDGEZ_OK);
    cr_assert(!seen.overlapped && !seen.fell && seen.total > 0 && seen.done == seen.total);
}

Test(jobs, by_default_the_callbacks_stay_on_the_callers_thread)
{
    cr_assert_eq(run(0, code_bands), RIDGEZ_OK);
    cr_assert(seen.reports > 0 && !seen.left_own_thread);
}

Test(jobs, no_report_follows_the_one_that_cancels)
{
    seen.last_report = 3 * ROWS;
    cr_assert_eq(run(5, code_bands), RIDGEZ_ERROR_CANCELLED);
    cr_assert_eq(seen.reports, seen.last_report);
}

static atomic_bool later_one_was_cancelled;

/* Job 1 fails first. That cancels job 2, and only then does job 0 fail. */
static ridgez_status fail_out_of_order(void *context, size_t index, const ridgez_options *options)
{
    (void)context;
    static atomic_bool third_has_started;
    if (index == 0) {
        while (!later_one_was_cancelled)
            sched_yield();
        if (rdz_progress(options->monitor, "coding", 0, 1))
            return RIDGEZ_ERROR_CANCELLED;
        return rdz_report(options->monitor, RIDGEZ_ERROR_NEED_MODEL, "first");
    }
    if (index == 1) {
        while (!third_has_started)
            sched_yield();
        return rdz_report(options->monitor, RIDGEZ_ERROR_DAMAGED, "second");
    }
    third_has_started = true;
    while (!rdz_progress(options->monitor, "coding", 0, 1))
        sched_yield();
    later_one_was_cancelled = true;
    return RIDGEZ_ERROR_CANCELLED;
}

Test(jobs, only_the_failure_of_the_lowest_job_is_told, .timeout = 60)
{
    cr_assert_eq(run(3, fail_out_of_order), RIDGEZ_ERROR_NEED_MODEL);
    cr_assert_eq(seen.messages, 1);
    cr_assert_str_eq(seen.message, "first");
}
