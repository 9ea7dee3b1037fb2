/* Stands between the jobs of a call and the caller's monitor. */
#include "codec/stream/payload/jobs.h"

#include "lib/base/monitor.h"
#include "lib/sys/threads.h"

#include <pthread.h>
#include <stdio.h>

enum {
    STEPS_A_JOB = 256,
    MAX_CAUSE = 512
};

typedef struct {
    ridgez_status status;
    size_t index; /* of the job */
    char cause[MAX_CAUSE];
} failure;

typedef struct {
    const ridgez_options *options;
    const char *stage;
    size_t count;
    rdz_coding_job *job;
    void *context;

    pthread_mutex_t lock; /* guards the members below, and is held during every callback */
    uint64_t done;        /* steps */
    bool cancelled;
    failure first;
} job_set;

/* One job, while it runs. */
typedef struct {
    job_set *set;
    uint64_t done; /* of its own steps */
    failure outcome;
} running_job;

/* The caller holds the lock. */
static bool is_wanted(const job_set *set, size_t index)
{
    const bool follows_failure = set->first.status && set->first.index < index;
    return !set->cancelled && !follows_failure;
}

/* A job that codes its pixels twice starts its count again, and then adds no steps. */
static bool on_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage;
    running_job *job = context;
    job_set *set = job->set;
    const uint64_t steps = total ? done * STEPS_A_JOB / total : 0;
    const uint64_t all_steps = (uint64_t)set->count * STEPS_A_JOB;
    pthread_mutex_lock(&set->lock);
    if (steps > job->done) {
        set->done += steps - job->done;
        job->done = steps;
    }
    if (!set->cancelled && rdz_progress(set->options->monitor, set->stage, set->done, all_steps))
        set->cancelled = true;
    const bool goes_on = is_wanted(set, job->outcome.index);
    pthread_mutex_unlock(&set->lock);
    return goes_on;
}

static void on_message(void *context, ridgez_status status, const char *text)
{
    running_job *job = context;
    if (status) {
        snprintf(job->outcome.cause, sizeof job->outcome.cause, "%s", text);
        return;
    }
    pthread_mutex_lock(&job->set->lock);
    rdz_report(job->set->options->monitor, RIDGEZ_OK, "%s", text);
    pthread_mutex_unlock(&job->set->lock);
}

static bool run_job(void *context, size_t index)
{
    job_set *set = context;
    running_job job = {.set = set, .outcome.index = index};
    const ridgez_monitor monitor = {
        .progress = on_progress, .message = on_message, .context = &job};
    ridgez_options options = *set->options;
    options.monitor = &monitor;
    job.outcome.status = set->job(set->context, index, &options);
    if (!job.outcome.status)
        return on_progress(&job, set->stage, 1, 1);

    pthread_mutex_lock(&set->lock);
    if (is_wanted(set, index))
        set->first = job.outcome;
    pthread_mutex_unlock(&set->lock);
    return false;
}

ridgez_status rdz_run_coding_jobs(const ridgez_options *options, const char *stage, size_t count,
                                  rdz_coding_job *job, void *context)
{
    if (count == 1)
        return job(context, 0, options);
    job_set set = {.options = options,
                   .stage = stage,
                   .count = count,
                   .job = job,
                   .context = context,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    rdz_run_parallel(count, options->threads, run_job, &set);
    pthread_mutex_destroy(&set.lock);
    if (set.cancelled)
        return RIDGEZ_ERROR_CANCELLED;
    if (*set.first.cause)
        return rdz_report(options->monitor, set.first.status, "%s", set.first.cause);
    return set.first.status;
}
