/* Turns crops into examples. A view is a crop with all that a model is told about it: the ridge
 * orientation and, for a channel, the reference and the shifts of its deformation search. */
#ifndef PAPER_VIEW_H
#define PAPER_VIEW_H

#include "tools/lab/paper/crop.h"
#include "tools/lab/train/examples.h"

enum {
    FREE_MAP = -1,     /* in place of a map's cell bits: see view_create */
    TRAINING_SIDE = 80 /* of the crops that paper_draw takes */
};

typedef struct {
    recipe model;
    ridgez_bitmap pixels;
    ridgez_bitmap counted; /* set for the pixels that are predicted and measured */
    int32_t margin;        /* of the print around the crop, on each side of both bitmaps */
    rdz_omap map;          /* for MAP_AT_PIXEL */
    uint8_t *degrees;      /* for MAP_IN_CONTEXT: the direction at each pixel, from 1 to 180 */
    rdz_warped reference;  /* for a channel: Y, warped onto the pixels */
    int32_t *shifts;       /* for its search: see search_shifts */
} crop_view;

/* With FREE_MAP it follows the paper's protocol, where a fine map and the crop's surroundings cost
 * nothing. Otherwise the crop stands alone with a map of such cells, as in a stream. A `deform` of
 * 0 is no search. Free the view even after a failure. */
ridgez_status view_create(crop_view *view, const paper_set *set, const crop *cut,
                          const recipe *model, int cell_bits, int32_t deform);
void view_free(crop_view *view);

/* Stores the pixels that count as examples, by rows, from `*filled` on until the pool is full. With
 * `random` it takes only some of them, so that a pool spans more crops, and shuffles them in. */
ridgez_status view_examples(const crop_view *view, example_pool *pool, size_t *filled,
                            rdz_random *random);

/* In draw.c. Fills the pool from random crops of the fingers of a role or, for a channel model, of
 * its kind of their pairs. Mates must have aligned. RIDGEZ_ERROR_NOT_FOUND if there is no room for
 * a crop. */
ridgez_status paper_draw(example_pool *pool, const paper_set *set, finger_role role,
                         const recipe *model, uint64_t seed);

#endif
