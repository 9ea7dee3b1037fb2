/* Runs numbered jobs on all cores, and hands over their results in order. */
#ifndef TOOLS_JOBS_H
#define TOOLS_JOBS_H

#include "tools/common/command_line.h"

#define OPTION_JOBS(threads)                                                                       \
    OPTION_INT('j', "jobs", "N", threads, 0, 1024, "use N threads (default 0: one per core)")

/* The total that OPTION_JOBS stands for. A job passes it on to the library, whose calls then share
 * the threads of all the jobs. */
unsigned jobs_thread_count(int option);

/* Returns false for a failure that it has reported. The other jobs go on. */
typedef bool job_step(void *context, size_t index, void *result);

typedef struct {
    size_t count;
    int threads;       /* 0 for one per core */
    const char *label; /* of the progress line; NULL for none */
    void *context;
    size_t result_size; /* each job gets this many zeroed bytes */
    job_step *work;     /* runs on any thread, beside others */
    /* Optional. Runs for each job whose work succeeded, in order and one at a time, so it may
     * print and add to totals. Only a few results for each thread wait for it. */
    job_step *finish;
} job_list;

/* Whether every job succeeded. */
bool jobs_run(const job_list *jobs);

#endif
