/* Getting back an entry's file, or its image, once a cursor is on the entry.
 *
 * Either can be stored as the other. An image's file is rebuilt by its recipe. The image in a file
 * that is kept as bytes is found by parsing that file. */
#include "codec/archive/read/decode.h"

#include "lib/base/bytes.h"
#include "lib/base/monitor.h"
#include "lib/base/xxh64.h"

#include <zlib.h>

/* Passes bytes to a sink, which may be NULL, and frees them. */
static ridgez_status pass_to_sink(ridgez_sink *sink, void *context, ridgez_buffer *bytes)
{
    bool go_on = true;
    if (sink && bytes->size > 0)
        go_on = sink(context, bytes->data, bytes->size);
    ridgez_buffer_free(bytes);
    return go_on ? RIDGEZ_OK : RIDGEZ_ERROR_CANCELLED;
}

/* A file that is being joined from its chunks. */
typedef struct {
    rdz_cursor *cursor;
    const rdz_entry_record *stored;
    ridgez_sink *sink;
    void *context;
    uint64_t done;     /* the number of its bytes so far */
    uint32_t checksum; /* of those */
} joined_file;

static uint64_t bytes_left(const joined_file *file)
{
    return file->stored->file_size - file->done;
}

static ridgez_status join_chunk(joined_file *file, const uint8_t *packed, size_t packed_size,
                                size_t size)
{
    ridgez_buffer chunk;
    ridgez_status status = rdz_unpack_chunk(packed, packed_size, size, &chunk);
    if (status)
        return status;
    file->done += chunk.size;
    file->checksum = (uint32_t)crc32_z(file->checksum, chunk.data, chunk.size);
    return pass_to_sink(file->sink, file->context, &chunk);
}

static ridgez_status join_chunk_record(joined_file *file, const rdz_record *record)
{
    /* Such a chunk is full, and at least one byte must be left for the last one. */
    if (record->type != RDZ_RECORD_CHUNK || bytes_left(file) <= RDZ_CHUNK_SIZE)
        return RIDGEZ_ERROR_DAMAGED;
    const rdz_reader *content = &record->content;
    ridgez_status status = join_chunk(file, content->data + content->position,
                                      content->size - content->position, RDZ_CHUNK_SIZE);
    if (status)
        return status;
    return rdz_progress(file->cursor->options.monitor, "reading", file->done,
                        file->stored->file_size);
}

/* All chunks but the last are records, which lie in order just before the entry's own. */
static ridgez_status join_chunk_records(joined_file *file)
{
    rdz_cursor *cursor = file->cursor;
    rdz_extent before_entry =
        rdz_extent_up_to(&cursor->archive->file, file->stored->entry.position);
    uint64_t position = before_entry.end - file->stored->chunk_bytes;
    ridgez_status status = RIDGEZ_OK;
    while (position < before_entry.end && !status) {
        rdz_record record;
        status = rdz_recover_record(&before_entry, position, NULL, &record);
        if (!status)
            status = join_chunk_record(file, &record);
        if (record.corrected)
            cursor->corrected = true;
        position += record.bytes.size;
        ridgez_buffer_free(&record.bytes);
    }
    return status;
}

static ridgez_status join_last_chunk(joined_file *file)
{
    if (bytes_left(file) > RDZ_CHUNK_SIZE)
        return RIDGEZ_ERROR_DAMAGED;
    const rdz_cursor *cursor = file->cursor;
    rdz_record record;
    rdz_entry_record stored;
    ridgez_status status =
        rdz_read_entry_record(cursor->archive, rdz_cursor_entry(cursor), &record, &stored);
    if (!status)
        status = join_chunk(file, stored.data, stored.data_size, (size_t)bytes_left(file));
    ridgez_buffer_free(&record.bytes);
    return status;
}

static ridgez_status join_chunks(rdz_cursor *cursor, ridgez_sink *sink, void *context)
{
    const rdz_entry_record *stored = &rdz_cursor_entry(cursor)->stored;
    joined_file file = {.cursor = cursor, .stored = stored, .sink = sink, .context = context};
    ridgez_status status = join_chunk_records(&file);
    if (!status)
        status = join_last_chunk(&file);
    if (!status && !rdz_checksum_matches(file.checksum, stored->file_checksum))
        return RIDGEZ_ERROR_DAMAGED;
    return status;
}

/* The file goes out in the pieces that its chunks would have. So equal files come in equal pieces,
 * in whichever way they are kept as bytes. */
static ridgez_status pass_as_chunks(ridgez_sink *sink, void *context, const ridgez_buffer *file)
{
    for (size_t done = 0; sink && done < file->size; done += RDZ_CHUNK_SIZE) {
        size_t left = file->size - done;
        if (!sink(context, file->data + done, left < RDZ_CHUNK_SIZE ? left : RDZ_CHUNK_SIZE))
            return RIDGEZ_ERROR_CANCELLED;
    }
    return RIDGEZ_OK;
}

static ridgez_status decode_bytes(const rdz_cursor *cursor, ridgez_sink *sink, void *context)
{
    rdz_content content;
    ridgez_buffer file = {0};
    ridgez_status status = rdz_decode_entry(cursor, rdz_cursor_entry(cursor), NULL, &content);
    if (!status)
        status = rdz_content_to_file(&content, &cursor->options, &file);
    rdz_content_free(&content);
    if (!status)
        status = pass_as_chunks(sink, context, &file);
    ridgez_buffer_free(&file);
    return status;
}

static ridgez_status pass_file(rdz_cursor *cursor, ridgez_sink *sink, void *context)
{
    rdz_record_type type = rdz_cursor_entry(cursor)->stored.type;
    if (type == RDZ_RECORD_FOLDER)
        return RIDGEZ_OK;
    if (rdz_cursor_entry(cursor)->stored.is_stream)
        return decode_bytes(cursor, sink, context);
    if (type == RDZ_RECORD_BYTES)
        return join_chunks(cursor, sink, context);

    /* An image without a recipe has no file to verify, and decoding has verified its pixels. */
    const rdz_content *content = rdz_cursor_content(cursor);
    if (!sink && content->holds == RIDGEZ_CONTENT_IMAGE)
        return RIDGEZ_OK;
    ridgez_buffer file;
    ridgez_status status = rdz_content_to_file(content, &cursor->options, &file);
    if (status)
        return status;
    return pass_to_sink(sink, context, &file);
}

/* A sink that sums a file on its way to another sink, which may be NULL. */
typedef struct {
    rdz_xxh64 state;
    ridgez_sink *sink;
    void *context;
} summed_file;

static bool sum_piece(void *context, const uint8_t *data, size_t size)
{
    summed_file *file = context;
    rdz_xxh64_add(&file->state, data, size);
    return !file->sink || file->sink(file->context, data, size);
}

ridgez_status rdz_cursor_read_file(rdz_cursor *cursor, ridgez_sink *sink, void *context)
{
    /* The source sum of an image alone is of a file that does not come back. */
    const rdz_summary *entry = rdz_cursor_entry(cursor);
    if (!entry->stored.has_source_sum || entry->content == RIDGEZ_CONTENT_IMAGE)
        return pass_file(cursor, sink, context);

    summed_file file = {.sink = sink, .context = context};
    rdz_xxh64_start(&file.state);
    ridgez_status status = pass_file(cursor, sum_piece, &file);
    if (!status && !rdz_checksum_matches(rdz_xxh64_sum(&file.state), entry->stored.source_sum))
        return RIDGEZ_ERROR_DAMAGED;
    return status;
}

/* A sink that gathers a file in memory, but stops at once if it begins like no image file. */
typedef struct {
    rdz_writer bytes;
    bool is_other_file;
} gathered_file;

static bool gather_image_file(void *context, const uint8_t *data, size_t size)
{
    gathered_file *file = context;
    bool is_first_piece = file->bytes.size == 0 && !file->bytes.failed;
    if (is_first_piece && !ridgez_format_detect(data, size)) {
        file->is_other_file = true;
        return false;
    }
    rdz_put_bytes(&file->bytes, data, size);
    return true;
}

/* Leaves the buffer empty if the entry has no image file. */
static ridgez_status load_image_file(rdz_cursor *cursor, ridgez_buffer *file)
{
    *file = (ridgez_buffer){0};
    const rdz_summary *entry = rdz_cursor_entry(cursor);
    if (entry->stored.is_link || entry->file_size > RIDGEZ_MAX_FILE)
        return RIDGEZ_OK;
    gathered_file gathered = {0};
    ridgez_status status = rdz_cursor_read_file(cursor, gather_image_file, &gathered);
    if (gathered.is_other_file)
        return RIDGEZ_OK; /* the sink stopped the read, and not the caller */
    if (status) {
        rdz_writer_free(&gathered.bytes);
        return status;
    }
    return rdz_writer_finish(&gathered.bytes, file);
}

static ridgez_status parse_image_file(const rdz_cursor *cursor, const ridgez_buffer *file,
                                      bool strict, ridgez_image *image)
{
    ridgez_options options = cursor->options;
    options.strict = strict;
    ridgez_status status = rdz_read_stored_file(file->data, file->size, &options, image);
    /* The file was already damaged when it was stored. To report damage would blame the archive,
     * and send the user to a repair that cannot help. */
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_ERROR_UNSUPPORTED : status;
}

ridgez_status rdz_cursor_parse_file(rdz_cursor *cursor, bool strict, rdz_parsed_file *parsed)
{
    *parsed = (rdz_parsed_file){.outcome = RDZ_IMAGE_ABSENT};
    ridgez_buffer file;
    ridgez_status status = load_image_file(cursor, &file);
    bool has_image_file = file.size > 0;
    if (has_image_file)
        status = parse_image_file(cursor, &file, strict, &parsed->image);
    ridgez_buffer_free(&file);

    if (rdz_is_loss(status) || rdz_is_fatal(status))
        return status;
    if (!status && has_image_file) {
        parsed->outcome = RDZ_IMAGE_PARSED;
    } else if (status && status != RIDGEZ_ERROR_FORMAT) {
        parsed->outcome = RDZ_IMAGE_UNREADABLE;
        parsed->cause = status;
    }
    return RIDGEZ_OK;
}

/* Gives the caller the image of the cursor's entry, however that is stored. */
static ridgez_status take_image(rdz_cursor *cursor, ridgez_image *image)
{
    rdz_content *content = rdz_cursor_content(cursor);
    if (content)
        return rdz_content_take_image(content, &cursor->options, image);

    rdz_parsed_file parsed;
    ridgez_status status = rdz_cursor_parse_file(cursor, false, &parsed);
    if (status)
        return status;
    if (parsed.outcome == RDZ_IMAGE_ABSENT)
        return RIDGEZ_ERROR_FORMAT;
    if (parsed.outcome == RDZ_IMAGE_UNREADABLE)
        return parsed.cause;
    *image = parsed.image;
    return RIDGEZ_OK;
}

static void warn_if_corrected(const rdz_cursor *cursor, const ridgez_entry *entry)
{
    if (cursor->corrected)
        rdz_report(cursor->options.monitor, RIDGEZ_OK, "%s: " RDZ_CORRECTED_TEXT, entry->name);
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
    if (!status)
        status = take_image(&cursor, image);
    if (!status)
        warn_if_corrected(&cursor, entry);
    rdz_cursor_free(&cursor);
    return status;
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
    if (!status)
        warn_if_corrected(&cursor, entry);
    rdz_cursor_free(&cursor);
    return status;
}
