/* Makes and runs recipes. A file is its skeleton with pieces in between, so a recipe is the
 * deflated skeleton and an arithmetic code of where each piece lies and how it is rebuilt. */
#include "codec/recipe/recipe.h"

#include "codec/recipe/find.h"
#include "codec/recipe/skeleton.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/sys/array.h"

#include <stdio.h>

/* All three are part of the format. The samples allow for four channels, and for tiles that are
 * mostly padding. */
enum {
    MAX_FILE_SIZE = INT32_MAX,
    SAMPLES_PER_PIXEL = 8,
    SPARE_SAMPLES = 1 << 22
};

typedef struct {
    rdz_rebuild rebuild;
    z_stream skeleton;
    rdz_flag more, same_gap;
} recipe_job;

enum {
    MAX_PLAIN_HEADER = sizeof "P5\n65535 65535\n65535\n"
};

static size_t plain_header(const ridgez_image *page, char text[MAX_PLAIN_HEADER])
{
    bool grey = page->kind != RIDGEZ_KIND_BILEVEL;
    int size = sprintf(text, "P%c\n%hu %hu\n", grey ? '5' : '4', (uint16_t)ridgez_image_width(page),
                       (uint16_t)ridgez_image_height(page));
    if (grey)
        size += sprintf(text + size, "%hu\n", page->raster.maxval);
    return (size_t)size;
}

uint64_t rdz_recipe_plain_size(const ridgez_image *image)
{
    uint64_t size = 0;
    char text[MAX_PLAIN_HEADER];
    for (const ridgez_image *page = image; page; page = page->next)
        size +=
            plain_header(page, text) + (page->kind == RIDGEZ_KIND_BILEVEL
                                            ? rdz_bitmap_size(&page->bitmap)
                                            : rdz_page_pixels(page) << (page->raster.maxval > 255));
    return size;
}

static void write_plain(const ridgez_image *image, uint8_t *out)
{
    char text[MAX_PLAIN_HEADER];
    for (const ridgez_image *page = image; page; page = page->next) {
        size_t size = plain_header(page, text);
        out = (uint8_t *)memcpy(out, text, size) + size;
        if (page->kind == RIDGEZ_KIND_BILEVEL) {
            size = rdz_bitmap_size(&page->bitmap);
            out = (uint8_t *)memcpy(out, page->bitmap.bits, size) + size;
            continue;
        }
        const ridgez_raster raster = page->raster;
        for (size_t i = 0; i < (size_t)raster.width * raster.height; i++) {
            if (raster.maxval > 255)
                *out++ = (uint8_t)(raster.samples[i] >> 8);
            *out++ = (uint8_t)raster.samples[i];
        }
    }
}

static bool has_colour(const ridgez_image *page)
{
    while (page && page->kind != RIDGEZ_KIND_COLOUR)
        page = page->next;
    return page;
}

static ridgez_status list_pages(rdz_rebuild *rebuild, const ridgez_image *image)
{
    size_t capacity = 0;
    rebuild->samples_left = SPARE_SAMPLES;
    for (const ridgez_image *page = image; page; page = page->next) {
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
        if (!ARRAY_APPEND(rebuild->pages, rebuild->page_count, capacity, page))
            return RIDGEZ_ERROR_MEMORY;
        rebuild->samples_left += SAMPLES_PER_PIXEL * rdz_page_pixels(page);
    }
    return RIDGEZ_OK;
}

static ridgez_status decode_pieces(recipe_job *job, const ridgez_buffer *file)
{
    rdz_coder *coder = &job->rebuild.coder;
    size_t at = 0;
    while (rdz_code_flag(coder, &job->more, false)) {
        size_t size = rdz_correct(coder, &job->same_gap, 0, 0, 0);
        if (size >= file->size - at || rdz_coder_failed(coder))
            return RIDGEZ_ERROR_DAMAGED;
        ridgez_status status = rdz_skeleton_read(&job->skeleton, file->data + at, size, false);
        at += size;
        if (!status)
            status = rdz_piece_decode(&job->rebuild, file->data + at, file->size - at, &size);
        if (status)
            return status;
        at += size;
    }
    return rdz_coder_finish(coder)
               ? rdz_skeleton_read(&job->skeleton, file->data + at, file->size - at, true)
               : RIDGEZ_ERROR_DAMAGED;
}

static ridgez_status decode(rdz_reader recipe, const ridgez_image *image, const ridgez_buffer *file)
{
    uint64_t code_size = rdz_get_varint(&recipe);
    const uint8_t *code = rdz_get_bytes(&recipe, code_size);
    if (!code)
        return RIDGEZ_ERROR_DAMAGED;
    recipe_job job = {.rebuild.coder = rdz_decoder(code, (size_t)code_size)};
    ridgez_status status = list_pages(&job.rebuild, image);
    if (!status)
        status = rdz_skeleton_start_reading(&job.skeleton, image, recipe.data + recipe.position,
                                            recipe.size - recipe.position);
    if (!status)
        status = decode_pieces(&job, file);
    inflateEnd(&job.skeleton);
    rdz_rebuild_free(&job.rebuild);
    return status;
}

ridgez_status rdz_recipe_run(const uint8_t *recipe, size_t recipe_size, const ridgez_image *image,
                             uint64_t file_size, ridgez_buffer *file)
{
    *file = (ridgez_buffer){0};
    if (file_size > MAX_FILE_SIZE || recipe_size > MAX_FILE_SIZE || has_colour(image) ||
        (!recipe_size && file_size != rdz_recipe_plain_size(image)))
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_buffer made = {malloc((size_t)file_size + 1), (size_t)file_size};
    if (!made.data)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = RIDGEZ_OK;
    if (recipe_size)
        status = decode((rdz_reader){.data = recipe, .size = recipe_size}, image, &made);
    else
        write_plain(image, made.data);
    if (status)
        free(made.data);
    else
        *file = made;
    return status;
}

static ridgez_status encode_pieces(recipe_job *job, const rdz_finder *finder, rdz_writer *skeleton)
{
    rdz_coder *coder = &job->rebuild.coder;
    size_t at = 0;
    for (size_t i = 0; i < finder->count; i++) {
        const rdz_piece *piece = &finder->pieces[i];
        if (piece->offset < at)
            continue;
        rdz_code_flag(coder, &job->more, true);
        size_t size = rdz_correct(coder, &job->same_gap, (uint32_t)(piece->offset - at), 0, 0);
        rdz_skeleton_write(&job->skeleton, finder->file + at, size, false, skeleton);
        ridgez_status status = rdz_piece_encode(&job->rebuild, piece, finder->file, &size);
        if (status || coder->writer->size > finder->size)
            return status ? status : RIDGEZ_ERROR_UNSUPPORTED;
        at = piece->offset + size;
    }
    rdz_code_flag(coder, &job->more, false);
    rdz_skeleton_write(&job->skeleton, finder->file + at, finder->size - at, true, skeleton);
    return rdz_coder_finish(coder) && !skeleton->failed ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

static ridgez_status encode(const rdz_finder *finder, const ridgez_image *image, bool hopeful,
                            ridgez_buffer *recipe)
{
    rdz_writer code = {0}, skeleton = {0}, whole = {0};
    recipe_job job = {.rebuild = {.coder = rdz_encoder(&code), .hopeful = hopeful}};
    ridgez_status status = list_pages(&job.rebuild, image);
    if (!status)
        status = rdz_skeleton_start_writing(&job.skeleton, image);
    if (!status)
        status = encode_pieces(&job, finder, &skeleton);
    if (!status) {
        rdz_put_varint(&whole, code.size);
        rdz_put_bytes(&whole, code.data, code.size);
        rdz_put_bytes(&whole, skeleton.data, skeleton.size);
        status = rdz_writer_finish(&whole, recipe);
    }
    deflateEnd(&job.skeleton);
    rdz_rebuild_free(&job.rebuild);
    rdz_writer_free(&code);
    rdz_writer_free(&skeleton);
    return status;
}

static ridgez_status prove(const ridgez_buffer *recipe, const uint8_t *file, size_t size,
                           const ridgez_image *image)
{
    ridgez_buffer rebuilt;
    ridgez_status status = rdz_recipe_run(recipe->data, recipe->size, image, size, &rebuilt);
    if (!status && memcmp(rebuilt.data, file, size) != 0)
        status = RIDGEZ_ERROR_DAMAGED;
    ridgez_buffer_free(&rebuilt);
    return status;
}

static ridgez_status make(const rdz_finder *finder, const ridgez_image *image, bool hopeful,
                          ridgez_buffer *recipe)
{
    ridgez_status status = encode(finder, image, hopeful, recipe);
    if (!status)
        status = prove(recipe, finder->file, finder->size, image);
    if (status)
        ridgez_buffer_free(recipe);
    return status;
}

ridgez_status rdz_recipe_make(const uint8_t *file, size_t size, const ridgez_image *image,
                              ridgez_buffer *recipe)
{
    *recipe = (ridgez_buffer){0};
    if (size > MAX_FILE_SIZE || has_colour(image))
        return RIDGEZ_ERROR_UNSUPPORTED;
    ridgez_status status = prove(recipe, file, size, image);
    if (status != RIDGEZ_ERROR_DAMAGED)
        return status;
    rdz_finder finder;
    status = rdz_find_pieces(file, size, image, &finder);
    if (!status)
        status = finder.count ? make(&finder, image, true, recipe) : RIDGEZ_ERROR_UNSUPPORTED;
    if (status == RIDGEZ_ERROR_DAMAGED)
        status = make(&finder, image, false, recipe);
    free(finder.pieces);
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_ERROR_UNSUPPORTED : status;
}
