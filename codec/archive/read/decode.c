/* Decoding one entry. */
#include "codec/archive/read/decode.h"

#include "codec/archive/v2/pattern.h"
#include "codec/stream/codecs.h"
#include "lib/base/checksum.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/sys/array.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

ridgez_status rdz_image_copy(const ridgez_image *image, ridgez_image *copy)
{
    ridgez_status status = RIDGEZ_OK;
    for (; image && !status; image = image->next, copy = copy->next) {
        *copy = (ridgez_image){.palette = image->palette,
                               .resolution = image->resolution,
                               .format = image->format,
                               .binarized = image->binarized};
        status = rdz_copy_pixels(copy, image);
        if (!status && image->text.size)
            status = rdz_buffer_copy(&copy->text, image->text.data, image->text.size);
        if (!status && image->next && !(copy->next = calloc(1, sizeof *copy)))
            return RIDGEZ_ERROR_MEMORY;
    }
    return status;
}

ridgez_status rdz_content_copy(const rdz_content *content, rdz_content *copy)
{
    *copy = (rdz_content){.holds = content->holds,
                          .file_size = content->file_size,
                          .file_checksum = content->file_checksum};
    ridgez_status status = rdz_image_copy(&content->image, &copy->image);
    if (!status && content->recipe.size)
        status = rdz_buffer_copy(&copy->recipe, content->recipe.data, content->recipe.size);
    return status;
}

/* The stream of a copy has all but the pixels. */
static ridgez_status complete_copy(ridgez_image *copy, const ridgez_image *original, uint32_t hash)
{
    if (!rdz_checksum_matches(rdz_pixels_hash(original), hash))
        return RIDGEZ_ERROR_NEED_REFERENCE;
    for (; copy && original && copy->kind == original->kind; copy = copy->next) {
        if (rdz_copy_pixels(copy, original))
            return RIDGEZ_ERROR_MEMORY;
        original = original->next;
    }
    return copy || original ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}

bool rdz_archives_add(rdz_archives *archives, const ridgez_archive *archive)
{
    if (archives->count && archives->at[archives->count - 1] == archive)
        return true;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    return ARRAY_APPEND(archives->at, archives->count, archives->capacity, archive);
}

/* The caller frees the record's bytes. */
static ridgez_status read_entry(const ridgez_archive *archive, const rdz_summary *summary,
                                rdz_record *record, rdz_stored *stored)
{
    ridgez_status status =
        rdz_recover_record(&archive->file, summary->stored.entry.position, NULL, record);
    return status ? status : rdz_parse_entry(record, stored);
}

ridgez_status rdz_decode_link(const rdz_cursor *cursor, const rdz_summary *link,
                              const ridgez_image *reference, rdz_content *content)
{
    *content = (rdz_content){0};
    if (link->stream_status)
        return link->stream_status;
    ridgez_options options = cursor->options;
    options.given_page = link->stored.type == RDZ_RECORD_CONDITIONAL ? reference : NULL;
    const rdz_pattern *pattern = NULL;
    if (link->stored.sensor) {
        const rdz_sensor *sensor;
        ridgez_status status =
            rdz_archive_sensor(cursor->archive, link->stored.sensor, &options, &sensor);
        for (size_t i = 0; i < cursor->others.count && status == RIDGEZ_ERROR_NEED_REFERENCE; i++)
            status =
                rdz_archive_sensor(cursor->others.at[i], link->stored.sensor, &options, &sensor);
        if (status)
            return status;
        pattern = sensor->pattern;
    }
    rdz_record record;
    rdz_stored stored;
    ridgez_status status = read_entry(cursor->archive, link, &record, &stored);
    if (!status)
        status = rdz_content_decode_with_pattern(stored.data, stored.data_size, &options, pattern,
                                                 content);
    if (!status && link->stored.type == RDZ_RECORD_COPY)
        status = complete_copy(&content->image, reference, stored.entry.hash);
    ridgez_buffer_free(&record.bytes);
    return status == RIDGEZ_ERROR_WRONG_REFERENCE ? RIDGEZ_ERROR_NEED_REFERENCE : status;
}

static void keep_links(rdz_cursor *cursor, unsigned count)
{
    while (cursor->count > count)
        rdz_content_free(&cursor->decoded[--cursor->count].content);
}

void rdz_cursor_init(rdz_cursor *cursor, const ridgez_archive *archive,
                     const ridgez_options *options)
{
    *cursor = (rdz_cursor){.archive = archive};
    if (options)
        cursor->options = (ridgez_options){.model = options->model,
                                           .second_model = options->second_model,
                                           .max_pixels = options->max_pixels,
                                           .cache = options->cache,
                                           .monitor = options->monitor};
    if (!cursor->options.cache)
        cursor->options.cache = archive->models;
}

void rdz_cursor_free(rdz_cursor *cursor)
{
    keep_links(cursor, 0);
}

ridgez_status rdz_cursor_seek(rdz_cursor *cursor, const ridgez_entry *entry)
{
    const rdz_chain *chain = &cursor->chain;
    ridgez_status status = rdz_chain_read(cursor->archive, entry, &cursor->chain);
    cursor->corrected = chain->corrected;
    if (status || !rdz_holds_image(chain->links[0]->stored.type))
        return status;
    const ridgez_image *reference = NULL;
    for (unsigned i = 0; i < chain->length; i++) {
        const rdz_summary *link = chain->links[chain->length - 1 - i];
        uint64_t position = link->stored.entry.position;
        if (i == cursor->count || cursor->decoded[i].position != position ||
            rdz_is_fatal(cursor->decoded[i].status)) {
            keep_links(cursor, i);
            cursor->decoded[i].position = position;
            cursor->decoded[i].status =
                rdz_decode_link(cursor, link, reference, &cursor->decoded[i].content);
            cursor->count++;
        }
        status = cursor->decoded[i].status;
        if (status)
            return rdz_is_loss(status) && link != chain->links[0] ? RIDGEZ_ERROR_NEED_REFERENCE
                                                                  : status;
        reference = &cursor->decoded[i].content.image;
    }
    return RIDGEZ_OK;
}

rdz_content *rdz_cursor_content(rdz_cursor *cursor)
{
    bool has_image = rdz_holds_image(cursor->chain.links[0]->stored.type);
    return has_image ? &cursor->decoded[cursor->chain.length - 1].content : NULL;
}

/* A file on its way to a sink. */
typedef struct {
    ridgez_sink *sink;
    void *context;
    uint64_t done;
    uLong checksum;
} delivery;

static ridgez_status deliver(delivery *to, ridgez_buffer *bytes)
{
    to->done += bytes->size;
    bool taken = !to->sink || !bytes->size || to->sink(to->context, bytes->data, bytes->size);
    ridgez_buffer_free(bytes);
    return taken ? RIDGEZ_OK : RIDGEZ_ERROR_CANCELLED;
}

static ridgez_status deliver_chunk(delivery *to, const uint8_t *packed, size_t packed_size,
                                   size_t size)
{
    ridgez_buffer bytes;
    ridgez_status status = rdz_unpack_chunk(packed, packed_size, size, &bytes);
    if (status)
        return status;
    to->checksum = crc32_z(to->checksum, bytes.data, bytes.size);
    return deliver(to, &bytes);
}

/* All but the last, which is in the entry's own record. */
static ridgez_status deliver_chunk_records(rdz_cursor *cursor, const rdz_stored *stored,
                                           delivery *to)
{
    rdz_extent chunks = rdz_extent_up_to(&cursor->archive->file, stored->entry.position);
    ridgez_status status = RIDGEZ_OK;
    for (uint64_t position = chunks.end - stored->chunk_bytes; position < chunks.end && !status;) {
        rdz_record chunk;
        status = rdz_recover_record(&chunks, position, NULL, &chunk);
        if (!status &&
            (chunk.type != RDZ_RECORD_CHUNK || stored->file_size - to->done <= RDZ_CHUNK_SIZE))
            status = RIDGEZ_ERROR_DAMAGED;
        if (!status)
            status = deliver_chunk(to, chunk.content.data + chunk.content.position,
                                   chunk.content.size - chunk.content.position, RDZ_CHUNK_SIZE);
        if (!status)
            status = rdz_progress(cursor->options.monitor, "reading", to->done, stored->file_size);
        cursor->corrected |= chunk.corrected;
        position += chunk.bytes.size;
        ridgez_buffer_free(&chunk.bytes);
    }
    return status;
}

static ridgez_status deliver_bytes(rdz_cursor *cursor, delivery *to)
{
    rdz_record record;
    rdz_stored stored;
    const rdz_stored *file = &cursor->chain.links[0]->stored;
    ridgez_status status = deliver_chunk_records(cursor, file, to);
    if (status || file->file_size - to->done > RDZ_CHUNK_SIZE)
        return status ? status : RIDGEZ_ERROR_DAMAGED;
    status = read_entry(cursor->archive, cursor->chain.links[0], &record, &stored);
    if (!status)
        status =
            deliver_chunk(to, stored.data, stored.data_size, (size_t)(file->file_size - to->done));
    ridgez_buffer_free(&record.bytes);
    if (!status && !rdz_checksum_matches(to->checksum, file->file_checksum))
        status = RIDGEZ_ERROR_DAMAGED;
    return status;
}

ridgez_status rdz_cursor_read_file(rdz_cursor *cursor, ridgez_sink *sink, void *context)
{
    delivery to = {.sink = sink, .context = context};
    if (cursor->chain.links[0]->stored.type == RDZ_RECORD_BYTES)
        return deliver_bytes(cursor, &to);
    const rdz_content *content = rdz_cursor_content(cursor);
    if (!content || (!sink && content->holds == RIDGEZ_CONTENT_IMAGE))
        return RIDGEZ_OK;
    ridgez_buffer file;
    ridgez_status status = rdz_content_to_file(content, &cursor->options, &file);
    return status ? status : deliver(&to, &file);
}

/* Gathers a file, unless its first bytes show that it is no image. */
static bool gather_image_file(void *context, const uint8_t *data, size_t size)
{
    rdz_writer *file = context;
    if (!file->size && !ridgez_format_detect(data, size))
        return false;
    rdz_put_bytes(file, data, size);
    return true;
}

ridgez_status rdz_cursor_parse_bytes(rdz_cursor *cursor, ridgez_image *image)
{
    *image = (ridgez_image){0};
    const rdz_summary *own = cursor->chain.links[0];
    if (own->stored.is_link || own->file_size > RIDGEZ_MAX_FILE)
        return RIDGEZ_ERROR_FORMAT;
    rdz_writer file = {0};
    ridgez_status status = rdz_cursor_read_file(cursor, gather_image_file, &file);
    if (file.failed)
        status = RIDGEZ_ERROR_MEMORY;
    else if (!file.size && (!status || status == RIDGEZ_ERROR_CANCELLED))
        status = RIDGEZ_ERROR_FORMAT;
    else if (!status && (status = rdz_read_stored_file(file.data, file.size, &cursor->options,
                                                       image)) == RIDGEZ_ERROR_DAMAGED)
        status = RIDGEZ_ERROR_UNSUPPORTED; /* it was stored so: the archive is not damaged */
    rdz_writer_free(&file);
    return status;
}

static ridgez_status finish_reading(rdz_cursor *cursor, const char *name, ridgez_status status)
{
    if (!status && cursor->corrected)
        rdz_report(cursor->options.monitor, RIDGEZ_OK,
                   "%s: restored in spite of a wrong byte in the archive", name);
    rdz_cursor_free(cursor);
    return status;
}

ridgez_status ridgez_archive_read(const ridgez_archive *archive, const ridgez_entry *entry,
                                  const ridgez_options *options, ridgez_image *image)
{
    if (image)
        *image = (ridgez_image){0};
    if (!archive || !entry || !entry->name || !image)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_cursor cursor;
    rdz_cursor_init(&cursor, archive, options);
    ridgez_status status = rdz_cursor_seek(&cursor, entry);
    if (!status) {
        rdz_content *content = rdz_cursor_content(&cursor);
        status = content ? rdz_content_take_image(content, &cursor.options, image)
                         : rdz_cursor_parse_bytes(&cursor, image);
    }
    return finish_reading(&cursor, entry->name, status);
}

ridgez_status ridgez_archive_read_file(const ridgez_archive *archive, const ridgez_entry *entry,
                                       const ridgez_options *options, ridgez_sink *sink,
                                       void *context)
{
    if (!archive || !entry || !entry->name || !sink)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_cursor cursor;
    rdz_cursor_init(&cursor, archive, options);
    ridgez_status status = rdz_cursor_seek(&cursor, entry);
    if (!status)
        status = rdz_cursor_read_file(&cursor, sink, context);
    return finish_reading(&cursor, entry->name, status);
}
