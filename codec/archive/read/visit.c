/* Decoding many entries, for the library's own visitors and for a caller's. */
#include "codec/archive/read/visit.h"

#include "lib/base/monitor.h"

#include <stdlib.h>

enum {
    /* A larger tree is split into several jobs, so that it does not leave the other threads idle.
     * Each further job decodes one chain a second time. */
    MAX_JOB_ENTRIES = 256
};

/* An entry, and its path from the top of its tree of references. */
typedef struct {
    size_t index; /* among the entries that were asked for */
    /* The positions of its chain, from the entry that stands alone on, and then zeros. */
    uint64_t positions[RDZ_MAX_CHAIN];
} tree_path;

/* One call of rdz_visit_entries. */
typedef struct {
    rdz_task *task;
    uint64_t steps_per_entry;
    const ridgez_archive *archive;
    const ridgez_entry *entries;
    size_t count;
    rdz_visitor *visitor;
    void *context;

    tree_path *paths;   /* one for each entry; sorted, they are the order of the visits */
    size_t *job_starts; /* job i visits the paths from job_starts[i] up to job_starts[i + 1] */
} traversal;

static ridgez_status find_path(void *context, size_t index)
{
    const traversal *run = context;
    const ridgez_entry *entry = &run->entries[index];
    tree_path *path = &run->paths[index];
    *path = (tree_path){.index = index, .positions = {entry->position}};
    /* An entry whose chain cannot be read becomes a tree of its own. Its visit meets the failure
     * again, and reports it. */
    rdz_chain chain;
    if (rdz_chain_read(run->archive, entry, &chain) != RIDGEZ_OK)
        return RIDGEZ_OK;
    for (unsigned i = 0; i < chain.length; i++)
        path->positions[i] = chain.entries[chain.length - 1 - i]->stored.entry.position;
    return RIDGEZ_OK;
}

static int by_path(const void *first, const void *second)
{
    const tree_path *a = first, *b = second;
    for (int i = 0; i < RDZ_MAX_CHAIN; i++)
        if (a->positions[i] != b->positions[i])
            return a->positions[i] < b->positions[i] ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Fills `job_starts` from the sorted paths, and returns the number of jobs. */
static size_t split_into_jobs(traversal *run)
{
    size_t jobs = 1;
    run->job_starts[0] = 0;
    for (size_t i = 1; i < run->count; i++) {
        bool begins_tree = run->paths[i].positions[0] != run->paths[i - 1].positions[0];
        bool job_is_full = i - run->job_starts[jobs - 1] == MAX_JOB_ENTRIES;
        if (begins_tree || job_is_full)
            run->job_starts[jobs++] = i;
    }
    run->job_starts[jobs] = run->count;
    return jobs;
}

static ridgez_status visit_entry(const traversal *run, size_t index, rdz_cursor *cursor,
                                 rdz_listener *listener)
{
    const ridgez_entry *entry = &run->entries[index];
    rdz_listen(listener, run->task, entry->name, NULL);
    rdz_visit visit = {.index = index, .entry = entry, .cursor = cursor, .listener = listener};
    visit.status = rdz_cursor_seek(cursor, entry);
    if (visit.status == RIDGEZ_ERROR_CANCELLED)
        return visit.status;
    ridgez_status status = run->visitor(run->context, &visit);
    if (status)
        return status;
    return rdz_task_advance(run->task, run->steps_per_entry);
}

static ridgez_status run_job(void *context, size_t job)
{
    const traversal *run = context;
    rdz_listener listener; /* visit_entry sets it up anew for each entry */
    const ridgez_options options = {.max_pixels = run->task->options.max_pixels,
                                    .monitor = &listener.monitor,
                                    .threads = run->task->options.threads};
    rdz_cursor cursor;
    rdz_cursor_init(&cursor, run->archive, &options);
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = run->job_starts[job]; i < run->job_starts[job + 1] && !status; i++)
        status = visit_entry(run, run->paths[i].index, &cursor, &listener);
    rdz_cursor_free(&cursor);
    return status;
}

ridgez_status rdz_visit_entries(rdz_task *task, const char *stage, const ridgez_archive *archive,
                                const ridgez_entry *entries, size_t count, rdz_visitor *visitor,
                                void *context)
{
    if (count == 0)
        return RIDGEZ_OK;
    traversal run = {.task = task,
                     .steps_per_entry = stage ? 1 : 0,
                     .archive = archive,
                     .entries = entries,
                     .count = count,
                     .visitor = visitor,
                     .context = context};
    run.paths = calloc(count, sizeof *run.paths);
    run.job_starts = calloc(count + 1, sizeof *run.job_starts);
    ridgez_status status = run.paths && run.job_starts ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    if (!status && stage)
        status = rdz_task_stage(task, stage, count);
    if (!status)
        status = rdz_task_run(task, NULL, count, find_path, &run);
    if (!status) {
        qsort(run.paths, count, sizeof *run.paths, by_path);
        size_t jobs = split_into_jobs(&run);
        status = rdz_task_run(task, NULL, jobs, run_job, &run);
    }
    free(run.paths);
    free(run.job_starts);
    return status;
}

void rdz_visit_notify(const rdz_visit *visit, ridgez_status status)
{
    rdz_listener *listener = visit->listener;
    if (status == RIDGEZ_ERROR_CANCELLED)
        return;
    if (rdz_is_loss(status))
        rdz_listener_notify(listener, RIDGEZ_EVENT_LOST, status);
    else if (status)
        rdz_listener_notify(listener, RIDGEZ_EVENT_FAILED, status);
    else if (visit->cursor->corrected)
        rdz_task_notify(listener->task, (ridgez_event){.kind = RIDGEZ_EVENT_CORRECTED,
                                                       .name = listener->name,
                                                       .text = RDZ_CORRECTED_TEXT});
}

/* The rest of this file is ridgez_archive_visit, which runs a caller's visitor. */

typedef struct {
    ridgez_visitor *visitor;
    void *context;
    rdz_failure failure; /* the first among the entries */
} public_call;

/* The caller sees only `shown`. It comes first, so ridgez_visit_read_file can find the cursor. */
typedef struct {
    ridgez_visit shown;
    rdz_cursor *cursor;
} public_visit;

/* Parses the images in the entry's file, for the option `image_only`.
 *
 * A biometric record may hold a bad image among good ones. The caller should then get the good
 * ones, and the entry should still count as failed. So a strict parse comes first, to learn of any
 * bad image, whose status goes to `left_out`. A lenient parse then gives the others. */
static ridgez_status parse_images(const rdz_visit *visit, rdz_parsed_file *parsed,
                                  ridgez_status *left_out)
{
    ridgez_status status = rdz_cursor_parse_file(visit->cursor, true, parsed);
    if (status || parsed->outcome != RDZ_IMAGE_UNREADABLE)
        return status;
    ridgez_status strict_cause = parsed->cause;
    status = rdz_cursor_parse_file(visit->cursor, false, parsed);
    if (status)
        return status;
    if (parsed->outcome == RDZ_IMAGE_PARSED)
        *left_out = strict_cause;
    if (parsed->outcome != RDZ_IMAGE_UNREADABLE)
        return RIDGEZ_OK;

    /* Without an image the caller can only use the file as it is. That will not do if its text had
     * to be stripped. */
    if (visit->listener->task->options.strip)
        return parsed->cause;
    return rdz_report(&visit->listener->monitor, RIDGEZ_OK,
                      "its image cannot be read, so it stays as it is");
}

static ridgez_status show_to_caller(const public_call *call, const rdz_visit *visit)
{
    ridgez_entry_info info;
    ridgez_status status = rdz_chain_describe(&visit->cursor->chain, &info);
    if (status)
        return status;
    public_visit view = {.shown = {.index = visit->index, .entry = visit->entry, .info = &info},
                         .cursor = visit->cursor};
    const rdz_content *content = rdz_cursor_content(visit->cursor);
    if (content)
        view.shown.image = &content->image;

    rdz_parsed_file parsed = {0};
    ridgez_status left_out = RIDGEZ_OK;
    bool has_all_pages = content && rdz_content_has_all_pages(content);
    if (visit->listener->task->options.image_only && !has_all_pages) {
        status = parse_images(visit, &parsed, &left_out);
        view.shown.image = parsed.outcome == RDZ_IMAGE_PARSED ? &parsed.image : NULL;
    }
    if (!status)
        status = call->visitor(call->context, &view.shown);
    ridgez_image_free(&parsed.image);
    return status ? status : left_out;
}

/* An entry's failure becomes an event, and only cancelling ends the call. */
static ridgez_status visit_for_caller(void *context, const rdz_visit *visit)
{
    public_call *call = context;
    ridgez_status status = visit->status;
    if (!status)
        status = show_to_caller(call, visit);
    if (status == RIDGEZ_ERROR_CANCELLED)
        return status;
    rdz_note_failure(visit->listener->task, &call->failure, status);
    rdz_visit_notify(visit, status);
    return RIDGEZ_OK;
}

ridgez_status ridgez_archive_visit(const ridgez_archive *archive, const ridgez_entry *entries,
                                   size_t count, const ridgez_archive_options *options,
                                   ridgez_visitor *visitor, void *context)
{
    if (!archive || (!entries && count > 0) || !visitor)
        return RIDGEZ_ERROR_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        if (!entries[i].name)
            return RIDGEZ_ERROR_ARGUMENT;
    rdz_task task;
    ridgez_status status = rdz_task_init(&task, options);
    if (status)
        return status;
    public_call call = {.visitor = visitor, .context = context};
    status = rdz_visit_entries(&task, "decoding", archive, entries, count, visit_for_caller, &call);
    rdz_task_free(&task);
    return status ? status : rdz_failure_status(&call.failure);
}

ridgez_status ridgez_visit_read_file(const ridgez_visit *visit, ridgez_sink *sink, void *context)
{
    if (!visit || !sink)
        return RIDGEZ_ERROR_ARGUMENT;
    const public_visit *view = (const public_visit *)visit;
    return rdz_cursor_read_file(view->cursor, sink, context);
}
