/* Finds the finger area of a bi-level print.
 *
 * The finger is where ink and paper alternate, so the mask starts as the cells that hold an edge.
 * Three morphological steps then clean it: a closing joins cells across ridges and valleys, an
 * opening removes specks and ruled lines, and a wider closing fills blots. Each dilation or erosion
 * is a threshold on a chamfer distance transform, so its time does not depend on its radius. */
#include "lib/print/area.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include <ridgez_binarize.h>
#include <ridgez_print.h>

#include <stdlib.h>
#include <string.h>

enum {
    CELL = RDZ_AREA_CELL,
    /* The pixels of a byte that belong to each of its two cells. */
    LEFT_CELL = 0xf0,
    RIGHT_CELL = 0x0f,
    /* The lengths of a step to a neighbouring cell. 4 / 3 is near the root of 2. */
    STRAIGHT = 3,
    DIAGONAL = 4,
    /* A cell holds its distance from the inside. Any distance beyond the radii below will do for
     * the outside, and this one leaves room in a byte to add a step. */
    INSIDE = 0,
    OUTSIDE = 127,
    /* The radii are in the same unit as the steps, a third of a cell. */
    VALLEY_RADIUS = 7, /* 9 pixels */
    SPECK_RADIUS = 13, /* 17 pixels */
    BLOT_RADIUS = 27   /* 36 pixels */
};

/* A byte for each cell. A border of one more cell gives each of them eight neighbours. */
typedef struct {
    int width, height;
    ptrdiff_t stride;
    size_t size; /* of `bytes`, with the border */
    uint8_t *bytes;
} cell_mask;

/* `bytes` is NULL if memory ran out. */
static cell_mask mask_create(const ridgez_bitmap *print)
{
    cell_mask mask = {.width = ((int)print->width + CELL - 1) / CELL,
                      .height = ((int)print->height + CELL - 1) / CELL};
    mask.stride = mask.width + 2;
    mask.size = (size_t)mask.stride * (size_t)(mask.height + 2);
    mask.bytes = malloc(mask.size);
    return mask;
}

static uint8_t *mask_row(const cell_mask *mask, int y)
{
    return mask->bytes + (y + 1) * mask->stride + 1;
}

/* Returns the pixels of byte i that differ from the pixel to their left or the one above. A row's
 * first pixel counts as its own left neighbour. */
static unsigned edges_at(const uint8_t *row, const uint8_t *above, size_t i)
{
    unsigned pixels = row[i];
    unsigned left_of_first = i ? (row[i - 1] & 1U) << 7 : pixels & 0x80;
    unsigned left_neighbours = pixels >> 1 | left_of_first;
    return (pixels ^ left_neighbours) | (pixels ^ above[i]);
}

static void mark_edges(const ridgez_bitmap *print, cell_mask *mask)
{
    size_t stride = rdz_bitmap_stride(print);
    memset(mask->bytes, OUTSIDE, mask->size);
    for (uint32_t y = 0; y < print->height; y++) {
        const uint8_t *row = rdz_bitmap_row(print, y);
        const uint8_t *above = y ? row - stride : row;
        uint8_t *cells = mask_row(mask, (int)(y / CELL));
        for (size_t i = 0; i < stride; i++) {
            unsigned edges = edges_at(row, above, i);
            if (i + 1 == stride)
                edges &= rdz_bitmap_tail_mask(print);
            /* INSIDE is 0, so a cell stays inside once any of its rows has had an edge. */
            cells[2 * i] &= edges & LEFT_CELL ? INSIDE : OUTSIDE;
            cells[2 * i + 1] &= edges & RIGHT_CELL ? INSIDE : OUTSIDE;
        }
    }
}

/* The shorter of a cell's distance and the way through a neighbour that is `step` away. */
static inline uint8_t nearer(uint8_t distance, uint8_t neighbour, int step)
{
    uint8_t through = (uint8_t)(neighbour + step);
    return through < distance ? through : distance;
}

/* One of the two passes of the distance transform. It carries distances down and to the right if
 * `direction` is 1, or up and to the left if it is -1. */
static inline void sweep(const cell_mask *mask, int direction)
{
    int width = mask->width;
    int height = mask->height;
    int first_x = direction > 0 ? 0 : width - 1;
    int first_y = direction > 0 ? 0 : height - 1;
    for (int y = first_y; y >= 0 && y < height; y += direction) {
        uint8_t *restrict row = mask_row(mask, y);
        const uint8_t *previous = mask_row(mask, y - direction);
        for (int x = 0; x < width; x++) {
            uint8_t distance = nearer(row[x], previous[x], STRAIGHT);
            distance = nearer(distance, previous[x - 1], DIAGONAL);
            row[x] = nearer(distance, previous[x + 1], DIAGONAL);
        }
        /* Along the row each cell depends on the last, so only this loop is not vector code. */
        int distance = row[first_x - direction];
        for (int x = first_x; x >= 0 && x < width; x += direction) {
            distance = rdz_min(row[x], distance + STRAIGHT);
            row[x] = (uint8_t)distance;
        }
    }
}

static void fill_border(const cell_mask *mask, uint8_t border)
{
    memset(mask_row(mask, -1) - 1, border, (size_t)mask->stride);
    memset(mask_row(mask, mask->height) - 1, border, (size_t)mask->stride);
    for (int y = 0; y < mask->height; y++) {
        mask_row(mask, y)[-1] = border;
        mask_row(mask, y)[mask->width] = border;
    }
}

/* Dilates the inside by `radius`, and then swaps the inside with the outside. To erode a mask is to
 * dilate its inverse, so successive calls dilate and erode in turn. `border` is what lies around
 * the page. */
RDZ_VECTORIZED static void dilate_and_invert(const cell_mask *mask, uint8_t radius, uint8_t border)
{
    fill_border(mask, border);
    sweep(mask, 1);
    sweep(mask, -1);
    uint8_t *end = mask->bytes + mask->size;
    for (uint8_t *cell = mask->bytes; cell < end; cell++)
        *cell = *cell <= radius ? OUTSIDE : INSIDE;
}

/* A closing and then an opening. Their two erosions come together, and are done as one. */
static void join_ridges_and_drop_specks(const cell_mask *mask)
{
    dilate_and_invert(mask, VALLEY_RADIUS, OUTSIDE);
    dilate_and_invert(mask, VALLEY_RADIUS + SPECK_RADIUS, OUTSIDE);
    dilate_and_invert(mask, SPECK_RADIUS, OUTSIDE);
    /* The three calls have left the mask inverted. */
    uint8_t *end = mask->bytes + mask->size;
    for (uint8_t *cell = mask->bytes; cell < end; cell++)
        *cell = (uint8_t)(OUTSIDE - *cell);
}

/* A closing, which fills blots and dry patches. Its erosion also works inwards from the page's
 * edge, so that the margin between the finger and the frame is not filled. That erodes a finger
 * which touches the frame, so the caller adds the original mask back. */
static void fill_blots(const cell_mask *mask)
{
    dilate_and_invert(mask, BLOT_RADIUS, OUTSIDE);
    dilate_and_invert(mask, BLOT_RADIUS, INSIDE);
}

/* Inks the cells that are inside either mask. */
static void paint_union(const cell_mask *first, const cell_mask *second, ridgez_bitmap *bitmap)
{
    size_t stride = rdz_bitmap_stride(bitmap);
    for (uint32_t y = 0; y < bitmap->height; y++) {
        uint8_t *row = rdz_bitmap_row(bitmap, y);
        if (y % CELL) {
            memcpy(row, row - stride, stride);
            continue;
        }
        const uint8_t *of_first = mask_row(first, (int)(y / CELL));
        const uint8_t *of_second = mask_row(second, (int)(y / CELL));
        for (int x = 0; x < first->width; x++)
            if (of_first[x] == INSIDE || of_second[x] == INSIDE)
                row[x / 2] |= x % 2 ? RIGHT_CELL : LEFT_CELL;
        row[stride - 1] &= rdz_bitmap_tail_mask(bitmap);
    }
}

ridgez_status ridgez_finger_area(const ridgez_bitmap *print, ridgez_bitmap *area)
{
    if (area)
        *area = (ridgez_bitmap){0};
    if (!area || !print || !rdz_bitmap_valid(print))
        return RIDGEZ_ERROR_ARGUMENT;
    cell_mask ridged = mask_create(print);
    cell_mask filled = mask_create(print);
    ridgez_status status = RIDGEZ_ERROR_MEMORY;
    if (ridged.bytes && filled.bytes)
        status = rdz_bitmap_create(area, print->width, print->height);
    if (!status) {
        mark_edges(print, &ridged);
        join_ridges_and_drop_specks(&ridged);
        memcpy(filled.bytes, ridged.bytes, ridged.size);
        fill_blots(&filled);
        paint_union(&filled, &ridged, area);
    }
    free(ridged.bytes);
    free(filled.bytes);
    return status;
}

ridgez_status ridgez_page_area(const ridgez_image *page, ridgez_bitmap *area)
{
    if (area)
        *area = (ridgez_bitmap){0};
    if (!page || !area)
        return RIDGEZ_ERROR_ARGUMENT;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return ridgez_finger_area(&page->bitmap, area);
    ridgez_image first = *page;
    first.next = NULL;
    ridgez_image bilevel;
    ridgez_status status = ridgez_binarize(&first, NULL, &bilevel);
    if (status == RIDGEZ_ERROR_NO_FINGER)
        return rdz_bitmap_create(area, page->raster.width, page->raster.height);
    if (!status)
        status = ridgez_finger_area(&bilevel.bitmap, area);
    ridgez_image_free(&bilevel);
    return status;
}
