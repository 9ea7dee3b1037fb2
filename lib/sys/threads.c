/* The thread pool, and on top of it the handing over of results in order. */
#include "lib/sys/threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_THREADS = 1024,
    STACK_BYTES = 8 << 20, /* as a main thread has; some C libraries give other threads far less */
    SLOTS_PER_THREAD = 8
};

static size_t useful_threads(size_t wanted, size_t job_count)
{
    size_t threads = wanted < job_count ? wanted : job_count;
    if (threads > MAX_THREADS)
        return MAX_THREADS;
    return threads ? threads : 1;
}

typedef struct {
    rdz_parallel_job *job;
    void *context;
    size_t count;
    atomic_size_t next; /* the lowest index that no thread has taken */
} pool;

static void *take_jobs(void *argument)
{
    pool *shared = argument;
    for (;;) {
        size_t index = atomic_fetch_add(&shared->next, 1);
        if (index >= shared->count)
            return NULL;
        if (!shared->job(shared->context, index))
            atomic_store(&shared->next, shared->count);
    }
}

/* Returns how many threads the system allowed, which may be none. */
static size_t start_threads(pool *shared, pthread_t *threads, size_t wanted)
{
    pthread_attr_t attributes;
    if (wanted == 0 || pthread_attr_init(&attributes) != 0)
        return 0;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t count = 0;
    while (count < wanted && pthread_create(&threads[count], &attributes, take_jobs, shared) == 0)
        count++;
    pthread_attr_destroy(&attributes);
    return count;
}

void rdz_run_parallel(size_t count, size_t threads, rdz_parallel_job *job, void *context)
{
    pool shared = {.job = job, .context = context, .count = count};
    pthread_t others[MAX_THREADS - 1];
    size_t started = start_threads(&shared, others, useful_threads(threads, count) - 1);
    take_jobs(&shared);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
}

typedef enum {
    PENDING,
    SUCCEEDED,
    FAILED
} outcome;

/* A ring of results. Job i has slot i % slots from the start of its work until it is finished. */
typedef struct {
    const rdz_ordered_jobs *jobs;
    size_t slots;
    char *results;
    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t slot_freed;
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
        pthread_cond_broadcast(&ring->slot_freed);
    }
    ring->finishing = false;
}

/* The wait for a slot always ends: jobs start in order, and the oldest one never has to wait. */
static bool run_ordered_job(void *context, size_t index)
{
    result_ring *ring = context;
    const rdz_ordered_jobs *jobs = ring->jobs;
    pthread_mutex_lock(&ring->mutex);
    while (index - ring->finished >= ring->slots)
        pthread_cond_wait(&ring->slot_freed, &ring->mutex);
    pthread_mutex_unlock(&ring->mutex);

    void *result = result_of(ring, index);
    memset(result, 0, jobs->result_size);
    bool succeeded = jobs->work(jobs->context, index, result);

    pthread_mutex_lock(&ring->mutex);
    ring->outcomes[index % ring->slots] = succeeded ? SUCCEEDED : FAILED;
    finish_ready_jobs(ring);
    pthread_mutex_unlock(&ring->mutex);
    return true;
}

bool rdz_run_ordered(const rdz_ordered_jobs *jobs)
{
    result_ring ring = {.jobs = jobs,
                        .slots = useful_threads(jobs->threads, jobs->count) * SLOTS_PER_THREAD,
                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .slot_freed = PTHREAD_COND_INITIALIZER};
    ring.outcomes = calloc(ring.slots, sizeof *ring.outcomes);
    ring.results = calloc(ring.slots, jobs->result_size ? jobs->result_size : 1);
    bool allocated = ring.outcomes && ring.results;
    if (allocated)
        rdz_run_parallel(jobs->count, jobs->threads, run_ordered_job, &ring);
    free(ring.results);
    free(ring.outcomes);
    pthread_cond_destroy(&ring.slot_freed);
    pthread_mutex_destroy(&ring.mutex);
    return allocated;
}
