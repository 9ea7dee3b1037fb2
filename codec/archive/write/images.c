/* Decoding, analysing and loading the images of members. */
#include "codec/archive/write/images.h"

#include "lib/align/align.h"
#include "lib/base/image.h"

#include <stdlib.h>

enum {
    /* A smaller print cannot repay the bytes of a warp, and a larger image is no single finger. */
    MIN_PRINT_PIXELS = 48 * 48,
    MAX_PRINT_PIXELS = 2048 * 2048,

    /* The budget for loaded images. A small one counts as a print of the usual size. */
    MAX_LOADED_PIXELS = 16 << 20,
    USUAL_PRINT_PIXELS = 1 << 17
};

ridgez_options rdz_member_options(const ridgez_archive_writer *writer, const rdz_member *member,
                                  const ridgez_monitor *monitor)
{
    return (ridgez_options){.max_pixels = writer->task.options.max_pixels,
                            .level = member->level,
                            .cache = writer->models,
                            .monitor = monitor};
}

static ridgez_status decode_carried(const rdz_member *member, const ridgez_options *options,
                                    rdz_content *content)
{
    rdz_cursor cursor;
    ridgez_status status = rdz_member_seek(member, options, &cursor);
    if (!status) {
        const rdz_content *decoded = rdz_cursor_content(&cursor);
        status = decoded ? rdz_content_copy(decoded, content) : RIDGEZ_ERROR_FORMAT;
    }
    rdz_cursor_free(&cursor);
    return status;
}

static ridgez_status decode_spooled(const rdz_spool *spool, const rdz_member *member,
                                    const ridgez_options *options, rdz_content *content)
{
    if (!rdz_holds_image(member->stored.type))
        return RIDGEZ_ERROR_FORMAT;
    ridgez_buffer stream;
    ridgez_status status = rdz_spool_get(spool, &member->spooled.at[0], &stream);
    if (!status)
        status = rdz_content_decode(stream.data, stream.size, options, content, NULL, NULL);
    ridgez_buffer_free(&stream);
    return status;
}

ridgez_status rdz_member_content(ridgez_archive_writer *writer, const rdz_member *member,
                                 rdz_content *content)
{
    *content = (rdz_content){0};
    if (member->analysis && member->analysis->loaded)
        return rdz_content_copy(&member->analysis->loaded->content, content);
    rdz_listener listener;
    rdz_listen(&listener, &writer->task, member->name, NULL);
    ridgez_options options = rdz_member_options(writer, member, &listener.monitor);
    if (rdz_is_carried(member))
        return decode_carried(member, &options, content);
    return decode_spooled(&writer->spool, member, &options, content);
}

static uint64_t pixels_of_all_pages(const ridgez_image *image)
{
    uint64_t pixels = 0;
    for (const ridgez_image *page = image; page; page = page->next)
        pixels += rdz_page_pixels(page);
    return pixels;
}

bool rdz_may_have_reference(const ridgez_archive_writer *writer, const ridgez_image *image)
{
    const ridgez_archive_options *options = &writer->task.options;
    if (options->no_references)
        return false;
    /* A grey print gains so little from a reference that the fast level does not spend the time. */
    if (image->kind != RIDGEZ_KIND_BILEVEL && options->level == RIDGEZ_LEVEL_FAST)
        return false;
    return rdz_page_pixels(image) >= MIN_PRINT_PIXELS &&
           pixels_of_all_pages(image) <= MAX_PRINT_PIXELS;
}

bool rdz_all_images_loaded(const ridgez_archive_writer *writer)
{
    return writer->analysed_pixels <= MAX_LOADED_PIXELS;
}

/* Counts the image against the budget, and returns whether it may stay loaded. */
static bool fits_budget(ridgez_archive_writer *writer, const ridgez_image *image)
{
    uint64_t pixels = pixels_of_all_pages(image);
    if (pixels < USUAL_PRINT_PIXELS)
        pixels = USUAL_PRINT_PIXELS;
    pthread_mutex_lock(&writer->task.lock);
    writer->analysed_pixels += pixels;
    bool fits = rdz_all_images_loaded(writer);
    pthread_mutex_unlock(&writer->task.lock);
    return fits;
}

ridgez_status rdz_member_load(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content)
{
    if (member->analysis->loaded)
        return RIDGEZ_OK;
    rdz_loaded *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = content ? rdz_content_copy(content, &loaded->content)
                                   : rdz_member_content(writer, member, &loaded->content);
    if (!status)
        status = ridgez_print_create(&loaded->content.image, &loaded->print);
    member->analysis->loaded = loaded;
    if (status)
        rdz_member_unload(member);
    return status;
}

ridgez_status rdz_member_analyse(ridgez_archive_writer *writer, rdz_member *member,
                                 const rdz_content *content)
{
    if (!rdz_may_have_reference(writer, &content->image))
        return RIDGEZ_OK;
    rdz_analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis)
        return RIDGEZ_ERROR_MEMORY;
    member->analysis = analysis;
    bool stays_loaded = fits_budget(writer, &content->image);
    ridgez_status status = rdz_member_load(writer, member, content);
    if (status) {
        /* An image that the aligner refuses is simply coded alone. */
        rdz_member_drop_analysis(member);
        return rdz_only_fatal(status);
    }
    analysis->kind = content->image.kind;
    rdz_print_describe(analysis->loaded->print, &analysis->descriptor);
    if (!stays_loaded)
        rdz_member_unload(member);
    return RIDGEZ_OK;
}
