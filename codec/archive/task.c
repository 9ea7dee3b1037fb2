/* The threads, progress and events of a long call. */
#include "codec/archive/task.h"

#include "lib/base/monitor.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_THREADS = 1024,
    STACK_BYTES = 8 << 20 /* as a main thread has; some C libraries give others far less */
};

ridgez_status rdz_task_init(rdz_task *task, const ridgez_archive_options *options)
{
    *task = (rdz_task){.stage = ""};
    if (options)
        task->options = *options;
    if ((unsigned)task->options.level > RIDGEZ_LEVEL_BEST)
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
    task->cancelled = task->cancelled ||
                      rdz_progress(task->options.monitor, task->stage, task->done, task->total);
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

typedef struct {
    rdz_task *task;
    rdz_job *job;
    void *context;
    size_t next, count;
    bool advances;
    rdz_failure failure;
} batch;

static bool claim_job(batch *b, size_t *index)
{
    pthread_mutex_lock(&b->task->lock);
    bool claimed = b->next < b->count && !b->failure.status;
    if (claimed)
        *index = b->next++;
    pthread_mutex_unlock(&b->task->lock);
    return claimed;
}

static void *work(void *argument)
{
    batch *b = argument;
    for (size_t index; claim_job(b, &index);) {
        ridgez_status status = b->job(b->context, index);
        if (!status)
            status = rdz_task_advance(b->task, b->advances);
        if (status)
            rdz_note_failure(b->task, &b->failure, status);
    }
    return NULL;
}

/* The caller works too, so the jobs get done even if no thread can start. */
ridgez_status rdz_task_run(rdz_task *task, const char *stage, size_t count, rdz_job *job,
                           void *context)
{
    if (stage && count && rdz_task_stage(task, stage, count))
        return RIDGEZ_ERROR_CANCELLED;
    batch b = {.task = task, .job = job, .context = context, .count = count, .advances = stage};
    pthread_t others[MAX_THREADS - 1];
    size_t started = 0, threads = task->options.threads < count ? task->options.threads : count;
    pthread_attr_t attributes;
    if (threads > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (started + 1 < threads && started + 1 < MAX_THREADS &&
               !pthread_create(&others[started], &attributes, work, &b))
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(&b);
    while (started)
        pthread_join(others[--started], NULL);
    return rdz_failure_status(&b.failure);
}

static const char *text_of(const ridgez_event *event, int cause)
{
    if (event->kind == RIDGEZ_EVENT_LOST)
        return event->status == RIDGEZ_ERROR_DAMAGED ? "the entry is damaged"
                                                     : "it depends on a damaged entry";
    return event->status == RIDGEZ_ERROR_IO ? strerror(cause) : ridgez_status_text(event->status);
}

void rdz_task_notify(rdz_task *task, ridgez_event event)
{
    const ridgez_archive_options *options = &task->options;
    int cause = errno;
    pthread_mutex_lock(&task->lock);
    if (event.status && !event.text)
        event.text = text_of(&event, cause);
    if (options->notify)
        options->notify(options->context, &event);
    else if (event.text)
        rdz_report(options->monitor, event.status, "%s%s%s", event.name ? event.name : "",
                   event.name ? ": " : "", event.text);
    pthread_mutex_unlock(&task->lock);
    errno = cause;
}

static bool hear_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage;
    (void)done;
    (void)total;
    const rdz_listener *listener = context;
    return rdz_task_advance(listener->task, 0) == RIDGEZ_OK;
}

static void hear_message(void *context, ridgez_status status, const char *text)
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
        .monitor = {.progress = hear_progress, .message = hear_message, .context = listener},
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
