/* Counts of edges in the rows already coded. Over the page they tell the network which sensor and
 * binarizer it faces; around a step, the ridges' direction and quality. They cost no bits. */
#ifndef RDZ_TEXTURE_H
#define RDZ_TEXTURE_H

#include "codec/model/shape.h"

typedef struct {
    int32_t across, down;             /* pixels that differ from the one right, or above */
    int32_t thin_across, thin_down;   /* from both sides */
    int32_t corners;                  /* where a run of `down` ends */
    int32_t odd_across, odd_down;     /* edges on a grid of 2 */
    int32_t block_across, block_down; /* and of 8 */
} rdz_page_counts;

typedef struct {
    size_t blocks; /* of 8 columns */
    rdz_page_counts page;
    uint8_t page_features[RDZ_PAGE_FEATURES];
    struct rdz_local_counts *local; /* for each block, fading row by row; may be NULL */
} rdz_texture;

ridgez_status rdz_texture_create(rdz_texture *texture, uint32_t width, bool local);
void rdz_texture_free(rdz_texture *texture);

/* Row y and the two above it, packed, with margins of at least 9 bytes. */
void rdz_texture_add_row(rdz_texture *texture, uint8_t *const *rows, uint32_t y);

/* Writes RDZ_LOCAL_FEATURES for the surroundings of a block. */
void rdz_texture_local_features(const rdz_texture *texture, size_t block, uint8_t *features);

#endif
