/* A crop as a model meets it: under the paper's protocol, or in a stream. */
#ifndef PAPER_VIEW_H
#define PAPER_VIEW_H

#include "codec/model/walk.h"
#include "tools/paper/crop.h"

enum {
    FREE_MAP = -1
};

/* It points into itself, so it must stay where it is. */
typedef struct {
    ridgez_bitmap pixels, counted;
    int32_t margin;
    rdz_omap map;
    rdz_reference reference;
    rdz_scene scene;
} crop_view;

/* With FREE_MAP, the paper's protocol: a fine map and the crop's surroundings are known, and for a
 * look-up table the crop is turned until its ridges lie level. Otherwise the crop stands alone
 * with a map of such cells, as in a stream. Free the view even after a failure. */
ridgez_status view_create(crop_view *view, const paper_set *set, const crop *cut,
                          const rdz_shape *shape, int cell_bits, int32_t deform);
void view_free(crop_view *view);

#endif
