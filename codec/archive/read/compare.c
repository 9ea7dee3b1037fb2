/* Comparing entries with sources, and with other entries. */
#include "codec/archive/source.h"

#include "lib/base/image.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    COMPARE_BYTES = 1 << 16
};

/* Format version 1 does not tell whether a page was binarized, so that is not compared. */
bool rdz_same_images(const ridgez_image *stored, const ridgez_image *image)
{
    for (; stored && image; stored = stored->next, image = image->next) {
        ridgez_image a = *stored, b = *image;
        a.next = b.next = NULL;
        a.binarized = b.binarized;
        if (!ridgez_image_equal(&a, &b))
            return false;
    }
    return !stored && !image;
}

bool rdz_same_page_pixels(const ridgez_image *a, const ridgez_image *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (!ridgez_same_pixels(a, b))
            return false;
    return !a && !b;
}

/* Two large files cannot be held side by side, so their pieces are compared by two checksums. */
static bool sum_piece(void *context, const uint8_t *data, size_t size)
{
    rdz_put_uint(context, crc32_z(0, data, size), RDZ_CRC_SIZE);
    rdz_put_uint(context, adler32_z(1, data, size), RDZ_CRC_SIZE);
    rdz_put_varint(context, size);
    return true;
}

ridgez_status rdz_compare_entries(rdz_cursor *a, rdz_cursor *b, bool *same)
{
    const rdz_content *first = rdz_cursor_content(a), *second = rdz_cursor_content(b);
    *same = !first == !second && (!first || (first->holds == second->holds &&
                                             rdz_same_images(&first->image, &second->image)));
    *same &= a->chain.links[0]->stored.is_link == b->chain.links[0]->stored.is_link;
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

/* An earlier version may have binarized the stored pages, with other results than today's. */
static ridgez_status binarize_like(rdz_input *input, const ridgez_image *stored,
                                   ridgez_image *image)
{
    const ridgez_binarize_options *options = input->listener.task->options.binarize;
    for (ridgez_image *page = image; page && stored; page = page->next, stored = stored->next) {
        if (page->kind == RIDGEZ_KIND_BILEVEL)
            continue;
        ridgez_status status =
            ridgez_binarize_reference(page, options, rdz_page_checksum(stored), &page->bitmap);
        if (status)
            return status;
        ridgez_image_free(&(ridgez_image){.kind = page->kind, .raster = page->raster});
        page->raster = (ridgez_raster){0};
        page->kind = RIDGEZ_KIND_BILEVEL;
        page->palette = stored->palette;
    }
    return RIDGEZ_OK;
}

static ridgez_status compare_image(rdz_input *input, const ridgez_image *stored, bool *same)
{
    ridgez_image image;
    ridgez_status status = rdz_input_unbinarized(input, &image);
    if (!status && input->listener.task->options.binarize)
        status = binarize_like(input, stored, &image);
    *same = !status && rdz_same_images(stored, &image);
    ridgez_image_free(&image);
    return rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

typedef struct {
    rdz_input *input;
    uint64_t position;
    bool differs;
    ridgez_status status;
} comparison;

static bool compare_bytes(void *context, const uint8_t *data, size_t size)
{
    comparison *c = context;
    uint8_t found[COMPARE_BYTES];
    for (size_t done = 0; done < size && !c->status && !c->differs; done += sizeof found) {
        size_t count = size - done < sizeof found ? size - done : sizeof found;
        c->differs = c->position + count > c->input->size;
        if (!c->differs)
            c->status = rdz_input_read(c->input, c->position, found, count);
        c->differs = c->differs || (!c->status && memcmp(found, data + done, count) != 0);
        c->position += count;
    }
    return !c->status; /* it reads on after a difference, which may be damage to the entry */
}

ridgez_status rdz_input_compare(rdz_input *input, const rdz_visit *visit, bool *same)
{
    *same = false;
    if (input->is_folder || input->is_link != visit->cursor->chain.links[0]->stored.is_link)
        return RIDGEZ_OK;
    const rdz_content *content = rdz_cursor_content(visit->cursor);
    if (content && (content->holds == RIDGEZ_CONTENT_IMAGE || input->image))
        return compare_image(input, &content->image, same);
    if (input->image)
        return RIDGEZ_OK;
    comparison c = {.input = input};
    ridgez_status status = rdz_cursor_read_file(visit->cursor, compare_bytes, &c);
    if (c.status || status)
        return c.status ? c.status : status;
    *same = !c.differs && c.position == input->size;
    return rdz_input_confirm(input);
}

typedef struct {
    rdz_task task;
    const ridgez_source *sources;
    size_t *source_of; /* each entry that is visited */
    rdz_failure failure;
} comparing;

/* Gives the event of a source whose comparison has ended with this status. */
static ridgez_status conclude(comparing *run, rdz_input *input, ridgez_status status, bool same)
{
    ridgez_event_kind kind = same ? RIDGEZ_EVENT_SAME : RIDGEZ_EVENT_CHANGED;
    if (status == RIDGEZ_ERROR_IO && (errno == ENOENT || errno == ENOTDIR)) {
        kind = RIDGEZ_EVENT_MISSING;
        status = RIDGEZ_OK;
    } else if (status) {
        kind = rdz_is_loss(status) ? RIDGEZ_EVENT_LOST : RIDGEZ_EVENT_FAILED;
    }
    rdz_note_failure(&run->task, &run->failure, status);
    if (status != RIDGEZ_ERROR_CANCELLED)
        rdz_listener_notify(&input->listener, kind, status);
    rdz_input_close(input);
    return status == RIDGEZ_ERROR_CANCELLED ? status : RIDGEZ_OK;
}

static ridgez_status compare_entry(void *context, const rdz_visit *visit)
{
    comparing *run = context;
    rdz_input input;
    bool same = false;
    ridgez_source source = run->sources[run->source_of[visit->index]];
    /* An entry that is a link is compared with the link itself, and not with what it leads to. */
    if (!visit->status && visit->cursor->chain.links[0]->stored.is_link)
        source.no_follow = true;
    ridgez_status status = rdz_input_open(&input, &run->task, &source);
    if (visit->status)
        status = visit->status;
    else if (!status && rdz_is_folder_name(visit->entry->name))
        same = input.is_folder;
    else if (!status)
        status = rdz_input_compare(&input, visit, &same);
    if (!status)
        rdz_visit_notify(visit, RIDGEZ_OK);
    return conclude(run, &input, status, same);
}

/* Finds the file of a name, or else the folder. The entry's name lasts as long as the archive. */
static const ridgez_entry *find_entry(const ridgez_archive *archive, const char *name)
{
    const rdz_table *table = &archive->table;
    size_t files = archive->file_count, i = rdz_entries_before(table->entries, files, name);
    if (i < files && strcmp(table->entries[i].name, name) == 0)
        return &table->entries[i];
    char folder[RIDGEZ_MAX_NAME + 2];
    size_t length = strlen(name);
    if (length > RIDGEZ_MAX_NAME || files == table->count)
        return NULL;
    memcpy(folder, name, length);
    memcpy(folder + length, "/", 2);
    i = files + rdz_entries_before(table->entries + files, table->count - files, folder);
    return i < table->count && strcmp(table->entries[i].name, folder) == 0 ? &table->entries[i]
                                                                           : NULL;
}

ridgez_status ridgez_archive_compare(ridgez_archive *archive, const ridgez_source *sources,
                                     size_t count, const ridgez_archive_options *options)
{
    if (!archive || !rdz_sources_valid(sources, count))
        return RIDGEZ_ERROR_ARGUMENT;
    comparing run = {.sources = sources};
    ridgez_status status = rdz_archive_load_table(archive);
    if (status || (status = rdz_task_init(&run.task, options)))
        return status;
    ridgez_entry *entries = calloc(count + 1, sizeof *entries);
    run.source_of = calloc(count + 1, sizeof *run.source_of);
    status = entries && run.source_of ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    size_t found = 0;
    for (size_t i = 0; i < count && !status; i++) {
        const ridgez_entry *entry = find_entry(archive, sources[i].name);
        if (entry) {
            run.source_of[found] = i;
            entries[found++] = *entry;
        } else {
            rdz_task_notify(&run.task, (ridgez_event){.kind = RIDGEZ_EVENT_NEW,
                                                      .name = sources[i].name,
                                                      .path = sources[i].path});
        }
    }
    if (!status)
        status =
            rdz_visit_entries(&run.task, "comparing", archive, entries, found, compare_entry, &run);
    free(entries);
    free(run.source_of);
    rdz_task_free(&run.task);
    return status ? status : rdz_failure_status(&run.failure);
}
