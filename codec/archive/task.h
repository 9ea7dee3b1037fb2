/* A task is one long call on an archive, such as adding or checking. It holds the call's options,
 * runs its jobs on threads, and tells the caller of progress and events.
 *
 * Any thread may call these functions. The task's lock sees to it that the caller's callbacks never
 * run two at a time. */
#ifndef RDZ_ARCHIVE_TASK_H
#define RDZ_ARCHIVE_TASK_H

#include <ridgez_archive.h>

#include <pthread.h>

typedef struct {
    ridgez_archive_options options;
    pthread_mutex_t lock; /* guards the members below, and is held during every callback */
    const char *stage;
    uint64_t done, total; /* steps of that stage */
    bool cancelled;
} rdz_task;

/* The options may be NULL. Free the task only if this succeeds. */
ridgez_status rdz_task_init(rdz_task *task, const ridgez_archive_options *options);
void rdz_task_free(rdz_task *task);

/* The first begins a stage of so many steps, while no jobs run. The second counts steps as done.
 * Both report progress, and give RIDGEZ_ERROR_CANCELLED once the caller has asked to stop. */
ridgez_status rdz_task_stage(rdz_task *task, const char *stage, uint64_t steps);
ridgez_status rdz_task_advance(rdz_task *task, uint64_t steps);

typedef ridgez_status rdz_job(void *context, size_t index);

/* Runs the job for each index below `count`, on the task's threads. It stops at the first failure,
 * and returns that. If `stage` is named, this begins it, and each job is one step. If it is NULL,
 * the jobs themselves advance the current stage. */
ridgez_status rdz_task_run(rdz_task *task, const char *stage, size_t count, rdz_job *job,
                           void *context);

/* Passes an event to the caller. An event with a status but no text gets the usual text. */
void rdz_task_notify(rdz_task *task, ridgez_event event);

enum {
    RDZ_MAX_CAUSE = 512
};

/* A monitor for the calls that work on one entry, such as reading or coding its image. It turns
 * their warnings into events about that entry, keeps their error message, and cancels them when the
 * task is cancelled. It points to itself, so it must not be moved. */
typedef struct {
    ridgez_monitor monitor; /* to pass to those calls */
    rdz_task *task;
    const char *name;          /* of the entry */
    const char *path;          /* of its source, or NULL */
    char cause[RDZ_MAX_CAUSE]; /* the last error message */
} rdz_listener;

void rdz_listen(rdz_listener *listener, rdz_task *task, const char *name, const char *path);
/* Sends an event about the entry. RIDGEZ_EVENT_FAILED carries the last error message, if any. */
void rdz_listener_notify(rdz_listener *listener, ridgez_event_kind kind, ridgez_status status);

/* Remembers the first of several failures, to be returned when the call ends. Starts zeroed. */
typedef struct {
    ridgez_status status;
    int cause; /* errno, which would otherwise stay behind in the thread that failed */
} rdz_failure;

/* Records the status and errno, unless a failure is recorded already. */
void rdz_note_failure(rdz_task *task, rdz_failure *failure, ridgez_status status);
/* Returns the recorded status, and restores its errno. */
ridgez_status rdz_failure_status(const rdz_failure *failure);

#endif
