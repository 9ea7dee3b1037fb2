/* Turns a file into a stream's content, and the content back into the file or its image. */
#include "codec/stream/content.h"

#include "codec/recipe/recipe.h"
#include "codec/stream/codecs.h"
#include "codec/stream/header.h"
#include "codec/wsq/wsq.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/image/formats.h"
#include "lib/image/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

/* The format fixes these. */
enum {
    FILE_BYTES_A_PIXEL = 32, /* 16-bit RGB as text takes 18 */
    FILE_HEADER_ROOM = 1 << 16
};

/* The list was checked when it was made or read, so reading it again cannot fail. */
static rdz_wsq_list wsq_list_of(const rdz_content *content)
{
    rdz_wsq_list list = {0};
    rdz_reader reader = {.data = content->wsq.data, .size = content->wsq.size};
    if (reader.size)
        rdz_wsq_list_read(&reader, content->file_size, &list);
    return list;
}

uint64_t rdz_content_file_size(const rdz_content *content)
{
    return content->recipe.size ? content->file_size : rdz_recipe_plain_size(&content->image);
}

uint64_t rdz_content_rest_size(const rdz_content *content)
{
    return rdz_content_file_size(content) - wsq_list_of(content).totals.bytes;
}

/* A small stream must not make a decoder take much memory, so a recipe may claim only a file that
 * it and the pages could fill. */
static bool file_size_is_plausible(const rdz_content *content)
{
    uint64_t limit = (uint64_t)RDZ_DEFLATE_MAX_RATIO * content->recipe.size + FILE_HEADER_ROOM;
    for (const ridgez_image *page = &content->image; page; page = page->next)
        limit += FILE_BYTES_A_PIXEL * rdz_page_pixels(page) + page->text.size;
    return !content->recipe.size || rdz_content_rest_size(content) <= limit;
}

typedef struct {
    char text[512];
} failure;

/* Keeps the cause of the reader's failure. Its warnings are dropped: they tell of what an image
 * leaves out, and the recipe keeps all of that. */
static void keep_failure(void *context, ridgez_status status, const char *text)
{
    failure *cause = context;
    if (status)
        snprintf(cause->text, sizeof cause->text, "%s", text);
}

/* Whether the file has an image that reads, or a lossy one that was passed over. Such a file is
 * stored even if another of its images is damaged. */
static bool has_good_image(const uint8_t *data, size_t size, ridgez_read_options reading)
{
    ridgez_image_list list;
    reading.monitor = NULL;
    ridgez_image_read_list(data, size, &reading, &list);
    bool found = false;
    for (size_t i = 0; i < list.count && !found; i++)
        found = !list.images[i].status || list.images[i].status == RIDGEZ_ERROR_NOT_FOUND;
    ridgez_image_list_free(&list);
    return found;
}

/* A record's colour and unreadable images stay in its recipe, as its JPEGs do, so that the
 * others are still coded by their pixels. Returns `refusal` if there are no others. */
static ridgez_status read_rest_of_record(const uint8_t *data, size_t size,
                                         ridgez_read_options reading, const ridgez_monitor *monitor,
                                         ridgez_status refusal, ridgez_image *image)
{
    reading.monitor = NULL;
    ridgez_status status =
        rdz_image_read_partly(data, size, &reading, monitor, "is kept as bytes", image);
    return !status || status == RIDGEZ_ERROR_MEMORY ? status : refusal;
}

/* Decides what becomes of a file whose pages could not be read, for the given reason. RIDGEZ_OK
 * means that it is kept as bytes, with a warning if it claimed to be an image that we code. */
static ridgez_status judge_unread(const uint8_t *data, size_t size, const ridgez_options *options,
                                  const ridgez_read_options *reading, ridgez_status reason,
                                  const failure *cause)
{
    const bool is_lossy_or_colour =
        reason == RIDGEZ_ERROR_NOT_FOUND || reason == RIDGEZ_ERROR_NOT_BILEVEL;
    const bool must_be_raw = options->strict && options->raw_width;
    const bool claims_to_be_image = ridgez_format_detect(data, size) || must_be_raw;
    if (is_lossy_or_colour || !claims_to_be_image)
        return RIDGEZ_OK;

    const char *why = *cause->text ? cause->text : ridgez_status_text(reason);
    bool is_refused = options->strict && reason != RIDGEZ_ERROR_UNSUPPORTED;
    if (is_refused && reason == RIDGEZ_ERROR_DAMAGED)
        is_refused = !has_good_image(data, size, *reading);
    if (is_refused)
        return rdz_report(options->monitor, reason, "%s", why);
    return rdz_report(options->monitor, RIDGEZ_OK, "kept as bytes, since the image %s: %s",
                      reason == RIDGEZ_ERROR_DAMAGED ? "looks damaged" : "cannot be read", why);
}

/* Leaves the image empty if the file is to be kept as bytes. */
static ridgez_status read_pages(const uint8_t *data, size_t size, const ridgez_options *options,
                                ridgez_image *image)
{
    const ridgez_format format = ridgez_format_detect(data, size);
    failure cause = {0};
    const ridgez_read_options reading = {
        .max_pixels = options->max_pixels,
        .no_colour = true,
        .skip_lossy = format != RIDGEZ_FORMAT_TIFF, /* a TIFF's recipe needs all of its pages */
        .raw_width = options->raw_width,
        .raw_height = options->raw_height,
        .monitor = &(ridgez_monitor){.message = keep_failure, .context = &cause}};
    ridgez_status status = ridgez_image_read(data, size, &reading, image);
    if (status && status != RIDGEZ_ERROR_MEMORY && rdz_format_is_record(format))
        status = read_rest_of_record(data, size, reading, options->monitor, status, image);
    if (status == RIDGEZ_ERROR_MEMORY)
        return status;
    if (status)
        return judge_unread(data, size, options, &reading, status, &cause);
    for (ridgez_image *page = image; page && options->resolution.unit; page = page->next)
        page->resolution = options->resolution;
    return RIDGEZ_OK;
}

/* The pixels of all pages, or 0 if the image is empty or a stream cannot hold it. */
static uint64_t pixels_to_code(const ridgez_image *image, uint64_t max_pixels)
{
    rdz_totals totals = {0};
    for (const ridgez_image *page = image; page; page = page->next) {
        if (!rdz_codec_for(page) || page->lossy || !rdz_page_valid(page))
            return 0;
        if (!rdz_totals_add(&totals, page, page->text.size, max_pixels))
            return 0;
    }
    return totals.pixels;
}

static void note_file(const uint8_t *data, size_t size, rdz_content *content)
{
    content->file_size = (uint32_t)size;
    content->file_checksum = (uint32_t)crc32_z(0, data, size);
}

/* `found` tells whether the file's rest can be rebuilt from the content's pages. */
static ridgez_status find_recipe(const uint8_t *data, size_t size, const rdz_cuts *cuts,
                                 rdz_content *content, bool *found)
{
    ridgez_status status = rdz_recipe_make(data, size, cuts, &content->image, &content->recipe);
    if (status)
        return status == RIDGEZ_ERROR_UNSUPPORTED ? RIDGEZ_OK : status;
    if (content->recipe.size)
        note_file(data, size, content);
    *found = file_size_is_plausible(content);
    return RIDGEZ_OK;
}

static ridgez_status keep_as_bytes(const uint8_t *data, size_t size, const rdz_cuts *cuts,
                                   rdz_content *content)
{
    ridgez_image_free(&content->image);
    ridgez_buffer_free(&content->recipe);
    *content = (rdz_content){.holds = RIDGEZ_CONTENT_BYTES, .wsq = content->wsq};
    if (content->wsq.size)
        note_file(data, size, content);
    return rdz_cuts_rest(cuts, data, size, &content->bytes);
}

/* The content has the file's pages, if there are any. */
static ridgez_status describe_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                   rdz_content *content)
{
    const uint64_t page_pixels = pixels_to_code(&content->image, options->max_pixels);
    const uint64_t pixels_left = rdz_pixel_limit(options->max_pixels) - page_pixels;
    rdz_cuts cuts;
    ridgez_status status = rdz_wsq_cut(data, size, options, pixels_left, &content->wsq, &cuts);
    bool has_recipe = false;
    if (!status && page_pixels)
        status = find_recipe(data, size, &cuts, content, &has_recipe);
    if (!status && !has_recipe)
        status = keep_as_bytes(data, size, &cuts, content);
    free(cuts.items);
    return status;
}

ridgez_status rdz_content_from_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                    rdz_content *content)
{
    *content = (rdz_content){.holds = RIDGEZ_CONTENT_FILE};
    if (size > RIDGEZ_MAX_FILE)
        return RIDGEZ_ERROR_LIMIT;
    ridgez_status status = read_pages(data, size, options, &content->image);
    if (!status)
        status = describe_file(data, size, options, content);
    if (status)
        rdz_content_free(content);
    return status;
}

/* Gives the file without its WSQ images, unverified. */
static ridgez_status rebuild_rest(const rdz_content *content, ridgez_buffer *rest)
{
    if (content->holds == RIDGEZ_CONTENT_BYTES)
        return rdz_buffer_copy(rest, content->bytes.data, content->bytes.size);
    if (!file_size_is_plausible(content))
        return RIDGEZ_ERROR_DAMAGED;
    const ridgez_buffer *recipe = &content->recipe;
    const uint64_t size = rdz_content_rest_size(content);
    return rdz_recipe_run(recipe->data, recipe->size, &content->image, size, rest);
}

static ridgez_status rebuild(const rdz_content *content, const ridgez_monitor *monitor,
                             ridgez_buffer *file)
{
    ridgez_status status = rebuild_rest(content, file);
    if (!status && content->wsq.size) {
        ridgez_buffer rest = *file;
        const rdz_wsq_list list = wsq_list_of(content);
        status = rdz_wsq_join(&list, &rest, monitor, file);
        ridgez_buffer_free(&rest);
    }
    /* With neither, decoding has verified the bytes, or the pages that make up the file. */
    if (status || (!content->recipe.size && !content->wsq.size))
        return status;
    if (rdz_checksum_matches(crc32_z(0, file->data, file->size), content->file_checksum))
        return RIDGEZ_OK;
    ridgez_buffer_free(file);
    return RIDGEZ_ERROR_DAMAGED;
}

ridgez_status rdz_content_as_bytes(const rdz_content *content, rdz_content *as_bytes)
{
    *as_bytes = (rdz_content){.holds = RIDGEZ_CONTENT_BYTES,
                              .file_size = content->file_size,
                              .file_checksum = content->file_checksum};
    ridgez_status status = rebuild_rest(content, &as_bytes->bytes);
    if (status)
        return status;
    return rdz_buffer_copy(&as_bytes->wsq, content->wsq.data, content->wsq.size);
}

/* The image's own format if ridgez writes it, and else the simplest Netpbm that holds it. */
static ridgez_format format_for(const ridgez_image *image)
{
    if (image->format && ridgez_format_writable(image->format))
        return image->format;
    if (rdz_any_appearance(image))
        return RIDGEZ_FORMAT_PAM;
    bool is_black_and_white = image->kind == RIDGEZ_KIND_BILEVEL && !image->palette.maxval;
    return is_black_and_white ? RIDGEZ_FORMAT_PBM : RIDGEZ_FORMAT_PGM;
}

ridgez_status rdz_content_to_file(const rdz_content *content, const ridgez_options *options,
                                  ridgez_buffer *file)
{
    const ridgez_image *image = &content->image;
    *file = (ridgez_buffer){0};
    if (content->holds != RIDGEZ_CONTENT_IMAGE)
        return rebuild(content, options->monitor, file);
    return ridgez_image_write(image, format_for(image), options->monitor, file);
}

bool rdz_content_has_all_pages(const rdz_content *content)
{
    return content->holds == RIDGEZ_CONTENT_IMAGE ||
           (content->holds == RIDGEZ_CONTENT_FILE && !rdz_format_is_record(content->image.format));
}

ridgez_status rdz_read_stored_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                   ridgez_image *image)
{
    const ridgez_read_options reading = {.max_pixels = options->max_pixels,
                                         .monitor = options->monitor};
    if (options->strict || !rdz_format_is_record(ridgez_format_detect(data, size)))
        return ridgez_image_read(data, size, &reading, image);
    return rdz_image_read_partly(data, size, &reading, options->monitor, "is left out", image);
}

ridgez_status rdz_content_read_image(const rdz_content *content, const ridgez_options *options,
                                     ridgez_image *image)
{
    ridgez_buffer file;
    ridgez_status status = rdz_content_to_file(content, options, &file);
    if (!status)
        status = rdz_read_stored_file(file.data, file.size, options, image);
    ridgez_buffer_free(&file);
    return status;
}

ridgez_status rdz_content_take_image(rdz_content *content, const ridgez_options *options,
                                     ridgez_image *image)
{
    ridgez_status status = RIDGEZ_OK;
    if (rdz_content_has_all_pages(content)) {
        *image = content->image;
        content->image = (ridgez_image){0};
    } else {
        status = rdz_content_read_image(content, options, image);
    }
    rdz_content_free(content);
    return status;
}

ridgez_status rdz_content_copy(const rdz_content *content, rdz_content *copy)
{
    *copy = (rdz_content){.holds = content->holds,
                          .file_size = content->file_size,
                          .file_checksum = content->file_checksum};
    ridgez_status status = rdz_image_copy(&content->image, &copy->image);
    if (!status)
        status = rdz_buffer_copy(&copy->wsq, content->wsq.data, content->wsq.size);
    if (status)
        return status;
    return rdz_buffer_copy(&copy->recipe, content->recipe.data, content->recipe.size);
}

void rdz_content_free(rdz_content *content)
{
    ridgez_image_free(&content->image);
    ridgez_buffer_free(&content->recipe);
    ridgez_buffer_free(&content->bytes);
    ridgez_buffer_free(&content->wsq);
    *content = (rdz_content){0};
}
