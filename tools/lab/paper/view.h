/* A crop as a model meets it: under the paper's protocol, or in a stream. */
#ifndef PAPER_VIEW_H
#define PAPER_VIEW_H

#include "tools/lab/paper/crop.h"
#include "tools/lab/train/examples.h"

enum {
    FREE_MAP = -1
};

typedef struct {
    recipe model;
    ridgez_bitmap pixels, counted;
    int32_t margin;
    rdz_omap map;            /* for MAP_AT_PIXEL */
    uint8_t *degrees;        /* for MAP_IN_CONTEXT: the direction at each pixel, from 1 to 180 */
    rdz_reference reference; /* for a channel: Y */
    int32_t *shifts;         /* for its search: see search_shifts */
} crop_view;

/* With FREE_MAP, the paper's protocol: a fine map and the crop's surroundings are known. Otherwise
 * the crop stands alone with a map of such cells, as in a stream. A `deform` of 0 is no search.
 * Free the view even after a failure. */
ridgez_status view_create(crop_view *view, const paper_set *set, const crop *cut,
                          const recipe *model, int cell_bits, int32_t deform);
void view_free(crop_view *view);

/* Stores the pixels that count as examples, by rows, from `*filled` on until the pool is full. With
 * `random` it takes only some of them, so that a pool spans more crops, and shuffles them in. */
ridgez_status view_examples(const crop_view *view, example_pool *pool, size_t *filled,
                            rdz_random *random);

#endif
