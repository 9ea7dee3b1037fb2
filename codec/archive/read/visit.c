/* Decoding many entries.
 *
 * References make trees of the entries. Sorted by the path from its tree's root, each entry follows
 * its reference in depth-first order, so a cursor that keeps one chain decodes nothing twice. */
#include "codec/archive/read/visit.h"

#include "lib/base/monitor.h"

#include <stdlib.h>

enum {
    MAX_JOB_ENTRIES = 256 /* a job decodes one tree, or this much of a huge one */
};

typedef struct {
    size_t index;
    uint64_t path[RDZ_MAX_LINKS]; /* positions, from the root on */
} tree_path;

typedef struct {
    rdz_task *task;
    bool advances;
    const ridgez_archive *archive;
    const ridgez_entry *entries;
    tree_path *order;
    size_t *job_starts; /* in `order`, and then its end */
    rdz_visitor *visitor;
    void *context;
} traversal;

static ridgez_status find_path(void *context, size_t index)
{
    const traversal *t = context;
    tree_path *found = &t->order[index];
    *found = (tree_path){index, {t->entries[index].position}};
    rdz_chain chain;
    /* A failure shows again when the entry is decoded. */
    if (rdz_chain_read(t->archive, &t->entries[index], &chain) == RIDGEZ_OK)
        for (unsigned i = 0; i < chain.length; i++)
            found->path[i] = chain.links[chain.length - 1 - i]->stored.entry.position;
    return RIDGEZ_OK;
}

static int by_path(const void *first, const void *second)
{
    const tree_path *a = first, *b = second;
    for (int i = 0; i < RDZ_MAX_LINKS; i++)
        if (a->path[i] != b->path[i])
            return a->path[i] < b->path[i] ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static size_t split_into_jobs(const traversal *t, size_t count)
{
    size_t jobs = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || t->order[i].path[0] != t->order[i - 1].path[0] ||
            i - t->job_starts[jobs - 1] == MAX_JOB_ENTRIES)
            t->job_starts[jobs++] = i;
    t->job_starts[jobs] = count;
    return jobs;
}

static ridgez_status visit_tree(void *context, size_t job)
{
    const traversal *t = context;
    rdz_listener listener;
    rdz_cursor cursor;
    rdz_cursor_init(
        &cursor, t->archive,
        &(ridgez_options){.max_pixels = t->task->options.max_pixels, .monitor = &listener.monitor});
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = t->job_starts[job]; i < t->job_starts[job + 1] && !status; i++) {
        size_t index = t->order[i].index;
        const ridgez_entry *entry = &t->entries[index];
        rdz_listen(&listener, t->task, entry->name, NULL);
        rdz_visit visit = {index, entry, rdz_cursor_seek(&cursor, entry), &cursor, &listener};
        status =
            visit.status == RIDGEZ_ERROR_CANCELLED ? visit.status : t->visitor(t->context, &visit);
        if (!status)
            status = rdz_task_advance(t->task, t->advances);
    }
    rdz_cursor_free(&cursor);
    return status;
}

ridgez_status rdz_visit_entries(rdz_task *task, const char *stage, const ridgez_archive *archive,
                                const ridgez_entry *entries, size_t count, rdz_visitor *visitor,
                                void *context)
{
    if (!count)
        return RIDGEZ_OK;
    traversal t = {.task = task,
                   .advances = stage,
                   .archive = archive,
                   .entries = entries,
                   .order = calloc(count, sizeof *t.order),
                   .job_starts = calloc(count + 1, sizeof *t.job_starts),
                   .visitor = visitor,
                   .context = context};
    ridgez_status status = t.order && t.job_starts ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    if (!status && stage)
        status = rdz_task_stage(task, stage, count);
    if (!status)
        status = rdz_task_run(task, NULL, count, find_path, &t);
    if (!status) {
        qsort(t.order, count, sizeof *t.order, by_path);
        status = rdz_task_run(task, NULL, split_into_jobs(&t, count), visit_tree, &t);
    }
    free(t.order);
    free(t.job_starts);
    return status;
}

void rdz_visit_notify(const rdz_visit *visit, ridgez_status status)
{
    const rdz_listener *listener = visit->listener;
    if (status && status != RIDGEZ_ERROR_CANCELLED)
        rdz_listener_notify(visit->listener,
                            rdz_is_loss(status) ? RIDGEZ_EVENT_LOST : RIDGEZ_EVENT_FAILED, status);
    else if (!status && visit->cursor->corrected)
        rdz_task_notify(listener->task,
                        (ridgez_event){.kind = RIDGEZ_EVENT_CORRECTED,
                                       .name = listener->name,
                                       .text = "restored in spite of a wrong byte in the archive"});
}

/* What a caller's visitor is shown, and what ridgez_visit_read_file finds behind it. */
typedef struct {
    ridgez_visit shown;
    rdz_cursor *cursor;
} public_visit;

typedef struct {
    ridgez_visitor *visitor;
    void *context;
    rdz_failure failure;
} public_visits;

/* If a record has a bad image, this gives the others, and `left_out` gets the cause. */
static ridgez_status parse_images(rdz_cursor *cursor, ridgez_image *images, ridgez_status *left_out)
{
    cursor->options.strict = true;
    ridgez_status status = rdz_cursor_parse_bytes(cursor, images);
    cursor->options.strict = false;
    if (!status || status == RIDGEZ_ERROR_FORMAT || rdz_is_loss(status) || rdz_is_fatal(status))
        return status;
    ridgez_status partial = rdz_cursor_parse_bytes(cursor, images);
    if (!partial)
        *left_out = status;
    return partial;
}

static ridgez_status show_entry(const public_visits *run, const rdz_visit *visit)
{
    ridgez_entry_info info;
    ridgez_image parsed = {0};
    const rdz_content *content = rdz_cursor_content(visit->cursor);
    public_visit view = {{visit->index, visit->entry, &info, content ? &content->image : NULL, {0}},
                         visit->cursor};
    ridgez_status status = rdz_chain_describe(&visit->cursor->chain, &info);
    ridgez_status left_out = RIDGEZ_OK;
    bool has_all_pages = content && rdz_content_has_all_pages(content);
    if (!status && !has_all_pages && visit->listener->task->options.image_only) {
        status = parse_images(visit->cursor, &parsed, &left_out);
        view.shown.image = status ? NULL : &parsed;
        bool unreadable = status && status != RIDGEZ_ERROR_FORMAT && !rdz_is_loss(status) &&
                          !rdz_is_fatal(status);
        if (unreadable && !visit->listener->task->options.strip)
            status = rdz_report(&visit->listener->monitor, RIDGEZ_OK,
                                "its image cannot be read, so it stays as it is");
        status = status == RIDGEZ_ERROR_FORMAT ? RIDGEZ_OK : status;
    }
    if (!status)
        status = run->visitor(run->context, &view.shown);
    ridgez_image_free(&parsed);
    return status ? status : left_out;
}

static ridgez_status visit_for_caller(void *context, const rdz_visit *visit)
{
    public_visits *run = context;
    ridgez_status status = visit->status ? visit->status : show_entry(run, visit);
    if (status == RIDGEZ_ERROR_CANCELLED)
        return status;
    rdz_note_failure(visit->listener->task, &run->failure, status);
    rdz_visit_notify(visit, status);
    return RIDGEZ_OK;
}

ridgez_status ridgez_archive_visit(const ridgez_archive *archive, const ridgez_entry *entries,
                                   size_t count, const ridgez_archive_options *options,
                                   ridgez_visitor *visitor, void *context)
{
    if (!archive || (!entries && count) || !visitor)
        return RIDGEZ_ERROR_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        if (!entries[i].name)
            return RIDGEZ_ERROR_ARGUMENT;
    rdz_task task;
    ridgez_status status = rdz_task_init(&task, options);
    if (status)
        return status;
    public_visits run = {.visitor = visitor, .context = context};
    status = rdz_visit_entries(&task, "decoding", archive, entries, count, visit_for_caller, &run);
    rdz_task_free(&task);
    return status ? status : rdz_failure_status(&run.failure);
}

ridgez_status ridgez_visit_read_file(const ridgez_visit *visit, ridgez_sink *sink, void *context)
{
    if (!visit || !sink)
        return RIDGEZ_ERROR_ARGUMENT;
    return rdz_cursor_read_file(((const public_visit *)visit)->cursor, sink, context);
}
