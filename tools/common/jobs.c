/* The thread pool of lib/sys, with a progress line and the program's way of reporting failure. */
#include "tools/common/jobs.h"

#include "lib/sys/threads.h"
#include "tools/common/message.h"

#include <unistd.h>

typedef struct {
    const job_list *jobs;
    bool failed;
} job_run;

static bool work(void *context, size_t index, void *result)
{
    const job_run *run = context;
    return run->jobs->work(run->jobs->context, index, result);
}

static void finish(void *context, size_t index, void *result, bool succeeded)
{
    job_run *run = context;
    const job_list *jobs = run->jobs;
    if (succeeded && jobs->finish) {
        /* The step may print to the terminal that shows the progress line. */
        if (jobs->label && isatty(STDOUT_FILENO))
            progress_hide();
        succeeded = jobs->finish(jobs->context, index, result);
    }
    if (!succeeded)
        run->failed = true;
    if (jobs->label)
        progress_advance(1);
}

unsigned jobs_thread_count(int option)
{
    return option > 0 ? (unsigned)option : ridgez_core_count();
}

bool jobs_run(const job_list *jobs)
{
    if (jobs->count == 0)
        return true;
    job_run run = {.jobs = jobs};
    const rdz_ordered_jobs ordered = {.count = jobs->count,
                                      .threads = jobs_thread_count(jobs->threads),
                                      .context = &run,
                                      .result_size = jobs->result_size,
                                      .work = work,
                                      .finish = finish};
    if (jobs->label)
        progress_begin(jobs->label, jobs->count);
    bool ran = rdz_run_ordered(&ordered);
    if (jobs->label)
        progress_end();
    if (!ran)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    return !run.failed;
}
