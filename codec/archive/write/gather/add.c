/* ridgez_archive_add: making members of files, folders and images.
 *
 * It goes over the sources in six passes, and each source gets one last event on the way.
 *
 *   check_names       refuses bad names, and finds those that an old entry has
 *   judge_folders     finds whom the folders above each source keep out
 *   judge_unchanged   applies the rule for a taken name (taken.c) by source sums, on all threads
 *   compare_taken     applies it to the other taken names by decoding, on all threads
 *   read_sources      reads and codes each source that is left (intake.c), on all threads
 *   install_source    puts the members into the writer, in the order of the sources
 *
 * A new print leaves here with a quick stream and a descriptor, but without a reference. The commit
 * chooses that, once it has all prints: codec/archive/plan/plan.h tells how. */
#include "codec/archive/write/dry_run.h"
#include "codec/archive/write/gather/gather.h"
#include "codec/archive/write/privacy.h"
#include "lib/base/monitor.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define ADDED_TWICE_TEXT "its name has been added already"

/* What remains to be done for a source. */
typedef enum {
    SOURCE_TO_STORE,
    SOURCE_TO_UPDATE, /* only its entry's time and permissions change */
    SOURCE_FINISHED   /* it was skipped or has failed, and has had its event */
} source_state;

typedef struct {
    source_state state;
    bool repeats_name;         /* an earlier source of this call has its name */
    bool is_judged;            /* by its source sum, so its entry need not be decoded */
    rdz_reach_verdict folders; /* on those above its path */
    unsigned readers;          /* as in rdz_privacy */
    rdz_member *member;        /* that has been read, and is not installed yet */
} source_work;

typedef struct {
    ridgez_archive_writer *writer;
    const ridgez_source *sources;
    source_work *work; /* for each source */
    size_t count;

    rdz_members taken;          /* the carried members whose names sources have */
    size_t *source_of_taken;    /* for each of those */
    atomic_size_t images_alike; /* how many sources were skipped as RDZ_TAKEN_SAME_IMAGE */

    rdz_intake intake;
    rdz_failure first_failure; /* of a single source; the others go on */
} adding;

/* Gives a source its last event: failed, or the same as its entry if the status is RIDGEZ_OK. The
 * result is a failure only if the whole call must stop. */
static ridgez_status finish_source(adding *add, size_t index, rdz_listener *listener,
                                   ridgez_status status)
{
    add->work[index].state = SOURCE_FINISHED;
    if (status == RIDGEZ_ERROR_CANCELLED)
        return status;
    ridgez_status halt = rdz_halt_status(add->writer);
    if (halt)
        return halt;
    rdz_note_failure(&add->writer->task, &add->first_failure, status);
    rdz_listener_notify(listener, status ? RIDGEZ_EVENT_FAILED : RIDGEZ_EVENT_SAME, status);
    return RIDGEZ_OK;
}

static ridgez_status refuse_source(adding *add, size_t index, ridgez_status status, const char *why)
{
    const ridgez_source *source = &add->sources[index];
    rdz_listener listener;
    rdz_listen(&listener, &add->writer->task, source->name, source->path);
    rdz_report(&listener.monitor, status, "%s", why);
    return finish_source(add, index, &listener, status);
}

/* ---- The names. */

static int by_name_then_order(const void *first, const void *second)
{
    const ridgez_source *a = *(const ridgez_source *const *)first;
    const ridgez_source *b = *(const ridgez_source *const *)second;
    int order = strcmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

static ridgez_status find_repeated_names(adding *add)
{
    const size_t item_size = sizeof(const ridgez_source *);
    const ridgez_source **sorted = (const ridgez_source **)calloc(add->count + 1, item_size);
    if (!sorted)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < add->count; i++)
        sorted[i] = &add->sources[i];
    qsort((void *)sorted, add->count, item_size, by_name_then_order);
    for (size_t i = 1; i < add->count; i++)
        if (strcmp(sorted[i - 1]->name, sorted[i]->name) == 0)
            add->work[sorted[i] - add->sources].repeats_name = true;
    free((void *)sorted);
    return RIDGEZ_OK;
}

/* Whether no part of the name is empty, "." or "..". Any other name could not be unpacked. */
static bool is_safe_name(const char *name)
{
    for (;;) {
        size_t length = strcspn(name, "/");
        bool has_only_dots = strspn(name, ".") == length;
        if (has_only_dots && length <= strlen(".."))
            return false;
        if (!name[length])
            return true;
        name += length + 1;
    }
}

static ridgez_status check_name(adding *add, size_t index)
{
    const char *name = add->sources[index].name;
    if (!is_safe_name(name) && strcmp(name, ".") != 0)
        return refuse_source(add, index, RIDGEZ_ERROR_ARGUMENT,
                             "a part of its name is empty, . or ..");
    if (strlen(name) >= RIDGEZ_MAX_NAME) /* a folder's name still needs room for its slash */
        return refuse_source(add, index, RIDGEZ_ERROR_LIMIT, "its name is too long");
    rdz_member *holder = rdz_member_find(&add->writer->members, name);
    if (!holder)
        return RIDGEZ_OK;
    /* Only the first source of a name is compared, so two threads never judge one member. */
    if (rdz_is_carried(holder) && !add->work[index].repeats_name) {
        add->source_of_taken[add->taken.count] = index;
        return rdz_members_add(&add->taken, holder);
    }
    if (!add->writer->task.options.replace)
        return refuse_source(add, index, RIDGEZ_ERROR_EXISTS, ADDED_TWICE_TEXT);
    return RIDGEZ_OK;
}

static ridgez_status check_names(adding *add)
{
    ridgez_status status = find_repeated_names(add);
    for (size_t i = 0; i < add->count && !status; i++)
        status = check_name(add, i);
    return status;
}

/* ---- Who may read each source. */

/* A caller that gives attributes has judged the source's privacy itself. */
static bool needs_privacy_judged(const ridgez_source *source)
{
    return source->path && !source->attributes;
}

/* This goes in order and on one thread, since each source shares most folders with the last. */
static ridgez_status judge_folders(adding *add)
{
    if (!add->count)
        return RIDGEZ_OK;
    rdz_task *task = &add->writer->task;
    rdz_reach *reach = rdz_reach_for_sources(add->writer);
    if (!reach)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = rdz_task_stage(task, "checking permissions", add->count);
    for (size_t i = 0; i < add->count && !status; i++) {
        const ridgez_source *source = &add->sources[i];
        if (needs_privacy_judged(source))
            add->work[i].folders = rdz_reach_judge(reach, source->path, source->no_follow);
        status = rdz_task_advance(task, 1);
    }
    free(reach);
    return status;
}

/* Opens the source, and finds who may read it. Close the input even if this fails. */
static ridgez_status open_source(adding *add, size_t index, rdz_input *input)
{
    const ridgez_source *source = &add->sources[index];
    source_work *work = &add->work[index];
    ridgez_status status = rdz_input_open(input, &add->writer->task, source);
    if (status)
        return status;
    if (needs_privacy_judged(source)) {
        rdz_privacy privacy = rdz_judge_privacy(add->writer, &input->access, work->folders);
        input->attributes.hidden = privacy.hidden;
        work->readers = privacy.readers;
    } else {
        work->readers = rdz_readers_allowed_by(&input->attributes);
    }
    return RIDGEZ_OK;
}

/* ---- Comparing and reading, on all threads. */

/* Acts on the verdict for a taken name, unless that is a loss. The input may be closed. */
static ridgez_status obey_verdict(adding *add, size_t taken, rdz_input *input, rdz_verdict verdict)
{
    size_t index = add->source_of_taken[taken];
    switch (verdict.outcome) {
    case RDZ_TAKEN_REPLACE:
        return RIDGEZ_OK;
    case RDZ_TAKEN_NEW_ATTRIBUTES:
        add->taken.at[taken]->stored.attributes = input->attributes;
        add->work[index].state = SOURCE_TO_UPDATE;
        return RIDGEZ_OK;
    case RDZ_TAKEN_SAME_IMAGE:
        add->images_alike++;
        return finish_source(add, index, &input->listener, RIDGEZ_OK);
    default: /* it is the same, or refused */
        return finish_source(add, index, &input->listener, verdict.cause);
    }
}

static ridgez_status judge_if_unchanged(void *context, size_t taken)
{
    adding *add = context;
    size_t index = add->source_of_taken[taken];
    rdz_input input;
    rdz_verdict verdict;
    bool is_judged = open_source(add, index, &input) == RIDGEZ_OK &&
                     rdz_judge_unchanged(&input, add->taken.at[taken], &verdict);
    rdz_input_close(&input);
    add->work[index].is_judged = is_judged;
    return is_judged ? obey_verdict(add, taken, &input, verdict) : RIDGEZ_OK;
}

/* Leaves in `taken` only the members that must be decoded. */
static ridgez_status judge_unchanged(adding *add)
{
    rdz_members *taken = &add->taken;
    ridgez_status status = rdz_task_run(&add->writer->task, "comparing checksums", taken->count,
                                        judge_if_unchanged, add);
    size_t kept = 0;
    for (size_t i = 0; i < taken->count; i++) {
        if (add->work[add->source_of_taken[i]].is_judged)
            continue;
        taken->at[kept] = taken->at[i];
        add->source_of_taken[kept] = add->source_of_taken[i];
        kept++;
    }
    taken->count = kept;
    return status;
}

/* The visit is that of the old entry. */
static ridgez_status compare_source(void *context, const rdz_visit *visit)
{
    adding *add = context;
    ridgez_archive_writer *writer = add->writer;
    size_t index = add->source_of_taken[visit->index];
    rdz_input input;
    rdz_verdict verdict = {RDZ_TAKEN_REFUSE, open_source(add, index, &input)};
    if (!verdict.cause)
        verdict = rdz_judge_source(&input, visit);
    rdz_input_close(&input);
    if (verdict.outcome == RDZ_TAKEN_OLD_LOST)
        return rdz_note_lost(&writer->lost, &writer->task, visit->cursor->archive, visit->entry,
                             verdict.cause, 0);
    if (!visit->status && !writer->task.options.repair) /* a repair has told of any damage */
        rdz_visit_notify(visit, RIDGEZ_OK);
    return obey_verdict(add, visit->index, &input, verdict);
}

static ridgez_status compare_taken(adding *add)
{
    rdz_task *task = &add->writer->task;
    ridgez_status status = rdz_visit_members(task, "comparing", &add->taken, compare_source, add);
    size_t images_alike = add->images_alike;
    if (status || !images_alike)
        return status;
    const char *held = rdz_wants_image_only(&task->options) ? "whole files with their text"
                                                            : "only the images of their files";
    return rdz_report(task->options.monitor, RIDGEZ_OK,
                      "%zu skipped entries hold %s, until they are replaced", images_alike, held);
}

static ridgez_status read_source(void *context, size_t index)
{
    adding *add = context;
    source_work *work = &add->work[index];
    if (work->state != SOURCE_TO_STORE)
        return RIDGEZ_OK;
    rdz_input input;
    ridgez_status status = open_source(add, index, &input);
    if (!status)
        status = rdz_read_member(add->writer, &input, add->intake, &work->member);
    rdz_input_close(&input);
    if (status)
        return finish_source(add, index, &input.listener, status);
    return RIDGEZ_OK;
}

static bool replaces_any(const adding *add)
{
    for (size_t i = 0; i < add->count; i++)
        if (add->work[i].state != SOURCE_FINISHED &&
            rdz_member_find(&add->writer->members, add->sources[i].name))
            return true;
    return false;
}

static ridgez_status read_sources(adding *add)
{
    ridgez_archive_writer *writer = add->writer;
    add->intake = RDZ_INTAKE_CODE;
    if (writer->task.options.dry_run) {
        bool rewrites = writer->change == RDZ_CHANGE_REWRITE || replaces_any(add);
        if (!rdz_may_meet_damage(writer, rewrites))
            add->intake = RDZ_INTAKE_READ_ONLY;
    }
    return rdz_task_run(&writer->task, "reading", add->count, read_source, add);
}

/* ---- Installing, in the order of the sources. */

static ridgez_status install_member(adding *add, size_t index)
{
    rdz_member *member = add->work[index].member;
    add->work[index].member = NULL;
    return rdz_install_member(add->writer, member);
}

/* Notes that the source is a reason to write the archive. */
static void note_change(adding *add, size_t index, rdz_change change)
{
    rdz_require_change(add->writer, change);
    add->writer->readers &= add->work[index].readers;
}

static void notify_stored(adding *add, size_t index, ridgez_event_kind kind)
{
    const ridgez_source *source = &add->sources[index];
    rdz_task_notify(&add->writer->task,
                    (ridgez_event){.kind = kind, .name = source->name, .path = source->path});
}

/* A folder gets no event. */
static ridgez_status install_folder(adding *add, size_t index)
{
    rdz_folder_change change;
    ridgez_status status = rdz_judge_folder(add->writer, add->work[index].member, &change);
    if (status || change == RDZ_FOLDER_SAME)
        return status;
    status = install_member(add, index);
    if (!status && change == RDZ_FOLDER_MAJOR_CHANGE)
        note_change(add, index, RDZ_CHANGE_APPEND);
    return status;
}

static ridgez_status install_source(adding *add, size_t index)
{
    ridgez_archive_writer *writer = add->writer;
    const source_work *work = &add->work[index];
    if (work->state == SOURCE_FINISHED)
        return RIDGEZ_OK;
    rdz_member *holder = rdz_member_find(&writer->members, add->sources[index].name);
    if (work->state == SOURCE_TO_UPDATE) {
        holder->new_attributes = true;
        note_change(add, index, RDZ_CHANGE_REWRITE);
        notify_stored(add, index, RIDGEZ_EVENT_REPLACED);
        return RIDGEZ_OK;
    }

    bool is_folder = work->member->stored.type == RDZ_RECORD_FOLDER;
    bool is_added_twice = !is_folder && holder && !rdz_is_carried(holder);
    if (is_added_twice && !writer->task.options.replace)
        return refuse_source(add, index, RIDGEZ_ERROR_EXISTS, ADDED_TWICE_TEXT);
    if (rdz_name_clashes(&writer->members, writer->old, work->member->name))
        return refuse_source(add, index, RIDGEZ_ERROR_ARGUMENT, RDZ_NAME_CLASH_TEXT);
    if (is_folder)
        return install_folder(add, index);
    ridgez_status status = install_member(add, index);
    if (status)
        return status;
    note_change(add, index, RDZ_CHANGE_APPEND);
    notify_stored(add, index, holder ? RIDGEZ_EVENT_REPLACED : RIDGEZ_EVENT_STORED);
    return RIDGEZ_OK;
}

static ridgez_status add_sources(adding *add)
{
    ridgez_status status = check_names(add);
    if (!status)
        status = judge_folders(add);
    if (!status)
        status = judge_unchanged(add);
    if (!status)
        status = compare_taken(add);
    if (!status)
        status = read_sources(add);
    for (size_t i = 0; i < add->count && !status; i++)
        status = install_source(add, i);
    return status;
}

ridgez_status ridgez_archive_add(ridgez_archive_writer *writer, const ridgez_source *sources,
                                 size_t count)
{
    if (!writer || !rdz_sources_valid(sources, count))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_halt_status(writer);
    if (status)
        return status;
    adding add = {.writer = writer, .sources = sources, .count = count};
    add.work = calloc(count + 1, sizeof *add.work);
    add.source_of_taken = calloc(count + 1, sizeof *add.source_of_taken);
    status = add.work && add.source_of_taken ? add_sources(&add) : RIDGEZ_ERROR_MEMORY;
    rdz_halt(writer, status);

    for (size_t i = 0; add.work && i < count; i++)
        rdz_member_free(add.work[i].member);
    free(add.work);
    free(add.source_of_taken);
    rdz_members_free(&add.taken);
    return status ? rdz_halt_status(writer) : rdz_failure_status(&add.first_failure);
}
