/* Codes a layout, and works out which pixels and rows a piece of that layout has. */
#include "codec/recipe/layout.h"

#include <stdlib.h>

/* The format fixes these. */
enum {
    PACKING_BITS = 4,
    FILTER_BITS = 2,
    DEPTH_BITS = 4,
    CHANNELS_BITS = 2
};

enum {
    WORD_BYTES = 4
};

typedef struct {
    uint32_t left, top, width, height;
} rectangle;

typedef struct {
    uint8_t x, y, x_step, y_step;
} pixel_grid;

static const pixel_grid every_pixel = {0, 0, 1, 1};
static const pixel_grid adam7_grids[RDZ_MAX_PASSES] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                                       {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2},
                                                       {0, 1, 1, 2}};

static bool is_allowed(const rdz_piece_layout *layout)
{
    if (layout->packing >= RDZ_PACKINGS)
        return false;
    if (layout->tile_width > RIDGEZ_MAX_SIDE || layout->tile_height > RIDGEZ_MAX_SIDE)
        return false;
    if (layout->little_endian && layout->depth != RDZ_MAX_SAMPLE_BITS)
        return false;
    if (rdz_is_png_layout(layout))
        return layout->packing == RDZ_PACKING_DEFLATE && !layout->little_endian;
    return layout->filter != RDZ_FILTER_DIFFERENCE || layout->depth % 8 == 0;
}

bool rdz_code_layout(rdz_coder *coder, rdz_piece_layout *layout)
{
    layout->packing = rdz_code_bits(coder, layout->packing, PACKING_BITS);
    layout->filter = rdz_code_bits(coder, layout->filter, FILTER_BITS);
    layout->depth = 1 + rdz_code_bits(coder, layout->depth - 1, DEPTH_BITS);
    layout->channels = 1 + rdz_code_bits(coder, layout->channels - 1, CHANNELS_BITS);
    layout->word_aligned = rdz_code_bits(coder, layout->word_aligned, 1);
    layout->little_endian = rdz_code_bits(coder, layout->little_endian, 1);
    layout->low_bit_first = rdz_code_bits(coder, layout->low_bit_first, 1);
    layout->transposed = rdz_code_bits(coder, layout->transposed, 1);
    layout->mirrored = rdz_code_bits(coder, layout->mirrored, 1);
    layout->upside_down = rdz_code_bits(coder, layout->upside_down, 1);
    layout->tile_width = rdz_code_number(coder, layout->tile_width);
    layout->tile_height = rdz_code_number(coder, layout->tile_height);
    return is_allowed(layout);
}

static uint32_t divide_up(uint32_t dividend, uint32_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/* Tiles are numbered row by row. A tile at an edge keeps its full size, but the last strip is cut
 * to the page. */
static bool locate_tile(const rdz_region *region, uint32_t index, rectangle *tile)
{
    const rdz_piece_layout *layout = region->layout;
    tile->width = layout->tile_width ? layout->tile_width : region->page_width;
    tile->height = layout->tile_height ? layout->tile_height : region->page_height;
    uint32_t tiles_across = divide_up(region->page_width, tile->width);
    uint32_t tiles_down = divide_up(region->page_height, tile->height);
    if (index / tiles_across >= tiles_down)
        return false;
    tile->left = index % tiles_across * tile->width;
    tile->top = index / tiles_across * tile->height;
    bool is_strip = !layout->tile_width;
    if (is_strip && tile->height > region->page_height - tile->top)
        tile->height = region->page_height - tile->top;
    return true;
}

/* Adds the pass of a grid, unless the tile is too small to have a pixel on that grid. */
static void add_pass(rdz_region *region, const rectangle *tile, pixel_grid grid)
{
    const rdz_piece_layout *layout = region->layout;
    if (grid.x >= tile->width || grid.y >= tile->height)
        return;
    rdz_row_pass pass = {.x = tile->left + grid.x,
                         .y = tile->top + grid.y,
                         .x_step = grid.x_step,
                         .y_step = grid.y_step,
                         .columns = divide_up(tile->width - grid.x, grid.x_step),
                         .rows = divide_up(tile->height - grid.y, grid.y_step)};
    uint32_t bits = pass.columns * layout->channels * layout->depth;
    uint32_t alignment = layout->word_aligned ? WORD_BYTES : 1;
    pass.row_size = divide_up(bits, 8 * alignment) * alignment;
    pass.stride = pass.row_size + rdz_is_png_layout(layout);
    region->passes[region->pass_count++] = pass;
    if (pass.row_size > region->max_row_size)
        region->max_row_size = pass.row_size;
}

bool rdz_locate_region(rdz_region *region, const ridgez_image *page, const rdz_piece_layout *layout,
                       uint32_t index)
{
    uint32_t width = ridgez_image_width(page);
    uint32_t height = ridgez_image_height(page);
    *region = (rdz_region){.page = page,
                           .layout = layout,
                           .page_width = layout->transposed ? height : width,
                           .page_height = layout->transposed ? width : height};
    rectangle tile;
    if (!locate_tile(region, index, &tile))
        return false;
    region->samples = (uint64_t)tile.width * tile.height * layout->channels;

    if (layout->filter == RDZ_FILTER_ADAM7) {
        for (unsigned i = 0; i < RDZ_MAX_PASSES; i++)
            add_pass(region, &tile, adam7_grids[i]);
    } else {
        add_pass(region, &tile, every_pixel);
    }
    uint64_t size = 0;
    for (unsigned i = 0; i < region->pass_count; i++)
        size += (uint64_t)region->passes[i].stride * region->passes[i].rows;
    region->rows = (rdz_rows){.size = (size_t)size,
                              .stride = region->passes[0].stride,
                              .row_bits = tile.width * layout->channels * layout->depth,
                              .depth = layout->depth,
                              .packing = layout->packing};
    return size <= INT32_MAX;
}

ridgez_status rdz_allocate_rows(rdz_region *region)
{
    uint8_t *data = calloc(1, region->rows.size + 1);
    if (!data)
        return RIDGEZ_ERROR_MEMORY;
    region->rows.data = data;
    for (unsigned i = 0; i < region->pass_count; i++) {
        rdz_row_pass *pass = &region->passes[i];
        pass->first_row = data + rdz_is_png_layout(region->layout);
        data += pass->stride * pass->rows;
    }
    return RIDGEZ_OK;
}
