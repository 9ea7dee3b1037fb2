/* Adding the entries of another archive to a writer. They become members that are carried. */
#include "codec/archive/source.h"
#include "codec/archive/writer.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

typedef struct {
    ridgez_archive_writer *writer;
    const ridgez_archive *from;
    bool *skipped;       /* for each entry */
    ridgez_entry *taken; /* those whose names the writer has */
    size_t *index_of, taken_count;
    rdz_failure failure;
} copying;

/* Two large files cannot be held side by side, so their pieces are compared by two checksums. */
static bool sum_piece(void *context, const uint8_t *data, size_t size)
{
    rdz_put_uint(context, crc32_z(0, data, size), RDZ_CRC_SIZE);
    rdz_put_uint(context, adler32_z(1, data, size), RDZ_CRC_SIZE);
    rdz_put_varint(context, size);
    return true;
}

static ridgez_status compare_decoded(rdz_cursor *a, rdz_cursor *b, bool *same)
{
    const rdz_content *first = rdz_cursor_content(a), *second = rdz_cursor_content(b);
    *same = !first == !second && (!first || (first->holds == second->holds &&
                                             rdz_same_images(&first->image, &second->image)));
    if (!*same || (first && first->holds == RIDGEZ_CONTENT_IMAGE))
        return RIDGEZ_OK;
    rdz_writer sums[2] = {{0}, {0}};
    ridgez_status status = rdz_cursor_read_file(a, sum_piece, &sums[0]);
    if (!status)
        status = rdz_cursor_read_file(b, sum_piece, &sums[1]);
    if (sums[0].failed || sums[1].failed)
        status = RIDGEZ_ERROR_MEMORY;
    *same = !status && sums[0].size == sums[1].size &&
            (!sums[0].size || memcmp(sums[0].data, sums[1].data, sums[0].size) == 0);
    rdz_writer_free(&sums[0]);
    rdz_writer_free(&sums[1]);
    return status;
}

/* The rule of ridgez_archive_add. If either entry is lost, the commit will see which. */
static ridgez_status judge_taken_name(void *context, const rdz_visit *visit)
{
    copying *run = context;
    const rdz_member *old = rdz_member_find(run->writer, visit->entry->name);
    bool replace = run->writer->task.options.replace, same = false;
    ridgez_status status = visit->status;
    if (!status && old->from) {
        rdz_cursor cursor;
        ridgez_entry entry = rdz_member_origin(old);
        rdz_cursor_init(&cursor, old->from, &visit->cursor->options);
        status = rdz_cursor_seek(&cursor, &entry);
        if (!status)
            status = compare_decoded(visit->cursor, &cursor, &same);
        rdz_cursor_free(&cursor);
    }
    if (rdz_is_fatal(status))
        return status;
    if (rdz_is_loss(status) || (replace && !same))
        return RIDGEZ_OK;
    status = status || same ? status : RIDGEZ_ERROR_EXISTS;
    run->skipped[run->index_of[visit->index]] = true;
    rdz_note_failure(&run->writer->task, &run->failure, status);
    rdz_listener_notify(visit->listener, same ? RIDGEZ_EVENT_SAME : RIDGEZ_EVENT_FAILED, status);
    return RIDGEZ_OK;
}

static ridgez_status install_carried(copying *run, const ridgez_entry *entry, unsigned hidden)
{
    ridgez_archive_writer *writer = run->writer;
    bool replaces = rdz_member_find(writer, entry->name) != NULL;
    rdz_chain chain;
    ridgez_status status = rdz_chain_read(run->from, entry, &chain);
    rdz_member *member = rdz_is_fatal(status) ? NULL : rdz_member_create(entry->name, "");
    if (!member)
        return rdz_is_fatal(status) ? status : RIDGEZ_ERROR_MEMORY;
    member->from = run->from;
    member->origin = entry->position;
    member->stored.entry.hash = entry->hash;
    if (!status) {
        member->new_attributes = true;
        member->stored.attributes = chain.links[0]->stored.attributes;
        member->stored.attributes.hidden |= hidden;
    }
    status = rdz_member_install(writer, member);
    ridgez_event event = {.kind = replaces ? RIDGEZ_EVENT_REPLACED : RIDGEZ_EVENT_STORED,
                          .name = entry->name};
    if (status == RIDGEZ_ERROR_EXISTS) {
        event.kind = RIDGEZ_EVENT_FAILED;
        event.status = RIDGEZ_ERROR_ARGUMENT;
        event.text =
            "the archive would have a file and a folder of one name; remove the old one first";
        rdz_note_failure(&writer->task, &run->failure, event.status);
    } else if (status) {
        return status;
    }
    writer->changed |= !status;
    if (status || !rdz_is_folder_name(entry->name))
        rdz_task_notify(&writer->task, event);
    return RIDGEZ_OK;
}

static ridgez_status copy_entries(copying *run, const ridgez_entry *entries, size_t count)
{
    ridgez_archive_writer *writer = run->writer;
    const ridgez_archive *from = run->from;
    ridgez_status status = RIDGEZ_OK;
    if (writer->task.options.repair) {
        rdz_notify_missing(&writer->task, from);
        status = rdz_check_entries(&writer->task, from, entries, count, run->skipped,
                                   &(ridgez_archive_report){0});
    }
    for (size_t i = 0; i < count; i++) {
        if (run->skipped[i] || !rdz_member_find(writer, entries[i].name))
            continue;
        run->skipped[i] = rdz_is_folder_name(entries[i].name); /* a folder keeps what it has */
        run->index_of[run->taken_count] = i;
        run->taken[run->taken_count] = entries[i];
        run->taken_count += !run->skipped[i];
    }
    if (!status)
        status = rdz_visit_entries(&writer->task, "comparing", from, run->taken, run->taken_count,
                                   judge_taken_name, run);
    /* Whoever could not read the other archive must not read its entries here. */
    unsigned hidden = ridgez_path_hidden(from->path, writer->place.path);
    unsigned strangers =
        from->group == writer->group || from->mode & ~hidden & S_IROTH ? 0 : RDZ_GROUP;
    for (size_t i = 0; i < count && !status; i++) {
        if (run->skipped[i])
            continue;
        rdz_note_readers(writer,
                         &(ridgez_attributes){.mode = from->mode, .hidden = hidden | strangers});
        status = install_carried(run, &entries[i], hidden);
    }
    return status;
}

ridgez_status ridgez_archive_copy(ridgez_archive_writer *writer, ridgez_archive *from,
                                  const ridgez_entry *entries, size_t count)
{
    if (!writer || !from || (!entries && count))
        return RIDGEZ_ERROR_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        if (!entries[i].name || !*entries[i].name || strlen(entries[i].name) > RIDGEZ_MAX_NAME)
            return RIDGEZ_ERROR_ARGUMENT;
    if (writer->failure.status)
        return rdz_failure_status(&writer->failure);
    copying run = {.writer = writer,
                   .from = from,
                   .skipped = calloc(count + 1, sizeof *run.skipped),
                   .taken = calloc(count + 1, sizeof *run.taken),
                   .index_of = calloc(count + 1, sizeof *run.index_of)};
    ridgez_status status = run.skipped && run.taken && run.index_of ? rdz_archive_load_table(from)
                                                                    : RIDGEZ_ERROR_MEMORY;
    if (!status && from->health == RIDGEZ_ARCHIVE_INCOMPLETE && !writer->task.options.repair)
        status = RIDGEZ_ERROR_INCOMPLETE;
    if (!status)
        status = copy_entries(&run, entries, count);
    rdz_writer_fail(writer, status);
    free(run.skipped);
    free(run.taken);
    free(run.index_of);
    return rdz_failure_status(status ? &writer->failure : &run.failure);
}
