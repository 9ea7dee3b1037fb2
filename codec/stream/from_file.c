/* Turns a file into a stream's content: its WSQ images, and its pages and recipe or its bytes. */
#include "codec/recipe/recipe.h"
#include "codec/stream/codecs.h"
#include "codec/stream/content.h"
#include "codec/stream/header.h"
#include "codec/wsq/wsq.h"
#include "lib/base/bitmap.h"
#include "lib/base/monitor.h"
#include "lib/image/formats.h"
#include "lib/image/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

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

ridgez_status rdz_read_file_pages(const uint8_t *data, size_t size, const ridgez_options *options,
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
    *found = rdz_content_is_plausible(content);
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
    ridgez_status status = rdz_read_file_pages(data, size, options, &content->image);
    if (!status)
        status = describe_file(data, size, options, content);
    if (status)
        rdz_content_free(content);
    return status;
}
