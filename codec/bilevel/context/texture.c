/* The features that come from counts of edges over the page. */
#include "codec/bilevel/context/texture.h"

#include <stdlib.h>

enum {
    PAGE_MEMORY = 1 << 16, /* edges, about two prints' worth, past which the counts are halved */
    /* These keep the first rows from swinging the ratios. */
    FEW = 64,
    SOME = 512
};

static rdz_page_counts halved(rdz_page_counts c)
{
    return (rdz_page_counts){c.across / 2,    c.down / 2,         c.thin_across / 2,
                             c.thin_down / 2, c.corners / 2,      c.odd_across / 2,
                             c.odd_down / 2,  c.block_across / 2, c.block_down / 2};
}

void rdz_texture_set_page(rdz_texture *texture, rdz_page_counts page)
{
    while (page.across + page.down > PAGE_MEMORY)
        page = halved(page);
    texture->page = page;
    int32_t edges = page.across + page.down + FEW;
    const int32_t values[RDZ_PAGE_FEATURES] = {
        /* How noisy the binarizer is. */
        1200 * page.thin_across / (page.across + FEW),
        1200 * page.thin_down / (page.down + FEW),
        260 * page.corners / edges - 100,
        /* Whether upright edges are the commoner. */
        RDZ_MID_INPUT + 128 * (page.across - page.down) / edges,
        /* Whether edges favour a grid of 2, as after scaling, or of 8, as from work by blocks. */
        RDZ_MID_INPUT + 400 * (2 * page.odd_across - page.across) / (page.across + SOME),
        RDZ_MID_INPUT + 400 * (2 * page.odd_down - page.down) / (page.down + SOME),
        RDZ_MID_INPUT + 100 * (8 * page.block_across - page.across) / (page.across + SOME),
        RDZ_MID_INPUT + 100 * (8 * page.block_down - page.down) / (page.down + SOME),
    };
    for (size_t i = 0; i < RDZ_PAGE_FEATURES; i++)
        texture->page_features[i] = (uint8_t)rdz_clamp(values[i], 0, RDZ_MAX_INPUT);
}

ridgez_status rdz_texture_create(rdz_texture *texture, uint32_t width, bool local)
{
    *texture = (rdz_texture){.blocks = (width + 7) / 8};
    rdz_texture_set_page(texture, texture->page);
    /* Rows are added by whole words, and a kernel may ask about the block after the last. */
    size_t blocks = texture->blocks + 2 * RDZ_LOCAL_REACH + RDZ_WORD_BLOCKS;
    if (local)
        texture->local = calloc(blocks * RDZ_LOCAL_KINDS, sizeof *texture->local);
    return local && !texture->local ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

void rdz_texture_free(rdz_texture *texture)
{
    free(texture->local);
    *texture = (rdz_texture){0};
}
