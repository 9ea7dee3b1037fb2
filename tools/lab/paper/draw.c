/* Draws the examples that the paper's models learn from, out of random crops. */
#include "tools/lab/paper/view.h"

#include "lib/base/integer.h"

enum {
    /* Drawing gives up after this many picks in a row without an example, for each print or pair.
     */
    TRIES_PER_SOURCE = 50
};

typedef struct {
    example_pool *pool;
    const paper_set *set;
    const recipe *model;
    size_t filled;
    rdz_random random;
} sampler;

/* A model trains as often with the free map as with a stream's, so that both its estimate and its
 * bound are fair. No stream has turned crops or the map of the context, so those are always free.
 */
static ridgez_status sample_crop(sampler *self, const crop *cut)
{
    static const int maps[] = {FREE_MAP, FREE_MAP, RDZ_OMAP_FINEST, RDZ_OMAP_FINEST + 1};
    const recipe *model = self->model;
    int map = maps[rdz_random_below(&self->random, RDZ_COUNT(maps))];
    int32_t deform = 1 + (int32_t)rdz_random_below(&self->random, PAPER_MAX_DEFORM);
    if (model->turned || model->map == MAP_IN_CONTEXT)
        map = FREE_MAP;
    if (!model->match_radius)
        deform = 0;
    crop_view view;
    ridgez_status status = view_create(&view, self->set, cut, model, map, deform);
    if (!status)
        status = view_examples(&view, self->pool, &self->filled, &self->random);
    view_free(&view);
    return status;
}

/* RIDGEZ_ERROR_NOT_FOUND if the print or pair that it picked does not suit. */
static ridgez_status pick_crop(sampler *self, size_t sources, finger_role role, crop *cut)
{
    size_t index = rdz_random_below(&self->random, (uint32_t)sources);
    *cut = crop_of_print(index, TRAINING_SIDE);
    if (self->model->channel) {
        const paper_pair *pair = self->set->pairs + index;
        if (pair->kind != self->model->pairs || (pair->kind != PAIRS_STRANGERS && !pair->aligned))
            return RIDGEZ_ERROR_NOT_FOUND;
        bool swapped = rdz_random_below(&self->random, 2);
        *cut = crop_of_pair(pair, swapped, TRAINING_SIDE);
    }
    if (self->set->prints[cut->x].role != role)
        return RIDGEZ_ERROR_NOT_FOUND;
    return crop_place(self->set, cut, &self->random);
}

ridgez_status paper_draw(example_pool *pool, const paper_set *set, finger_role role,
                         const recipe *model, uint64_t seed)
{
    sampler self = {.pool = pool, .set = set, .model = model, .random = {seed}};
    size_t sources = model->channel ? set->pair_count : set->count;
    size_t empty_picks = 0;
    while (self.filled < pool->count) {
        if (empty_picks >= TRIES_PER_SOURCE * sources)
            return RIDGEZ_ERROR_NOT_FOUND;
        crop cut;
        size_t before = self.filled;
        ridgez_status status = pick_crop(&self, sources, role, &cut);
        if (!status)
            status = sample_crop(&self, &cut);
        if (status && status != RIDGEZ_ERROR_NOT_FOUND)
            return status;
        empty_picks = self.filled > before ? 0 : empty_picks + 1;
    }
    return RIDGEZ_OK;
}
