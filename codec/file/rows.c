/* Lays a page's pixels out in a file's rows.
 *
 * Which samples stand for a value is coded when the value first occurs, so palettes, polarity,
 * scaling and equal channels are all one case. Most such maps are straight lines, and two points
 * predict the rest. */
#include "codec/file/piece.h"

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
} row_job;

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

static void code_samples(const row_job *job, int32_t value, uint32_t column)
{
    rdz_row_model *model = job->model;
    size_t channels = job->layout->channels;
    uint32_t depth = job->layout->depth;
    bool first = model->first_value < 0;
    int32_t distance = first ? value : value - model->first_value;
    for (size_t c = 0; c < channels; c++) {
        int32_t origin = first ? 0 : model->samples[(size_t)model->first_value * channels + c];
        uint32_t predicted = (uint32_t)(origin + (int64_t)model->slopes[c] * distance);
        predicted &= (1U << depth) - 1;
        uint32_t sample =
            rdz_peek_bits(job->actual, job->size, (column * channels + c) * depth, depth);
        sample = rdz_correct(job->coder, &model->on_line, sample, predicted, depth);
        if (!first && sample != predicted)
            model->slopes[c] = ((int32_t)sample - origin) / distance;
        model->samples[(size_t)value * channels + c] = (uint16_t)sample;
    }
    if (first)
        model->first_value = value;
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

static void put_pixels(const row_job *job, const rdz_row_pass *pass, uint32_t y, uint32_t count)
{
    const rdz_piece_layout *layout = job->layout;
    const ridgez_image *page = job->region->page;
    const uint32_t depth = layout->depth, maxval = rdz_page_maxval(page);
    const size_t channels = layout->channels;

    /* The pixel's index in the page, and the step to the next. */
    const uint8_t *bits = page->kind == RIDGEZ_KIND_BILEVEL ? page->bitmap.bits : NULL;
    int64_t pitch = bits ? 8 * (int64_t)rdz_bitmap_stride(&page->bitmap) : page->raster.width;
    int64_t right = layout->mirrored ? -1 : 1, down = layout->upside_down ? -pitch : pitch;
    int64_t at = (layout->mirrored ? ridgez_image_width(page) - 1 : 0) +
                 (layout->upside_down ? ridgez_image_height(page) - 1 : 0) * pitch +
                 (layout->transposed ? pass->x * down + y * right : pass->x * right + y * down);
    const int64_t step = (layout->transposed ? down : right) * pass->x_step;

    const uint16_t *greys = page->raster.samples, *samples = job->model->samples;
    const uint8_t *known = job->model->known;
    uint8_t *out = job->row;
    uint32_t held = 0, held_bits = 0;
    for (uint32_t i = 0; i < count; i++, at += step) {
        uint32_t value = bits ? bits[at >> 3] >> (~at & 7) & 1U : greys[at];
        if (value > maxval)
            value = maxval;
        if (!known[value])
            code_samples(job, (int32_t)value, i);
        if (depth == 8 && channels == 1) {
            *out++ = (uint8_t)samples[value];
            continue;
        }
        for (size_t c = 0; c < channels; c++) {
            held = held << depth | samples[value * channels + c];
            for (held_bits += depth; held_bits >= 8;)
                *out++ = (uint8_t)(held >> (held_bits -= 8));
        }
    }
    if (held_bits)
        *out = (uint8_t)(held << (8 - held_bits));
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

static void code_pass(row_job *job, const rdz_row_pass *pass, uint8_t *scratch)
{
    const rdz_region *region = job->region;
    uint32_t inside =
        pass->x < region->width ? (region->width - pass->x - 1) / pass->x_step + 1 : 0;
    job->size = pass->stride - rdz_is_png_layout(job->layout);
    for (uint32_t i = 0, y = pass->y; i < pass->rows; i++, y += pass->y_step) {
        uint8_t *row = pass->first_row + i * pass->stride;
        job->actual = row;
        job->row = scratch ? scratch : row;
        uint32_t count = y >= region->height ? 0 : inside < pass->columns ? inside : pass->columns;
        size_t bits = (size_t)count * job->layout->channels * job->layout->depth;
        if (count && !copy_bits(job, pass, y, count))
            put_pixels(job, pass, y, count);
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
