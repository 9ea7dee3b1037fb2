/* Coding the image of a member.
 *
 * Which mate a print is coded by is known only once all prints have been seen. Until then its
 * pixels must wait somewhere: not in memory, which would grow with the collection, and not bare on
 * the disk. So it waits as a stream of the fast level, which takes little time to make, and whose
 * size tells roughly what the print costs alone. */
#include "codec/archive/writer.h"

#include "codec/file/recipe.h"
#include "codec/kind.h"
#include "lib/base/array.h"
#include "lib/base/monitor.h"

#include <string.h>

enum {
    /* A smaller print cannot repay a warp, and a larger image is no single finger. */
    MIN_MATCHED_PIXELS = 48 * 48,
    MAX_MATCHED_PIXELS = 2048 * 2048,
    /* The first images stay in memory with their analysis, so a small job does nothing twice. Each
     * counts as at least a print of the usual size. */
    MAX_LOADED_PIXELS = 16 << 20,
    USUAL_PIXELS = 1 << 17,

    /* A reference must be worth its distance field, and the risk of depending on another entry. */
    DISTANCE_BYTES = 3,
    LEAST_SAVING_SHARE = 200
};

/* By level, the share of the fast stream's size that a print coded alone hardly ever gets below. A
 * conditional stream that does is taken without coding the print alone for comparison. */
static const double sure_share[] = {[RIDGEZ_LEVEL_DEFAULT] = 0.88, [RIDGEZ_LEVEL_BEST] = 0.82};

ridgez_status rdz_member_spool(ridgez_archive_writer *writer, rdz_member *member,
                               const ridgez_buffer *bytes)
{
    if (!ARRAY_RESERVE(member->pieces, member->piece_capacity, member->piece_count + 1))
        return RIDGEZ_ERROR_MEMORY;
    return rdz_writer_fail(
        writer, rdz_spool_put(&writer->spool, bytes, &member->pieces[member->piece_count++]));
}

/* With `force`, the encoder makes just the kind of stream that it is asked for. */
static ridgez_options options_for(const ridgez_archive_writer *writer, const rdz_member *member,
                                  const ridgez_monitor *monitor)
{
    return (ridgez_options){.max_pixels = writer->task.options.max_pixels,
                            .level = member->level,
                            .cache = writer->models,
                            .monitor = monitor,
                            .force = true};
}

static bool same_content(const rdz_content *a, const rdz_content *b)
{
    return a->holds == b->holds && ridgez_image_equal(&a->image, &b->image) &&
           a->file_size == b->file_size && a->file_checksum == b->file_checksum &&
           a->recipe.size == b->recipe.size &&
           (!a->recipe.size || memcmp(a->recipe.data, b->recipe.data, a->recipe.size) == 0);
}

/* Makes it the member's stream, once it has decoded to the content. */
static ridgez_status accept_stream(ridgez_archive_writer *writer, rdz_member *member,
                                   const ridgez_buffer *stream, const ridgez_options *options,
                                   const rdz_content *content)
{
    rdz_content decoded;
    ridgez_status status =
        rdz_content_decode(stream->data, stream->size, options, &decoded, NULL, NULL);
    bool right = !status && same_content(content, &decoded);
    rdz_content_free(&decoded);
    if (rdz_is_fatal(status))
        return status;
    if (!right)
        return rdz_report(
            writer->task.options.monitor, rdz_writer_fail(writer, RIDGEZ_ERROR_DAMAGED),
            "%s: verification failed: its stream does not decode to it", member->name);
    member->provisional = false;
    member->piece_count = 0;
    return rdz_member_spool(writer, member, stream);
}

static uint64_t pixels_of(const ridgez_image *image)
{
    uint64_t pixels = 0;
    for (; image; image = image->next)
        pixels += rdz_page_pixels(image);
    return pixels;
}

/* A grey print gains so little from a mate that only the best level spends the time. */
static bool may_have_mate(const ridgez_archive_writer *writer, const ridgez_image *image)
{
    const ridgez_archive_options *options = &writer->task.options;
    return !options->no_references && rdz_page_pixels(image) >= MIN_MATCHED_PIXELS &&
           pixels_of(image) <= MAX_MATCHED_PIXELS &&
           (image->kind == RIDGEZ_KIND_BILEVEL || options->level == RIDGEZ_LEVEL_BEST);
}

static bool reserve_memory(ridgez_archive_writer *writer, uint64_t pixels)
{
    pthread_mutex_lock(&writer->task.lock);
    writer->loaded_pixels += pixels > USUAL_PIXELS ? pixels : USUAL_PIXELS;
    bool fits = writer->loaded_pixels <= MAX_LOADED_PIXELS;
    pthread_mutex_unlock(&writer->task.lock);
    return fits;
}

ridgez_status rdz_member_analyse(ridgez_archive_writer *writer, rdz_member *member,
                                 const rdz_content *content)
{
    member->kind = content->image.kind;
    if (!may_have_mate(writer, &content->image))
        return RIDGEZ_OK;
    ridgez_status status = rdz_member_load(writer, member, content);
    if (!status && !(member->descriptor = malloc(sizeof *member->descriptor)))
        status = RIDGEZ_ERROR_MEMORY;
    if (!status)
        rdz_print_describe(member->loaded->print, member->descriptor);
    if (status || !reserve_memory(writer, pixels_of(&content->image)))
        rdz_member_unload(member);
    return rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

ridgez_status rdz_member_take(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content, const ridgez_monitor *monitor)
{
    bool provisional = member->level != RIDGEZ_LEVEL_FAST && may_have_mate(writer, &content->image);
    ridgez_options options = options_for(writer, member, monitor);
    options.force = member->from != NULL;
    options.level = provisional ? RIDGEZ_LEVEL_FAST : member->level;
    ridgez_buffer stream;
    ridgez_info info;
    ridgez_status status = rdz_content_encode(content, &options, &stream);
    if (!status && !ridgez_inspect(stream.data, stream.size, &info) &&
        info.content == RIDGEZ_CONTENT_BYTES)
        status = RIDGEZ_ERROR_FORMAT;
    if (!status)
        status = provisional ? rdz_member_spool(writer, member, &stream)
                             : accept_stream(writer, member, &stream, &options, content);
    ridgez_buffer_free(&stream);
    if (status)
        return status;
    member->from = NULL;
    member->provisional = provisional;
    member->stored.type = RDZ_RECORD_ALONE;
    member->stored.entry.hash = rdz_pixels_hash(&content->image);
    return rdz_member_analyse(writer, member, content);
}

static ridgez_status decode_carried(const rdz_member *member, const ridgez_options *options,
                                    rdz_content *content)
{
    rdz_decoder decoder;
    ridgez_entry entry = rdz_member_origin(member);
    rdz_decoder_init(&decoder, member->from, options);
    ridgez_status status = rdz_decoder_seek(&decoder, &entry);
    if (!status)
        status = rdz_decoder_content(&decoder)
                     ? rdz_content_copy(rdz_decoder_content(&decoder), content)
                     : RIDGEZ_ERROR_FORMAT;
    rdz_decoder_free(&decoder);
    return status;
}

ridgez_status rdz_member_content(ridgez_archive_writer *writer, const rdz_member *member,
                                 rdz_content *content)
{
    *content = (rdz_content){0};
    if (member->loaded)
        return rdz_content_copy(&member->loaded->content, content);
    rdz_listener listener;
    rdz_listen(&listener, &writer->task, member->name, NULL);
    ridgez_options options = options_for(writer, member, &listener.monitor);
    if (member->from)
        return decode_carried(member, &options, content);
    ridgez_buffer stream;
    ridgez_status status = rdz_spool_get(&writer->spool, member->pieces, &stream);
    if (!status)
        status = rdz_content_decode(stream.data, stream.size, &options, content, NULL, NULL);
    ridgez_buffer_free(&stream);
    return status;
}

ridgez_status rdz_member_load(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content)
{
    if (member->loaded)
        return RIDGEZ_OK;
    rdz_loaded *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = content ? rdz_content_copy(content, &loaded->content)
                                   : rdz_member_content(writer, member, &loaded->content);
    if (!status)
        status = ridgez_print_create(&loaded->content.image, &loaded->print);
    member->loaded = loaded;
    if (status)
        rdz_member_unload(member);
    return status;
}

void rdz_member_unload(rdz_member *member)
{
    if (!member->loaded)
        return;
    rdz_content_free(&member->loaded->content);
    ridgez_print_free(member->loaded->print);
    free(member->loaded);
    member->loaded = NULL;
}

static bool is_conditional(const ridgez_buffer *stream)
{
    ridgez_info info;
    return stream->data && !ridgez_inspect(stream->data, stream->size, &info) && info.conditional;
}

ridgez_status rdz_member_code(ridgez_archive_writer *writer, rdz_member *member, rdz_member *mate,
                              const ridgez_alignment *alignment)
{
    if (!mate && !member->provisional)
        return RIDGEZ_OK;
    rdz_listener listener;
    rdz_listen(&listener, &writer->task, member->name, NULL);
    ridgez_options alone = options_for(writer, member, &listener.monitor), given = alone;
    ridgez_buffer plain = {0}, conditional = {0};
    rdz_content content;
    ridgez_status status = rdz_member_content(writer, member, &content);
    if (!status && mate) {
        given.print = member->loaded->print;
        given.given_page = &mate->loaded->content.image;
        given.given_print = mate->loaded->print;
        given.alignment = alignment;
        given.omap = RIDGEZ_OMAP_NONE; /* the mate tells the orientation */
        status = rdz_content_encode(&content, &given, &conditional);
    }
    size_t plain_size = member->pieces->size;
    size_t cost = is_conditional(&conditional) ? conditional.size + DISTANCE_BYTES : SIZE_MAX / 2;
    if (!status && member->provisional &&
        (double)cost > sure_share[member->level] * (double)plain_size) {
        status = rdz_content_encode(&content, &alone, &plain);
        plain_size = plain.size;
    }
    if (!status && cost + plain_size / LEAST_SAVING_SHARE < plain_size) {
        member->stored.type = RDZ_RECORD_CONDITIONAL;
        member->parent = mate;
        status = accept_stream(writer, member, &conditional, &given, &content);
    } else if (!status && plain.data) {
        status = accept_stream(writer, member, &plain, &alone, &content);
    }
    ridgez_buffer_free(&plain);
    ridgez_buffer_free(&conditional);
    rdz_content_free(&content);
    return status;
}

ridgez_status rdz_member_code_copy(ridgez_archive_writer *writer, rdz_member *member,
                                   rdz_member *original, rdz_content *content)
{
    if (content->holds == RIDGEZ_CONTENT_FILE && !content->recipe.size)
        member->stored.file_size = rdz_recipe_plain_size(&content->image);
    /* With each page shrunk to a pixel, the stream keeps all else. */
    for (ridgez_image *page = &content->image; page; page = page->next) {
        if (page->kind == RIDGEZ_KIND_BILEVEL) {
            page->bitmap.width = page->bitmap.height = 1;
            page->bitmap.bits[0] = 0;
        } else {
            page->raster.width = page->raster.height = 1;
            page->raster.samples[0] = 0;
        }
    }
    member->stored.type = RDZ_RECORD_COPY;
    member->parent = original;
    rdz_member_unload(member);
    free(member->descriptor);
    member->descriptor = NULL;
    ridgez_options options = options_for(writer, member, NULL);
    options.level = RIDGEZ_LEVEL_FAST;
    ridgez_buffer stream;
    ridgez_status status = rdz_content_encode(content, &options, &stream);
    if (!status)
        status = accept_stream(writer, member, &stream, &options, content);
    ridgez_buffer_free(&stream);
    return status;
}
