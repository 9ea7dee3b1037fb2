/* Making the summaries of entries, and keeping them in a hash table by position. */
#include "codec/archive/read/summary.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Each bucket serves one stretch of the file. The stretches grow with the file, so that the number
 * of buckets stays bounded. */
enum {
    MIN_BUCKET_SPAN = 1024,
    MAX_BUCKETS = 1 << 18
};

struct rdz_summaries {
    const rdz_extent *file;
    uint64_t bucket_span; /* in bytes of the file */
    size_t bucket_count;

    pthread_mutex_t lock; /* guards the rest */
    uint64_t budget;      /* as in rdz_recover_record */
    rdz_summary *buckets[];
};

ridgez_status rdz_summaries_create(const rdz_extent *file, rdz_summaries **summaries)
{
    uint64_t bucket_span = MIN_BUCKET_SPAN + file->end / MAX_BUCKETS;
    size_t bucket_count = (size_t)(file->end / bucket_span) + 1;
    rdz_summaries *created = calloc(1, sizeof *created + bucket_count * sizeof(rdz_summary *));
    if (!created || pthread_mutex_init(&created->lock, NULL) != 0) {
        free(created);
        return RIDGEZ_ERROR_MEMORY;
    }
    created->file = file;
    created->bucket_span = bucket_span;
    created->bucket_count = bucket_count;
    created->budget = rdz_one_pass_budget(file);
    *summaries = created;
    return RIDGEZ_OK;
}

void rdz_summaries_free(rdz_summaries *summaries)
{
    if (!summaries)
        return;
    for (size_t i = 0; i < summaries->bucket_count; i++) {
        rdz_summary *summary = summaries->buckets[i];
        while (summary) {
            rdz_summary *next = summary->next;
            free(summary);
            summary = next;
        }
    }
    pthread_mutex_destroy(&summaries->lock);
    free(summaries);
}

/* The record promises the stream of an image, or one of bytes. If its data is the other, or no
 * stream at all, then the entry is damaged. */
static ridgez_status inspect_stream(const rdz_entry_record *stored, ridgez_info *info)
{
    ridgez_status status = ridgez_inspect(stored->data, stored->data_size, info);
    bool holds_bytes = info->content == RIDGEZ_CONTENT_BYTES;
    if (status == RIDGEZ_ERROR_FORMAT || (!status && holds_bytes != stored->is_stream))
        return RIDGEZ_ERROR_DAMAGED;
    return status;
}

static void summarize_stream(const rdz_entry_record *stored, rdz_summary *summary)
{
    ridgez_info info = {.content = RIDGEZ_CONTENT_BYTES};
    if (rdz_holds_stream(stored))
        summary->stream_status = inspect_stream(stored, &info);
    if (summary->stream_status)
        return;
    summary->content = info.content;
    summary->format = info.format;
    summary->file_size = stored->file_size ? stored->file_size : info.file_size;
    summary->kind = info.kind;
    summary->width = info.width;
    summary->height = info.height;
    summary->pages = info.pages;
    summary->resolution = info.resolution;
    summary->binarized = info.binarized;
    summary->model = info.model ? info.model : "bytes";
    summary->has_level = info.has_level;
    summary->level = info.level;
    summary->reference_checksum = info.reference_checksum;
    summary->wsq_images = info.wsq_images;
}

/* These two return NULL if memory runs out. */

static rdz_summary *summary_of_entry(const rdz_record *record, const rdz_entry_record *stored)
{
    size_t name_size = strlen(stored->entry.name) + 1;
    rdz_summary *summary = calloc(1, sizeof *summary + name_size);
    if (!summary)
        return NULL;
    memcpy(summary->name, stored->entry.name, name_size);
    summary->stored = *stored;
    summary->stored.entry.name = summary->name;
    summary->stored.data = NULL;
    summary->size = record->bytes.size;
    summary->corrected = record->corrected;
    summarize_stream(stored, summary);
    return summary;
}

static rdz_summary *summary_of_failure(uint64_t position, ridgez_status status)
{
    rdz_summary *summary = calloc(1, sizeof *summary);
    if (!summary)
        return NULL;
    summary->status = status;
    summary->stored.entry.position = position;
    return summary;
}

/* The entry's chunks are not read here, but the budget pays for them too. Otherwise many crafted
 * entries could claim the same chunks, and each would cost the time to read them all. */
static ridgez_status pay_for_chunks(const rdz_entry_record *stored, uint64_t *budget)
{
    if (stored->chunk_bytes > *budget || stored->chunk_bytes > stored->entry.position)
        return RIDGEZ_ERROR_DAMAGED;
    *budget -= stored->chunk_bytes;
    return RIDGEZ_OK;
}

/* A damaged record gets a summary too, so that it is not read again. Only a fatal failure, which
 * may not recur, gives none. */
static ridgez_status make_summary(const rdz_extent *file, uint64_t position, uint64_t *budget,
                                  rdz_summary **summary)
{
    rdz_record record;
    rdz_entry_record stored;
    ridgez_status status = rdz_recover_record(file, position, budget, &record);
    if (rdz_is_fatal(status))
        return status;
    if (!status)
        status = rdz_parse_entry(&record, &stored);
    if (!status)
        status = pay_for_chunks(&stored, budget);
    if (status)
        *summary = summary_of_failure(position, status);
    else
        *summary = summary_of_entry(&record, &stored);
    ridgez_buffer_free(&record.bytes);
    return *summary ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

/* The caller holds the lock. Returns NULL if the cache has no summary of the position. */
static const rdz_summary *find_cached(const rdz_summaries *cache, uint64_t position)
{
    const rdz_summary *summary = cache->buckets[position / cache->bucket_span];
    while (summary && summary->stored.entry.position != position)
        summary = summary->next;
    return summary;
}

/* Takes over a summary that has cost so much of the budget, and returns the one that the cache then
 * has. They differ if another thread has summarized the same entry in the meantime. */
static const rdz_summary *add_to_cache(rdz_summaries *cache, rdz_summary *summary, uint64_t cost)
{
    uint64_t position = summary->stored.entry.position;
    pthread_mutex_lock(&cache->lock);
    const rdz_summary *cached = find_cached(cache, position);
    if (cached) {
        free(summary);
    } else {
        rdz_summary **bucket = &cache->buckets[position / cache->bucket_span];
        summary->next = *bucket;
        *bucket = summary;
        cache->budget = cost < cache->budget ? cache->budget - cost : 0;
        cached = summary;
    }
    pthread_mutex_unlock(&cache->lock);
    return cached;
}

ridgez_status rdz_summaries_get(rdz_summaries *summaries, uint64_t position,
                                const rdz_summary **summary)
{
    if (position >= summaries->file->end)
        return RIDGEZ_ERROR_DAMAGED;
    pthread_mutex_lock(&summaries->lock);
    *summary = find_cached(summaries, position);
    uint64_t budget = summaries->budget;
    pthread_mutex_unlock(&summaries->lock);

    /* The record is read without the lock, so that threads do not wait for each other's reads. */
    if (!*summary) {
        uint64_t budget_left = budget;
        rdz_summary *made = NULL;
        ridgez_status status = make_summary(summaries->file, position, &budget_left, &made);
        if (status)
            return status;
        *summary = add_to_cache(summaries, made, budget - budget_left);
    }
    return (*summary)->status;
}
