/* Finds the places where a crop lies on the finger, and picks one. */
#include "tools/lab/paper/crop.h"

#include <stdlib.h>

enum {
    CELL = 4, /* finger areas are made of such squares, and crops lie on their grid */
    FINGER_PERCENT = 99,
    CANDIDATES = 8,  /* places that a pair's crop chooses from */
    PROBE_STRIDE = 8 /* between the pixels that estimate an overlap */
};

crop crop_of_print(size_t print, int32_t side)
{
    return (crop){.x = print, .side = side};
}

crop crop_of_pair(const paper_pair *pair, bool swapped, int32_t side)
{
    if (swapped)
        return (crop){.x = pair->y,
                      .y = pair->x,
                      .paired = true,
                      .to_y = pair->pose,
                      .x_part = pair->y_part,
                      .y_part = pair->x_part,
                      .side = side};
    return (crop){.x = pair->x,
                  .y = pair->y,
                  .paired = true,
                  .to_y = rdz_affine_invert(pair->pose),
                  .x_part = pair->x_part,
                  .y_part = pair->y_part,
                  .side = side};
}

bool crop_counts(const paper_set *set, const crop *cut, int32_t x, int32_t y)
{
    if (!cut->paired)
        return true;
    rdz_point at = {(float)x, (float)y};
    rdz_point there = rdz_affine_apply(&cut->to_y, at);
    return ink_near(&set->prints[cut->x].area, at) && ink_near(&set->prints[cut->y].area, there) &&
           square_holds(cut->y_part, there);
}

/* A part was placed on the finger, so any place within it will do. */
static uint32_t list_places_in_part(const crop *cut, uint32_t columns, uint32_t *places)
{
    const square *part = &cut->x_part;
    uint32_t count = 0;
    for (int32_t top = part->top; top + cut->side <= part->top + part->side; top += CELL)
        for (int32_t left = part->left; left + cut->side <= part->left + part->side; left += CELL)
            places[count++] = (uint32_t)top / CELL * columns + (uint32_t)left / CELL;
    return count;
}

/* Lists the places of a crop that is `span` cells wide. It fills `sums` as a summed-area table of
 * the finger's cells, which gives the finger in any square by four look-ups. A place is the index
 * in that table of the crop's top left corner. */
static uint32_t list_places(const ridgez_bitmap *area, uint32_t span, uint32_t *sums,
                            uint32_t *places)
{
    uint32_t columns = area->width / CELL + 1;
    uint32_t count = 0;
    for (uint32_t row = 1; row <= area->height / CELL; row++)
        for (uint32_t column = 1; column < columns; column++) {
            uint32_t at = row * columns + column;
            bool finger = ridgez_bitmap_get(area, column * CELL - 1, row * CELL - 1);
            sums[at] = sums[at - 1] + sums[at - columns] - sums[at - columns - 1] + finger;
            if (row < span || column < span)
                continue;
            uint32_t corner = at - span * columns - span;
            uint32_t inside = sums[at] - sums[at - span] - sums[corner + span] + sums[corner];
            if (100 * inside >= FINGER_PERCENT * span * span)
                places[count++] = corner;
        }
    return count;
}

static int probe_overlap(const paper_set *set, const crop *cut)
{
    int count = 0;
    for (int32_t y = PROBE_STRIDE / 2; y < cut->side; y += PROBE_STRIDE)
        for (int32_t x = PROBE_STRIDE / 2; x < cut->side; x += PROBE_STRIDE)
            count += crop_counts(set, cut, cut->left + x, cut->top + y);
    return count;
}

ridgez_status crop_place(const paper_set *set, crop *cut, rdz_random *random)
{
    const ridgez_bitmap *area = &set->prints[cut->x].area;
    uint32_t columns = area->width / CELL + 1;
    size_t cells = (size_t)columns * (area->height / CELL + 1);
    uint32_t *sums = calloc(2 * cells, sizeof *sums);
    if (!sums)
        return RIDGEZ_ERROR_MEMORY;
    uint32_t *places = sums + cells;
    uint32_t count = cut->x_part.side ? list_places_in_part(cut, columns, places)
                                      : list_places(area, (uint32_t)cut->side / CELL, sums, places);
    int tries = cut->paired ? CANDIDATES : 1;
    int best_overlap = 0;
    crop candidate = *cut;
    for (int i = 0; count && i < tries; i++) {
        uint32_t place = places[rdz_random_below(random, count)];
        candidate.left = (int32_t)(place % columns * CELL);
        candidate.top = (int32_t)(place / columns * CELL);
        int overlap = probe_overlap(set, &candidate);
        if (overlap > best_overlap) {
            best_overlap = overlap;
            *cut = candidate;
        }
    }
    free(sums);
    return best_overlap ? RIDGEZ_OK : RIDGEZ_ERROR_NOT_FOUND;
}

ridgez_status crop_cut(const paper_set *set, const crop *cut, int32_t margin, ridgez_bitmap *pixels)
{
    const square part = {cut->left - margin, cut->top - margin, cut->side + 2 * margin};
    return cut_square(&set->prints[cut->x].bitmap, part, pixels);
}

rdz_affine crop_pose(const crop *cut, int32_t margin)
{
    rdz_affine pose = rdz_affine_invert(cut->to_y);
    /* These are the matrix's shifts along x and y. */
    pose.m[2] -= cut->left - margin;
    pose.m[5] -= cut->top - margin;
    return pose;
}
