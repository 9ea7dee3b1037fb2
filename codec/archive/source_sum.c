/* Computing the source sum of an image, and comparing a source with an entry by its sum. */
#include "codec/archive/source_sum.h"

#include "codec/archive/read/sound.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"

enum {
    WORDS_AT_ONCE = 1024
};

/* Every number goes in as eight bytes, the high one first. */
static void add_number(rdz_xxh64 *state, uint64_t number)
{
    const uint64_t ordered = rdz_big_endian(number);
    rdz_xxh64_add(state, (const uint8_t *)&ordered, sizeof ordered);
}

/* An array goes in after its length. A NULL one has none. */
static void add_words(rdz_xxh64 *state, const uint16_t *words, size_t count)
{
    if (!words)
        count = 0;
    add_number(state, count);
    uint8_t bytes[WORDS_AT_ONCE * sizeof *words];
    for (size_t done = 0; done < count;) {
        size_t size = 0;
        for (; done < count && size < sizeof bytes; done++) {
            bytes[size++] = (uint8_t)(words[done] >> 8);
            bytes[size++] = (uint8_t)words[done];
        }
        rdz_xxh64_add(state, bytes, size);
    }
}

static void add_resolution(rdz_xxh64 *state, const ridgez_resolution *resolution)
{
    add_number(state, resolution->unit);
    if (!resolution->unit)
        return;
    add_number(state, resolution->x.numerator);
    add_number(state, resolution->x.denominator);
    add_number(state, resolution->y.numerator);
    add_number(state, resolution->y.denominator);
}

static void add_options(rdz_xxh64 *state, const ridgez_archive_options *options)
{
    add_resolution(state, &options->resolution);
    add_number(state, options->raw_width);
    add_number(state, options->raw_height);
    add_number(state, options->strip);
    const ridgez_binarize_options *binarize = options->binarize;
    add_number(state, binarize != NULL);
    if (!binarize)
        return;
    add_number(state, binarize->method);
    add_number(state, binarize->no_mask);
    add_number(state, binarize->invert);
    add_resolution(state, &binarize->resolution);
}

/* The bits that pad a row are no part of the image, so they go in as zeros. */
static void add_bitmap(rdz_xxh64 *state, const ridgez_bitmap *bitmap)
{
    size_t last = rdz_bitmap_stride(bitmap) - 1;
    for (uint32_t y = 0; y < bitmap->height; y++) {
        const uint8_t *row = rdz_bitmap_row(bitmap, y);
        const uint8_t tail = row[last] & rdz_bitmap_tail_mask(bitmap);
        rdz_xxh64_add(state, row, last);
        rdz_xxh64_add(state, &tail, sizeof tail);
    }
}

static void add_raster(rdz_xxh64 *state, const ridgez_image *page)
{
    size_t pixels = rdz_raster_pixels(&page->raster);
    size_t channels = page->kind == RIDGEZ_KIND_COLOUR ? RDZ_CHANNELS : 1;
    add_number(state, page->raster.maxval);
    add_words(state, page->raster.samples, pixels * channels);
    add_words(state, page->appearance.alpha, pixels);
    add_number(state, rdz_colour_maxval(page));
    add_words(state, page->appearance.tints, rdz_tints_size(page));
}

static void add_page(rdz_xxh64 *state, const ridgez_image *page)
{
    add_number(state, page->format);
    add_resolution(state, &page->resolution);
    add_number(state, page->palette.maxval);
    if (page->palette.maxval) {
        add_words(state, page->palette.paper, RDZ_CHANNELS);
        add_words(state, page->palette.ink, RDZ_CHANNELS);
    }
    add_number(state, page->kind);
    add_number(state, ridgez_image_width(page));
    add_number(state, ridgez_image_height(page));
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        add_bitmap(state, &page->bitmap);
    else
        add_raster(state, page);
}

ridgez_status rdz_image_source_sum(rdz_input *input, const ridgez_image *unbinarized, uint64_t *sum)
{
    const ridgez_archive_options *options = &input->listener.task->options;
    rdz_xxh64 state;
    rdz_xxh64_start(&state);
    add_options(&state, options);
    if (options->strip) {
        for (const ridgez_image *page = unbinarized; page; page = page->next)
            add_page(&state, page);
    } else {
        uint64_t file_sum;
        ridgez_status status = rdz_input_sum(input, &file_sum);
        if (status)
            return status;
        add_number(&state, file_sum);
    }
    *sum = rdz_xxh64_sum(&state);
    return RIDGEZ_OK;
}

/* Another sum proves no difference, since other files and other options can give the same image. */
static rdz_sum_verdict compare_with_image(rdz_input *input, const rdz_summary *entry)
{
    ridgez_image image = {0};
    ridgez_status status = RIDGEZ_OK;
    if (input->listener.task->options.strip)
        status = rdz_input_unbinarized(input, &image);
    uint64_t sum = 0;
    if (!status)
        status = rdz_image_source_sum(input, &image, &sum);
    ridgez_image_free(&image);
    return !status && sum == entry->stored.source_sum ? RDZ_SUM_SAME : RDZ_SUM_UNDECIDED;
}

static rdz_sum_verdict compare_with_file(rdz_input *input, const rdz_summary *entry)
{
    if (input->size != entry->file_size)
        return RDZ_SUM_DIFFERENT;
    uint64_t sum;
    if (rdz_input_sum(input, &sum) != RIDGEZ_OK)
        return RDZ_SUM_UNDECIDED;
    return sum == entry->stored.source_sum ? RDZ_SUM_SAME : RDZ_SUM_DIFFERENT;
}

rdz_sum_verdict rdz_compare_by_sum(rdz_input *input, const ridgez_archive *archive,
                                   const rdz_chain *chain)
{
    const rdz_summary *entry = rdz_chain_entry(chain);
    bool is_same_type = !input->is_folder && input->is_link == entry->stored.is_link;
    if (!entry->stored.has_source_sum || input->image || !is_same_type)
        return RDZ_SUM_UNDECIDED;
    if (!rdz_chain_is_sound(input->listener.task, archive, chain))
        return RDZ_SUM_UNDECIDED;
    if (entry->content == RIDGEZ_CONTENT_IMAGE)
        return compare_with_image(input, entry);
    return compare_with_file(input, entry);
}
