/* Decoding, analysing and loading the images of members. */
#include "codec/archive/write/images.h"

#include "lib/align/align.h"
#include "lib/base/image.h"

#include <stdlib.h>

enum {
    /* A smaller image cannot repay the bytes that name a reference, or those of a mate's warp. A
     * larger one is no single finger. */
    MIN_NEAR_COPY_PIXELS = 32 * 32,
    MIN_MATE_PIXELS = 48 * 48,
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
                            .monitor = monitor,
                            .threads = writer->task.options.threads};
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

static bool may_have_reference(const ridgez_archive_writer *writer, const ridgez_image *image)
{
    return !writer->task.options.no_references && rdz_page_pixels(image) >= MIN_NEAR_COPY_PIXELS &&
           pixels_of_all_pages(image) <= MAX_PRINT_PIXELS;
}

bool rdz_seeks_mates(const ridgez_archive_writer *writer, const ridgez_image *image,
                     ridgez_level level)
{
    /* A grey mate saves only about one byte in a hundred, while it doubles the time and lets damage
     * spread. */
    if (image->kind != RIDGEZ_KIND_BILEVEL && level != RIDGEZ_LEVEL_BEST)
        return false;
    return may_have_reference(writer, image) && rdz_page_pixels(image) >= MIN_MATE_PIXELS;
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
    if (!status && member->analysis->seeks_mates)
        status = ridgez_print_create(&loaded->content.image, &loaded->print);
    member->analysis->loaded = loaded;
    if (status)
        rdz_member_unload(member);
    return status;
}

ridgez_status rdz_member_analyse(ridgez_archive_writer *writer, rdz_member *member,
                                 const rdz_content *content, ridgez_level level)
{
    const ridgez_image *image = &content->image;
    if (!may_have_reference(writer, image))
        return RIDGEZ_OK;
    rdz_analysis *analysis = malloc(sizeof *analysis);
    if (!analysis)
        return RIDGEZ_ERROR_MEMORY;
    *analysis = (rdz_analysis){.kind = image->kind,
                               .width = ridgez_image_width(image),
                               .seeks_mates = rdz_seeks_mates(writer, image, level)};
    member->analysis = analysis;
    bool stays_loaded = fits_budget(writer, image);
    ridgez_status status = rdz_member_load(writer, member, content);
    if (!status)
        status = rdz_find_landmarks(image, &analysis->landmarks);
    if (status) {
        /* An image that the aligner refuses is simply coded alone. */
        rdz_member_drop_analysis(member);
        return rdz_only_fatal(status);
    }
    if (analysis->seeks_mates)
        rdz_print_describe(analysis->loaded->print, &analysis->descriptor);
    if (!stays_loaded)
        rdz_member_unload(member);
    return RIDGEZ_OK;
}
