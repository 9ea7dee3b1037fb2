/* Coding and verifying the data of new members. code.h explains the two rounds of coding. */
#include "codec/archive/write/code.h"

#include "codec/archive/write/images.h"
#include "lib/base/monitor.h"
#include "lib/sys/array.h"

#include <string.h>

enum {
    /* A reference must pay for the field of the record that points to it. */
    REFERENCE_FIELD_BYTES = 3,
    /* Damage to a reference costs its dependants too, so it must save one part in so many. */
    LEAST_SAVING_PARTS = 500
};

/* For each level, a share of the provisional stream's size. A bi-level print that is coded alone at
 * that level hardly ever gets below it. */
static const double least_share_alone[] = {
    [RIDGEZ_LEVEL_DEFAULT] = 0.9, [RIDGEZ_LEVEL_BEST] = 0.82};
/* The same for a grey print, at any level. Only a near copy gets below it. */
static const double least_grey_share_alone = 0.25;

/* A failure of the spool halts the writer, since every other file would meet it too. */
static ridgez_status add_to_spool(ridgez_archive_writer *writer, rdz_member *member,
                                  const ridgez_buffer *bytes)
{
    if (!ARRAY_RESERVE(member->spooled.at, member->spooled.capacity, member->spooled.count + 1))
        return RIDGEZ_ERROR_MEMORY;
    rdz_spooled *place = &member->spooled.at[member->spooled.count++];
    return rdz_halt(writer, rdz_spool_put(&writer->spool, bytes, place));
}

ridgez_status rdz_code_chunk(ridgez_archive_writer *writer, rdz_member *member, const uint8_t *data,
                             size_t size)
{
    ridgez_buffer packed;
    ridgez_buffer unpacked = {0};
    ridgez_status status = rdz_pack_chunk(data, size, &packed);
    if (!status)
        status = rdz_unpack_chunk(packed.data, packed.size, size, &unpacked);
    if (!status && memcmp(unpacked.data, data, size) != 0)
        status = RIDGEZ_ERROR_DAMAGED;
    if (!status)
        status = add_to_spool(writer, member, &packed);
    ridgez_buffer_free(&packed);
    ridgez_buffer_free(&unpacked);
    return status;
}

static bool same_bytes(const ridgez_buffer *a, const ridgez_buffer *b)
{
    return a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0);
}

static bool same_content(const rdz_content *a, const rdz_content *b)
{
    if (a->holds != b->holds || !ridgez_image_equal(&a->image, &b->image))
        return false;
    if (a->file_size != b->file_size || a->file_checksum != b->file_checksum)
        return false;
    return same_bytes(&a->recipe, &b->recipe) && same_bytes(&a->bytes, &b->bytes) &&
           same_bytes(&a->wsq, &b->wsq);
}

/* A stream that does not decode to its image shows a fault of the program or of the machine. No
 * other stream can be trusted then, so the writer halts. */
static ridgez_status verify_stream(ridgez_archive_writer *writer, const rdz_member *member,
                                   const ridgez_buffer *stream, const ridgez_options *options,
                                   const rdz_content *content)
{
    rdz_content decoded;
    ridgez_status status =
        rdz_content_decode(stream->data, stream->size, options, &decoded, NULL, NULL);
    bool is_right = !status && same_content(content, &decoded);
    rdz_content_free(&decoded);
    if (is_right || rdz_is_fatal(status))
        return status;
    pthread_mutex_lock(&writer->task.lock);
    rdz_report(writer->task.options.monitor, RIDGEZ_ERROR_DAMAGED,
               "%s: verification failed: its stream does not decode to it", member->name);
    pthread_mutex_unlock(&writer->task.lock);
    return rdz_halt(writer, RIDGEZ_ERROR_DAMAGED);
}

/* Verifies a stream, and makes it the member's in place of any earlier one. */
static ridgez_status accept_stream(ridgez_archive_writer *writer, rdz_member *member,
                                   const ridgez_buffer *stream, const ridgez_options *options,
                                   const rdz_content *content)
{
    ridgez_status status = verify_stream(writer, member, stream, options, content);
    if (status)
        return status;
    member->spooled.count = 0;
    status = add_to_spool(writer, member, stream);
    if (!status)
        member->data = RDZ_DATA_CODED;
    return status;
}

static ridgez_status encode_and_accept(ridgez_archive_writer *writer, rdz_member *member,
                                       const rdz_content *content, const ridgez_options *options)
{
    ridgez_buffer stream;
    ridgez_status status = rdz_content_encode_pixels(content, options, &stream);
    if (!status)
        status = accept_stream(writer, member, &stream, options, content);
    ridgez_buffer_free(&stream);
    return status;
}

/* ---- The first coding. */

static ridgez_options first_options(const ridgez_archive_writer *writer, const rdz_member *member,
                                    const rdz_content *content, const ridgez_monitor *monitor)
{
    ridgez_options options = rdz_member_options(writer, member, monitor);
    if (rdz_seeks_mates(writer, &content->image, member->level))
        options.level = RIDGEZ_LEVEL_FAST;
    return options;
}

/* The stream is provisional if it is not of the member's level. Such a stream is not verified here:
 * its own checksums are tested if it is ever decoded. */
static ridgez_status accept_first_stream(ridgez_archive_writer *writer, rdz_member *member,
                                         const ridgez_buffer *stream, const ridgez_options *options,
                                         const rdz_content *content)
{
    bool is_provisional = options->level != member->level;
    ridgez_status status = is_provisional ? add_to_spool(writer, member, stream)
                                          : accept_stream(writer, member, stream, options, content);
    if (status)
        return status;
    if (is_provisional)
        member->data = RDZ_DATA_PROVISIONAL;
    member->stored.type = RDZ_RECORD_ALONE;
    member->stored.entry.hash = rdz_pixels_hash(&content->image);
    member->reference = NULL;
    return rdz_member_analyse(writer, member, content, member->level);
}

static bool holds_bytes(const ridgez_buffer *stream)
{
    ridgez_info info;
    ridgez_status status = ridgez_inspect(stream->data, stream->size, &info);
    return !status && info.content == RIDGEZ_CONTENT_BYTES;
}

ridgez_status rdz_code_new_image(ridgez_archive_writer *writer, rdz_member *member,
                                 const rdz_content *content, const ridgez_monitor *monitor,
                                 bool *smaller_as_bytes)
{
    ridgez_options options = first_options(writer, member, content, monitor);
    ridgez_buffer stream;
    ridgez_status status = rdz_content_encode(content, &options, &stream);
    *smaller_as_bytes = !status && holds_bytes(&stream);
    if (!status && !*smaller_as_bytes)
        status = accept_first_stream(writer, member, &stream, &options, content);
    ridgez_buffer_free(&stream);
    return status;
}

ridgez_status rdz_recode_image(ridgez_archive_writer *writer, rdz_member *member,
                               const rdz_content *content, const ridgez_monitor *monitor)
{
    ridgez_options options = first_options(writer, member, content, monitor);
    ridgez_buffer stream;
    ridgez_status status = rdz_content_encode_pixels(content, &options, &stream);
    if (!status)
        status = accept_first_stream(writer, member, &stream, &options, content);
    ridgez_buffer_free(&stream);
    return status;
}

ridgez_status rdz_code_wsq_file(ridgez_archive_writer *writer, rdz_member *member,
                                const rdz_content *content)
{
    const ridgez_options options = rdz_member_options(writer, member, NULL);
    rdz_content as_bytes;
    ridgez_buffer stream = {0};
    ridgez_status status = rdz_content_as_bytes(content, &as_bytes);
    if (!status)
        status = rdz_encode_bytes(&as_bytes, &stream);
    if (!status)
        status = accept_stream(writer, member, &stream, &options, &as_bytes);
    if (!status) {
        member->stored.type = RDZ_RECORD_BYTES;
        member->stored.is_stream = true;
        member->stored.entry.hash = rdz_bytes_hash(content->file_checksum);
    }
    ridgez_buffer_free(&stream);
    rdz_content_free(&as_bytes);
    return status;
}

/* ---- The final coding. */

static ridgez_options with_reference(ridgez_options options, const rdz_loaded *own,
                                     const rdz_loaded *reference, const ridgez_alignment *alignment)
{
    options.print = own->print;
    options.given_page = &reference->content.image;
    options.given_print = reference->print;
    options.alignment = alignment;
    options.omap = RIDGEZ_OMAP_NONE; /* the reference tells the ridges' orientation */
    options.force = true;            /* the comparison with coding alone is made here */
    return options;
}

/* Whether a stream that was made with a reference beats one of `alone_size` bytes without. */
static bool reference_pays(const ridgez_buffer *conditional, size_t alone_size)
{
    size_t least_saving = alone_size / LEAST_SAVING_PARTS;
    return conditional->size + REFERENCE_FIELD_BYTES + least_saving < alone_size;
}

/* Whether it is so far below the provisional stream that coding the print alone, only to compare,
 * would be a waste of time. */
static bool reference_surely_pays(const rdz_member *member, const ridgez_buffer *conditional)
{
    double size = (double)(conditional->size + REFERENCE_FIELD_BYTES);
    double provisional_size = (double)member->spooled.at[0].size;
    if (member->analysis->kind == RIDGEZ_KIND_GREY)
        return size <= least_grey_share_alone * provisional_size;
    return size <= least_share_alone[member->level] * provisional_size;
}

/* The encoder may leave out a reference that it cannot use. */
static bool uses_reference(const ridgez_buffer *stream)
{
    ridgez_info info;
    ridgez_status status = ridgez_inspect(stream->data, stream->size, &info);
    return !status && info.conditional;
}

ridgez_status rdz_code_by_reference(ridgez_archive_writer *writer, rdz_member *member,
                                    rdz_member *reference, const ridgez_alignment *alignment)
{
    const rdz_loaded *own = member->analysis->loaded;
    const rdz_content *content = &own->content;
    rdz_listener listener;
    rdz_listen(&listener, &writer->task, member->name, NULL);
    ridgez_options alone_options = rdz_member_options(writer, member, &listener.monitor);
    ridgez_options conditional_options =
        with_reference(alone_options, own, reference->analysis->loaded, alignment);

    ridgez_buffer conditional = {0};
    ridgez_status status = rdz_content_encode_pixels(content, &conditional_options, &conditional);
    bool is_usable = !status && uses_reference(&conditional);

    /* It competes with the member's present stream if that is final. Otherwise it competes with a
     * stream that is made for the purpose, unless the winner is clear already. */
    ridgez_buffer alone = {0};
    size_t alone_size = member->spooled.at[0].size;
    bool must_code_alone = member->data == RDZ_DATA_PROVISIONAL &&
                           !(is_usable && reference_surely_pays(member, &conditional));
    if (!status && must_code_alone) {
        status = rdz_content_encode_pixels(content, &alone_options, &alone);
        alone_size = alone.size;
    }

    if (!status && is_usable && reference_pays(&conditional, alone_size)) {
        member->stored.type = RDZ_RECORD_CONDITIONAL;
        member->reference = reference;
        status = accept_stream(writer, member, &conditional, &conditional_options, content);
    } else if (!status && must_code_alone) {
        status = accept_stream(writer, member, &alone, &alone_options, content);
    }
    ridgez_buffer_free(&alone);
    ridgez_buffer_free(&conditional);
    return status;
}

static void shrink_to_one_pixel(ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        page->bitmap.width = 1;
        page->bitmap.height = 1;
        page->bitmap.bits[0] = 0;
    } else {
        page->raster.width = 1;
        page->raster.height = 1;
        page->raster.samples[0] = 0;
    }
}

/* A copy's stream keeps all but the pixels: the text, the resolution and the file's recipe. */
ridgez_status rdz_code_as_copy(ridgez_archive_writer *writer, rdz_member *member,
                               rdz_member *original, rdz_content *content)
{
    /* Without a recipe, a file's size follows from its pages, which this stream will not have. */
    if (content->holds == RIDGEZ_CONTENT_FILE && !content->recipe.size)
        member->stored.file_size = rdz_content_file_size(content);
    for (ridgez_image *page = &content->image; page; page = page->next)
        shrink_to_one_pixel(page);
    member->stored.type = RDZ_RECORD_COPY;
    member->reference = original;
    rdz_member_drop_analysis(member); /* a copy needs no reference, and may not be one */
    ridgez_options options = rdz_member_options(writer, member, NULL);
    options.level = RIDGEZ_LEVEL_FAST;
    return encode_and_accept(writer, member, content, &options);
}

ridgez_status rdz_code_alone(ridgez_archive_writer *writer, rdz_member *member)
{
    if (member->data != RDZ_DATA_PROVISIONAL)
        return RIDGEZ_OK;
    rdz_listener listener;
    rdz_listen(&listener, &writer->task, member->name, NULL);
    ridgez_options options = rdz_member_options(writer, member, &listener.monitor);
    rdz_content content;
    ridgez_status status = rdz_member_content(writer, member, &content);
    if (!status)
        status = encode_and_accept(writer, member, &content, &options);
    rdz_content_free(&content);
    return status;
}
