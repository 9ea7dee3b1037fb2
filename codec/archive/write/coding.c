/* Coding the image of a member.
 *
 * Which mate a print is coded by is known only once all prints have been seen.
 * Until then its pixels must wait somewhere: not in memory, which would grow with the collection,
 * and not bare on the disk. So it waits as a stream of the fast level, which takes little time to
 * make, and whose size tells roughly what the print costs alone. */
#include "codec/archive/write/writer.h"

#include "codec/recipe/recipe.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/sys/array.h"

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
    LEAST_SAVING_SHARE = 500
};

/* By level, the share of the fast stream's size that a bi-level print coded alone hardly ever gets
 * below. A conditional stream that does is taken without coding the print alone for comparison. */
static const double sure_share[] = {[RIDGEZ_LEVEL_DEFAULT] = 0.9, [RIDGEZ_LEVEL_BEST] = 0.82};

ridgez_status rdz_member_spool(ridgez_archive_writer *writer, rdz_member *member,
                               const ridgez_buffer *bytes)
{
    if (!ARRAY_RESERVE(member->pieces, member->piece_capacity, member->piece_count + 1))
        return RIDGEZ_ERROR_MEMORY;
    return rdz_writer_fail(
        writer, rdz_spool_put(&writer->spool, bytes, &member->pieces[member->piece_count++]));
}

static ridgez_options options_for(const ridgez_archive_writer *writer, const rdz_member *member,
                                  const ridgez_monitor *monitor)
{
    return (ridgez_options){.max_pixels = writer->task.options.max_pixels,
                            .level = member->level,
                            .cache = writer->models,
                            .monitor = monitor};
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
    if (!right) {
        pthread_mutex_lock(&writer->task.lock);
        rdz_report(writer->task.options.monitor, RIDGEZ_ERROR_DAMAGED,
                   "%s: verification failed: its stream does not decode to it", member->name);
        pthread_mutex_unlock(&writer->task.lock);
        return rdz_writer_fail(writer, RIDGEZ_ERROR_DAMAGED);
    }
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

/* A grey print gains so little from a mate that the fast level does not spend the time. */
static bool may_have_mate(const ridgez_archive_writer *writer, const ridgez_image *image)
{
    const ridgez_archive_options *options = &writer->task.options;
    return !options->no_references && rdz_page_pixels(image) >= MIN_MATCHED_PIXELS &&
           pixels_of(image) <= MAX_MATCHED_PIXELS &&
           (image->kind == RIDGEZ_KIND_BILEVEL || options->level != RIDGEZ_LEVEL_FAST);
}

static bool reserve_memory(ridgez_archive_writer *writer, uint64_t pixels)
{
    pthread_mutex_lock(&writer->task.lock);
    writer->loaded_pixels += pixels > USUAL_PIXELS ? pixels : USUAL_PIXELS;
    writer->memory_full = writer->loaded_pixels > MAX_LOADED_PIXELS;
    bool fits = !writer->memory_full;
    pthread_mutex_unlock(&writer->task.lock);
    return fits;
}

static ridgez_status load_content(ridgez_archive_writer *writer, rdz_member *member,
                                  const rdz_content *content)
{
    rdz_loaded *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = content ? rdz_content_copy(content, &loaded->content)
                                   : rdz_member_content(writer, member, &loaded->content);
    member->loaded = loaded;
    if (status)
        rdz_member_unload(member);
    return status;
}

ridgez_status rdz_member_load(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content)
{
    ridgez_status status = member->loaded ? RIDGEZ_OK : load_content(writer, member, content);
    if (status || member->loaded->print)
        return status;
    return ridgez_print_create(&member->loaded->content.image, &member->loaded->print);
}

static ridgez_status describe(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content)
{
    ridgez_status status = rdz_member_load(writer, member, content);
    if (status)
        return rdz_is_fatal(status) ? status : RIDGEZ_OK;
    member->descriptor = malloc(sizeof *member->descriptor);
    if (!member->descriptor)
        return RIDGEZ_ERROR_MEMORY;
    rdz_print_describe(member->loaded->print, member->descriptor);
    return RIDGEZ_OK;
}

ridgez_status rdz_member_analyse(ridgez_archive_writer *writer, rdz_member *member,
                                 const rdz_content *content)
{
    const ridgez_image *image = &content->image;
    member->kind = image->kind;
    if (!may_have_mate(writer, image))
        return RIDGEZ_OK;
    ridgez_status status = describe(writer, member, content);
    if (member->loaded && !reserve_memory(writer, pixels_of(image)))
        rdz_member_unload(member);
    return status;
}

ridgez_status rdz_member_take(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content, const ridgez_monitor *monitor)
{
    bool provisional = member->level != RIDGEZ_LEVEL_FAST && may_have_mate(writer, &content->image);
    ridgez_options options = options_for(writer, member, monitor);
    options.level = provisional ? RIDGEZ_LEVEL_FAST : member->level;
    ridgez_buffer stream;
    ridgez_info info;
    /* An entry that is carried over was an image, and stays one. */
    ridgez_status status = member->from ? rdz_content_encode_pixels(content, &options, &stream)
                                        : rdz_content_encode(content, &options, &stream);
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
    member->stored.sensor = 0;
    member->provisional = provisional;
    member->stored.type = RDZ_RECORD_ALONE;
    member->stored.entry.hash = rdz_pixels_hash(&content->image);
    return rdz_member_analyse(writer, member, content);
}

static ridgez_status decode_carried(const rdz_member *member, const ridgez_options *options,
                                    rdz_content *content)
{
    rdz_cursor cursor;
    ridgez_entry entry = rdz_member_origin(member);
    rdz_cursor_init(&cursor, member->from, options);
    ridgez_status status = rdz_cursor_seek(&cursor, &entry);
    if (!status)
        status = rdz_cursor_content(&cursor)
                     ? rdz_content_copy(rdz_cursor_content(&cursor), content)
                     : RIDGEZ_ERROR_FORMAT;
    rdz_cursor_free(&cursor);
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
    if (!rdz_holds_image(member->stored.type))
        return RIDGEZ_ERROR_FORMAT;
    ridgez_buffer stream;
    ridgez_status status = rdz_spool_get(&writer->spool, member->pieces, &stream);
    if (!status)
        status = rdz_content_decode(stream.data, stream.size, &options, content, NULL, NULL);
    ridgez_buffer_free(&stream);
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

/* The options are those for coding it alone. */
static ridgez_status code_content(ridgez_archive_writer *writer, rdz_member *member,
                                  const rdz_content *content, const ridgez_options *alone,
                                  rdz_member *mate, const ridgez_alignment *alignment)
{
    ridgez_options given = *alone;
    ridgez_buffer plain = {0}, conditional = {0};
    ridgez_status status = RIDGEZ_OK;
    if (mate) {
        given.print = member->loaded->print;
        given.given_page = &mate->loaded->content.image;
        given.given_print = mate->loaded->print;
        given.alignment = alignment;
        given.omap = RIDGEZ_OMAP_NONE; /* the mate tells the orientation */
        given.force = true;
        status = rdz_content_encode_pixels(content, &given, &conditional);
    }
    size_t plain_size = member->pieces->size;
    size_t cost = is_conditional(&conditional) ? conditional.size + DISTANCE_BYTES : SIZE_MAX / 2;
    bool surely_smaller = member->kind == RIDGEZ_KIND_BILEVEL &&
                          (double)cost <= sure_share[member->level] * (double)plain_size;
    if (!status && member->provisional && !surely_smaller) {
        status = rdz_content_encode_pixels(content, alone, &plain);
        plain_size = plain.size;
    }
    if (!status && cost + plain_size / LEAST_SAVING_SHARE < plain_size) {
        member->stored.type = RDZ_RECORD_CONDITIONAL;
        member->parent = mate;
        status = accept_stream(writer, member, &conditional, &given, content);
    } else if (!status && plain.data) {
        status = accept_stream(writer, member, &plain, alone, content);
    }
    ridgez_buffer_free(&plain);
    ridgez_buffer_free(&conditional);
    return status;
}

ridgez_status rdz_member_code(ridgez_archive_writer *writer, rdz_member *member, rdz_member *mate,
                              const ridgez_alignment *alignment)
{
    if (!mate && !member->provisional)
        return RIDGEZ_OK;
    rdz_listener listener;
    rdz_listen(&listener, &writer->task, member->name, NULL);
    ridgez_options options = options_for(writer, member, &listener.monitor);
    rdz_content content;
    ridgez_status status = rdz_member_content(writer, member, &content);
    if (!status)
        status = code_content(writer, member, &content, &options, mate, alignment);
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
    ridgez_status status = rdz_content_encode_pixels(content, &options, &stream);
    if (!status)
        status = accept_stream(writer, member, &stream, &options, content);
    ridgez_buffer_free(&stream);
    return status;
}
