/* Comparing sources, such as files on the disk, with the entries of their names.
 *
 * `ridgez diff` reports the results, and a writer uses them to skip what it already has. An entry
 * that holds a file is compared byte by byte. One that holds only an image is compared with the
 * source's image, prepared as the options would prepare it for storing.
 *
 * With the option `quick`, source sums come first, and only what they leave open is decoded. */
#include "codec/archive/source.h"

#include "codec/archive/read/decode.h"
#include "codec/archive/read/visit.h"
#include "codec/archive/source_sum.h"
#include "lib/base/image.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_SIZE = 1 << 16
};

/* Binarizes the source's pages in place. An earlier release may have binarized the stored ones,
 * with other results than today's. So the stored page's checksum chooses the version of the method.
 */
static ridgez_status binarize_as_stored(const ridgez_binarize_options *options,
                                        const ridgez_image *stored, ridgez_image *image)
{
    for (ridgez_image *page = image; page && stored; page = page->next, stored = stored->next) {
        if (page->kind == RIDGEZ_KIND_BILEVEL)
            continue;
        ridgez_status status =
            ridgez_binarize_reference(page, options, rdz_page_checksum(stored), &page->bitmap);
        if (status)
            return status;
        ridgez_image old_samples = {.kind = page->kind, .raster = page->raster};
        ridgez_image_free(&old_samples);
        page->raster = (ridgez_raster){0};
        page->kind = RIDGEZ_KIND_BILEVEL;
        page->palette = stored->palette;
    }
    return RIDGEZ_OK;
}

/* A source that has no readable image differs from the stored one. That is no failure. */
static ridgez_status compare_image(rdz_input *input, const ridgez_image *stored, bool *same)
{
    const ridgez_binarize_options *binarize = input->listener.task->options.binarize;
    ridgez_image image;
    ridgez_status status = rdz_input_unbinarized(input, &image);
    if (!status && binarize)
        status = binarize_as_stored(binarize, stored, &image);
    if (!status)
        *same = rdz_same_images(stored, &image);
    ridgez_image_free(&image);
    return rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

/* A sink that compares an entry's file with the input. */
typedef struct {
    rdz_input *input;
    uint64_t position; /* up to which they are equal */
    bool differs;
    ridgez_status input_status;
} byte_comparison;

/* It does not stop at a difference. That may be damage to the entry, which shows only when the
 * entry's checksum is verified, after its last byte. */
static bool compare_piece(void *context, const uint8_t *data, size_t size)
{
    byte_comparison *comparison = context;
    rdz_input *input = comparison->input;
    uint8_t buffer[BUFFER_SIZE];
    for (size_t done = 0; done < size && !comparison->differs; done += sizeof buffer) {
        size_t count = size - done < sizeof buffer ? size - done : sizeof buffer;
        if (comparison->position + count > input->size) {
            comparison->differs = true;
            break;
        }
        comparison->input_status = rdz_input_read(input, comparison->position, buffer, count);
        if (comparison->input_status)
            return false;
        if (memcmp(buffer, data + done, count) == 0)
            comparison->position += count;
        else
            comparison->differs = true;
    }
    return true;
}

static ridgez_status compare_bytes(rdz_input *input, rdz_cursor *cursor, bool *same)
{
    byte_comparison comparison = {.input = input};
    ridgez_status entry_status = rdz_cursor_read_file(cursor, compare_piece, &comparison);
    /* If the input failed, the sink stopped the entry's read, whose status then tells nothing. */
    if (comparison.input_status)
        return comparison.input_status;
    if (entry_status)
        return entry_status;
    *same = !comparison.differs && comparison.position == input->size;
    return rdz_input_confirm(input);
}

ridgez_status rdz_input_compare(rdz_input *input, const rdz_visit *visit, bool *same)
{
    *same = false;
    if (input->is_folder || input->is_link != rdz_cursor_entry(visit->cursor)->stored.is_link)
        return RIDGEZ_OK;
    const rdz_content *content = rdz_cursor_content(visit->cursor);
    bool entry_has_bytes = !content || content->holds != RIDGEZ_CONTENT_IMAGE;
    bool input_has_bytes = !input->image;
    if (entry_has_bytes && input_has_bytes)
        return compare_bytes(input, visit->cursor, same);
    if (content)
        return compare_image(input, &content->image, same);
    return RIDGEZ_OK; /* an image in memory differs from a file that is kept as bytes */
}

/* One call of ridgez_archive_compare. */
typedef struct {
    rdz_task task;
    const ridgez_archive *archive;
    const ridgez_source *sources;
    /* The entries that have the name of a source, and for each the index of that source. */
    ridgez_entry *entries;
    size_t *source_indices;
    size_t entry_count;
    bool *is_decided;    /* for each of them: by its source sum */
    rdz_failure failure; /* the first among the sources */
} diff_call;

/* Sends the event of a source whose comparison has ended with this status. */
static void notify_result(diff_call *call, rdz_input *input, ridgez_status status, bool same)
{
    rdz_listener *listener = &input->listener;
    /* A path that leads nowhere is a difference like any other, and no failure of the call. */
    bool is_missing = status == RIDGEZ_ERROR_IO && (errno == ENOENT || errno == ENOTDIR);
    if (is_missing) {
        rdz_listener_notify(listener, RIDGEZ_EVENT_MISSING, RIDGEZ_OK);
    } else if (status) {
        rdz_note_failure(&call->task, &call->failure, status);
        ridgez_event_kind kind = rdz_is_loss(status) ? RIDGEZ_EVENT_LOST : RIDGEZ_EVENT_FAILED;
        rdz_listener_notify(listener, kind, status);
    } else {
        rdz_listener_notify(listener, same ? RIDGEZ_EVENT_SAME : RIDGEZ_EVENT_CHANGED, RIDGEZ_OK);
    }
}

/* A stored symbolic link is compared with the link itself, and not with its target. */
static ridgez_source source_of_entry(const diff_call *call, size_t index, bool is_link)
{
    ridgez_source source = call->sources[call->source_indices[index]];
    source.no_follow |= is_link;
    return source;
}

static ridgez_status compare_sum(void *context, size_t index)
{
    diff_call *call = context;
    rdz_chain chain;
    if (rdz_chain_read(call->archive, &call->entries[index], &chain) != RIDGEZ_OK)
        return RIDGEZ_OK;
    ridgez_source source = source_of_entry(call, index, rdz_chain_entry(&chain)->stored.is_link);
    rdz_input input;
    ridgez_status status = rdz_input_open(&input, &call->task, &source);
    rdz_sum_verdict verdict = RDZ_SUM_UNDECIDED;
    if (!status)
        verdict = rdz_compare_by_sum(&input, call->archive, &chain);
    /* Decoding would tell nothing more of a source that cannot be opened. */
    call->is_decided[index] = status || verdict != RDZ_SUM_UNDECIDED;
    if (call->is_decided[index])
        notify_result(call, &input, status, verdict == RDZ_SUM_SAME);
    rdz_input_close(&input);
    return RIDGEZ_OK;
}

/* Leaves in the call only the entries that must be decoded. */
static ridgez_status compare_sums(diff_call *call)
{
    call->is_decided = calloc(call->entry_count + 1, sizeof *call->is_decided);
    if (!call->is_decided)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status =
        rdz_task_run(&call->task, "comparing checksums", call->entry_count, compare_sum, call);
    size_t kept = 0;
    for (size_t i = 0; i < call->entry_count; i++) {
        if (call->is_decided[i])
            continue;
        call->entries[kept] = call->entries[i];
        call->source_indices[kept] = call->source_indices[i];
        kept++;
    }
    call->entry_count = kept;
    free(call->is_decided);
    return status;
}

static ridgez_status compare_entry(void *context, const rdz_visit *visit)
{
    diff_call *call = context;
    bool is_link = !visit->status && rdz_cursor_entry(visit->cursor)->stored.is_link;
    ridgez_source source = source_of_entry(call, visit->index, is_link);

    /* The input is opened even if the entry has failed, since its listener sends the event. */
    rdz_input input;
    ridgez_status status = rdz_input_open(&input, &call->task, &source);
    bool same = false;
    if (visit->status)
        status = visit->status;
    else if (!status && rdz_is_folder_name(visit->entry->name))
        same = input.is_folder;
    else if (!status)
        status = rdz_input_compare(&input, visit, &same);

    if (!status)
        rdz_visit_notify(visit, RIDGEZ_OK); /* tells of a corrected byte */
    bool is_cancelled = status == RIDGEZ_ERROR_CANCELLED;
    if (!is_cancelled)
        notify_result(call, &input, status, same);
    rdz_input_close(&input);
    return is_cancelled ? status : RIDGEZ_OK;
}

/* A source's name has no final slash, so it may be that of a file or of a folder. */
static const ridgez_entry *find_file_or_folder(const ridgez_archive *archive, const char *name)
{
    const ridgez_entry *file = rdz_archive_find_file(archive, name);
    if (file || strlen(name) > RIDGEZ_MAX_NAME)
        return file;
    char folder_name[RIDGEZ_MAX_NAME + sizeof "/"];
    snprintf(folder_name, sizeof folder_name, "%s/", name);
    return rdz_archive_find_folder(archive, folder_name);
}

/* Lists the sources' entries in the call. A source that has none gets its event at once. */
static ridgez_status find_entries(diff_call *call, size_t count)
{
    call->entries = calloc(count + 1, sizeof *call->entries);
    call->source_indices = calloc(count + 1, sizeof *call->source_indices);
    if (!call->entries || !call->source_indices)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const ridgez_source *source = &call->sources[i];
        const ridgez_entry *entry = find_file_or_folder(call->archive, source->name);
        if (entry) {
            call->entries[call->entry_count] = *entry;
            call->source_indices[call->entry_count] = i;
            call->entry_count++;
        } else {
            const ridgez_event event = {
                .kind = RIDGEZ_EVENT_NEW, .name = source->name, .path = source->path};
            rdz_task_notify(&call->task, event);
        }
    }
    return RIDGEZ_OK;
}

ridgez_status ridgez_archive_compare(ridgez_archive *archive, const ridgez_source *sources,
                                     size_t count, const ridgez_archive_options *options)
{
    if (!archive || !rdz_sources_valid(sources, count))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_archive_load_table(archive);
    if (status)
        return status;
    diff_call call = {.archive = archive, .sources = sources};
    status = rdz_task_init(&call.task, options);
    if (status)
        return status;
    status = find_entries(&call, count);
    if (!status && call.task.options.quick)
        status = compare_sums(&call);
    if (!status)
        status = rdz_visit_entries(&call.task, "comparing", archive, call.entries, call.entry_count,
                                   compare_entry, &call);
    free(call.entries);
    free(call.source_indices);
    rdz_task_free(&call.task);
    return status ? status : rdz_failure_status(&call.failure);
}
