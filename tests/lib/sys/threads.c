/* The thread pool. tests/tools/common/jobs.c tests the handing over of results in order. */
#include "lib/sys/threads.h"

#include <criterion/criterion.h>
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
