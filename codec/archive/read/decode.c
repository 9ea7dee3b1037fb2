/* The cursor, which decodes an entry's image by its chain of references. */
#include "codec/archive/read/decode.h"

#include "codec/archive/read/v2/patterns.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"
#include "lib/sys/array.h"

#include <stdlib.h>

void rdz_cursor_init(rdz_cursor *cursor, const ridgez_archive *archive,
                     const ridgez_options *options)
{
    *cursor = (rdz_cursor){.archive = archive};
    if (options)
        cursor->options = (ridgez_options){.model = options->model,
                                           .second_model = options->second_model,
                                           .max_pixels = options->max_pixels,
                                           .cache = options->cache,
                                           .monitor = options->monitor,
                                           .threads = options->threads};
    if (!cursor->options.cache)
        cursor->options.cache = archive->models;
}

/* Frees all decoded entries but the first `count`. */
static void keep_decoded(rdz_cursor *cursor, unsigned count)
{
    while (cursor->decoded_count > count) {
        cursor->decoded_count--;
        rdz_content_free(&cursor->decoded[cursor->decoded_count].content);
    }
}

void rdz_cursor_free(rdz_cursor *cursor)
{
    keep_decoded(cursor, 0);
}

bool rdz_archives_add(rdz_archives *archives, const ridgez_archive *archive)
{
    if (archives->count > 0 && archives->at[archives->count - 1] == archive)
        return true;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    return ARRAY_APPEND(archives->at, archives->count, archives->capacity, archive);
}

/* For an entry of ridgez 0.2.0. One whose pattern is lost has lost what it is coded by. */
static ridgez_status find_pattern(const rdz_cursor *cursor, uint32_t id,
                                  const struct rdz_pattern **pattern)
{
    const ridgez_options *options = &cursor->options;
    ridgez_status status = rdz_patterns_get(cursor->archive->patterns, id, options, pattern);
    for (size_t i = 0; i < cursor->pattern_archives.count && !status && !*pattern; i++)
        status = rdz_patterns_get(cursor->pattern_archives.at[i]->patterns, id, options, pattern);
    if (!status && !*pattern)
        return RIDGEZ_ERROR_NEED_REFERENCE;
    return status;
}

ridgez_status rdz_read_entry_record(const ridgez_archive *archive, const rdz_summary *entry,
                                    rdz_record *record, rdz_entry_record *stored)
{
    /* No budget is needed, since the summary has paid for this record. */
    uint64_t position = entry->stored.entry.position;
    ridgez_status status = rdz_recover_record(&archive->file, position, NULL, record);
    if (status)
        return status;
    return rdz_parse_entry(record, stored);
}

static ridgez_status decode_stream(const rdz_cursor *cursor, const rdz_summary *entry,
                                   const ridgez_image *reference, rdz_content *content)
{
    const struct rdz_pattern *pattern = NULL;
    if (entry->stored.pattern_id) {
        ridgez_status status = find_pattern(cursor, entry->stored.pattern_id, &pattern);
        if (status)
            return status;
    }
    ridgez_options options = cursor->options;
    options.given_page = reference;

    rdz_record record;
    rdz_entry_record stored;
    ridgez_status status = rdz_read_entry_record(cursor->archive, entry, &record, &stored);
    if (!status)
        status = rdz_content_decode_with_pattern(stored.data, stored.data_size, &options, pattern,
                                                 content);
    ridgez_buffer_free(&record.bytes);
    /* The archive, and not the caller, chose the reference. If it is the wrong one, then the right
     * one is lost. */
    return status == RIDGEZ_ERROR_WRONG_REFERENCE ? RIDGEZ_ERROR_NEED_REFERENCE : status;
}

/* A copy's stream has everything but the pixels, which come from its reference. */
static ridgez_status decode_copy(const rdz_cursor *cursor, const rdz_summary *entry,
                                 const ridgez_image *reference, rdz_content *content)
{
    ridgez_status status = decode_stream(cursor, entry, NULL, content);
    if (status)
        return status;
    if (!rdz_checksum_matches(rdz_pixels_hash(reference), entry->stored.entry.hash))
        return RIDGEZ_ERROR_NEED_REFERENCE;

    ridgez_image *page = &content->image;
    const ridgez_image *original = reference;
    for (; page && original; page = page->next, original = original->next) {
        if (page->kind != original->kind)
            return RIDGEZ_ERROR_DAMAGED;
        status = rdz_copy_pixels(page, original);
        if (status)
            return status;
    }
    bool same_page_count = !page && !original;
    return same_page_count ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

ridgez_status rdz_decode_entry(const rdz_cursor *cursor, const rdz_summary *entry,
                               const ridgez_image *reference, rdz_content *content)
{
    *content = (rdz_content){0};
    if (entry->stream_status)
        return entry->stream_status;
    if (entry->stored.type == RDZ_RECORD_COPY)
        return decode_copy(cursor, entry, reference, content);
    if (entry->stored.type == RDZ_RECORD_CONDITIONAL)
        return decode_stream(cursor, entry, reference, content);
    return decode_stream(cursor, entry, NULL, content);
}

/* Makes `decoded[step]` this entry. The steps before it are the entry's references already. */
static ridgez_status decode_step(rdz_cursor *cursor, unsigned step, const rdz_summary *entry)
{
    rdz_decoded_entry *decoded = &cursor->decoded[step];
    uint64_t position = entry->stored.entry.position;
    /* A failure is kept like an image, so that it does not cost its time again for each entry that
     * depends on this one. Only a fatal failure is worth another try. */
    bool is_kept = step < cursor->decoded_count && decoded->position == position;
    if (is_kept && !rdz_is_fatal(decoded->status))
        return decoded->status;

    keep_decoded(cursor, step);
    const ridgez_image *reference = step > 0 ? &cursor->decoded[step - 1].content.image : NULL;
    decoded->position = position;
    decoded->status = rdz_decode_entry(cursor, entry, reference, &decoded->content);
    cursor->decoded_count = step + 1;
    return decoded->status;
}

ridgez_status rdz_cursor_seek(rdz_cursor *cursor, const ridgez_entry *entry)
{
    rdz_chain *chain = &cursor->chain;
    ridgez_status status = rdz_chain_read(cursor->archive, entry, chain);
    cursor->corrected = chain->corrected;
    if (status)
        return status;
    const rdz_summary *own = rdz_chain_entry(chain);
    if (!rdz_holds_image(own->stored.type))
        return RIDGEZ_OK;

    unsigned last_step = chain->length - 1;
    for (unsigned step = 0; step < last_step; step++) {
        status = decode_step(cursor, step, chain->entries[last_step - step]);
        if (status)
            return rdz_status_of_dependant(status);
    }
    return decode_step(cursor, last_step, own);
}

rdz_content *rdz_cursor_content(rdz_cursor *cursor)
{
    if (!rdz_holds_image(rdz_cursor_entry(cursor)->stored.type))
        return NULL;
    return &cursor->decoded[cursor->chain.length - 1].content;
}
