/* The threads, progress and events of a long call. */
#include "codec/archive/task.h"

#include "lib/base/monitor.h"
#include "lib/sys/threads.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

ridgez_status rdz_task_init(rdz_task *task, const ridgez_archive_options *options)
{
    *task = (rdz_task){.stage = ""};
    if (options)
        task->options = *options;
    if ((unsigned)task->options.level > RIDGEZ_LEVEL_BEST)
        return RIDGEZ_ERROR_ARGUMENT;
    if (task->options.parity < RIDGEZ_PARITY_NONE || task->options.parity > RIDGEZ_MAX_PARITY)
        return RIDGEZ_ERROR_ARGUMENT;
    return pthread_mutex_init(&task->lock, NULL) ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

void rdz_task_free(rdz_task *task)
{
    pthread_mutex_destroy(&task->lock);
}

ridgez_status rdz_task_stage(rdz_task *task, const char *stage, uint64_t steps)
{
    task->stage = stage;
    task->done = 0;
    task->total = steps;
    return rdz_task_advance(task, 0);
}

ridgez_status rdz_task_advance(rdz_task *task, uint64_t steps)
{
    int cause = errno;
    pthread_mutex_lock(&task->lock);
    task->done += steps;
    if (!task->cancelled &&
        rdz_progress(task->options.monitor, task->stage, task->done, task->total))
        task->cancelled = true;
    bool cancelled = task->cancelled;
    pthread_mutex_unlock(&task->lock);
    errno = cause;
    return cancelled ? RIDGEZ_ERROR_CANCELLED : RIDGEZ_OK;
}

void rdz_note_failure(rdz_task *task, rdz_failure *failure, ridgez_status status)
{
    int cause = errno;
    pthread_mutex_lock(&task->lock);
    if (!failure->status)
        *failure = (rdz_failure){status, cause};
    pthread_mutex_unlock(&task->lock);
}

ridgez_status rdz_failure_status(const rdz_failure *failure)
{
    if (failure->status)
        errno = failure->cause;
    return failure->status;
}

/* The jobs of one rdz_task_run. */
typedef struct {
    rdz_task *task;
    rdz_job *job;
    void *context;
    uint64_t steps_per_job;
    rdz_failure failure;
} batch;

static bool run_job(void *context, size_t index)
{
    batch *jobs = context;
    ridgez_status status = jobs->job(jobs->context, index);
    if (!status) /* even a step of 0 lets the caller cancel */
        status = rdz_task_advance(jobs->task, jobs->steps_per_job);
    if (status)
        rdz_note_failure(jobs->task, &jobs->failure, status);
    return status == RIDGEZ_OK;
}

ridgez_status rdz_task_run(rdz_task *task, const char *stage, size_t count, rdz_job *job,
                           void *context)
{
    if (count == 0)
        return RIDGEZ_OK;
    if (stage && rdz_task_stage(task, stage, count))
        return RIDGEZ_ERROR_CANCELLED;
    batch jobs = {.task = task, .job = job, .context = context, .steps_per_job = stage ? 1 : 0};
    rdz_run_parallel(count, task->options.threads, run_job, &jobs);
    return rdz_failure_status(&jobs.failure);
}

static const char *usual_text(const ridgez_event *event, int cause)
{
    if (event->kind == RIDGEZ_EVENT_LOST && event->status == RIDGEZ_ERROR_DAMAGED)
        return "the entry is damaged";
    if (event->kind == RIDGEZ_EVENT_LOST)
        return "it depends on a damaged entry";
    return event->status == RIDGEZ_ERROR_IO ? strerror(cause) : ridgez_status_text(event->status);
}

void rdz_task_notify(rdz_task *task, ridgez_event event)
{
    const ridgez_archive_options *options = &task->options;
    int cause = errno;
    pthread_mutex_lock(&task->lock);
    if (event.status && !event.text)
        event.text = usual_text(&event, cause);
    /* A caller that takes no events still gets their texts, as messages. */
    if (options->notify)
        options->notify(options->context, &event);
    else if (event.text && event.name)
        rdz_report(options->monitor, event.status, "%s: %s", event.name, event.text);
    else if (event.text)
        rdz_report(options->monitor, event.status, "%s", event.text);
    pthread_mutex_unlock(&task->lock);
    errno = cause;
}

/* The task counts its own steps. An entry's progress is only a chance to cancel. */
static bool on_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage;
    (void)done;
    (void)total;
    const rdz_listener *listener = context;
    return rdz_task_advance(listener->task, 0) == RIDGEZ_OK;
}

static void on_message(void *context, ridgez_status status, const char *text)
{
    rdz_listener *listener = context;
    if (status)
        snprintf(listener->cause, sizeof listener->cause, "%s", text);
    else
        rdz_task_notify(listener->task, (ridgez_event){.kind = RIDGEZ_EVENT_WARNING,
                                                       .name = listener->name,
                                                       .path = listener->path,
                                                       .text = text});
}

void rdz_listen(rdz_listener *listener, rdz_task *task, const char *name, const char *path)
{
    *listener = (rdz_listener){
        .monitor = {.progress = on_progress, .message = on_message, .context = listener},
        .task = task,
        .name = name,
        .path = path};
}

void rdz_listener_notify(rdz_listener *listener, ridgez_event_kind kind, ridgez_status status)
{
    bool has_cause = kind == RIDGEZ_EVENT_FAILED && *listener->cause;
    rdz_task_notify(listener->task, (ridgez_event){.kind = kind,
                                                   .name = listener->name,
                                                   .path = listener->path,
                                                   .status = status,
                                                   .text = has_cause ? listener->cause : NULL});
}
