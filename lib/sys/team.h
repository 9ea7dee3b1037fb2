/* The threads behind threads.h.
 *
 * A RUN is a set of numbered jobs. A job may open a run of its own, as when a file of a batch is
 * coded in bands. If each run had its own threads, their numbers would multiply. If each job got a
 * fixed share, one large file among small ones would leave threads idle. So all the runs within an
 * outermost one share its threads, which are the TEAM.
 *
 * A free thread takes a job of the oldest run that has one, since those are the largest. A thread
 * that waits for its own run takes only jobs of that run and of those within it. It would have run
 * just those if it were alone, so it cannot wait for a lock that it holds itself. */
#ifndef RDZ_SYS_TEAM_H
#define RDZ_SYS_TEAM_H

#include "lib/sys/threads.h"

enum {
    RDZ_MAX_THREADS = 1024
};

/* The caller fills the first part, and zeroes the rest. */
typedef struct rdz_run {
    rdz_parallel_job *job;
    void *context;
    size_t count;
    size_t threads; /* the most that work on it; an outermost run's is also the team's size */
    size_t allowed; /* only the jobs below this index may start, until rdz_team_allow */

    struct rdz_team *team; /* its lock guards the run */
    struct rdz_run *outer; /* the run whose job opened this one */
    struct rdz_run *newer; /* in the team's list of open runs */
    size_t next;           /* the lowest index that no thread has taken */
    size_t running;        /* how many of its jobs are under way */
} rdz_run;

/* Returns when all the jobs have. */
void rdz_team_run(rdz_run *run);

/* Lets the jobs below this index start. A job of the run calls it. */
void rdz_team_allow(rdz_run *run, size_t allowed);

#endif
