/* Following an entry's references, and telling what it is without decoding it. */
#include "codec/archive/read/chain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A bucket takes the summaries of a stretch of the file: this long, or longer if there would
     * be too many buckets. */
    BUCKET_BYTES = 1024,
    MAX_BUCKETS = 1 << 18,
    /* The records of a sound archive do not overlap, so their sizes add up to less than the file's.
     * Crafted ones could each span the whole file. Once this many times its size has been read,
     * further records count as damaged. */
    CREDIT_PER_BYTE = 3
};

struct rdz_summaries {
    pthread_mutex_t lock;
    uint64_t credit, bucket_bytes;
    size_t bucket_count;
    rdz_summary *buckets[];
};

ridgez_status rdz_summaries_create(uint64_t archive_size, rdz_summaries **summaries)
{
    uint64_t bucket_bytes = BUCKET_BYTES + archive_size / MAX_BUCKETS;
    size_t count = (size_t)(archive_size / bucket_bytes) + 1;
    rdz_summaries *created = calloc(1, sizeof *created + count * sizeof(rdz_summary *));
    if (!created || pthread_mutex_init(&created->lock, NULL)) {
        free(created);
        return RIDGEZ_ERROR_MEMORY;
    }
    created->credit = CREDIT_PER_BYTE * archive_size;
    created->bucket_bytes = bucket_bytes;
    created->bucket_count = count;
    *summaries = created;
    return RIDGEZ_OK;
}

void rdz_summaries_free(rdz_summaries *summaries)
{
    if (!summaries)
        return;
    for (size_t i = 0; i < summaries->bucket_count; i++) {
        for (rdz_summary *summary = summaries->buckets[i], *next; summary; summary = next) {
            next = summary->next;
            free(summary);
        }
    }
    pthread_mutex_destroy(&summaries->lock);
    free(summaries);
}

static ridgez_status read_headers(const rdz_stored *stored, rdz_summary *summary)
{
    ridgez_info info = {.content = RIDGEZ_CONTENT_BYTES};
    if (rdz_holds_image(stored->type)) {
        ridgez_status status = ridgez_inspect(stored->data, stored->data_size, &info);
        if (status || info.content == RIDGEZ_CONTENT_BYTES)
            return status && status != RIDGEZ_ERROR_FORMAT ? status : RIDGEZ_ERROR_DAMAGED;
    }
    summary->width = info.width;
    summary->height = info.height;
    summary->pages = info.pages;
    summary->format = info.format;
    summary->resolution = info.resolution;
    summary->model = info.model ? info.model : "bytes";
    summary->has_level = info.has_level;
    summary->level = info.level;
    summary->content = info.content;
    summary->kind = info.kind;
    summary->binarized = info.binarized;
    summary->reference_checksum = info.reference_checksum;
    summary->file_size = stored->file_size ? stored->file_size : info.file_size;
    return RIDGEZ_OK;
}

/* A damaged record gets a summary too, which says so. */
static ridgez_status summarize(const rdz_extent *file, uint64_t position, uint64_t *credit,
                               rdz_summary **result)
{
    rdz_record record;
    rdz_stored stored;
    ridgez_status status = rdz_recover_record(file, position, credit, &record);
    if (!status)
        status = rdz_parse_entry(&record, &stored);
    if (rdz_is_fatal(status))
        return status;
    if (!status && (stored.chunk_bytes > *credit || stored.chunk_bytes > position))
        status = RIDGEZ_ERROR_DAMAGED;
    size_t name_size = status ? 0 : strlen(stored.entry.name) + 1;
    rdz_summary *summary = *result = calloc(1, sizeof *summary + name_size);
    if (summary && !status) {
        *credit -= stored.chunk_bytes;
        summary->stored = stored;
        summary->stored.entry.name = memcpy(summary->name, stored.entry.name, name_size);
        summary->stored.data = NULL;
        summary->size = record.bytes.size;
        summary->corrected = record.corrected;
        summary->stream_status = read_headers(&stored, summary);
    }
    if (summary) {
        summary->stored.entry.position = position;
        summary->status = status;
    }
    ridgez_buffer_free(&record.bytes);
    return summary ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

static const rdz_summary *find_in_bucket(const rdz_summary *summary, uint64_t position)
{
    while (summary && summary->stored.entry.position != position)
        summary = summary->next;
    return summary;
}

ridgez_status rdz_summary_read(const ridgez_archive *archive, uint64_t position,
                               const rdz_summary **summary)
{
    if (position >= archive->file.end)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_summaries *known = archive->summaries;
    rdz_summary **bucket = &known->buckets[position / known->bucket_bytes], *fresh = NULL;
    pthread_mutex_lock(&known->lock);
    *summary = find_in_bucket(*bucket, position);
    uint64_t credit = known->credit, left = credit;
    pthread_mutex_unlock(&known->lock);
    if (*summary)
        return (*summary)->status;

    ridgez_status status = summarize(&archive->file, position, &left, &fresh);
    if (status)
        return status;
    pthread_mutex_lock(&known->lock);
    *summary = find_in_bucket(*bucket, position); /* another thread may have been quicker */
    if (*summary) {
        free(fresh);
    } else {
        fresh->next = *bucket;
        *summary = *bucket = fresh;
        known->credit -= credit - left < known->credit ? credit - left : known->credit;
    }
    pthread_mutex_unlock(&known->lock);
    return (*summary)->status;
}

ridgez_status rdz_chain_read(const ridgez_archive *archive, const ridgez_entry *entry,
                             rdz_chain *chain)
{
    *chain = (rdz_chain){0};
    const rdz_summary *link;
    ridgez_status status = rdz_summary_read(archive, entry->position, &link);
    if (status)
        return status;
    if (strcmp(entry->name, link->name) != 0)
        return RIDGEZ_ERROR_DAMAGED;
    for (;;) {
        chain->links[chain->length++] = link;
        chain->corrected |= link->corrected;
        chain->depth += link->stored.type == RDZ_RECORD_CONDITIONAL;
        if (chain->depth > RIDGEZ_MAX_DEPTH)
            return RIDGEZ_ERROR_DAMAGED;
        if (!rdz_has_reference(link->stored.type))
            return RIDGEZ_OK;
        status = rdz_summary_read(archive, link->stored.reference, &link);
        if (status)
            return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_ERROR_NEED_REFERENCE : status;
        if (!rdz_holds_image(link->stored.type) || link->stored.type == RDZ_RECORD_COPY)
            return RIDGEZ_ERROR_DAMAGED;
    }
}

ridgez_status rdz_chain_describe(const rdz_chain *chain, ridgez_entry_info *info)
{
    const rdz_summary *own = chain->links[0], *pixels = rdz_chain_pixels(chain);
    if (own->stream_status || pixels->stream_status)
        return own->stream_status ? own->stream_status : pixels->stream_status;
    *info = (ridgez_entry_info){.attributes = own->stored.attributes,
                                .width = pixels->width,
                                .height = pixels->height,
                                .pages = pixels->pages,
                                .format = own->format,
                                .resolution = own->resolution,
                                .model = pixels->model,
                                .has_level = pixels->has_level,
                                .level = pixels->level,
                                .bytes = own->size + own->stored.chunk_bytes,
                                .depth = chain->depth,
                                .copy = own != pixels,
                                .content = own->content,
                                .kind = pixels->kind,
                                .file_size = own->file_size,
                                .binarized = own->binarized,
                                .sensor = pixels->stored.sensor != 0,
                                .corrected = chain->corrected,
                                .link = own->stored.is_link};
    if (chain->length > 1)
        snprintf(info->reference, sizeof info->reference, "%s", chain->links[1]->name);
    return RIDGEZ_OK;
}

ridgez_status ridgez_archive_inspect(const ridgez_archive *archive, const ridgez_entry *entry,
                                     ridgez_entry_info *info)
{
    if (info)
        *info = (ridgez_entry_info){0};
    if (!archive || !entry || !entry->name || !info)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_chain chain;
    ridgez_status status = rdz_chain_read(archive, entry, &chain);
    return status ? status : rdz_chain_describe(&chain, info);
}
