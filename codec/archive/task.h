/* What a long call on an archive needs throughout: its options, its threads, and telling the caller
 * of progress and events. Any thread may call. */
#ifndef RDZ_ARCHIVE_TASK_H
#define RDZ_ARCHIVE_TASK_H

#include <ridgez_archive.h>

#include <pthread.h>

typedef struct {
    ridgez_archive_options options;
    pthread_mutex_t lock; /* guards the rest, and every call to the caller */
    const char *stage;
    uint64_t done, total;
    bool cancelled;
} rdz_task;

/* The options may be NULL. Free the task only if this succeeds. */
ridgez_status rdz_task_init(rdz_task *task, const ridgez_archive_options *options);
void rdz_task_free(rdz_task *task);

/* Both give RIDGEZ_ERROR_CANCELLED once the caller has asked for it. */
ridgez_status rdz_task_stage(rdz_task *task, const char *stage, uint64_t steps);
ridgez_status rdz_task_advance(rdz_task *task, uint64_t steps);

typedef ridgez_status rdz_job(void *context, size_t index);

/* Runs the job for each index, on all threads, and stops at a failure. With a stage, each job is
 * one step of it. With NULL, the jobs advance the stage that has begun. */
ridgez_status rdz_task_run(rdz_task *task, const char *stage, size_t count, rdz_job *job,
                           void *context);

/* Fills in the text of a status that has none. */
void rdz_task_notify(rdz_task *task, ridgez_event event);

enum {
    RDZ_MAX_CAUSE = 512
};

/* Stands between the task and the calls that work on one entry. It turns their warnings into
 * events, keeps the cause of a failure, and lets them be cancelled. It must not be moved. */
typedef struct {
    ridgez_monitor monitor; /* to pass to those calls */
    rdz_task *task;
    const char *name, *path;
    char cause[RDZ_MAX_CAUSE];
} rdz_listener;

void rdz_listen(rdz_listener *listener, rdz_task *task, const char *name, const char *path);
/* Gives the entry an event, with the cause that was heard if the status is a failure. */
void rdz_listener_notify(rdz_listener *listener, ridgez_event_kind kind, ridgez_status status);

/* The first of the failures that concern single entries, and do not stop a call. Starts zeroed. */
typedef struct {
    ridgez_status status;
    int cause; /* errno belongs to the thread that failed */
} rdz_failure;

void rdz_note_failure(rdz_task *task, rdz_failure *failure, ridgez_status status);
/* Its status, with errno restored. */
ridgez_status rdz_failure_status(const rdz_failure *failure);

#endif
