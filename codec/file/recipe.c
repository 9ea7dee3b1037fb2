/* Making and running recipes. */
#include "codec/file/recipe.h"

#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"

#include <stdio.h>

static size_t plain_header(const ridgez_image *page, char text[32])
{
    const ridgez_raster *raster = &page->raster;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return (size_t)snprintf(text, 32, "P4\n%u %u\n", page->bitmap.width, page->bitmap.height);
    return (size_t)snprintf(text, 32, "P5\n%u %u\n%u\n", raster->width, raster->height,
                            raster->maxval);
}

uint64_t rdz_recipe_plain_size(const ridgez_image *image)
{
    uint64_t size = 0;
    char text[32];
    for (const ridgez_image *page = image; page; page = page->next) {
        const ridgez_raster *raster = &page->raster;
        size += plain_header(page, text);
        size += page->kind == RIDGEZ_KIND_BILEVEL
                    ? rdz_bitmap_size(&page->bitmap)
                    : (uint64_t)raster->width * raster->height << (raster->maxval > 255);
    }
    return size;
}

static void put_rows(rdz_writer *out, const ridgez_image *page)
{
    const ridgez_raster *raster = &page->raster;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        rdz_put_bytes(out, page->bitmap.bits, rdz_bitmap_size(&page->bitmap));
    else
        for (size_t i = 0; i < (size_t)raster->width * raster->height; i++)
            rdz_put_uint(out, raster->samples[i], 1U + (raster->maxval > 255));
}

/* A recipe that is not empty is the header of the first page. */
ridgez_status rdz_recipe_run(const uint8_t *recipe, size_t recipe_size, const ridgez_image *image,
                             uint64_t file_size, ridgez_buffer *file)
{
    rdz_writer out = {0};
    char text[32];
    rdz_put_bytes(&out, recipe, recipe_size);
    for (const ridgez_image *page = image; page; page = page->next) {
        if (page != image || !recipe_size)
            rdz_put_bytes(&out, text, plain_header(page, text));
        put_rows(&out, page);
    }
    ridgez_status status = rdz_writer_finish(&out, file);
    if (status || file->size == file_size)
        return status;
    ridgez_buffer_free(file);
    return RIDGEZ_ERROR_DAMAGED;
}

static bool rebuilds(const uint8_t *file, size_t size, const ridgez_image *image, size_t header)
{
    ridgez_buffer rebuilt;
    bool same = !rdz_recipe_run(file, header, image, size, &rebuilt) &&
                memcmp(rebuilt.data, file, size) == 0;
    ridgez_buffer_free(&rebuilt);
    return same;
}

ridgez_status rdz_recipe_make(const uint8_t *file, size_t size, const ridgez_image *image,
                              ridgez_buffer *recipe)
{
    *recipe = (ridgez_buffer){0};
    for (const ridgez_image *page = image; page; page = page->next)
        if (page->kind == RIDGEZ_KIND_COLOUR)
            return RIDGEZ_ERROR_UNSUPPORTED;
    char text[32];
    uint64_t rest = rdz_recipe_plain_size(image) - plain_header(image, text);
    if (rebuilds(file, size, image, 0))
        return RIDGEZ_OK;
    if (rest >= size || !rebuilds(file, size, image, size - (size_t)rest))
        return RIDGEZ_ERROR_UNSUPPORTED;
    rdz_writer out = {0};
    rdz_put_bytes(&out, file, size - (size_t)rest);
    return rdz_writer_finish(&out, recipe);
}
