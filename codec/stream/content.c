/* Turns a stream's content back into its file or its image, and copies and frees it. */
#include "codec/stream/content.h"

#include "codec/recipe/recipe.h"
#include "codec/wsq/wsq.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"
#include "lib/image/formats.h"
#include "lib/image/read.h"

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

bool rdz_content_is_plausible(const rdz_content *content)
{
    uint64_t limit = (uint64_t)RDZ_DEFLATE_MAX_RATIO * content->recipe.size + FILE_HEADER_ROOM;
    for (const ridgez_image *page = &content->image; page; page = page->next)
        limit += FILE_BYTES_A_PIXEL * rdz_page_pixels(page) + page->text.size;
    return !content->recipe.size || rdz_content_rest_size(content) <= limit;
}

/* Gives the file without its WSQ images, unverified. */
static ridgez_status rebuild_rest(const rdz_content *content, ridgez_buffer *rest)
{
    if (content->holds == RIDGEZ_CONTENT_BYTES)
        return rdz_buffer_copy(rest, content->bytes.data, content->bytes.size);
    if (!rdz_content_is_plausible(content))
        return RIDGEZ_ERROR_DAMAGED;
    const ridgez_buffer *recipe = &content->recipe;
    const uint64_t size = rdz_content_rest_size(content);
    return rdz_recipe_run(recipe->data, recipe->size, &content->image, size, rest);
}

static ridgez_status rebuild(const rdz_content *content, const ridgez_options *options,
                             ridgez_buffer *file)
{
    ridgez_status status = rebuild_rest(content, file);
    if (!status && content->wsq.size) {
        ridgez_buffer rest = *file;
        const rdz_wsq_list list = wsq_list_of(content);
        status = rdz_wsq_join(&list, &rest, options, file);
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
        return rebuild(content, options, file);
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
