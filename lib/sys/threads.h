/* Running numbered jobs on several threads.
 *
 * Each thread takes the lowest number that is still free, so jobs start in order and uneven jobs
 * balance themselves. The caller's thread works too, so all jobs get done even if no other thread
 * can be started. The threads last for one call.
 *
 * A job may make such a call itself. That call shares the threads of the outer one (team.h), so
 * each level asks for the total, and the total is never exceeded.
 *
 * ridgez_core_count tells how many threads are worth asking for. */
#ifndef RDZ_SYS_THREADS_H
#define RDZ_SYS_THREADS_H

#include <stdbool.h>
#include <stddef.h>

/* Returning false stops the run: jobs that have started go on to their end, and no other starts. */
typedef bool rdz_parallel_job(void *context, size_t index);

/* Calls `job` for each index below `count`, and returns when all calls have. A `threads` of 0
 * counts as 1. */
void rdz_run_parallel(size_t count, size_t threads, rdz_parallel_job *job, void *context);

/* Jobs whose results must be used in order, such as lines to print or pieces of one output. No
 * job starts too far ahead of the oldest unfinished one, so memory is bounded by a few
 * results for each thread, however many jobs there are. */
typedef struct {
    size_t count;
    size_t threads;
    void *context;
    size_t result_size; /* each job gets this many zeroed bytes */
    /* Runs beside other jobs' work, and returns whether it succeeded. A failure stops nothing. */
    bool (*work)(void *context, size_t index, void *result);
    /* Runs after each job's work: on any thread, but in order and one at a time. */
    void (*finish)(void *context, size_t index, void *result, bool succeeded);
} rdz_ordered_jobs;

/* Returns false if memory ran out, and then no job has run. */
bool rdz_run_ordered(const rdz_ordered_jobs *jobs);

/* The cores that the CPU quota of a Linux container amounts to, rounded up; 0 if there is none.
 * `membership` is /proc/self/cgroup, and `root` is where the control groups are mounted. */
unsigned rdz_quota_cores(const char *membership, const char *root);

#endif
