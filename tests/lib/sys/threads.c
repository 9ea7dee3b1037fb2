/* The thread pool. tests/tools/common/jobs.c tests the handing over of results in order. */
#include "lib/sys/threads.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    JOBS = 500
};

typedef struct {
    atomic_int runs[JOBS];
    size_t stop_at;
} record;

static bool count_run(void *context, size_t index)
{
    record *seen = context;
    seen->runs[index]++;
    return index != seen->stop_at;
}

Test(threads, each_job_runs_once)
{
    for (size_t threads = 0; threads <= 5; threads++) {
        record seen = {.stop_at = JOBS};
        rdz_run_parallel(0, threads, count_run, &seen);
        rdz_run_parallel(JOBS, threads, count_run, &seen);
        for (size_t i = 0; i < JOBS; i++)
            cr_assert_eq(seen.runs[i], 1);
    }
}

Test(threads, no_job_starts_after_a_stop)
{
    record seen = {.stop_at = 10};
    rdz_run_parallel(JOBS, 1, count_run, &seen);
    for (size_t i = 0; i < JOBS; i++)
        cr_assert_eq(seen.runs[i], i <= seen.stop_at);
}

enum {
    TEAM = 3
};

static atomic_int threads_seen, inner_jobs;

static bool count_thread(void *context, size_t index)
{
    (void)context;
    (void)index;
    static _Thread_local bool is_counted;
    threads_seen += !is_counted;
    is_counted = true;
    inner_jobs++;
    sched_yield();
    return true;
}

static bool open_run(void *context, size_t index)
{
    (void)index;
    rdz_run_parallel(JOBS, TEAM, count_thread, context);
    return true;
}

Test(threads, nested_runs_stay_within_the_total)
{
    rdz_run_parallel(20, TEAM, open_run, NULL);
    cr_assert_eq(inner_jobs, 20 * JOBS);
    cr_assert_leq(threads_seen, TEAM);
}

/* It ends only if the whole team works on its run at once. */
static bool wait_for_team(void *arrivals, size_t index)
{
    (void)index;
    atomic_int *arrived = arrivals;
    (*arrived)++;
    while (*arrived < TEAM)
        sched_yield();
    return true;
}

typedef struct {
    size_t large; /* the index of the job that needs the whole team */
    atomic_int arrived;
} batch;

static bool do_file(void *context, size_t index)
{
    batch *files = context;
    if (index == files->large)
        rdz_run_parallel(TEAM, TEAM, wait_for_team, &files->arrived);
    return true;
}

Test(threads, one_large_job_among_small_ones_gets_every_thread, .timeout = 60)
{
    for (size_t count = 1; count <= TEAM + 1; count++) {
        for (size_t large = 0; large < count; large++) {
            batch files = {.large = large};
            rdz_run_parallel(count, TEAM, do_file, &files);
            cr_assert_eq(files.arrived, TEAM);
        }
    }
}

static bool work_on_file(void *context, size_t index, void *result)
{
    (void)result;
    return do_file(context, index);
}

static void finish_file(void *context, size_t index, void *result, bool succeeded)
{
    (void)context;
    (void)index;
    (void)result;
    inner_jobs += succeeded;
}

Test(threads, those_that_are_too_far_ahead_help_the_oldest_job, .timeout = 60)
{
    batch files = {.large = 0};
    cr_assert(rdz_run_ordered(&(rdz_ordered_jobs){.count = JOBS,
                                                  .threads = TEAM,
                                                  .context = &files,
                                                  .work = work_on_file,
                                                  .finish = finish_file}));
    cr_assert(files.arrived == TEAM && inner_jobs == JOBS);
}
