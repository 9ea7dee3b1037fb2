/* The first stage of a piece: lays a page's pixels out in rows, as the file has them.
 *
 * A table gives the file's samples for each value of a pixel, so palettes, polarity, scaling and
 * equal channels are all one case. An entry is coded when its value first occurs. Most tables are
 * straight lines, so two entries predict the rest.
 *
 * On a page with alpha, a value stands for a grey and a transparency together. That covers a
 * palette with transparent entries, and a colour that lies under the transparent pixels. A channel
 * that is the alpha itself needs no table.
 *
 * Each row is made in three steps: its pixels, its padding, and corrections to any bytes that are
 * still wrong. */
#include "codec/recipe/stages.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>

/* The format fixes both. */
enum {
    NO_CHANNEL = RDZ_MAX_CHANNELS,
    CHANNEL_BITS = 3
};

typedef struct {
    rdz_coder *coder;
    rdz_row_model *model;
    const rdz_region *region;
    const rdz_piece_layout *layout;
    const ridgez_image *page;
    uint32_t alpha_channel; /* the one that holds the page's alpha, or NO_CHANNEL */

    /* The current row. */
    const rdz_row_pass *pass;
    uint32_t y;            /* in the file's orientation */
    uint32_t columns;      /* those that lie within the page; the rest are padding */
    const uint8_t *actual; /* the row in the file; for a decoder, the same as `row` */
    uint8_t *row;          /* the row that is being made */
} row_job;

/* Above 8 bits a value tells only full transparency from any other, which keeps the table small. */
static bool has_every_transparency(const ridgez_image *page)
{
    return page->raster.maxval <= UINT8_MAX;
}

uint32_t rdz_count_values(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return 2;
    uint32_t greys = page->raster.maxval + 1U;
    if (!page->appearance.alpha)
        return greys;
    return has_every_transparency(page) ? greys * greys : greys * 2;
}

ridgez_status rdz_row_model_start(rdz_row_model *model, const ridgez_image *page,
                                  const rdz_piece_layout *layout)
{
    size_t values = rdz_count_values(page);
    rdz_row_model_free(model);
    model->known = calloc(values, 1);
    model->samples = malloc(values * layout->channels * sizeof *model->samples);
    model->has_anchor = false;
    for (size_t channel = 0; channel < RDZ_MAX_CHANNELS; channel++)
        model->slopes[channel] = 1;
    return model->known && model->samples ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

void rdz_row_model_free(rdz_row_model *model)
{
    free(model->known);
    free(model->samples);
    free(model->last_tile);
    model->known = NULL;
    model->samples = NULL;
    model->last_tile = NULL;
}

static void select_row(row_job *job, const rdz_row_pass *pass, uint32_t index)
{
    const rdz_region *region = job->region;
    job->pass = pass;
    job->y = pass->y + index * pass->y_step;
    job->actual = rdz_pass_row(pass, index);
    job->columns = 0;
    if (job->y < region->page_height && pass->x < region->page_width) {
        uint32_t to_edge = (region->page_width - pass->x - 1) / pass->x_step + 1;
        job->columns = to_edge < pass->columns ? to_edge : pass->columns;
    }
}

static uint32_t actual_sample(const row_job *job, uint32_t column, size_t channel)
{
    const rdz_piece_layout *layout = job->layout;
    size_t index = (size_t)column * layout->channels + channel;
    return rdz_peek_bits(job->actual, job->pass->row_size, index * layout->depth, layout->depth);
}

/* Enters the value of the pixel in a column in the table. A hidden pixel is fully transparent. Its
 * colour is arbitrary, so it is kept apart from the line that predicts the others. */
static void code_entry(const row_job *job, uint32_t value, int32_t grey, bool hidden,
                       uint32_t column)
{
    rdz_row_model *model = job->model;
    const size_t channels = job->layout->channels;
    const uint32_t depth = job->layout->depth;
    const bool use_line = model->has_anchor && !hidden;
    const int32_t distance = use_line ? grey - model->anchor_grey : 0;
    uint16_t *entry = &model->samples[value * channels];
    for (size_t channel = 0; channel < channels; channel++) {
        if (channel == job->alpha_channel) {
            entry[channel] = 0;
            continue;
        }
        int32_t origin = use_line ? model->samples[model->anchor_value * channels + channel] : grey;
        int64_t on_line = origin + (int64_t)model->slopes[channel] * distance;
        uint32_t predicted = (uint32_t)on_line & ((1U << depth) - 1);
        uint32_t actual = actual_sample(job, column, channel);
        uint32_t sample = rdz_correct(job->coder, &model->on_line, actual, predicted, depth);
        entry[channel] = (uint16_t)sample;
        if (distance && sample != predicted)
            model->slopes[channel] = ((int32_t)sample - origin) / distance;
    }
    if (!model->has_anchor && !hidden) {
        model->has_anchor = true;
        model->anchor_value = value;
        model->anchor_grey = grey;
    }
    model->known[value] = true;
}

/* Where a row's pixels are in the page: the index of the first, and the step to each next one. In a
 * bitmap, an index counts bits. */
typedef struct {
    int64_t at, step;
} pixel_walk;

static pixel_walk start_walk(const row_job *job)
{
    const rdz_piece_layout *layout = job->layout;
    const ridgez_image *page = job->page;
    int64_t pitch = page->raster.width;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        pitch = 8 * (int64_t)rdz_bitmap_stride(&page->bitmap);

    int64_t corner = 0; /* of the page, at which the file starts */
    int64_t across = 1;
    int64_t down = pitch;
    if (layout->mirrored) {
        corner += ridgez_image_width(page) - 1;
        across = -1;
    }
    if (layout->upside_down) {
        corner += (ridgez_image_height(page) - 1) * pitch;
        down = -pitch;
    }
    int64_t per_column = layout->transposed ? down : across;
    int64_t per_row = layout->transposed ? across : down;
    return (pixel_walk){.at = corner + job->pass->x * per_column + job->y * per_row,
                        .step = job->pass->x_step * per_column};
}

/* Writes samples into a row, high bit first. */
typedef struct {
    uint8_t *out;
    uint32_t bits, bit_count; /* those that do not yet fill a byte */
} sample_writer;

static inline void put_sample(sample_writer *writer, uint32_t sample, uint32_t depth)
{
    writer->bits = writer->bits << depth | sample;
    writer->bit_count += depth;
    while (writer->bit_count >= 8) {
        writer->bit_count -= 8;
        *writer->out++ = (uint8_t)(writer->bits >> writer->bit_count);
    }
}

static inline void flush_samples(const sample_writer *writer)
{
    if (writer->bit_count)
        *writer->out = (uint8_t)(writer->bits << (8 - writer->bit_count));
}

static void put_pixels(const row_job *job)
{
    const ridgez_image *page = job->page;
    const uint32_t depth = job->layout->depth;
    const size_t channels = job->layout->channels;
    const uint32_t columns = job->columns;
    const uint32_t max_value = rdz_count_values(page) - 1;
    const uint8_t *bits = page->kind == RIDGEZ_KIND_BILEVEL ? page->bitmap.bits : NULL;
    const uint16_t *greys = page->raster.samples;
    const uint16_t *samples = job->model->samples;
    const uint8_t *known = job->model->known;
    sample_writer writer = {.out = job->row};
    pixel_walk walk = start_walk(job);
    for (uint32_t column = 0; column < columns; column++, walk.at += walk.step) {
        uint32_t value = bits ? bits[walk.at >> 3] >> (7 - (walk.at & 7)) & 1U : greys[walk.at];
        if (value > max_value)
            value = max_value;
        if (!known[value])
            code_entry(job, value, (int32_t)value, false, column);
        if (depth == 8 && channels == 1) { /* the usual case, for speed */
            *writer.out++ = (uint8_t)samples[value];
            continue;
        }
        for (size_t channel = 0; channel < channels; channel++)
            put_sample(&writer, samples[value * channels + channel], depth);
    }
    flush_samples(&writer);
}

static void put_pixels_with_alpha(const row_job *job)
{
    const ridgez_image *page = job->page;
    const uint32_t depth = job->layout->depth;
    const size_t channels = job->layout->channels;
    const uint32_t maxval = page->raster.maxval;
    const bool every_transparency = has_every_transparency(page);
    const bool only_alpha = channels == 1 && job->alpha_channel == 0;
    sample_writer writer = {.out = job->row};
    pixel_walk walk = start_walk(job);
    for (uint32_t column = 0; column < job->columns; column++, walk.at += walk.step) {
        uint32_t grey = page->raster.samples[walk.at];
        uint32_t alpha = page->appearance.alpha[walk.at];
        bool hidden = alpha == 0;
        uint32_t transparency = every_transparency ? maxval - alpha : hidden;
        uint32_t value = grey + (maxval + 1) * transparency;
        if (!only_alpha && !job->model->known[value])
            code_entry(job, value, (int32_t)grey, hidden, column);
        for (size_t channel = 0; channel < channels; channel++) {
            if (channel == job->alpha_channel)
                put_sample(&writer, alpha & ((1U << depth) - 1), depth);
            else
                put_sample(&writer, job->model->samples[value * channels + channel], depth);
        }
    }
    flush_samples(&writer);
}

/* Gives a byte of 0 or 1 for each of eight bits, with the highest bit in the highest byte. */
static uint64_t spread_bits(uint8_t bits)
{
    /* Each byte keeps its own bit. Adding 0x7f then carries that bit to the top of the byte. */
    uint64_t kept = bits * RDZ_EACH_BYTE & UINT64_C(0x8040201008040201);
    return (kept + 0x7f * RDZ_EACH_BYTE) >> 7 & RDZ_EACH_BYTE;
}

static bool has_ink(const uint8_t *bits, size_t size)
{
    uint8_t any = 0;
    for (size_t i = 0; i < size; i++)
        any |= bits[i];
    return any;
}

/* Does what put_pixels would, eight pixels at a time, for the common files that give each pixel of
 * a bitmap a bit or a byte. Returns false, having done nothing, for any other row, and for a row
 * that may need a new entry in the table. */
static bool put_bitmap_quickly(const row_job *job)
{
    const rdz_piece_layout *layout = job->layout;
    const rdz_row_model *model = job->model;
    const ridgez_bitmap *bitmap = &job->page->bitmap;
    if (job->page->kind != RIDGEZ_KIND_BILEVEL || layout->channels != 1)
        return false;
    if (layout->depth != 1 && layout->depth != 8)
        return false;
    if (layout->transposed || layout->mirrored || job->pass->x % 8 || job->pass->x_step != 1)
        return false;
    uint32_t y = layout->upside_down ? bitmap->height - 1 - job->y : job->y;
    const uint8_t *bits = rdz_bitmap_row(bitmap, y) + job->pass->x / 8;
    const size_t columns = job->columns;
    const size_t size = (columns + 7) / 8;
    if (!model->known[0] || (!model->known[1] && has_ink(bits, size)))
        return false;

    /* A sample is that of paper, with the bits of `change` flipped where there is ink. */
    const uint8_t paper = (uint8_t)model->samples[0];
    const uint8_t change = model->known[1] ? paper ^ (uint8_t)model->samples[1] : 0;
    uint8_t *row = job->row;
    if (layout->depth == 8) {
        for (size_t x = 0; x < columns; x += 8) {
            uint64_t samples = paper * RDZ_EACH_BYTE ^ spread_bits(bits[x / 8]) * change;
            uint64_t bytes = rdz_big_endian(samples);
            memcpy(row + x, &bytes, columns - x < sizeof bytes ? columns - x : sizeof bytes);
        }
        return true;
    }
    const uint8_t eight_papers = paper ? 0xff : 0;
    const uint8_t eight_changes = change ? 0xff : 0;
    for (size_t i = 0; i < size; i++)
        row[i] = eight_papers ^ (bits[i] & eight_changes);
    row[size - 1] &= (uint8_t)(0xffU << rdz_bits_to_byte(columns));
    return true;
}

/* Codes the bits of the row that follow its pixels. Writers fill them with a constant, or leave
 * what the previous tile had there. Whichever was last seen is the prediction. */
static void code_padding(const row_job *job, size_t pixel_bits)
{
    const uint8_t *old_row = job->model->last_tile;
    if (old_row)
        old_row += job->actual - job->region->rows.data;
    for (size_t i = pixel_bits / 8; i < job->pass->row_size; i++) {
        bool whole_byte = 8 * i >= pixel_bits;
        uint8_t mask = whole_byte ? 0xff : (uint8_t)(0xff >> pixel_bits % 8);
        uint8_t actual = job->actual[i] & mask;
        uint8_t old = old_row ? old_row[i] & mask : 0;
        rdz_padding_model *model = &job->model->padding[whole_byte];
        uint8_t padding = model->repeats_tile ? old : model->fill & mask;
        if (!rdz_code_flag(job->coder, &model->holds, actual == padding)) {
            model->repeats_tile = rdz_code_bits(job->coder, old_row && actual == old, 1);
            if (!model->repeats_tile)
                model->fill = (uint8_t)rdz_code_bits(job->coder, actual, 8);
            padding = model->repeats_tile ? old : model->fill & mask;
        }
        job->row[i] = (uint8_t)((job->row[i] & ~mask) | padding);
    }
}

/* Corrects what the pixels do not decide, such as a fourth channel that the page leaves out. */
static void code_exceptions(const row_job *job, size_t size)
{
    rdz_row_model *model = job->model;
    if (rdz_code_flag(job->coder, &model->row_holds, memcmp(job->row, job->actual, size) == 0))
        return;
    for (size_t i = 0; i < size; i++) {
        rdz_flag *holds = &model->byte_holds[i % job->layout->channels];
        job->row[i] = (uint8_t)rdz_correct(job->coder, holds, job->actual[i], job->row[i], 8);
    }
}

static void code_row(const row_job *job)
{
    if (job->page->appearance.alpha)
        put_pixels_with_alpha(job);
    else if (job->columns && !put_bitmap_quickly(job))
        put_pixels(job);
    size_t pixel_bits = (size_t)job->columns * job->layout->channels * job->layout->depth;
    code_padding(job, pixel_bits);
    code_exceptions(job, (pixel_bits + 7) / 8);
}

/* For an encoder: whether a channel of the file's rows equals the page's alpha throughout. */
static bool holds_alpha(row_job *job, uint32_t channel)
{
    const rdz_region *region = job->region;
    const uint16_t *alpha = job->page->appearance.alpha;
    for (unsigned pass = 0; pass < region->pass_count; pass++)
        for (uint32_t i = 0; i < region->passes[pass].rows; i++) {
            select_row(job, &region->passes[pass], i);
            pixel_walk walk = start_walk(job);
            for (uint32_t column = 0; column < job->columns; column++, walk.at += walk.step)
                if (actual_sample(job, column, channel) != alpha[walk.at])
                    return false;
        }
    return true;
}

/* The search starts from the last channel, since that is where most files have their alpha. */
static uint32_t find_alpha_channel(row_job *job)
{
    for (uint32_t channel = job->layout->channels; channel-- > 0;)
        if (holds_alpha(job, channel))
            return channel;
    return NO_CHANNEL;
}

/* Each piece names its own alpha channel, because the planes of a TIFF share one layout. Returns
 * false if there is no such channel. */
static bool code_alpha_channel(row_job *job)
{
    job->alpha_channel = NO_CHANNEL;
    if (!job->page->appearance.alpha)
        return true;
    uint32_t actual = rdz_coder_encodes(job->coder) ? find_alpha_channel(job) : 0;
    job->alpha_channel = rdz_code_bits(job->coder, actual, CHANNEL_BITS);
    return job->alpha_channel < job->layout->channels || job->alpha_channel == NO_CHANNEL;
}

/* All the tiles of a layout have the same size. */
static ridgez_status keep_tile(rdz_row_model *model, const rdz_rows *rows)
{
    if (!model->last_tile)
        model->last_tile = malloc(rows->size);
    if (!model->last_tile)
        return RIDGEZ_ERROR_MEMORY;
    memcpy(model->last_tile, rows->data, rows->size);
    return RIDGEZ_OK;
}

ridgez_status rdz_code_rows(rdz_coder *coder, rdz_row_model *model, const rdz_region *region)
{
    row_job job = {.coder = coder,
                   .model = model,
                   .region = region,
                   .layout = region->layout,
                   .page = region->page};
    if (!code_alpha_channel(&job))
        return RIDGEZ_ERROR_DAMAGED;

    /* An encoder must keep the actual rows, so it makes each row in a buffer of its own. */
    uint8_t *scratch = NULL;
    if (rdz_coder_encodes(coder)) {
        scratch = calloc(1, region->max_row_size);
        if (!scratch)
            return RIDGEZ_ERROR_MEMORY;
    }
    for (unsigned pass = 0; pass < region->pass_count; pass++)
        for (uint32_t i = 0; i < region->passes[pass].rows; i++) {
            select_row(&job, &region->passes[pass], i);
            job.row = scratch ? scratch : rdz_pass_row(job.pass, i);
            code_row(&job);
        }
    free(scratch);
    return region->layout->tile_width ? keep_tile(model, &region->rows) : RIDGEZ_OK;
}
