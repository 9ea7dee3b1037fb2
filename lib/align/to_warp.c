/* Turns an alignment, or a matrix, into the integers of a warp: step 6 in align.c.
 *
 * The stream pays for every weight of a warp, so the warp is not just the alignment's stretch,
 * rounded. It is fitted afresh, with the stretch as the start:
 *
 *   1. The warp's box is set to the part of X that Y covers, since bending the rest gains nothing.
 *      The box's area decides the number of cosine terms.
 *   2. Their weights are fitted to the pixels (refine/refine.h).
 *   3. They are rounded to multiples of a step (refine/solve.c). Several steps are tried, and the
 *      one wins for which the bits stored plus the bits lost are fewest.
 *   4. The affine terms, which have made up for that rounding, are rounded to the warp's pose. */
#include "lib/align/align.h"

#include "lib/align/refine/refine.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

/* The box has one term for each such area. Finer terms would cost more bits than they save. */
#define SQUARE_PERIODS_PER_TERM 18

/* About what a stream spends on a field besides its weights: on its box, its order and its step. */
#define FIELD_BITS 30

enum {
    OVERLAP_STRIDE = 8, /* the overlap is found on a grid of points so many pixels apart */
    NO_FIELD = 1 << 24  /* a step so long that every weight rounds to zero */
};

/* Rounds to a fixed-point number. Returns false if that is beyond the limit or not a number. */
static bool to_fixed_point(double value, int fraction_bits, int32_t limit, int32_t *fixed)
{
    double rounded = round(ldexp(value, fraction_bits));
    if (!(fabs(rounded) <= limit))
        return false;
    *fixed = (int32_t)rounded;
    return true;
}

/* Sets the warp's `linear` and `shift` from a map between the bitmaps, or returns false if they
 * cannot hold it. The shift makes up for the rounding of `linear` at the point `pivot` of X. */
static bool set_pose(rdz_warp *warp, const rdz_affine *to_y, const ridgez_bitmap *x,
                     const ridgez_bitmap *y, rdz_point pivot)
{
    const uint32_t x_centre[] = {x->width / 2, x->height / 2};
    const uint32_t y_centre[] = {y->width / 2, y->height / 2};
    const double at[] = {pivot.x, pivot.y};
    for (size_t axis = 0; axis < 2; axis++) {
        const double *row = to_y->m + 3 * axis;
        int32_t *linear = warp->linear + 2 * axis;
        double shift = row[2] - y_centre[axis];
        for (size_t i = 0; i < 2; i++) {
            if (!to_fixed_point(row[i], RDZ_WARP_LINEAR_BITS, RDZ_WARP_MAX_LINEAR, &linear[i]))
                return false;
            double by_map = row[i] * at[i];
            double by_warp = ldexp(linear[i], -RDZ_WARP_LINEAR_BITS) * (at[i] - x_centre[i]);
            shift += by_map - by_warp;
        }
        if (!to_fixed_point(shift, RDZ_WARP_SHIFT_BITS, RDZ_WARP_MAX_SHIFT, &warp->shift[axis]))
            return false;
    }
    return true;
}

ridgez_status rdz_matrix_warp(const double matrix[6], const ridgez_bitmap *x,
                              const ridgez_bitmap *y, rdz_warp *warp)
{
    *warp = (rdz_warp){0};
    rdz_affine to_y = rdz_affine_invert(rdz_affine_of(matrix));
    rdz_point middle = {(float)x->width / 2, (float)x->height / 2};
    if (!set_pose(warp, &to_y, x, y, middle))
        return RIDGEZ_ERROR_ARGUMENT;
    bool singular = warp->linear[0] * warp->linear[3] == warp->linear[1] * warp->linear[2];
    return singular ? RIDGEZ_ERROR_ARGUMENT : RIDGEZ_OK;
}

/* Sets the box to the bounds of the part of X's finger that the pose lays on Y's finger. If there
 * is no such part, the box is one unit at the corner of X's window. */
static void set_box(rdz_warp *warp, const rdz_mapping *mapping)
{
    const rdz_ridge_map *x = &mapping->x->map;
    const rdz_window *window = &x->window;
    int low[] = {window->width, window->height};
    int high[] = {0, 0};
    for (int row = 0; row < window->height; row += OVERLAP_STRIDE) {
        for (int column = 0; column < window->width; column += OVERLAP_STRIDE) {
            if (!rdz_quality(rdz_ridge_row(x, row)[column]))
                continue;
            rdz_point in_x = {(float)column, (float)row};
            if (!rdz_on_finger(&mapping->y->map, rdz_affine_apply(&mapping->to_y, in_x)))
                continue;
            low[0] = rdz_min(low[0], column);
            low[1] = rdz_min(low[1], row);
            high[0] = rdz_max(high[0], column);
            high[1] = rdz_max(high[1], row);
        }
    }
    const int origin[] = {window->left, window->top};
    for (int axis = 0; axis < 2; axis++) {
        int first_pixel = origin[axis] + rdz_min(low[axis], high[axis]) * window->reduction;
        int last_pixel = origin[axis] + high[axis] * window->reduction;
        warp->box_start[axis] = first_pixel / RDZ_WARP_BOX_UNIT;
        warp->box_size[axis] = last_pixel / RDZ_WARP_BOX_UNIT + 1 - warp->box_start[axis];
    }
}

/* Returns the basis that has the same cosines as the warp, but in the pixels of X's window. */
static rdz_basis basis_of_box(const rdz_warp *warp, const rdz_ridge_map *x)
{
    const int origin[] = {x->window.left, x->window.top};
    float reduction = (float)x->window.reduction;
    rdz_basis basis;
    for (int axis = 0; axis < 2; axis++) {
        int start = warp->box_start[axis] * RDZ_WARP_BOX_UNIT - origin[axis];
        int size = warp->box_size[axis] * RDZ_WARP_BOX_UNIT;
        /* The box starts at the edge of its first pixel, half a pixel before its centre. */
        basis.start[axis] = (float)start / reduction - 0.5F;
        basis.size[axis] = (float)size / reduction;
    }
    float area_per_term = SQUARE_PERIODS_PER_TERM * x->period * x->period;
    int terms = (int)(basis.size[0] * basis.size[1] / area_per_term);
    int whole_vectors = (terms / RDZ_LANES + 1) * RDZ_LANES;
    rdz_basis_choose(&basis, rdz_min(whole_vectors, RDZ_MAX_TERMS));
    return basis;
}

static double cost_of_step(const rdz_weight_system *system, const double *weights, double step)
{
    double trial[RDZ_MAX_UNKNOWNS];
    memcpy(trial, weights, sizeof trial);
    return rdz_system_solve_rounded(system, step, trial);
}

/* `step_unit` is one unit of a warp's `step`, in the pixels of Y's window. The result is NO_FIELD
 * if no field is worth its bits, as is usual on a small print. */
static int32_t cheapest_step(const rdz_weight_system *system, const double *weights,
                             double step_unit)
{
    int32_t best = NO_FIELD;
    double least_cost = cost_of_step(system, weights, NO_FIELD * step_unit) - FIELD_BITS;
    for (size_t i = 0; i < RDZ_COUNT(rdz_usual_steps); i++) {
        double cost = cost_of_step(system, weights, rdz_usual_steps[i] * step_unit);
        if (cost < least_cost) {
            least_cost = cost;
            best = rdz_usual_steps[i];
        }
    }
    return best;
}

/* Takes the last step of refining, with rounding, and sets the warp's `step`, `weights` and
 * `order`. */
static void set_field(rdz_warp *warp, const rdz_basis *basis, const rdz_weight_system *system,
                      const rdz_window *y_window, double *weights)
{
    double step_unit = 1.0 / (1 << RDZ_WARP_STEP_BITS) / y_window->reduction;
    warp->step = cheapest_step(system, weights, step_unit);
    double step = warp->step * step_unit;
    rdz_system_solve_rounded(system, step, weights);
    for (int term = RDZ_AFFINE_TERMS; term < basis->count; term++) {
        int along_x = basis->frequency[term][0];
        int along_y = basis->frequency[term][1];
        for (int axis = 0; axis < 2; axis++) {
            int16_t multiple = (int16_t)lround(weights[rdz_weight_index(term, axis)] / step);
            if (multiple == 0)
                continue;
            warp->weights[axis][along_y][along_x] = multiple;
            warp->order[0] = rdz_max(warp->order[0], along_x + 1);
            warp->order[1] = rdz_max(warp->order[1], along_y + 1);
        }
    }
}

/* Sets the pose from the fit's affine terms, which run between the windows. It is most exact in the
 * middle of the box. */
static bool set_fitted_pose(rdz_warp *warp, const ridgez_print *x, const ridgez_print *y,
                            const rdz_basis *basis, const double *weights)
{
    rdz_affine between_windows = rdz_basis_get_affine(basis, weights);
    rdz_affine to_y = rdz_affine_chain(rdz_bitmap_to_window(x), between_windows);
    to_y = rdz_affine_chain(to_y, rdz_window_to_bitmap(y));
    rdz_affine to_bitmap_of_x = rdz_window_to_bitmap(x);
    rdz_point middle = rdz_affine_apply(&to_bitmap_of_x, rdz_basis_middle(basis));
    return set_pose(warp, &to_y, &x->bitmap, &y->bitmap, middle);
}

/* Leaves `warp` as it is if the fitted pose is beyond the range of a warp. */
static ridgez_status fit_warp(const ridgez_print *x, const ridgez_print *y,
                              const ridgez_alignment *alignment, rdz_warp *warp)
{
    rdz_weight_system *system = malloc(sizeof *system);
    if (!system)
        return RIDGEZ_ERROR_MEMORY;
    rdz_mapping start = rdz_mapping_of(x, y, alignment);
    rdz_warp made = {0};
    set_box(&made, &start);
    rdz_basis basis = basis_of_box(&made, &x->map);
    double weights[RDZ_MAX_UNKNOWNS] = {0};
    rdz_basis_set_affine(&basis, &start.to_y, weights);
    ridgez_status status = rdz_refine(&start, &basis, weights, system);
    if (!status) {
        set_field(&made, &basis, system, &y->map.window, weights);
        /* If every weight was rounded to zero, there is no field, and so no box or step either. */
        if (made.order[0] == 0)
            made = (rdz_warp){0};
        made.fitted = true;
        if (set_fitted_pose(&made, x, y, &basis, weights))
            *warp = made;
    }
    free(system);
    return status;
}

ridgez_status rdz_alignment_warp(const ridgez_print *x, const ridgez_print *y,
                                 const ridgez_alignment *alignment, rdz_warp *warp)
{
    ridgez_status status = rdz_matrix_warp(alignment->matrix, &x->bitmap, &y->bitmap, warp);
    if (!alignment->rigid) {
        if (status) {
            /* The search found this matrix, so it is not the caller's error. No real mates are so
             * far apart, and any warp will do for non-mates. */
            *warp = RDZ_IDENTITY_WARP;
            return RIDGEZ_OK;
        }
        if (x->usable && y->usable)
            status = fit_warp(x, y, alignment, warp);
    }
    warp->negated = alignment->negated;
    return status;
}

ridgez_status ridgez_alignment_from_matrix(const double matrix[6], ridgez_alignment *alignment)
{
    if (!matrix || !alignment)
        return RIDGEZ_ERROR_ARGUMENT;
    /* The matrix is copied first, since it may be the alignment's own. */
    rdz_affine map = rdz_affine_of(matrix);
    *alignment = (ridgez_alignment){0};
    /* The prints are not known yet, so the matrix is checked on the smallest possible ones. */
    const ridgez_bitmap one_pixel = {.width = 1, .height = 1};
    rdz_warp warp;
    ridgez_status status = rdz_matrix_warp(map.m, &one_pixel, &one_pixel, &warp);
    if (status)
        return status;
    *alignment = (ridgez_alignment){.aligned = true, .rigid = true, .pose = rdz_affine_pose(&map)};
    memcpy(alignment->matrix, map.m, sizeof map.m);
    return RIDGEZ_OK;
}

/* Writes the samples of a grey page, in which ink is black. */
static ridgez_status draw_warped(const rdz_warp *warp, const ridgez_bitmap *y,
                                 const ridgez_raster *page)
{
    size_t count = (size_t)page->width * page->height;
    uint8_t *ink = malloc(count);
    if (!ink)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = rdz_warp_apply(warp, y, page->width, page->height, ink, page->width);
    if (!status)
        for (size_t i = 0; i < count; i++)
            page->samples[i] = (uint16_t)(RDZ_WARP_INK - ink[i]);
    free(ink);
    return status;
}

ridgez_status ridgez_warp(const ridgez_print *x, const ridgez_print *y,
                          const ridgez_alignment *alignment, ridgez_image *warped)
{
    if (warped)
        *warped = (ridgez_image){0};
    if (!x || !y || !alignment || !warped)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_warp warp;
    ridgez_status status = rdz_alignment_warp(x, y, alignment, &warp);
    if (status)
        return status;
    ridgez_raster page = {
        .width = x->bitmap.width, .height = x->bitmap.height, .maxval = RDZ_WARP_INK};
    page.samples = calloc((size_t)page.width * page.height, sizeof *page.samples);
    if (!page.samples)
        return RIDGEZ_ERROR_MEMORY;
    status = draw_warped(&warp, &y->bitmap, &page);
    if (status)
        free(page.samples);
    else
        *warped = (ridgez_image){.kind = RIDGEZ_KIND_GREY, .raster = page};
    return status;
}
