/* Training examples from random crops. */
#include "tools/paper/draw.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/paper/recipe.h"
#include "tools/paper/view.h"

enum {
    THINNING = 4, /* one pixel in this many is kept, so that a pool spans more crops */
    PATIENCE = 50 /* times as many fruitless picks in a row as there are prints or pairs */
};

typedef struct {
    example_pool *pool;
    const paper_set *set;
    bool strangers;
    size_t filled;
    rdz_random random;
} drawing;

static ridgez_status walk_view(drawing *draw, const crop_view *view)
{
    rdz_walk walk;
    ridgez_status status = rdz_walk_start(&walk, &draw->pool->shape, &view->scene);
    while (!status && walk.y < view->scene.height && draw->filled < draw->pool->count) {
        for (rdz_cursor at = rdz_walk_row_start(&walk); at.x < view->scene.width;) {
            unsigned pixel = ridgez_bitmap_get(&view->pixels, at.x, walk.y);
            if (ridgez_bitmap_get(&view->counted, at.x, walk.y) &&
                draw->filled < draw->pool->count && rdz_random_below(&draw->random, THINNING) == 0)
                examples_add(draw->pool, draw->filled++, &walk, at, pixel, &draw->random);
            rdz_walk_advance(&walk, &walk.shape, &at, pixel, 1);
        }
        rdz_walk_next_row(&walk);
    }
    rdz_walk_free(&walk);
    return status;
}

/* A model meets the free map and a stream's as often, so that its estimate and its bound are both
 * fair. The table counts turned crops only, as the paper defines it. */
static ridgez_status walk_crop(drawing *draw, const crop *cut)
{
    static const int maps[] = {FREE_MAP, FREE_MAP, RDZ_OMAP_FINEST, RDZ_OMAP_FINEST + 1};
    const rdz_shape *shape = &draw->pool->shape;
    int map = maps[rdz_random_below(&draw->random, RDZ_COUNT(maps))];
    int32_t deform = 1 + (int32_t)rdz_random_below(&draw->random, PAPER_MAX_DEFORM);
    crop_view view;
    ridgez_status status =
        view_create(&view, draw->set, cut, shape, shape->flags & RDZ_SHAPE_TABLE ? FREE_MAP : map,
                    shape->match_radius ? deform : 0);
    if (!status)
        status = walk_view(draw, &view);
    view_free(&view);
    return status;
}

static ridgez_status pick_crop(drawing *draw, size_t sources, finger_role role, crop *cut)
{
    size_t index = rdz_random_below(&draw->random, (uint32_t)sources);
    *cut = crop_of_print(index, TRAINING_SIDE);
    if (rdz_shape_is_channel(&draw->pool->shape)) {
        const paper_pair *pair = draw->set->pairs + index;
        if (draw->strangers ? pair->mates : !pair->mates || !pair->aligned)
            return RIDGEZ_ERROR_NOT_FOUND;
        *cut = crop_of_pair(pair, rdz_random_below(&draw->random, 2), TRAINING_SIDE);
    }
    return draw->set->prints[cut->x].role == role ? crop_place(draw->set, cut, &draw->random)
                                                  : RIDGEZ_ERROR_NOT_FOUND;
}

ridgez_status paper_draw(example_pool *pool, const paper_set *set, finger_role role, bool strangers,
                         uint64_t seed)
{
    drawing draw = {pool, set, strangers, 0, {seed}};
    size_t sources = rdz_shape_is_channel(&pool->shape) ? set->pair_count : set->count;
    for (size_t fruitless = 0; draw.filled < pool->count;) {
        if (fruitless++ >= PATIENCE * sources)
            return RIDGEZ_ERROR_NOT_FOUND;
        crop cut;
        size_t before = draw.filled;
        ridgez_status status = pick_crop(&draw, sources, role, &cut);
        if (!status)
            status = walk_crop(&draw, &cut);
        if (status && status != RIDGEZ_ERROR_NOT_FOUND)
            return status;
        if (draw.filled > before)
            fruitless = 0;
    }
    return RIDGEZ_OK;
}
