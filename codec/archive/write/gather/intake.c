/* Reading one source into a new member.
 *
 * A file is stored as an image if it can be, and otherwise as bytes: in a stream if it has WSQ
 * images, and else in chunks. So nearly every reason against the image ends in storing the bytes,
 * and not in a failure. */
#include "codec/archive/source_sum.h"
#include "codec/archive/write/code.h"
#include "codec/archive/write/gather/gather.h"
#include "lib/base/monitor.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    /* If memory runs out over a smaller file than this, it is short for the whole command. */
    LARGE_FILE = 1 << 20
};

/* An empty file has one empty chunk. */
static ridgez_status code_chunks(ridgez_archive_writer *writer, rdz_member *member,
                                 rdz_input *input, uint8_t chunk[RDZ_CHUNK_SIZE])
{
    uint32_t checksum = 0;
    uint64_t done = 0;
    do {
        uint64_t left = input->size - done;
        size_t size = left < RDZ_CHUNK_SIZE ? (size_t)left : RDZ_CHUNK_SIZE;
        ridgez_status status = rdz_input_read(input, done, chunk, size);
        if (!status)
            status = rdz_code_chunk(writer, member, chunk, size);
        if (!status)
            status = rdz_task_advance(&writer->task, 0);
        if (status)
            return status;
        checksum = (uint32_t)crc32_z(checksum, chunk, size);
        done += size;
    } while (done < input->size);
    member->stored.file_checksum = checksum;
    return RIDGEZ_OK;
}

static ridgez_status store_bytes(ridgez_archive_writer *writer, rdz_member *member,
                                 rdz_input *input)
{
    uint8_t *chunk = malloc(RDZ_CHUNK_SIZE);
    if (!chunk)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = code_chunks(writer, member, input, chunk);
    free(chunk);
    if (status)
        return status;
    member->data = RDZ_DATA_CODED;
    member->stored.type = RDZ_RECORD_BYTES;
    member->stored.is_link = input->is_link;
    member->stored.file_size = input->size;
    member->stored.entry.hash = rdz_bytes_hash(member->stored.file_checksum);
    return rdz_input_sum(input, &member->stored.source_sum);
}

/* Reads a file's image. If it is to be coded, this also finds the recipe that rebuilds the file. */
static ridgez_status read_whole_file(rdz_input *input, rdz_intake intake, rdz_content *content,
                                     uint64_t *sum, bool *keep_bytes)
{
    bool claims_image;
    ridgez_status status = rdz_input_claims_image(input, &claims_image);
    if (status)
        return status;
    if (!claims_image) {
        *keep_bytes = true;
        return RIDGEZ_OK;
    }
    const ridgez_archive_options *wanted = &input->listener.task->options;
    const ridgez_options options = {.max_pixels = wanted->max_pixels,
                                    .level = wanted->level,
                                    .resolution = wanted->resolution,
                                    .raw_width = wanted->raw_width,
                                    .raw_height = wanted->raw_height,
                                    .monitor = &input->listener.monitor,
                                    .threads = wanted->threads};
    ridgez_buffer file;
    status = rdz_input_load(input, &file);
    if (!status)
        status = rdz_input_sum(input, sum);
    /* Only chunks hide the records of an attached archive from a scan. */
    if (!status && rdz_contains_archive(file.data, file.size))
        *keep_bytes = true;
    else if (!status && intake == RDZ_INTAKE_CODE)
        status = rdz_content_from_file(file.data, file.size, &options, content);
    else if (!status)
        status = rdz_read_file_pages(file.data, file.size, &options, &content->image);
    ridgez_buffer_free(&file);
    if (!status && content->holds == RIDGEZ_CONTENT_BYTES)
        *keep_bytes = true;
    return status;
}

/* Reads the image alone. A file that is no image is kept as bytes. So is an image that cannot be
 * read, unless that would keep the text that was to be stripped from it. */
static ridgez_status read_image_only(rdz_input *input, rdz_content *content, uint64_t *sum,
                                     bool *keep_bytes)
{
    ridgez_status status = rdz_input_unbinarized(input, &content->image);
    if (!status && !input->image)
        status = rdz_image_source_sum(input, &content->image, sum);
    if (!status)
        status = rdz_input_binarize(input, &content->image);
    if (!status || rdz_is_fatal(status) || status == RIDGEZ_ERROR_NO_FINGER)
        return status;
    if (input->image) /* there is no file whose bytes could be kept */
        return status;
    const rdz_listener *listener = &input->listener;
    bool strip = listener->task->options.strip;
    bool is_no_image = status == RIDGEZ_ERROR_FORMAT;
    if (strip && !is_no_image)
        return status;

    if (strip)
        rdz_report(&listener->monitor, RIDGEZ_OK, "is no image, and is kept with all its text");
    else if (!is_no_image)
        rdz_report(&listener->monitor, RIDGEZ_OK, "kept as bytes, since the image %s: %s",
                   status == RIDGEZ_ERROR_DAMAGED ? "looks damaged" : "cannot be coded",
                   *listener->cause ? listener->cause : ridgez_status_text(status));
    *keep_bytes = true;
    return RIDGEZ_OK;
}

static bool keeps_image_only(const rdz_input *input)
{
    return input->image || rdz_wants_image_only(&input->listener.task->options);
}

static ridgez_status read_content(rdz_input *input, rdz_intake intake, rdz_content *content,
                                  uint64_t *sum, bool *keep_bytes)
{
    *keep_bytes = false;
    if (keeps_image_only(input))
        return read_image_only(input, content, sum, keep_bytes);
    return read_whole_file(input, intake, content, sum, keep_bytes);
}

/* Meets the failures and the warnings that storing the source would, short of coding it. */
static ridgez_status only_read(rdz_member *member, rdz_input *input)
{
    member->data = RDZ_DATA_CODED;
    member->stored.type = RDZ_RECORD_BYTES;
    if (input->is_link)
        return RIDGEZ_OK;
    rdz_content content = {0};
    uint64_t *sum = &member->stored.source_sum;
    bool keep_bytes;
    ridgez_status status = read_content(input, RDZ_INTAKE_READ_ONLY, &content, sum, &keep_bytes);
    const ridgez_options coding = {.max_pixels = input->listener.task->options.max_pixels,
                                   .monitor = &input->listener.monitor};
    if (!status && keep_bytes)
        status = rdz_input_sum(input, sum);
    else if (!status && keeps_image_only(input))
        status = rdz_check_request(&content.image, &coding);
    rdz_content_free(&content);
    return status;
}

/* If the source is better kept in chunks, this succeeds and sets `keep_bytes` instead. */
static ridgez_status store_image(ridgez_archive_writer *writer, rdz_member *member,
                                 rdz_input *input, bool *keep_bytes)
{
    rdz_content content = {0};
    ridgez_status status =
        read_content(input, RDZ_INTAKE_CODE, &content, &member->stored.source_sum, keep_bytes);
    if (!status && !*keep_bytes)
        status = rdz_code_new_image(writer, member, &content, &input->listener.monitor, keep_bytes);
    if (!status && *keep_bytes && content.wsq.size) {
        *keep_bytes = false;
        status = rdz_code_wsq_file(writer, member, &content);
    }
    rdz_content_free(&content);
    return status;
}

static ridgez_status store_file(ridgez_archive_writer *writer, rdz_member *member, rdz_input *input)
{
    bool keep_bytes;
    ridgez_status status = store_image(writer, member, input, &keep_bytes);
    /* As bytes, a file of any size takes little memory. But it would keep its text. */
    bool is_too_large =
        status == RIDGEZ_ERROR_MEMORY && input->size >= LARGE_FILE && member->data == RDZ_DATA_NONE;
    if (is_too_large && !writer->task.options.strip) {
        rdz_report(&input->listener.monitor, RIDGEZ_OK,
                   "kept as bytes, since there is too little memory to read it as an image");
        keep_bytes = true;
    }
    if (!keep_bytes)
        return status;
    *input->listener.cause = 0; /* what was wrong with the image explains no later failure */
    return store_bytes(writer, member, input);
}

ridgez_status rdz_read_member(ridgez_archive_writer *writer, rdz_input *input, rdz_intake intake,
                              rdz_member **member)
{
    *member = NULL;
    const char *name = input->source->name;
    if (!input->is_folder && strcmp(name, ".") == 0)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_member *created = rdz_member_create(name, input->is_folder ? "/" : "");
    if (!created)
        return RIDGEZ_ERROR_MEMORY;
    created->level = writer->task.options.level;
    created->stored.attributes = input->attributes;
    created->stored.has_source_sum = !input->is_folder && !input->image;

    ridgez_status status = RIDGEZ_OK;
    if (input->is_folder) {
        created->stored.type = RDZ_RECORD_FOLDER;
        created->data = RDZ_DATA_CODED;
    } else if (intake == RDZ_INTAKE_READ_ONLY) {
        status = only_read(created, input);
    } else if (input->is_link) {
        status = store_bytes(writer, created, input);
    } else {
        status = store_file(writer, created, input);
    }
    if (status)
        rdz_member_free(created);
    else
        *member = created;
    return status;
}
