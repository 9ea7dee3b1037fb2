/* Runs jobs on a team of threads, and hands over their results in order. */
#include "lib/sys/threads.h"

#include "lib/sys/team.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLOTS_PER_THREAD = 8
};

void rdz_run_parallel(size_t count, size_t threads, rdz_parallel_job *job, void *context)
{
    rdz_run run = {
        .job = job, .context = context, .count = count, .threads = threads, .allowed = count};
    rdz_team_run(&run);
}

typedef enum {
    PENDING,
    SUCCEEDED,
    FAILED
} outcome;

/* A ring of results. Job i has slot i % slots from the start of its work until it is finished. */
typedef struct {
    const rdz_ordered_jobs *jobs;
    rdz_run run; /* which starts a job only when its slot is free */
    size_t slots;
    char *results;
    pthread_mutex_t mutex; /* guards the rest */
    outcome *outcomes;
    size_t finished; /* how many jobs are; also the index of the next one to finish */
    bool finishing;  /* a thread is in `finish` */
} result_ring;

static void *result_of(const result_ring *ring, size_t index)
{
    return ring->results + index % ring->slots * ring->jobs->result_size;
}

/* Finishes jobs until it meets one whose work is pending. The caller holds the mutex. This releases
 * it around each `finish`, so that the other threads can go on working. */
static void finish_ready_jobs(result_ring *ring)
{
    if (ring->finishing)
        return; /* that thread will find our result too */
    ring->finishing = true;
    while (ring->outcomes[ring->finished % ring->slots] != PENDING) {
        size_t index = ring->finished;
        bool succeeded = ring->outcomes[index % ring->slots] == SUCCEEDED;
        pthread_mutex_unlock(&ring->mutex);
        ring->jobs->finish(ring->jobs->context, index, result_of(ring, index), succeeded);
        pthread_mutex_lock(&ring->mutex);
        ring->outcomes[index % ring->slots] = PENDING;
        ring->finished++;
        rdz_team_allow(&ring->run, ring->finished + ring->slots);
    }
    ring->finishing = false;
}

static bool run_ordered_job(void *context, size_t index)
{
    result_ring *ring = context;
    const rdz_ordered_jobs *jobs = ring->jobs;
    void *result = result_of(ring, index);
    memset(result, 0, jobs->result_size);
    bool succeeded = jobs->work(jobs->context, index, result);

    pthread_mutex_lock(&ring->mutex);
    ring->outcomes[index % ring->slots] = succeeded ? SUCCEEDED : FAILED;
    finish_ready_jobs(ring);
    pthread_mutex_unlock(&ring->mutex);
    return true;
}

static size_t useful_threads(size_t wanted, size_t job_count)
{
    size_t threads = wanted < job_count ? wanted : job_count;
    if (threads > RDZ_MAX_THREADS)
        return RDZ_MAX_THREADS;
    return threads ? threads : 1;
}

bool rdz_run_ordered(const rdz_ordered_jobs *jobs)
{
    result_ring ring = {.jobs = jobs,
                        .slots = useful_threads(jobs->threads, jobs->count) * SLOTS_PER_THREAD,
                        .mutex = PTHREAD_MUTEX_INITIALIZER};
    ring.run = (rdz_run){.job = run_ordered_job,
                         .context = &ring,
                         .count = jobs->count,
                         .threads = jobs->threads,
                         .allowed = ring.slots};
    ring.outcomes = calloc(ring.slots, sizeof *ring.outcomes);
    ring.results = calloc(ring.slots, jobs->result_size ? jobs->result_size : 1);
    bool allocated = ring.outcomes && ring.results;
    if (allocated)
        rdz_team_run(&ring.run);
    free(ring.results);
    free(ring.outcomes);
    pthread_mutex_destroy(&ring.mutex);
    return allocated;
}
