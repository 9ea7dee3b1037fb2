/* Makes and runs recipes. Any recipe but the empty one is:
 *
 *     the size of the code, as a varint
 *     an arithmetic code, which gives for each piece the gap before it, and then how to rebuild it
 *     the skeleton, deflated: the bytes of all those gaps, and of the rest after the last piece */
#include "codec/recipe/recipe.h"

#include "codec/recipe/find.h"
#include "codec/recipe/piece.h"
#include "codec/recipe/skeleton.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FILE_SIZE = INT32_MAX, /* the format fixes it */
    MAX_PLAIN_HEADER = sizeof "P5\n65535 65535\n65535\n"
};

typedef struct {
    rdz_coder coder;
    rdz_piece_coder pieces;
    z_stream skeleton;
    rdz_flag piece_follows, no_gap;
} recipe_job;

/* The empty recipe */

static size_t plain_header(const ridgez_image *page, char text[MAX_PLAIN_HEADER])
{
    uint16_t width = (uint16_t)ridgez_image_width(page);
    uint16_t height = (uint16_t)ridgez_image_height(page);
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return (size_t)sprintf(text, "P4\n%hu %hu\n", width, height);
    return (size_t)sprintf(text, "P5\n%hu %hu\n%hu\n", width, height, page->raster.maxval);
}

static bool has_wide_samples(const ridgez_raster *raster)
{
    return raster->maxval > UINT8_MAX;
}

static uint64_t plain_pixels_size(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_size(&page->bitmap);
    return rdz_page_pixels(page) * (has_wide_samples(&page->raster) ? 2 : 1);
}

uint64_t rdz_recipe_plain_size(const ridgez_image *image)
{
    uint64_t size = 0;
    char header[MAX_PLAIN_HEADER];
    for (const ridgez_image *page = image; page; page = page->next)
        size += plain_header(page, header) + plain_pixels_size(page);
    return size;
}

static void write_plain_greys(ridgez_raster raster, uint8_t *out)
{
    for (size_t i = 0; i < rdz_raster_pixels(&raster); i++) {
        if (has_wide_samples(&raster))
            *out++ = (uint8_t)(raster.samples[i] >> 8);
        *out++ = (uint8_t)raster.samples[i];
    }
}

static void write_plain(const ridgez_image *image, uint8_t *out)
{
    char header[MAX_PLAIN_HEADER];
    for (const ridgez_image *page = image; page; page = page->next) {
        size_t header_size = plain_header(page, header);
        memcpy(out, header, header_size);
        out += header_size;
        if (page->kind == RIDGEZ_KIND_BILEVEL)
            memcpy(out, page->bitmap.bits, rdz_bitmap_size(&page->bitmap));
        else
            write_plain_greys(page->raster, out);
        out += plain_pixels_size(page);
    }
}

/* Running a recipe */

/* A recipe is defined only for bi-level and grey pages. */
static bool has_colour(const ridgez_image *image)
{
    for (const ridgez_image *page = image; page; page = page->next)
        if (page->kind == RIDGEZ_KIND_COLOUR)
            return true;
    return false;
}

static ridgez_status decode_pieces(recipe_job *job, const ridgez_buffer *file)
{
    rdz_coder *coder = &job->coder;
    size_t at = 0;
    while (rdz_code_flag(coder, &job->piece_follows, false)) {
        size_t gap = rdz_correct_number(coder, &job->no_gap, 0, 0);
        if (gap >= file->size - at || rdz_coder_failed(coder))
            return RIDGEZ_ERROR_DAMAGED;
        ridgez_status status = rdz_skeleton_read(&job->skeleton, file->data + at, gap, false);
        if (status)
            return status;
        at += gap;
        size_t piece_size;
        status = rdz_piece_decode(&job->pieces, file->data + at, file->size - at, &piece_size);
        if (status)
            return status;
        at += piece_size;
    }
    if (!rdz_coder_finish(coder))
        return RIDGEZ_ERROR_DAMAGED;
    return rdz_skeleton_read(&job->skeleton, file->data + at, file->size - at, true);
}

static ridgez_status decode(const uint8_t *recipe, size_t size, const ridgez_image *image,
                            const ridgez_buffer *file)
{
    rdz_reader in = {.data = recipe, .size = size};
    uint64_t code_size = rdz_get_varint(&in);
    const uint8_t *code = rdz_get_bytes(&in, code_size);
    if (!code)
        return RIDGEZ_ERROR_DAMAGED;
    recipe_job job = {.coder = rdz_decoder(code, (size_t)code_size)};
    ridgez_status status = rdz_piece_coder_start(&job.pieces, &job.coder, image);
    if (!status)
        status = rdz_skeleton_start_reading(&job.skeleton, image, recipe + in.position,
                                            size - in.position);
    if (!status)
        status = decode_pieces(&job, file);
    inflateEnd(&job.skeleton);
    rdz_piece_coder_free(&job.pieces);
    return status;
}

ridgez_status rdz_recipe_run(const uint8_t *recipe, size_t recipe_size, const ridgez_image *image,
                             uint64_t file_size, ridgez_buffer *file)
{
    *file = (ridgez_buffer){0};
    if (file_size > MAX_FILE_SIZE || recipe_size > MAX_FILE_SIZE || has_colour(image))
        return RIDGEZ_ERROR_DAMAGED;
    if (!recipe_size && file_size != rdz_recipe_plain_size(image))
        return RIDGEZ_ERROR_DAMAGED;
    file->data = malloc((size_t)file_size + 1);
    if (!file->data)
        return RIDGEZ_ERROR_MEMORY;
    file->size = (size_t)file_size;
    if (!recipe_size) {
        write_plain(image, file->data);
        return RIDGEZ_OK;
    }
    ridgez_status status = decode(recipe, recipe_size, image, file);
    if (status)
        ridgez_buffer_free(file);
    return status;
}

/* Making a recipe */

static ridgez_status encode_pieces(recipe_job *job, const rdz_finder *found, rdz_writer *skeleton)
{
    rdz_coder *coder = &job->coder;
    size_t at = 0;
    for (size_t i = 0; i < found->count; i++) {
        const rdz_piece *piece = &found->pieces[i];
        if (piece->offset < at) /* it overlaps the previous piece */
            continue;
        size_t gap = piece->offset - at;
        rdz_code_flag(coder, &job->piece_follows, true);
        rdz_correct_number(coder, &job->no_gap, (uint32_t)gap, 0);
        rdz_skeleton_write(&job->skeleton, found->file + at, gap, false, skeleton);
        size_t piece_size;
        ridgez_status status = rdz_piece_encode(&job->pieces, piece, found->file, &piece_size);
        if (status)
            return status;
        if (coder->writer->size > found->size) /* storing the file would be cheaper */
            return RIDGEZ_ERROR_UNSUPPORTED;
        at = piece->offset + piece_size;
    }
    rdz_code_flag(coder, &job->piece_follows, false);
    rdz_skeleton_write(&job->skeleton, found->file + at, found->size - at, true, skeleton);
    if (!rdz_coder_finish(coder) || skeleton->failed)
        return RIDGEZ_ERROR_MEMORY;
    return RIDGEZ_OK;
}

static ridgez_status encode(const rdz_finder *found, const ridgez_image *image,
                            bool trusts_predictions, ridgez_buffer *recipe)
{
    rdz_writer code = {0};
    rdz_writer skeleton = {0};
    recipe_job job = {.coder = rdz_encoder(&code)};
    ridgez_status status = rdz_piece_coder_start(&job.pieces, &job.coder, image);
    job.pieces.trusts_predictions = trusts_predictions;
    if (!status)
        status = rdz_skeleton_start_writing(&job.skeleton, image);
    if (!status)
        status = encode_pieces(&job, found, &skeleton);
    if (!status) {
        rdz_writer whole = {0};
        rdz_put_varint(&whole, code.size);
        rdz_put_bytes(&whole, code.data, code.size);
        rdz_put_bytes(&whole, skeleton.data, skeleton.size);
        status = rdz_writer_finish(&whole, recipe);
    }
    deflateEnd(&job.skeleton);
    rdz_piece_coder_free(&job.pieces);
    rdz_writer_free(&code);
    rdz_writer_free(&skeleton);
    return status;
}

/* Tells whether a recipe gives exactly the file. It fails only for want of memory. */
static ridgez_status prove(const ridgez_buffer *recipe, const uint8_t *file, size_t size,
                           const ridgez_image *image, bool *exact)
{
    ridgez_buffer rebuilt;
    ridgez_status status = rdz_recipe_run(recipe->data, recipe->size, image, size, &rebuilt);
    *exact = !status && memcmp(rebuilt.data, file, size) == 0;
    ridgez_buffer_free(&rebuilt);
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

/* Makes a recipe from the pieces, and keeps it only if it is exact. */
static ridgez_status attempt(const rdz_finder *found, const ridgez_image *image,
                             bool trusts_predictions, ridgez_buffer *recipe, bool *exact)
{
    *exact = false;
    ridgez_status status = encode(found, image, trusts_predictions, recipe);
    if (!status)
        status = prove(recipe, found->file, found->size, image, exact);
    if (!*exact)
        ridgez_buffer_free(recipe);
    /* A piece that does not unpack is the finder's mistake, and not damage to the caller's file. */
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

ridgez_status rdz_recipe_make(const uint8_t *file, size_t size, const rdz_cuts *cuts,
                              const ridgez_image *image, ridgez_buffer *recipe)
{
    *recipe = (ridgez_buffer){0};
    if (size > MAX_FILE_SIZE || has_colour(image))
        return RIDGEZ_ERROR_UNSUPPORTED;
    bool exact;
    ridgez_status status = prove(recipe, file, size, image, &exact); /* the empty recipe */
    if (status || exact)
        return status;

    rdz_finder found;
    ridgez_buffer rest = {0};
    status = rdz_find_pieces(file, size, image, &found);
    if (!status && cuts && cuts->count)
        status = rdz_move_pieces_to_rest(&found, cuts, &rest);
    /* The first attempt is quicker, since it leaves some predictions for the proof to check. */
    if (!status && found.count)
        status = attempt(&found, image, true, recipe, &exact);
    if (!status && found.count && !exact)
        status = attempt(&found, image, false, recipe, &exact);
    free(found.pieces);
    ridgez_buffer_free(&rest);
    if (!status && !exact)
        return RIDGEZ_ERROR_UNSUPPORTED;
    return status;
}
