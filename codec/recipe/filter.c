/* What comes between rows and their packing: PNG's filters, TIFF's predictor, and byte order. */
#include "codec/recipe/piece.h"

#include <stdlib.h>

enum {
    NONE,
    SUB,
    UP,
    AVERAGE,
    PAETH,
    MIXED /* in a recipe: the rows differ in their filter type */
};

enum {
    MARGIN = 2 * RDZ_MAX_CHANNELS /* zeros to the left of a copied row: the largest pixel */
};

static void swap_bytes(const rdz_rows *rows)
{
    for (size_t i = 0; i + 1 < rows->size; i += 2) {
        uint8_t high = rows->data[i];
        rows->data[i] = rows->data[i + 1];
        rows->data[i + 1] = high;
    }
}

/* Takes from each sample the one of the pixel before it, or adds that back. */
static void difference(const rdz_piece_layout *layout, const rdz_rows *rows, bool undo)
{
    size_t size = layout->depth / 8, pixel = size * layout->channels, end = rows->row_bits / 8;
    int sign = undo ? 1 : -1;
    for (uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride)
        for (size_t i = pixel; i < end; i += size) {
            uint8_t *sample = row + (undo ? i : end - size + pixel - i), *left = sample - pixel;
            if (size == 1) {
                *sample = (uint8_t)(*sample + sign * *left);
                continue;
            }
            int sum = (sample[0] << 8 | sample[1]) + sign * (left[0] << 8 | left[1]);
            sample[0] = (uint8_t)((unsigned)sum >> 8);
            sample[1] = (uint8_t)sum;
        }
}

/* In 16 bits and without branches, so that a loop over a row vectorizes well. */
static inline uint8_t paeth(uint8_t left, uint8_t up, uint8_t corner)
{
    int16_t down = (int16_t)(up - corner), across = (int16_t)(left - corner);
    int16_t both = (int16_t)(down + across);
    int16_t to_left = (int16_t)(down < 0 ? -down : down);
    int16_t to_up = (int16_t)(across < 0 ? -across : across);
    int16_t to_corner = (int16_t)(both < 0 ? -both : both);
    uint8_t other = to_up <= to_corner ? up : corner;
    return ((to_left <= to_up) & (to_left <= to_corner)) ? left : other;
}

/* Sets out to in + sign * the prediction from `row` and `above`, which have margins. */
static inline void apply_filter(unsigned type, int sign, uint8_t *out, const uint8_t *in,
                                const uint8_t *row, const uint8_t *above, size_t size, size_t pixel)
{
    const uint8_t *left = row - pixel, *corner = above - pixel;
    if (type == NONE)
        memcpy(out, in, size);
    for (size_t i = 0; type == SUB && i < size; i++)
        out[i] = (uint8_t)(in[i] + sign * left[i]);
    for (size_t i = 0; type == UP && i < size; i++)
        out[i] = (uint8_t)(in[i] + sign * above[i]);
    for (size_t i = 0; type == AVERAGE && i < size; i++)
        out[i] = (uint8_t)(in[i] + sign * ((left[i] + above[i]) >> 1));
    for (size_t i = 0; type == PAETH && i < size; i++)
        out[i] = (uint8_t)(in[i] + sign * paeth(left[i], above[i], corner[i]));
}

/* The sum of the bytes' magnitudes as signed numbers. */
static uint32_t row_cost(const uint8_t *row, size_t size)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += (uint32_t)abs(row[i] - 128);
    return 128 * (uint32_t)size - sum;
}

/* Writers take the type of least cost, so the types are offered in that order. Some never try a
 * type, and they break ties differently: the flags learn both. */
static unsigned code_type(rdz_rebuild *rebuild, unsigned actual, uint32_t costs[RDZ_PNG_FILTERS])
{
    for (unsigned left = RDZ_PNG_FILTERS;; left--) {
        unsigned type = NONE;
        bool tied = false;
        for (unsigned other = SUB; other < RDZ_PNG_FILTERS; other++)
            if (costs[other] <= costs[type]) {
                tied = costs[other] == costs[type];
                type = tied ? type : other;
            }
        if (left == 1 || rdz_code_flag(&rebuild->coder, &rebuild->filter_model.chosen[type][tied],
                                       type == actual))
            return type;
        costs[type] = UINT32_MAX;
    }
}

/* Filters the rows by `type`, or, without a `rebuild`, undoes their filters. */
static ridgez_status filter_png(rdz_rebuild *rebuild, unsigned type, size_t pixel,
                                const rdz_region *region)
{
    size_t span = MARGIN + region->rows.row_bits / 8 + 4;
    uint8_t *copies = malloc(2 * span);
    if (!copies)
        return RIDGEZ_ERROR_MEMORY;
    for (const rdz_row_pass *pass = region->passes; pass < region->passes + region->pass_count;
         pass++) {
        memset(copies, 0, 2 * span);
        size_t size = pass->stride - 1;
        for (size_t y = 0; y < pass->rows; y++) {
            uint8_t *row = pass->first_row + y * pass->stride;
            uint8_t *plain = copies + MARGIN + y % 2 * span;
            const uint8_t *above = copies + MARGIN + (y + 1) % 2 * span;
            if (!rebuild) {
                apply_filter(row[-1], 1, plain, row, plain, above, size, pixel);
                memcpy(row, plain, size);
                continue;
            }
            memcpy(plain, row, size);
            uint32_t costs[RDZ_PNG_FILTERS];
            for (unsigned tried = NONE; type == MIXED && tried < RDZ_PNG_FILTERS; tried++) {
                apply_filter(tried, -1, row, plain, plain, above, size, pixel);
                costs[tried] = row_cost(row, size);
            }
            row[-1] = (uint8_t)(type == MIXED ? code_type(rebuild, row[-1], costs) : type);
            apply_filter(row[-1], -1, row, plain, plain, above, size, pixel);
        }
    }
    free(copies);
    return RIDGEZ_OK;
}

static unsigned common_type(const rdz_region *region)
{
    unsigned type = region->rows.data[0];
    for (const rdz_row_pass *pass = region->passes; pass < region->passes + region->pass_count;
         pass++)
        for (size_t y = 0; y < pass->rows; y++)
            if ((pass->first_row - 1)[y * pass->stride] != type)
                return MIXED;
    return type;
}

static size_t pixel_size(const rdz_piece_layout *layout)
{
    return (layout->depth * layout->channels + 7) / 8;
}

ridgez_status rdz_unfilter(const rdz_piece_layout *layout, const rdz_region *region)
{
    if (rdz_is_png_layout(layout))
        return filter_png(NULL, MIXED, pixel_size(layout), region);
    if (layout->little_endian)
        swap_bytes(&region->rows);
    if (layout->filter == RDZ_FILTER_DIFFERENCE)
        difference(layout, &region->rows, true);
    return RIDGEZ_OK;
}

ridgez_status rdz_code_filter(rdz_rebuild *rebuild, const rdz_region *region)
{
    const rdz_piece_layout *layout = &rebuild->layout;
    if (rdz_is_png_layout(layout)) {
        unsigned type = rdz_code_bits(&rebuild->coder, common_type(region), 3);
        return type > MIXED ? RIDGEZ_ERROR_DAMAGED
                            : filter_png(rebuild, type, pixel_size(layout), region);
    }
    if (layout->filter == RDZ_FILTER_DIFFERENCE)
        difference(layout, &region->rows, false);
    if (layout->little_endian)
        swap_bytes(&region->rows);
    return RIDGEZ_OK;
}
