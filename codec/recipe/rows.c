/* Lays a page's pixels out in a file's rows.
 *
 * Which samples stand for a value is coded when the value first occurs, so palettes, polarity,
 * scaling and equal channels are all one case. Most such maps are straight lines, and two points
 * predict the rest.
 *
 * On a page with alpha, a value stands for a level and a transparency together. That covers a
 * palette with transparent entries, and a colour that lies under the transparent pixels. A channel
 * that is the alpha itself needs no table. */
#include "codec/recipe/piece.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>

typedef struct {
    rdz_coder *coder;
    rdz_row_model *model;
    const rdz_piece_layout *layout;
    const rdz_region *region;
    const uint8_t *actual; /* the row in the file; for a decoder, `row` itself */
    uint8_t *row;
    size_t size;
    uint32_t alpha_channel; /* the one that holds the page's alpha, or NO_CHANNEL */
} row_job;

enum {
    NO_CHANNEL = RDZ_MAX_CHANNELS,
    CHANNEL_BITS = 3
};

/* The index in the page of a row's first pixel, and the step to the next. */
typedef struct {
    int64_t at, step;
} pixel_walk;

ridgez_status rdz_row_model_start(rdz_row_model *model, const ridgez_image *page,
                                  const rdz_piece_layout *layout)
{
    size_t values = (size_t)rdz_page_maxval(page) + 1;
    rdz_row_model_free(model);
    model->known = calloc(values, 1);
    model->samples = malloc(values * layout->channels * sizeof *model->samples);
    model->first_value = -1;
    for (size_t c = 0; c < RDZ_MAX_CHANNELS; c++)
        model->slopes[c] = 1;
    return model->known && model->samples ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

void rdz_row_model_free(rdz_row_model *model)
{
    free(model->known);
    free(model->samples);
    free(model->last_tile);
    model->known = model->last_tile = NULL;
    model->samples = NULL;
}

static uint32_t actual_sample(const row_job *job, uint32_t column, size_t channel)
{
    const rdz_piece_layout *layout = job->layout;
    size_t index = (size_t)column * layout->channels + channel;
    return rdz_peek_bits(job->actual, job->size, index * layout->depth, layout->depth);
}

/* Enters a value in the table. `level` is the pixel's grey sample, or its bit. What lies under a
 * `hidden` pixel, which is fully transparent, says nothing about the line of the others. */
static void code_samples(const row_job *job, uint32_t value, int32_t level, bool hidden,
                         uint32_t column)
{
    rdz_row_model *model = job->model;
    size_t channels = job->layout->channels;
    uint32_t depth = job->layout->depth;
    bool has_line = model->first_value >= 0 && !hidden;
    int32_t distance = has_line ? level - model->first_level : 0;
    for (size_t c = 0; c < channels; c++) {
        uint16_t *entry = &model->samples[value * channels + c];
        *entry = 0;
        if (c == job->alpha_channel)
            continue;
        int32_t origin =
            has_line ? model->samples[(size_t)model->first_value * channels + c] : level;
        uint32_t predicted = (uint32_t)(origin + (int64_t)model->slopes[c] * distance);
        predicted &= (1U << depth) - 1;
        uint32_t actual = actual_sample(job, column, c);
        *entry = (uint16_t)rdz_correct(job->coder, &model->on_line, actual, predicted, depth);
        if (distance && *entry != predicted)
            model->slopes[c] = (*entry - origin) / distance;
    }
    if (model->first_value < 0 && !hidden) {
        model->first_value = (int32_t)value;
        model->first_level = level;
    }
    model->known[value] = true;
}

/* The common cases, eight pixels at a time: a bitmap's row with a bit or a byte for each. */
static bool copy_bits(const row_job *job, const rdz_row_pass *pass, uint32_t y, uint32_t count)
{
    const rdz_piece_layout *layout = job->layout;
    const rdz_row_model *model = job->model;
    const ridgez_image *page = job->region->page;
    if (page->kind != RIDGEZ_KIND_BILEVEL || layout->channels != 1 ||
        (layout->depth != 1 && layout->depth != 8) || layout->transposed || layout->mirrored ||
        pass->x % 8 || pass->x_step != 1)
        return false;
    const uint8_t *bits =
        rdz_bitmap_row(&page->bitmap, layout->upside_down ? page->bitmap.height - 1 - y : y) +
        pass->x / 8;
    size_t size = (count + 7) / 8;
    uint8_t any_ink = 0, tail = (uint8_t)(0xffU << (-count & 7));
    for (size_t i = 0; !model->known[1] && i < size; i++)
        any_ink |= bits[i];
    if (!model->known[0] || any_ink)
        return false;
    uint8_t paper = (uint8_t)model->samples[0], *row = job->row;
    uint8_t flip = model->known[1] ? paper ^ (uint8_t)model->samples[1] : 0;
    if (layout->depth == 8) {
        for (size_t i = 0; i < count; i += 8) {
            /* Each byte keeps one of the eight bits, which a carry then moves to its top. */
            uint64_t ink = bits[i / 8] * RDZ_EACH_BYTE & UINT64_C(0x8040201008040201);
            ink = (ink + 0x7f * RDZ_EACH_BYTE) >> 7 & RDZ_EACH_BYTE;
            uint64_t bytes = rdz_big_endian(paper * RDZ_EACH_BYTE ^ ink * flip);
            memcpy(row + i, &bytes, count - i < sizeof bytes ? count - i : sizeof bytes);
        }
        return true;
    }
    for (size_t i = 0; i < size; i++)
        row[i] = (uint8_t)(-paper ^ (bits[i] & -flip));
    row[size - 1] &= tail;
    return true;
}

static pixel_walk start_walk(const row_job *job, const rdz_row_pass *pass, uint32_t y)
{
    const rdz_piece_layout *layout = job->layout;
    const ridgez_image *page = job->region->page;
    int64_t pitch = page->kind == RIDGEZ_KIND_BILEVEL
                        ? 8 * (int64_t)rdz_bitmap_stride(&page->bitmap)
                        : page->raster.width;
    int64_t right = layout->mirrored ? -1 : 1, down = layout->upside_down ? -pitch : pitch;
    int64_t at = (layout->mirrored ? ridgez_image_width(page) - 1 : 0) +
                 (layout->upside_down ? ridgez_image_height(page) - 1 : 0) * pitch +
                 (layout->transposed ? pass->x * down + y * right : pass->x * right + y * down);
    return (pixel_walk){at, (layout->transposed ? down : right) * pass->x_step};
}

/* How many columns of a pass's row lie within the page. */
static uint32_t columns_inside(const rdz_region *region, const rdz_row_pass *pass, uint32_t y)
{
    if (y >= region->height || pass->x >= region->width)
        return 0;
    uint32_t inside = (region->width - pass->x - 1) / pass->x_step + 1;
    return inside < pass->columns ? inside : pass->columns;
}

/* Packs samples into a row, high bit first. */
typedef struct {
    uint8_t *out;
    uint32_t held, held_bits;
} sample_packer;

static inline void pack_sample(sample_packer *packer, uint32_t sample, uint32_t depth)
{
    packer->held = packer->held << depth | sample;
    for (packer->held_bits += depth; packer->held_bits >= 8;) {
        packer->held_bits -= 8;
        *packer->out++ = (uint8_t)(packer->held >> packer->held_bits);
    }
}

static inline void finish_packing(const sample_packer *packer)
{
    if (packer->held_bits)
        *packer->out = (uint8_t)(packer->held << (8 - packer->held_bits));
}

static void put_pixels(const row_job *job, pixel_walk walk, uint32_t count)
{
    const ridgez_image *page = job->region->page;
    const uint32_t depth = job->layout->depth, maxval = rdz_page_maxval(page);
    const size_t channels = job->layout->channels;
    const uint8_t *bits = page->kind == RIDGEZ_KIND_BILEVEL ? page->bitmap.bits : NULL;
    const uint16_t *greys = page->raster.samples, *samples = job->model->samples;
    const uint8_t *known = job->model->known;
    sample_packer packer = {.out = job->row};
    for (uint32_t i = 0; i < count; i++, walk.at += walk.step) {
        uint32_t value = bits ? bits[walk.at >> 3] >> (~walk.at & 7) & 1U : greys[walk.at];
        if (value > maxval)
            value = maxval;
        if (!known[value])
            code_samples(job, value, (int32_t)value, false, i);
        if (depth == 8 && channels == 1) {
            *packer.out++ = (uint8_t)samples[value];
            continue;
        }
        for (size_t c = 0; c < channels; c++)
            pack_sample(&packer, samples[value * channels + c], depth);
    }
    finish_packing(&packer);
}

static void put_pixels_with_alpha(const row_job *job, pixel_walk walk, uint32_t count)
{
    const ridgez_image *page = job->region->page;
    const uint32_t depth = job->layout->depth, maxval = page->raster.maxval;
    const size_t channels = job->layout->channels;
    const bool every_degree = rdz_transparencies(page) > maxval;
    const bool only_alpha = channels == 1 && job->alpha_channel == 0;
    sample_packer packer = {.out = job->row};
    for (uint32_t i = 0; i < count; i++, walk.at += walk.step) {
        uint32_t level = page->raster.samples[walk.at], alpha = page->appearance.alpha[walk.at];
        uint32_t transparency = every_degree ? maxval - alpha : alpha == 0;
        uint32_t value = level + (maxval + 1) * transparency;
        if (!only_alpha && !job->model->known[value])
            code_samples(job, value, (int32_t)level, alpha == 0, i);
        for (size_t c = 0; c < channels; c++)
            if (c == job->alpha_channel)
                pack_sample(&packer, alpha & ((1U << depth) - 1), depth);
            else
                pack_sample(&packer, job->model->samples[value * channels + c], depth);
    }
    finish_packing(&packer);
}

/* `stale` is the same row of the last tile, if there is one. */
static void code_padding(const row_job *job, size_t pixel_bits, const uint8_t *stale)
{
    for (size_t i = pixel_bits / 8; i < job->size; i++) {
        bool whole = 8 * i >= pixel_bits;
        uint8_t mask = whole ? 0xff : (uint8_t)(0xff >> pixel_bits % 8);
        uint8_t actual = job->actual[i] & mask, old = stale ? stale[i] & mask : 0;
        rdz_padding_model *source = &job->model->padding[whole];
        if (!rdz_code_flag(job->coder, &source->as_predicted,
                           actual == (source->stale ? old : source->byte & mask))) {
            source->stale = rdz_code_bits(job->coder, stale && actual == old, 1);
            if (!source->stale)
                source->byte = (uint8_t)rdz_code_bits(job->coder, actual, 8);
        }
        job->row[i] =
            (uint8_t)((job->row[i] & ~mask) | (source->stale ? old : source->byte & mask));
    }
}

/* Mends what is no function of the pixels, such as a fourth channel that the page leaves out. */
static void code_exceptions(const row_job *job, size_t size)
{
    rdz_row_model *model = job->model;
    if (rdz_code_flag(job->coder, &model->row_exact, memcmp(job->row, job->actual, size) == 0))
        return;
    for (size_t i = 0; i < size; i++)
        job->row[i] =
            (uint8_t)rdz_correct(job->coder, &model->byte_exact[i % job->layout->channels],
                                 job->actual[i], job->row[i], 8);
}

/* For an encoder: whether a channel of the file's rows equals the page's alpha throughout. */
static bool holds_alpha(row_job *job, const rdz_row_pass *pass, uint32_t channel)
{
    const uint16_t *alpha = job->region->page->appearance.alpha;
    job->size = pass->stride - rdz_is_png_layout(job->layout);
    for (uint32_t i = 0, y = pass->y; i < pass->rows; i++, y += pass->y_step) {
        job->actual = pass->first_row + i * pass->stride;
        pixel_walk walk = start_walk(job, pass, y);
        uint32_t count = columns_inside(job->region, pass, y);
        for (uint32_t column = 0; column < count; column++, walk.at += walk.step)
            if (actual_sample(job, column, channel) != alpha[walk.at])
                return false;
    }
    return true;
}

/* The last channel that holds the alpha, since that is where most files have it. */
static uint32_t find_alpha_channel(row_job *job)
{
    const rdz_region *region = job->region;
    for (uint32_t channel = job->layout->channels; channel-- > 0;) {
        unsigned pass = 0;
        while (pass < region->pass_count && holds_alpha(job, &region->passes[pass], channel))
            pass++;
        if (pass == region->pass_count)
            return channel;
    }
    return NO_CHANNEL;
}

/* Each piece says which it is, because the planes of a TIFF share one layout. */
static bool code_alpha_channel(row_job *job)
{
    job->alpha_channel = NO_CHANNEL;
    if (!job->region->page->appearance.alpha)
        return true;
    uint32_t found = job->coder->writer ? find_alpha_channel(job) : 0;
    job->alpha_channel = rdz_code_bits(job->coder, found, CHANNEL_BITS);
    return job->alpha_channel < job->layout->channels || job->alpha_channel == NO_CHANNEL;
}

static void code_pass(row_job *job, const rdz_row_pass *pass, uint8_t *scratch)
{
    const rdz_region *region = job->region;
    job->size = pass->stride - rdz_is_png_layout(job->layout);
    for (uint32_t i = 0, y = pass->y; i < pass->rows; i++, y += pass->y_step) {
        uint8_t *row = pass->first_row + i * pass->stride;
        job->actual = row;
        job->row = scratch ? scratch : row;
        uint32_t count = columns_inside(region, pass, y);
        size_t bits = (size_t)count * job->layout->channels * job->layout->depth;
        if (region->page->appearance.alpha)
            put_pixels_with_alpha(job, start_walk(job, pass, y), count);
        else if (count && !copy_bits(job, pass, y, count))
            put_pixels(job, start_walk(job, pass, y), count);
        const uint8_t *last_tile = job->model->last_tile;
        code_padding(job, bits, last_tile ? last_tile + (row - region->rows.data) : NULL);
        code_exceptions(job, (bits + 7) / 8);
    }
}

ridgez_status rdz_code_rows(rdz_rebuild *rebuild, const rdz_region *region)
{
    rdz_row_model *model = &rebuild->row_model;
    const rdz_rows *rows = &region->rows;
    row_job job = {
        .coder = &rebuild->coder, .model = model, .layout = &rebuild->layout, .region = region};
    if (!code_alpha_channel(&job))
        return RIDGEZ_ERROR_DAMAGED;
    uint8_t *scratch = NULL;
    if (rebuild->coder.writer) {
        scratch = calloc(1, rows->row_bits / 8 + 4);
        if (!scratch)
            return RIDGEZ_ERROR_MEMORY;
    }
    for (unsigned i = 0; i < region->pass_count; i++)
        code_pass(&job, &region->passes[i], scratch);
    free(scratch);
    if (!rebuild->layout.tile_width)
        return RIDGEZ_OK;
    if (!model->last_tile)
        model->last_tile = malloc(rows->size);
    if (!model->last_tile)
        return RIDGEZ_ERROR_MEMORY;
    memcpy(model->last_tile, rows->data, rows->size);
    return RIDGEZ_OK;
}
