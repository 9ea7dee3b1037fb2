/* Adding files to a writer: the rule for a name that is taken, and reading each file into a member.
 */
#include "codec/archive/source.h"
#include "codec/archive/write/writer.h"
#include "lib/base/monitor.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    /* If memory runs out over a smaller file than this, it is short for the whole command. */
    LARGE_FILE = 1 << 20
};

/* What becomes of a source. */
typedef enum {
    STORE,          /* it is to be read and coded */
    NEW_ATTRIBUTES, /* only the entry's time and permissions change */
    SETTLED         /* it has had its event */
} verdict;

typedef struct {
    verdict verdict;
    rdz_reach_verdict folders; /* those above its path */
    unsigned readers;          /* as in rdz_privacy */
    rdz_member *member;        /* that is to be installed */
} outcome;

typedef struct {
    ridgez_archive_writer *writer;
    const ridgez_source *sources;
    outcome *outcomes;
    rdz_members taken;            /* the carried members whose names are among the sources' */
    size_t *source_of;            /* each of those */
    atomic_size_t kept_otherwise; /* skipped entries that keep more of their files, or less */
    rdz_failure failure;
} adding;

static bool same_attributes(const ridgez_attributes *a, const ridgez_attributes *b)
{
    return a->seconds == b->seconds && a->nanoseconds == b->nanoseconds && a->mode == b->mode &&
           a->hidden == b->hidden;
}

/* Gives the source its last event. The result is a failure only if the writer cannot go on. */
static ridgez_status settle(adding *run, size_t index, rdz_listener *listener, ridgez_status status)
{
    ridgez_archive_writer *writer = run->writer;
    run->outcomes[index].verdict = SETTLED;
    if (status == RIDGEZ_ERROR_CANCELLED)
        return status;
    pthread_mutex_lock(&writer->task.lock);
    bool halted = writer->failure.status;
    pthread_mutex_unlock(&writer->task.lock);
    if (halted)
        return rdz_failure_status(&writer->failure);
    rdz_note_failure(&writer->task, &run->failure, status);
    rdz_listener_notify(listener, status ? RIDGEZ_EVENT_FAILED : RIDGEZ_EVENT_SAME, status);
    return RIDGEZ_OK;
}

static ridgez_status refuse(adding *run, size_t index, ridgez_status status, const char *why)
{
    rdz_listener listener;
    rdz_listen(&listener, &run->writer->task, run->sources[index].name, run->sources[index].path);
    return settle(run, index, &listener, rdz_report(&listener.monitor, status, "%s", why));
}

/* In the order of the sources, since each shares most of its folders with the one before. */
static ridgez_status judge_folders(adding *run, size_t count)
{
    if (!count)
        return RIDGEZ_OK;
    rdz_reach *reach = rdz_writer_reach(run->writer);
    if (!reach)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = rdz_task_stage(&run->writer->task, "checking permissions", count);
    for (size_t i = 0; i < count && !status; i++) {
        const ridgez_source *source = &run->sources[i];
        if (source->path && !source->attributes)
            run->outcomes[i].folders = rdz_reach_judge(reach, source->path, source->no_follow);
        status = rdz_task_advance(&run->writer->task, 1);
    }
    free(reach);
    return status;
}

/* It also finds who may read the source. */
static ridgez_status open_source(adding *run, size_t index, rdz_input *input)
{
    const ridgez_source *source = &run->sources[index];
    outcome *result = &run->outcomes[index];
    ridgez_status status = rdz_input_open(input, &run->writer->task, source);
    result->readers = S_IRUSR | (input->attributes.mode & ~input->attributes.hidden);
    if (!status && source->path && !source->attributes) {
        rdz_privacy privacy = rdz_judge_privacy(run->writer, &input->access, result->folders);
        input->attributes.hidden = privacy.hidden;
        result->readers = privacy.readers;
    }
    return status;
}

/* Whether storing the input again would keep more of it, or less, than the entry does. */
static bool keeps_otherwise(const rdz_input *input, const rdz_summary *entry)
{
    const ridgez_archive_options *options = &input->listener.task->options;
    if (entry->content == RIDGEZ_CONTENT_BYTES)
        return !input->is_link && (options->strip || options->binarize);
    bool image_only = input->image || rdz_wants_image_only(options);
    return image_only != (entry->content == RIDGEZ_CONTENT_IMAGE);
}

/* An entry that holds what a link leads to was stored by following the link. Nothing is missing
 * then, so the link is skipped like a file that is there already. */
static ridgez_status compare_link_target(adding *run, size_t index, const rdz_visit *visit,
                                         bool *same)
{
    ridgez_source followed = run->sources[index];
    followed.no_follow = false;
    rdz_input input;
    ridgez_status status = RIDGEZ_OK;
    if (rdz_input_open(&input, &run->writer->task, &followed) == RIDGEZ_OK)
        status = rdz_input_compare(&input, visit, same);
    rdz_input_close(&input);
    return status;
}

/* The rule for a name that is taken. An equal file is skipped, and a lost entry is stored anew.
 * Anything else is refused, unless the options say to replace. */
static ridgez_status judge_taken_name(void *context, const rdz_visit *visit)
{
    adding *run = context;
    size_t index = run->source_of[visit->index];
    bool replace = run->writer->task.options.replace, same = false;
    rdz_input input;
    ridgez_status status = open_source(run, index, &input);
    if (!status)
        status = visit->status ? visit->status : rdz_input_compare(&input, visit, &same);
    rdz_input_close(&input);
    if (!status && input.is_link && !same && !replace)
        status = compare_link_target(run, index, visit, &same);
    if (rdz_is_loss(status))
        return rdz_note_casualty(run->writer, visit->cursor->archive, visit->entry, status, 0);
    if (!status && input.is_folder) /* installing it will fail, and say why */
        return RIDGEZ_OK;
    const rdz_summary *entry = visit->cursor->chain.links[0];
    if (same && !replace && entry->content != RIDGEZ_CONTENT_BYTES &&
        keeps_otherwise(&input, entry))
        run->kept_otherwise++;
    if (rdz_is_fatal(status) || !replace)
        return settle(run, index, &input.listener, status || same ? status : RIDGEZ_ERROR_EXISTS);
    if (!same || keeps_otherwise(&input, entry))
        return RIDGEZ_OK;
    if (same_attributes(&entry->stored.attributes, &input.attributes))
        return settle(run, index, &input.listener, RIDGEZ_OK);
    rdz_member *member = run->taken.at[visit->index];
    member->stored.attributes = input.attributes;
    run->outcomes[index].verdict = NEW_ATTRIBUTES;
    return RIDGEZ_OK;
}

/* `unpack` would refuse any other. */
static bool is_safe_name(const char *name)
{
    for (;;) {
        size_t length = strcspn(name, "/");
        if (length <= 2 && strncmp(name, "..", length) == 0)
            return false;
        if (!name[length])
            return true;
        name += length + 1;
    }
}

static ridgez_status check_names(adding *run, size_t count)
{
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < count && !status; i++) {
        const char *name = run->sources[i].name;
        rdz_member *member = rdz_member_find(run->writer, name);
        if (!is_safe_name(name) && strcmp(name, ".") != 0) {
            status = refuse(run, i, RIDGEZ_ERROR_ARGUMENT, "a part of its name is empty, . or ..");
        } else if (strlen(name) >= RIDGEZ_MAX_NAME) {
            /* A folder's gets a slash. */
            status = refuse(run, i, RIDGEZ_ERROR_LIMIT, "its name is too long");
        } else if (member && member->from && !member->candidate) {
            member->candidate = true; /* so that two threads never judge one member */
            run->source_of[run->taken.count] = i;
            status = rdz_members_add(&run->taken, member);
        } else if (member && !run->writer->task.options.replace) {
            status = refuse(run, i, RIDGEZ_ERROR_EXISTS, "its name has been added already");
        }
    }
    for (size_t i = 0; i < run->taken.count; i++)
        run->taken.at[i]->candidate = false;
    return status;
}

static ridgez_status take_chunk(ridgez_archive_writer *writer, rdz_member *member,
                                const uint8_t *data, size_t size)
{
    ridgez_buffer packed, unpacked = {0};
    ridgez_status status = rdz_pack_chunk(data, size, &packed);
    if (!status)
        status = rdz_unpack_chunk(packed.data, packed.size, size, &unpacked);
    if (!status && memcmp(unpacked.data, data, size) != 0)
        status = RIDGEZ_ERROR_DAMAGED;
    if (!status)
        status = rdz_member_spool(writer, member, &packed);
    member->stored.file_checksum = (uint32_t)crc32_z(member->stored.file_checksum, data, size);
    ridgez_buffer_free(&packed);
    ridgez_buffer_free(&unpacked);
    return status;
}

static ridgez_status take_bytes(ridgez_archive_writer *writer, rdz_member *member, rdz_input *input)
{
    uint8_t *chunk = malloc(RDZ_CHUNK_SIZE);
    ridgez_status status = chunk ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (uint64_t done = 0; !status && (done < input->size || !member->piece_count);) {
        size_t size =
            input->size - done < RDZ_CHUNK_SIZE ? (size_t)(input->size - done) : RDZ_CHUNK_SIZE;
        status = rdz_input_read(input, done, chunk, size);
        if (!status)
            status = take_chunk(writer, member, chunk, size);
        if (!status)
            status = rdz_task_advance(&writer->task, 0);
        done += size;
    }
    free(chunk);
    member->stored.type = RDZ_RECORD_BYTES;
    member->stored.is_link = input->is_link;
    member->stored.file_size = input->size;
    member->stored.entry.hash = member->stored.file_checksum % (1U << 8 * RDZ_HASH_SIZE);
    return status ? status : rdz_input_confirm(input);
}

/* RIDGEZ_ERROR_FORMAT if the file is to be kept as bytes. */
static ridgez_status read_whole_file(rdz_input *input, rdz_content *content)
{
    const ridgez_archive_options *wanted = &input->listener.task->options;
    const ridgez_options options = {.max_pixels = wanted->max_pixels,
                                    .resolution = wanted->resolution,
                                    .raw_width = wanted->raw_width,
                                    .raw_height = wanted->raw_height,
                                    .monitor = &input->listener.monitor};
    ridgez_buffer file;
    ridgez_status status = rdz_input_load_image_file(input, &file);
    if (!status)
        status = rdz_content_from_file(file.data, file.size, &options, content);
    ridgez_buffer_free(&file);
    return !status && content->holds == RIDGEZ_CONTENT_BYTES ? RIDGEZ_ERROR_FORMAT : status;
}

/* The same for the image alone. A file that cannot be read is kept as bytes, unless that would keep
 * the text that was to be stripped. */
static ridgez_status read_image_only(rdz_input *input, rdz_content *content)
{
    rdz_listener *listener = &input->listener;
    bool strip = listener->task->options.strip;
    ridgez_status status = rdz_input_image(input, &content->image);
    if (!status || rdz_is_fatal(status) || status == RIDGEZ_ERROR_NO_FINGER || input->image)
        return status;
    if (status == RIDGEZ_ERROR_FORMAT && strip)
        rdz_report(&listener->monitor, RIDGEZ_OK, "is no image, and is kept with all its text");
    if (status == RIDGEZ_ERROR_FORMAT || strip)
        return status;
    rdz_report(&listener->monitor, RIDGEZ_OK, "kept as bytes, since the image %s: %s",
               status == RIDGEZ_ERROR_DAMAGED ? "looks damaged" : "cannot be coded",
               *listener->cause ? listener->cause : ridgez_status_text(status));
    return RIDGEZ_ERROR_FORMAT;
}

static ridgez_status take_file(ridgez_archive_writer *writer, rdz_member *member, rdz_input *input)
{
    if (input->is_link)
        return take_bytes(writer, member, input);
    rdz_content content = {0};
    ridgez_status status = input->image || rdz_wants_image_only(&writer->task.options)
                               ? read_image_only(input, &content)
                               : read_whole_file(input, &content);
    if (!status)
        status = rdz_member_take(writer, member, &content, &input->listener.monitor);
    rdz_content_free(&content);
    /* As bytes, a file of any size takes little memory. But it would keep its text. */
    if (status == RIDGEZ_ERROR_MEMORY && input->size >= LARGE_FILE && !member->piece_count &&
        !writer->task.options.strip)
        rdz_report(&input->listener.monitor, RIDGEZ_OK,
                   "kept as bytes, since there is too little memory to read it as an image");
    else if (status != RIDGEZ_ERROR_FORMAT)
        return status;
    *input->listener.cause = 0;
    return take_bytes(writer, member, input);
}

static ridgez_status take_source(void *context, size_t index)
{
    adding *run = context;
    ridgez_archive_writer *writer = run->writer;
    const ridgez_source *source = &run->sources[index];
    if (run->outcomes[index].verdict != STORE)
        return RIDGEZ_OK;
    rdz_input input;
    rdz_member *member = NULL;
    ridgez_status status = open_source(run, index, &input);
    if (!status && !input.is_folder && strcmp(source->name, ".") == 0)
        status = RIDGEZ_ERROR_ARGUMENT;
    if (!status && !(member = rdz_member_create(source->name, input.is_folder ? "/" : "")))
        status = RIDGEZ_ERROR_MEMORY;
    if (!status) {
        member->level = writer->task.options.level;
        member->stored.attributes = input.attributes;
        member->stored.type = RDZ_RECORD_FOLDER;
        status = input.is_folder ? RIDGEZ_OK : take_file(writer, member, &input);
    }
    rdz_input_close(&input);
    if (!status) {
        run->outcomes[index].member = member;
        return RIDGEZ_OK;
    }
    status = settle(run, index, &input.listener, status);
    rdz_member_free(member);
    return status;
}

static bool has_entries_below(const ridgez_archive *archive, const char *folder)
{
    const ridgez_entry *files = archive->table.entries;
    folder = strcmp(folder, "./") == 0 ? "" : folder;
    size_t i = rdz_entries_before(files, archive->file_count, folder);
    return i < archive->file_count && strncmp(files[i].name, folder, strlen(folder)) == 0;
}

/* A folder's time changes with whatever is done in it, and archives of format version 1 have no
 * folders. Neither is a reason to write: such a member goes in only along with other changes. */
static ridgez_status install_folder(ridgez_archive_writer *writer, rdz_member *member,
                                    unsigned readers)
{
    const rdz_member *old = rdz_member_find(writer, member->name);
    const ridgez_attributes *now = &member->stored.attributes, *then = NULL;
    rdz_chain chain;
    if (old && old->from) {
        ridgez_entry entry = rdz_member_origin(old);
        ridgez_status status = rdz_chain_read(old->from, &entry, &chain);
        then = status ? NULL : &chain.links[0]->stored.attributes;
        if (rdz_is_fatal(status) || (then && same_attributes(now, then))) {
            rdz_member_free(member);
            return status;
        }
    }
    bool urgent = old ? !then || then->mode != now->mode
                      : !writer->old || !has_entries_below(writer->old, member->name);
    ridgez_status status = rdz_member_install(writer, member);
    if (!status && urgent) {
        writer->changed = true;
        writer->readers &= readers;
    }
    return status;
}

static ridgez_status install(adding *run, size_t index)
{
    ridgez_archive_writer *writer = run->writer;
    const ridgez_source *source = &run->sources[index];
    rdz_member *member = run->outcomes[index].member, *old = rdz_member_find(writer, source->name);
    ridgez_status status = RIDGEZ_OK;
    run->outcomes[index].member = NULL;
    if (run->outcomes[index].verdict == SETTLED)
        return RIDGEZ_OK;
    if (run->outcomes[index].verdict == NEW_ATTRIBUTES) {
        member = old;
        member->new_attributes = writer->rewrite = true;
    } else if (member->stored.type == RDZ_RECORD_FOLDER) {
        status = install_folder(writer, member, run->outcomes[index].readers);
        member = NULL;
    } else if (old && !old->from && !writer->task.options.replace) {
        rdz_member_free(member);
        return refuse(run, index, RIDGEZ_ERROR_EXISTS, "its name has been added already");
    } else {
        status = rdz_member_install(writer, member);
    }
    if (status == RIDGEZ_ERROR_EXISTS)
        return refuse(
            run, index, RIDGEZ_ERROR_ARGUMENT,
            "the archive would have a file and a folder of one name; remove the old one first");
    if (status || !member)
        return status;
    writer->changed = true;
    writer->readers &= run->outcomes[index].readers;
    rdz_task_notify(&writer->task,
                    (ridgez_event){.kind = old ? RIDGEZ_EVENT_REPLACED : RIDGEZ_EVENT_STORED,
                                   .name = source->name,
                                   .path = source->path});
    return RIDGEZ_OK;
}

ridgez_status ridgez_archive_add(ridgez_archive_writer *writer, const ridgez_source *sources,
                                 size_t count)
{
    if (!writer || !rdz_sources_valid(sources, count))
        return RIDGEZ_ERROR_ARGUMENT;
    if (writer->failure.status)
        return rdz_failure_status(&writer->failure);
    adding run = {.writer = writer,
                  .sources = sources,
                  .outcomes = calloc(count + 1, sizeof *run.outcomes),
                  .source_of = calloc(count + 1, sizeof *run.source_of)};
    ridgez_status status =
        run.outcomes && run.source_of ? check_names(&run, count) : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = judge_folders(&run, count);
    if (!status)
        status = rdz_visit_members(writer, "comparing", &run.taken, judge_taken_name, &run);
    if (!status && run.kept_otherwise)
        rdz_report(writer->task.options.monitor, RIDGEZ_OK,
                   "%zu skipped entries hold %s, until they are replaced",
                   (size_t)run.kept_otherwise,
                   rdz_wants_image_only(&writer->task.options) ? "whole files with their text"
                                                               : "only the images of their files");
    if (!status)
        status = rdz_task_run(&writer->task, "reading", count, take_source, &run);
    for (size_t i = 0; i < count && !status; i++)
        status = install(&run, i);
    rdz_writer_fail(writer, status);
    for (size_t i = 0; run.outcomes && i < count; i++)
        rdz_member_free(run.outcomes[i].member);
    free(run.outcomes);
    free(run.source_of);
    free((void *)run.taken.at);
    return rdz_failure_status(status ? &writer->failure : &run.failure);
}
