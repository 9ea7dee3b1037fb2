/* The deformation search, for every pixel of a crop at once.
 *
 * The codec searches a pixel at a time, since a decoder must. Here all of X is at hand, so each
 * shift is tried on a whole strip of columns. The mismatches are summed down the rows, and those of
 * any pixel's match area are then the difference of two sums. That is ten times quicker, and allows
 * areas that no decoder could compare. For the causal area the two searches agree, which a test
 * checks. */
#include "tools/lab/paper/crop.h"

#include <stdlib.h>
#include <string.h>

enum {
    STRIP = 16, /* columns that are searched side by side */
    MAX_SHIFTS = (2 * PAPER_MAX_DEFORM + 1) * (2 * PAPER_MAX_DEFORM + 1)
};

_Static_assert(STRIP + PAPER_MAX_RADIUS + PAPER_MAX_DEFORM <= RDZ_WARPED_MARGIN,
               "the last strip stays within the margin");

/* A byte for each column. A match area has fewer than 255 pixels, so sums that wrap around still
 * give the right differences. */
typedef uint8_t strip __attribute__((vector_size(STRIP), aligned(1), may_alias));

typedef struct {
    const recipe *model;
    const uint8_t *x, *y; /* 1 for ink, laid out as a reference is */
    ptrdiff_t stride, height;
    /* These have an entry for each row. */
    strip *totals; /* the mismatches across the area's full width, in all the rows above */
    strip *own;    /* the mismatches in the part of the row itself that a causal area has */
    strip *least;  /* the mismatches at the best shift so far */
    strip *chosen; /* that shift's number */
} searcher;

static strip mismatch(const searcher *self, ptrdiff_t at, ptrdiff_t shift)
{
    return *(const strip *)(self->x + at) ^ *(const strip *)(self->y + at + shift);
}

static void sum_mismatches(const searcher *self, ptrdiff_t left, ptrdiff_t shift)
{
    ptrdiff_t radius = self->model->match_radius;
    strip total = {0};
    self->totals[-radius] = total;
    for (ptrdiff_t row = -radius; row < self->height + radius; row++) {
        ptrdiff_t at = row * self->stride + left;
        strip middle = mismatch(self, at, shift);
        strip before = {0}, after = {0};
        for (ptrdiff_t i = 1; i <= radius; i++) {
            before += mismatch(self, at - i, shift);
            after += mismatch(self, at + i, shift);
        }
        total += before + middle + after;
        self->totals[row + 1] = total;
        self->own[row] = before;
        if (self->model->match == MATCH_WITH_PIXEL)
            self->own[row] += middle;
    }
}

static void keep_if_better(const searcher *self, uint8_t number)
{
    ptrdiff_t radius = self->model->match_radius;
    for (ptrdiff_t row = 0; row < self->height; row++) {
        strip cost = self->totals[row] + self->own[row];
        if (self->model->match == MATCH_CENTRED)
            cost = self->totals[row + radius + 1];
        cost -= self->totals[row - radius];
        strip better = (strip)(cost < self->least[row]); /* a mask */
        self->least[row] = (cost & better) | (self->least[row] & ~better);
        self->chosen[row] = (number & better) | (self->chosen[row] & ~better);
    }
}

/* Lists the shifts by rising length, which is the order of preference. */
static int list_shifts(int32_t deform, int32_t stride, int32_t shifts[MAX_SHIFTS])
{
    int count = 0;
    for (int32_t squared = 0; squared <= 2 * deform * deform; squared++)
        for (int32_t y = -deform; y <= deform; y++)
            for (int32_t x = -deform; x <= deform; x++)
                if (x * x + y * y == squared)
                    shifts[count++] = y * stride + x;
    return count;
}

static void search_strips(const searcher *self, ptrdiff_t width, int32_t deform, int32_t *offsets)
{
    int32_t shifts[MAX_SHIFTS];
    int count = list_shifts(deform, (int32_t)self->stride, shifts);
    for (ptrdiff_t left = 0; left < width; left += STRIP) {
        memset(self->least, UINT8_MAX, (size_t)self->height * sizeof(strip));
        for (int i = 0; i < count; i++) {
            sum_mismatches(self, left, shifts[i]);
            keep_if_better(self, (uint8_t)i);
        }
        for (ptrdiff_t row = 0; row < self->height; row++)
            for (ptrdiff_t i = 0; i < STRIP && left + i < width; i++)
                offsets[row * width + left + i] = shifts[self->chosen[row][i]];
    }
}

ridgez_status search_shifts(const ridgez_bitmap *x, const rdz_warped *y, const recipe *model,
                            int32_t deform, int32_t *offsets)
{
    const size_t margin = RDZ_WARPED_MARGIN;
    const size_t stride = (size_t)y->stride;
    size_t rows = x->height + 2 * margin;
    uint8_t *planes = calloc(2 * rows, stride);
    strip *strips = calloc(4 * rows, sizeof *strips);
    if (!planes || !strips) {
        free(planes);
        free(strips);
        return RIDGEZ_ERROR_MEMORY;
    }
    uint8_t *x_ink = planes + margin * stride + margin;
    uint8_t *y_ink = x_ink + rows * stride;
    for (uint32_t row = 0; row < x->height; row++)
        for (uint32_t column = 0; column < x->width; column++) {
            size_t at = row * stride + column;
            x_ink[at] = ridgez_bitmap_get(x, column, row);
            y_ink[at] = y->grey[at] >= RDZ_MID_INPUT;
        }
    const searcher self = {.model = model,
                           .x = x_ink,
                           .y = y_ink,
                           .stride = y->stride,
                           .height = (ptrdiff_t)x->height,
                           .totals = strips + margin,
                           .own = strips + rows + margin,
                           .least = strips + 2 * rows,
                           .chosen = strips + 3 * rows};
    search_strips(&self, (ptrdiff_t)x->width, deform, offsets);
    free(planes);
    free(strips);
    return RIDGEZ_OK;
}
