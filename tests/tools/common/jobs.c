/* The job runner: order, failures and bounded waiting. */
#include "tools/common/jobs.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    JOBS = 2000,
    FAILS_EVERY = 7
};

typedef struct {
    atomic_size_t worked, waiting;
    size_t finished, last;
} record;

static bool square(void *context, size_t index, void *result)
{
    record *seen = context;
    seen->worked++;
    if (index % 64 == 1)
        sched_yield();
    if (index % FAILS_EVERY == 0)
        return false;
    *(size_t *)result += index * index;
    seen->waiting++;
    return true;
}

static bool collect(void *context, size_t index, void *result)
{
    record *seen = context;
    cr_expect_gt(index, seen->last);
    cr_expect_eq(*(size_t *)result, index * index);
    cr_expect_leq(seen->waiting--, 64);
    seen->last = index;
    seen->finished++;
    return true;
}

Test(jobs, results_come_in_order_and_failures_stop_nothing)
{
    for (int threads = 1; threads <= 8; threads *= 2) {
        record seen = {0};
        cr_assert_not(
            jobs_run(&(job_list){JOBS, threads, NULL, &seen, sizeof(size_t), square, collect}));
        cr_assert_eq(seen.worked, JOBS);
        cr_assert_eq(seen.finished, JOBS - (JOBS + FAILS_EVERY - 1) / FAILS_EVERY);
    }
}

static bool meet(void *context, size_t index, void *result)
{
    (void)index;
    (void)result;
    atomic_int *arrived = context;
    for (++*arrived; *arrived < 3;)
        sched_yield();
    return true;
}

Test(jobs, run_side_by_side, .timeout = 60)
{
    atomic_int arrived = 0;
    cr_assert(jobs_run(&(job_list){.count = 3, .threads = 3, .context = &arrived, .work = meet}));
}
