/* From an alignment, or a matrix, to the integers of a warp.
 *
 * A warp is paid for in the stream, so it is not the alignment's stretch rounded. It is fitted
 * afresh, with cosines over the overlap alone, and each weight is rounded by what it costs against
 * what it saves. */
#include "lib/align/refine.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

/* The area of the overlap's box for each term. Finer terms cost more bits than they save. */
#define SQUARE_PERIODS_A_TERM 18

enum {
    STEP_UNITS = 256, /* of rdz_warp.step, to the pixel; the format fixes it */
    FITTING_STEPS = 3 /* more gain under a byte */
};

/* Sets the pose from a map of X to Y. Rounding errs least at the point `kept` of X. */
static bool set_pose(rdz_warp *warp, const rdz_affine *to_y, const uint32_t x_size[2],
                     const uint32_t y_size[2], rdz_point kept)
{
    const uint32_t x_centre[] = {x_size[0] / 2, x_size[1] / 2};
    const double at[] = {kept.x, kept.y};
    for (size_t axis = 0; axis < 2; axis++) {
        const double *row = to_y->m + 3 * axis;
        uint32_t y_centre = y_size[axis] / 2;
        double shift = row[2] - y_centre;
        for (size_t i = 0; i < 2; i++) {
            double linear = round(ldexp(row[i], RDZ_WARP_LINEAR_BITS));
            if (!(fabs(linear) <= RDZ_WARP_MAX_LINEAR))
                return false;
            warp->linear[2 * axis + i] = (int32_t)linear;
            shift += row[i] * at[i] - ldexp(linear, -RDZ_WARP_LINEAR_BITS) * (at[i] - x_centre[i]);
        }
        shift = round(ldexp(shift, RDZ_WARP_SHIFT_BITS));
        if (!(fabs(shift) <= RDZ_WARP_MAX_SHIFT))
            return false;
        warp->shift[axis] = (int32_t)shift;
    }
    return true;
}

ridgez_status rdz_matrix_warp(const double matrix[6], const ridgez_bitmap *x,
                              const ridgez_bitmap *y, rdz_warp *warp)
{
    *warp = (rdz_warp){0};
    rdz_affine to_y = rdz_affine_invert(rdz_affine_of(matrix));
    rdz_point middle = {(float)x->width / 2, (float)x->height / 2};
    bool fits = set_pose(warp, &to_y, (uint32_t[]){x->width, x->height},
                         (uint32_t[]){y->width, y->height}, middle);
    bool flat = warp->linear[0] * warp->linear[3] == warp->linear[1] * warp->linear[2];
    return fits && !flat ? RIDGEZ_OK : RIDGEZ_ERROR_ARGUMENT;
}

/* The box is the part of X's window that Y's may cover, on the warp's grid. */
static void set_box(rdz_warp *warp, const ridgez_print *x, const ridgez_print *y,
                    const rdz_affine *to_y)
{
    enum {
        STRIDE = 8 /* pixels between the points that are tried */
    };
    const rdz_window *window = &x->map.window;
    int low[] = {window->width, window->height}, high[] = {0, 0};
    for (int row = 0; row < window->height; row += STRIDE) {
        for (int column = 0; column < window->width; column += STRIDE) {
            rdz_point at = rdz_affine_apply(to_y, (rdz_point){(float)column, (float)row});
            if (!rdz_quality(rdz_ridge_row(&x->map, row)[column]) ||
                !rdz_quality(rdz_ridge_at(&y->map, at.x, at.y)))
                continue;
            low[0] = rdz_min(low[0], column);
            low[1] = rdz_min(low[1], row);
            high[0] = rdz_max(high[0], column);
            high[1] = rdz_max(high[1], row);
        }
    }
    const int origin[] = {window->left, window->top};
    for (int axis = 0; axis < 2; axis++) {
        int first = origin[axis] + rdz_min(low[axis], high[axis]) * window->reduction;
        int last = origin[axis] + high[axis] * window->reduction;
        warp->box_start[axis] = first / RDZ_WARP_BOX_UNIT;
        warp->box_size[axis] = last / RDZ_WARP_BOX_UNIT + 1 - warp->box_start[axis];
    }
}

/* The warp's own cosines, in the pixels of X's window. */
static rdz_basis warp_basis(const rdz_warp *warp, const ridgez_print *x)
{
    const rdz_window *window = &x->map.window;
    const int origin[] = {window->left, window->top};
    rdz_basis basis;
    for (int axis = 0; axis < 2; axis++) {
        int start = warp->box_start[axis] * RDZ_WARP_BOX_UNIT - origin[axis];
        basis.start[axis] = (float)start / (float)window->reduction - 0.5F;
        basis.size[axis] =
            (float)(warp->box_size[axis] * RDZ_WARP_BOX_UNIT) / (float)window->reduction;
    }
    float per_term = SQUARE_PERIODS_A_TERM * x->map.period * x->map.period;
    int lanes = (int)(basis.size[0] * basis.size[1] / per_term) / RDZ_LANES + 1;
    rdz_basis_choose(&basis, rdz_min(lanes * RDZ_LANES, RDZ_MAX_TERMS));
    return basis;
}

static int32_t cheapest_step(const rdz_system *system, const double *weights, double step_unit)
{
    static const int32_t steps[] = {32, 48, 64, 96, 128, 176, 255};
    int32_t best = steps[0];
    double least = INFINITY;
    for (size_t i = 0; i < RDZ_COUNT(steps); i++) {
        double trial[RDZ_MAX_UNKNOWNS];
        memcpy(trial, weights, sizeof trial);
        double cost = rdz_system_solve(system, steps[i] * step_unit, trial);
        if (cost < least) {
            least = cost;
            best = steps[i];
        }
    }
    return best;
}

/* `step_unit` is a unit of rdz_warp.step in the pixels of Y's window. */
static void set_field(rdz_warp *warp, const rdz_basis *basis, const rdz_system *system,
                      double *weights, double step_unit)
{
    warp->step = cheapest_step(system, weights, step_unit);
    rdz_system_solve(system, warp->step * step_unit, weights);
    for (int i = 2 * RDZ_AFFINE_TERMS; i < system->count; i++) {
        const uint8_t *frequency = basis->frequency[i / 2];
        int16_t multiple = (int16_t)lround(weights[i] / (warp->step * step_unit));
        warp->weights[i % 2][frequency[1]][frequency[0]] = multiple;
        for (int axis = 0; multiple && axis < 2; axis++)
            warp->order[axis] = rdz_max(warp->order[axis], frequency[axis] + 1);
    }
}

/* The pose is the affine terms of the fit, taken from the windows to the bitmaps. */
static bool set_fitted_pose(rdz_warp *warp, const ridgez_print *x, const ridgez_print *y,
                            const rdz_basis *basis, const double *weights)
{
    rdz_point middle = {basis->start[0] + basis->size[0] / 2, basis->start[1] + basis->size[1] / 2};
    rdz_affine centred = {{weights[2], weights[4], weights[0], weights[3], weights[5], weights[1]}};
    rdz_affine to_y = rdz_affine_chain((rdz_affine){{1, 0, -middle.x, 0, 1, -middle.y}}, centred);
    rdz_affine frame = rdz_print_frame(x);
    to_y = rdz_affine_chain(rdz_affine_chain(rdz_affine_invert(frame), to_y), rdz_print_frame(y));
    return set_pose(warp, &to_y, (uint32_t[]){x->bitmap.width, x->bitmap.height},
                    (uint32_t[]){y->bitmap.width, y->bitmap.height},
                    rdz_affine_apply(&frame, middle));
}

static ridgez_status fit_warp(const ridgez_print *x, const ridgez_print *y,
                              const ridgez_alignment *alignment, rdz_warp *warp)
{
    rdz_system *system = malloc(sizeof *system);
    if (!system)
        return RIDGEZ_ERROR_MEMORY;
    rdz_mapping start = rdz_mapping_of(x, y, alignment);
    rdz_warp fitted = {0};
    set_box(&fitted, x, y, &start.to_y);
    rdz_basis basis = warp_basis(&fitted, x);
    double weights[RDZ_MAX_UNKNOWNS] = {0};
    rdz_basis_affine(&basis, &start.to_y, weights);
    ridgez_status status = rdz_refine(&start, &basis, FITTING_STEPS, weights, system);
    if (!status) {
        set_field(&fitted, &basis, system, weights, 1.0 / STEP_UNITS / y->map.window.reduction);
        if (!fitted.order[0])
            fitted = (rdz_warp){0};
        if (set_fitted_pose(&fitted, x, y, &basis, weights))
            *warp = fitted;
    }
    free(system);
    return status;
}

ridgez_status rdz_alignment_warp(const ridgez_print *x, const ridgez_print *y,
                                 const ridgez_alignment *alignment, rdz_warp *warp)
{
    ridgez_status status = rdz_matrix_warp(alignment->matrix, &x->bitmap, &y->bitmap, warp);
    if (status && !alignment->rigid) {
        /* A found pose beyond the range of a warp is one that no two prints have. */
        *warp = RDZ_IDENTITY_WARP;
        return RIDGEZ_OK;
    }
    if (!status && !alignment->rigid && x->usable && y->usable)
        status = fit_warp(x, y, alignment, warp);
    warp->negated = alignment->negated;
    return status;
}

ridgez_status ridgez_alignment_from_matrix(const double matrix[6], ridgez_alignment *alignment)
{
    if (!matrix || !alignment)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_affine map = rdz_affine_of(matrix); /* the matrix may be the alignment's own */
    *alignment = (ridgez_alignment){0};
    const ridgez_bitmap dot = {1, 1, NULL};
    rdz_warp warp;
    ridgez_status status = rdz_matrix_warp(map.m, &dot, &dot, &warp);
    if (status)
        return status;
    *alignment = (ridgez_alignment){.aligned = true, .rigid = true, .pose = rdz_affine_pose(&map)};
    memcpy(alignment->matrix, map.m, sizeof map.m);
    return RIDGEZ_OK;
}

ridgez_status ridgez_warp(const ridgez_print *x, const ridgez_print *y,
                          const ridgez_alignment *alignment, ridgez_image *warped)
{
    if (warped)
        *warped = (ridgez_image){0};
    if (!x || !y || !alignment || !warped)
        return RIDGEZ_ERROR_ARGUMENT;
    uint32_t width = x->bitmap.width, height = x->bitmap.height;
    size_t count = (size_t)width * height;
    uint8_t *ink = malloc(count);
    uint16_t *samples = calloc(count, sizeof *samples);
    rdz_warp warp;
    ridgez_status status =
        ink && samples ? rdz_alignment_warp(x, y, alignment, &warp) : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = rdz_warp_apply(&warp, &y->bitmap, width, height, ink, width);
    for (size_t i = 0; !status && i < count; i++)
        samples[i] = (uint16_t)(RDZ_WARP_INK - ink[i]);
    free(ink);
    if (status)
        free(samples);
    else
        *warped = (ridgez_image){.kind = RIDGEZ_KIND_GREY,
                                 .raster = {width, height, RDZ_WARP_INK, samples}};
    return status;
}
