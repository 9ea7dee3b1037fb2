/* The second stage of a piece, between its rows and their packing: PNG's filters, or TIFF's
 * predictor and byte order.
 *
 * Only PNG leaves the writer a choice, which is the filter type of each row. Most writers use one
 * type throughout, or take the type whose bytes have the least sum of magnitudes, as the PNG
 * standard suggests. So a recipe names the one type, or else predicts each row's type by
 * that sum. */
#include "codec/recipe/stages.h"

#include "lib/base/vectorized.h"

#include <stdlib.h>

/* PNG's filter types. A recipe has one more, for a piece whose rows differ in their type. */
enum {
    NONE,
    SUB,
    UP,
    AVERAGE,
    PAETH,
    MIXED,
    TYPE_BITS = 3
};

/* A filter subtracts a prediction from each sample, and undoing it adds the prediction back. */
typedef enum {
    APPLY = -1,
    UNDO = 1
} filter_sign;

enum {
    MAX_PIXEL_SIZE = RDZ_MAX_CHANNELS * RDZ_MAX_SAMPLE_BITS / 8
};

static size_t pixel_size(const rdz_piece_layout *layout)
{
    return (layout->depth * layout->channels + 7) / 8;
}

static void swap_bytes(const rdz_rows *rows)
{
    for (size_t i = 0; i + 1 < rows->size; i += 2) {
        uint8_t first = rows->data[i];
        rows->data[i] = rows->data[i + 1];
        rows->data[i + 1] = first;
    }
}

/* Adds to a sample, or subtracts from it, the one at `left`. Both have their high byte first. */
static inline void add_sample(uint8_t *sample, filter_sign sign, const uint8_t *left, size_t size)
{
    if (size == 1) {
        *sample = (uint8_t)(*sample + sign * *left);
        return;
    }
    int sum = (sample[0] << 8 | sample[1]) + sign * (left[0] << 8 | left[1]);
    sample[0] = (uint8_t)((unsigned)sum >> 8);
    sample[1] = (uint8_t)sum;
}

/* TIFF's predictor is the pixel to the left, unfiltered. To work in place, the filter is applied
 * from right to left, and undone from left to right. */
static void filter_difference(const rdz_region *region, filter_sign sign)
{
    const rdz_rows *rows = &region->rows;
    const size_t size = rows->depth / 8;
    const size_t pixel = pixel_size(region->layout);
    const size_t end = rows->row_bits / 8;
    for (uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride) {
        if (sign == UNDO) {
            for (size_t at = pixel; at < end; at += size)
                add_sample(row + at, UNDO, row + at - pixel, size);
        } else {
            for (size_t at = end - size; at >= pixel; at -= size)
                add_sample(row + at, APPLY, row + at - pixel, size);
        }
    }
}

/* Gives the neighbour that is closest to left + up - corner. It works in 16 bits and without
 * branches, so that a loop over a row vectorizes well. */
static inline uint8_t paeth(uint8_t left, uint8_t up, uint8_t corner)
{
    int16_t across = (int16_t)(up - corner);
    int16_t down = (int16_t)(left - corner);
    int16_t both = (int16_t)(across + down);
    int16_t from_left = (int16_t)(across < 0 ? -across : across);
    int16_t from_up = (int16_t)(down < 0 ? -down : down);
    int16_t from_corner = (int16_t)(both < 0 ? -both : both);
    uint8_t other = from_up <= from_corner ? up : corner;
    return ((from_left <= from_up) & (from_left <= from_corner)) ? left : other;
}

/* Unfiltered copies of the current row and the one above it, which are what PNG predicts from. Each
 * has a pixel of zeros to its left. */
typedef struct {
    uint8_t *buffer;
    size_t buffer_size;
    uint8_t *current, *above;
    size_t row_size, pixel_size;
} row_pair;

static bool create_pair(row_pair *pair, const rdz_region *region)
{
    size_t half = MAX_PIXEL_SIZE + region->max_row_size;
    uint8_t *buffer = malloc(2 * half);
    if (!buffer)
        return false;
    *pair = (row_pair){.buffer = buffer,
                       .buffer_size = 2 * half,
                       .current = buffer + MAX_PIXEL_SIZE,
                       .above = buffer + half + MAX_PIXEL_SIZE,
                       .pixel_size = pixel_size(region->layout)};
    return true;
}

/* Above the first row of each pass there are only zeros. */
static void start_pass(row_pair *pair, const rdz_row_pass *pass)
{
    memset(pair->buffer, 0, pair->buffer_size);
    pair->row_size = pass->row_size;
}

static void next_row(row_pair *pair)
{
    uint8_t *finished = pair->current;
    pair->current = pair->above;
    pair->above = finished;
}

/* Sets `out` to `in`, plus or minus the prediction of a filter type. An invalid type does nothing,
 * and the recipe then fails its proof. */
static inline void filter_row(const row_pair *pair, unsigned type, filter_sign sign,
                              const uint8_t *in, uint8_t *out)
{
    const size_t size = pair->row_size;
    const uint8_t *left = pair->current - pair->pixel_size;
    const uint8_t *up = pair->above;
    const uint8_t *corner = up - pair->pixel_size;
    switch (type) {
    case NONE:
        memcpy(out, in, size);
        break;
    case SUB:
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(in[i] + sign * left[i]);
        break;
    case UP:
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(in[i] + sign * up[i]);
        break;
    case AVERAGE:
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(in[i] + sign * ((left[i] + up[i]) >> 1));
        break;
    case PAETH:
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(in[i] + sign * paeth(left[i], up[i], corner[i]));
        break;
    default:
        break;
    }
}

/* Undoes SUB for pixels of one byte. filter_row would wait to read back each byte that it wrote. */
static void undo_sub(const uint8_t *in, uint8_t *out, size_t size)
{
    uint8_t left = 0;
    for (size_t i = 0; i < size; i++) {
        left += in[i];
        out[i] = left;
    }
}

static ridgez_status unfilter_png(const rdz_region *region)
{
    row_pair pair;
    if (!create_pair(&pair, region))
        return RIDGEZ_ERROR_MEMORY;
    for (unsigned i = 0; i < region->pass_count; i++) {
        const rdz_row_pass *pass = &region->passes[i];
        start_pass(&pair, pass);
        for (uint32_t y = 0; y < pass->rows; y++) {
            uint8_t *row = rdz_pass_row(pass, y);
            if (row[-1] == SUB && pair.pixel_size == 1)
                undo_sub(row, pair.current, pass->row_size);
            else
                filter_row(&pair, row[-1], UNDO, row, pair.current);
            memcpy(row, pair.current, pass->row_size);
            next_row(&pair);
        }
    }
    free(pair.buffer);
    return RIDGEZ_OK;
}

static void apply_filter(const row_pair *pair, unsigned type, uint8_t *out)
{
    filter_row(pair, type, APPLY, pair->current, out);
}

/* The sum of the bytes' magnitudes as signed numbers. A magnitude is 128 less the byte's distance
 * from 128, and CPUs have an instruction that sums such distances. */
static uint32_t row_cost(const uint8_t *row, size_t size)
{
    uint32_t distances = 0;
    for (size_t i = 0; i < size; i++)
        distances += (uint32_t)abs(row[i] - 128);
    return 128 * (uint32_t)size - distances;
}

/* Gives the first type of least cost, and tells whether another has the same cost. */
static unsigned cheapest_type(const uint32_t costs[RDZ_PNG_FILTERS], bool *tied)
{
    unsigned cheapest = NONE;
    *tied = false;
    for (unsigned type = SUB; type < RDZ_PNG_FILTERS; type++) {
        if (costs[type] < costs[cheapest]) {
            cheapest = type;
            *tied = false;
        } else if (costs[type] == costs[cheapest]) {
            *tied = true;
        }
    }
    return cheapest;
}

/* Overwrites `scratch`. */
RDZ_VECTORIZED static void find_costs(const row_pair *pair, uint8_t *scratch,
                                      uint32_t costs[RDZ_PNG_FILTERS])
{
    for (unsigned type = NONE; type < RDZ_PNG_FILTERS; type++) {
        apply_filter(pair, type, scratch);
        costs[type] = row_cost(scratch, pair->row_size);
    }
}

/* Codes the type of the current row, by offering the types from the cheapest on. Some writers never
 * try a type, and they break ties differently: the flags learn both. Overwrites `scratch`. */
static unsigned code_type(rdz_coder *coder, rdz_filter_model *model, const row_pair *pair,
                          unsigned actual, uint8_t *scratch)
{
    uint32_t costs[RDZ_PNG_FILTERS];
    find_costs(pair, scratch, costs);
    for (unsigned types_left = RDZ_PNG_FILTERS;; types_left--) {
        bool tied;
        unsigned type = cheapest_type(costs, &tied);
        if (types_left == 1)
            return type;
        if (rdz_code_flag(coder, &model->is_chosen[type][tied], type == actual))
            return type;
        costs[type] = UINT32_MAX;
    }
}

/* Gives the type that all the rows have, or MIXED. */
static unsigned common_type(const rdz_region *region)
{
    unsigned type = region->rows.data[0];
    for (unsigned i = 0; i < region->pass_count; i++)
        for (uint32_t y = 0; y < region->passes[i].rows; y++)
            if (rdz_pass_row(&region->passes[i], y)[-1] != type)
                return MIXED;
    return type;
}

static ridgez_status code_png_filter(rdz_coder *coder, rdz_filter_model *model,
                                     const rdz_region *region)
{
    const unsigned piece_type = rdz_code_bits(coder, common_type(region), TYPE_BITS);
    if (piece_type > MIXED)
        return RIDGEZ_ERROR_DAMAGED;
    row_pair pair;
    if (!create_pair(&pair, region))
        return RIDGEZ_ERROR_MEMORY;
    for (unsigned i = 0; i < region->pass_count; i++) {
        const rdz_row_pass *pass = &region->passes[i];
        start_pass(&pair, pass);
        for (uint32_t y = 0; y < pass->rows; y++) {
            uint8_t *row = rdz_pass_row(pass, y);
            memcpy(pair.current, row, pass->row_size);
            unsigned type = piece_type;
            if (type == MIXED)
                type = code_type(coder, model, &pair, row[-1], row);
            row[-1] = (uint8_t)type;
            apply_filter(&pair, type, row);
            next_row(&pair);
        }
    }
    free(pair.buffer);
    return RIDGEZ_OK;
}

ridgez_status rdz_code_filter(rdz_coder *coder, rdz_filter_model *model, const rdz_region *region)
{
    const rdz_piece_layout *layout = region->layout;
    if (rdz_is_png_layout(layout))
        return code_png_filter(coder, model, region);
    if (layout->filter == RDZ_FILTER_DIFFERENCE)
        filter_difference(region, APPLY);
    if (layout->little_endian)
        swap_bytes(&region->rows);
    return RIDGEZ_OK;
}

ridgez_status rdz_unfilter(const rdz_region *region)
{
    const rdz_piece_layout *layout = region->layout;
    if (rdz_is_png_layout(layout))
        return unfilter_png(region);
    if (layout->little_endian)
        swap_bytes(&region->rows);
    if (layout->filter == RDZ_FILTER_DIFFERENCE)
        filter_difference(region, UNDO);
    return RIDGEZ_OK;
}
