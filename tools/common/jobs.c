/* Runs numbered jobs on all cores, and hands over their results in order. */
#include "tools/common/jobs.h"

#include "tools/common/message.h"
#include "tools/common/progress.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SLOTS_PER_THREAD = 8,
    STACK_BYTES = 8 << 20 /* as a main thread has; some C libraries give others far less */
};

typedef enum {
    PENDING,
    SUCCEEDED,
    FAILED
} outcome;

/* Job i uses slot i % slots, from its start until it is finished. */
typedef struct {
    const job_list *jobs;
    size_t slots;
    outcome *outcomes;
    char *results;
    size_t started, finished;
    bool finishing, failed;
    pthread_mutex_t mutex;
    pthread_cond_t slot_freed;
} pool;

static void *result_of(const pool *shared, size_t index)
{
    return shared->results + index % shared->slots * shared->jobs->result_size;
}

static bool finish_job(const pool *shared, size_t index, bool worked)
{
    const job_list *jobs = shared->jobs;
    if (worked && jobs->finish) {
        if (jobs->label && isatty(STDOUT_FILENO))
            progress_hide();
        worked = jobs->finish(jobs->context, index, result_of(shared, index));
    }
    if (jobs->label)
        progress_advance(1);
    return worked;
}

/* Called with the mutex held. */
static void finish_ready_jobs(pool *shared)
{
    while (!shared->finishing && shared->outcomes[shared->finished % shared->slots] != PENDING) {
        size_t index = shared->finished;
        bool worked = shared->outcomes[index % shared->slots] == SUCCEEDED;
        shared->finishing = true;
        pthread_mutex_unlock(&shared->mutex);
        worked = finish_job(shared, index, worked);
        pthread_mutex_lock(&shared->mutex);
        shared->finishing = false;
        shared->failed |= !worked;
        shared->outcomes[index % shared->slots] = PENDING;
        shared->finished++;
        pthread_cond_broadcast(&shared->slot_freed);
    }
}

static void *work_until_done(void *argument)
{
    pool *shared = argument;
    const job_list *jobs = shared->jobs;
    pthread_mutex_lock(&shared->mutex);
    while (shared->started < jobs->count) {
        if (shared->started - shared->finished == shared->slots) {
            pthread_cond_wait(&shared->slot_freed, &shared->mutex);
            continue;
        }
        size_t index = shared->started++;
        pthread_mutex_unlock(&shared->mutex);
        void *result = memset(result_of(shared, index), 0, jobs->result_size);
        bool worked = jobs->work(jobs->context, index, result);
        pthread_mutex_lock(&shared->mutex);
        shared->outcomes[index % shared->slots] = worked ? SUCCEEDED : FAILED;
        finish_ready_jobs(shared);
    }
    pthread_mutex_unlock(&shared->mutex);
    return NULL;
}

/* The caller works too, so the jobs get done even if no thread can start. */
static void run_threads(pool *shared, pthread_t *others, size_t wanted)
{
    size_t count = 0;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (count < wanted &&
               !pthread_create(&others[count], &attributes, work_until_done, shared))
            count++;
        pthread_attr_destroy(&attributes);
    }
    work_until_done(shared);
    while (count)
        pthread_join(others[--count], NULL);
}

bool jobs_run(const job_list *jobs)
{
    if (jobs->count == 0)
        return true;
    size_t threads = jobs->threads > 0 ? (size_t)jobs->threads : ridgez_core_count();
    threads = threads < jobs->count ? threads : jobs->count;
    pool shared = {.jobs = jobs,
                   .slots = threads * SLOTS_PER_THREAD,
                   .mutex = PTHREAD_MUTEX_INITIALIZER,
                   .slot_freed = PTHREAD_COND_INITIALIZER};
    shared.outcomes = calloc(shared.slots, sizeof *shared.outcomes);
    shared.results = calloc(shared.slots, jobs->result_size ? jobs->result_size : 1);
    pthread_t *others = calloc(threads, sizeof *others);
    bool ready = shared.outcomes && shared.results && others;
    if (ready) {
        if (jobs->label)
            progress_begin(jobs->label, jobs->count);
        run_threads(&shared, others, threads - 1);
        if (jobs->label)
            progress_end();
    }
    free(others);
    free(shared.results);
    free(shared.outcomes);
    return ready ? !shared.failed : fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}
