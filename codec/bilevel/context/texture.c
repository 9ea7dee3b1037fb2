/* Turns the page's counts of edges into its features. */
#include "codec/bilevel/context/texture.h"

#include <stdlib.h>

enum {
    /* Past this many edges, about two prints' worth, the counts are halved. */
    MOST_EDGES = 1 << 16,
    /* These are added to the divisors, so that the first rows do not swing the ratios. */
    PRIOR_EDGES = 64,
    GRID_PRIOR_EDGES = 512
};

static rdz_page_counts halved(rdz_page_counts page)
{
    page.across /= 2;
    page.down /= 2;
    page.thin_across /= 2;
    page.thin_down /= 2;
    page.corners /= 2;
    page.odd_across /= 2;
    page.odd_down /= 2;
    page.block_across /= 2;
    page.block_down /= 2;
    return page;
}

/* A feature for how many more edges lie on a grid of that period than chance would put there. */
static int32_t grid_feature(int32_t scale, int32_t period, int32_t on_grid, int32_t edges)
{
    return RDZ_MID_INPUT + scale * (period * on_grid - edges) / (edges + GRID_PRIOR_EDGES);
}

void rdz_texture_set_page(rdz_texture *texture, rdz_page_counts page)
{
    while (page.across + page.down > MOST_EDGES)
        page = halved(page);
    texture->page = page;
    const int32_t edges = page.across + page.down + PRIOR_EDGES;
    const int32_t values[RDZ_PAGE_FEATURES] = {
        [RDZ_PAGE_THIN_ACROSS] = 1200 * page.thin_across / (page.across + PRIOR_EDGES),
        [RDZ_PAGE_THIN_DOWN] = 1200 * page.thin_down / (page.down + PRIOR_EDGES),
        [RDZ_PAGE_CORNERS] = 260 * page.corners / edges - 100,
        [RDZ_PAGE_UPRIGHT] = RDZ_MID_INPUT + 128 * (page.across - page.down) / edges,
        [RDZ_PAGE_ODD_ACROSS] = grid_feature(400, 2, page.odd_across, page.across),
        [RDZ_PAGE_ODD_DOWN] = grid_feature(400, 2, page.odd_down, page.down),
        [RDZ_PAGE_BLOCK_ACROSS] = grid_feature(100, 8, page.block_across, page.across),
        [RDZ_PAGE_BLOCK_DOWN] = grid_feature(100, 8, page.block_down, page.down),
    };
    for (size_t i = 0; i < RDZ_PAGE_FEATURES; i++)
        texture->page_features[i] = (uint8_t)rdz_clamp(values[i], 0, RDZ_MAX_INPUT);
}

ridgez_status rdz_texture_create(rdz_texture *texture, uint32_t width, bool local)
{
    *texture = (rdz_texture){.blocks = (width + RDZ_BLOCK_COLUMNS - 1) / RDZ_BLOCK_COLUMNS};
    rdz_texture_set_page(texture, (rdz_page_counts){0});
    if (!local)
        return RIDGEZ_OK;
    /* Rows are added by whole words, and a kernel may ask about the block after the last. */
    const size_t blocks = texture->blocks + 2 * RDZ_LOCAL_REACH + RDZ_WORD_BLOCKS;
    texture->tallies = calloc(blocks * RDZ_TALLIES, sizeof *texture->tallies);
    return texture->tallies ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

void rdz_texture_free(rdz_texture *texture)
{
    free(texture->tallies);
    *texture = (rdz_texture){0};
}
