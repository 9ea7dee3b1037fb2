/* Finds and compares the landmarks of pages. landmarks.h explains them.
 *
 * Each pixel gives one bit, and a *run* is the bits of a few pixels in a row. A window is a stack
 * of runs, in which any run that repeats the one above it is left out. So a flat area has no
 * windows, and each window holds enough detail to be rare. */
#include "lib/align/landmarks.h"

#include "lib/base/bitmap.h"

#include <stdlib.h>

#define MIXER UINT64_C(0x9e3779b97f4a7c15) /* odd, and 2^64 over the golden ratio */

enum {
    RUN_PIXELS = 12,
    RUN_MASK = (1 << RUN_PIXELS) - 1,
    STACK_SHIFT = 5, /* each run moves the earlier ones up by this, so a word holds 13 of them */

    SAMPLED_ROW_STEP = 3 /* rdz_repeated_share looks at one row in so many */
};

/* The window that ends at one column of the latest row. */
typedef struct {
    uint64_t stack;
    unsigned last_run;
} window;

/* Moves a run on by one pixel, to end at this one. */
static inline unsigned extend_run(unsigned run, const ridgez_image *page, uint32_t column,
                                  uint32_t row)
{
    bool bit;
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        bit = ridgez_bitmap_get(&page->bitmap, column, row);
    } else {
        const uint16_t *samples = page->raster.samples + (size_t)row * page->raster.width;
        bit = column > 0 && samples[column] > samples[column - 1];
    }
    return (run << 1 | bit) & RUN_MASK;
}

static void offer_window(rdz_landmarks *landmarks, uint64_t stack, uint32_t column, uint32_t row)
{
    uint64_t mixed = (stack ^ stack >> 32) * MIXER;
    uint32_t hash = (uint32_t)(mixed >> 32);
    rdz_landmark *slot = &landmarks->at[hash % RDZ_LANDMARKS];
    if (hash > slot->hash)
        *slot = (rdz_landmark){hash, (uint16_t)column, (uint16_t)row};
}

ridgez_status rdz_find_landmarks(const ridgez_image *page, rdz_landmarks *landmarks)
{
    *landmarks = (rdz_landmarks){0};
    const uint32_t width = ridgez_image_width(page);
    const uint32_t height = ridgez_image_height(page);
    window *windows = calloc(width, sizeof *windows);
    if (!windows)
        return RIDGEZ_ERROR_MEMORY;
    for (uint32_t row = 0; row < height; row++) {
        unsigned run = 0;
        for (uint32_t column = 0; column < width; column++) {
            run = extend_run(run, page, column, row);
            window *here = &windows[column];
            if (run == here->last_run)
                continue;
            here->last_run = run;
            here->stack = (here->stack << STACK_SHIFT) + run * MIXER;
            offer_window(landmarks, here->stack, column, row);
        }
    }
    free(windows);
    return RIDGEZ_OK;
}

static unsigned count_equal(const rdz_shift *shifts, unsigned count, rdz_shift wanted)
{
    unsigned equal = 0;
    for (unsigned i = 0; i < count; i++)
        equal += shifts[i].columns == wanted.columns && shifts[i].rows == wanted.rows;
    return equal;
}

unsigned rdz_match_landmarks(const rdz_landmarks *x, const rdz_landmarks *y, rdz_shift *shift)
{
    rdz_shift shifts[RDZ_LANDMARKS];
    unsigned count = 0;
    for (unsigned slot = 0; slot < RDZ_LANDMARKS; slot++) {
        const rdz_landmark *in_x = &x->at[slot];
        const rdz_landmark *in_y = &y->at[slot];
        if (in_x->hash && in_x->hash == in_y->hash)
            shifts[count++] = (rdz_shift){in_x->column - in_y->column, in_x->row - in_y->row};
    }
    unsigned most = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned agreeing = count_equal(shifts, count, shifts[i]);
        if (agreeing > most) {
            most = agreeing;
            *shift = shifts[i];
        }
    }
    return most;
}

/* Detail is counted in edges, where a bit differs from the one before it. Y repeats an edge if it
 * has the whole run that ends there. */
uint32_t rdz_repeated_share(const ridgez_image *x, const ridgez_image *y, rdz_shift shift)
{
    const uint32_t width = ridgez_image_width(x);
    const uint32_t y_width = ridgez_image_width(y);
    const uint32_t y_height = ridgez_image_height(y);
    uint64_t edges = 0;
    uint64_t repeated = 0;
    for (uint32_t row = 0; row < ridgez_image_height(x); row += SAMPLED_ROW_STEP) {
        /* A position before the start of Y wraps round, and so lies beyond its end. */
        const uint32_t y_row = row - (uint32_t)shift.rows;
        unsigned x_run = 0;
        unsigned y_run = 0;
        for (uint32_t column = 0; column < width; column++) {
            const uint32_t y_column = column - (uint32_t)shift.columns;
            const bool is_inside = y_column < y_width && y_row < y_height;
            x_run = extend_run(x_run, x, column, row);
            if (is_inside)
                y_run = extend_run(y_run, y, y_column, y_row);
            const bool is_edge = (x_run ^ x_run >> 1) & 1;
            edges += is_edge;
            repeated += is_edge && is_inside && x_run == y_run;
        }
    }
    return edges ? (uint32_t)(repeated * RDZ_WHOLE_SHARE / edges) : 0;
}
