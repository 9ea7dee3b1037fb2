/* Gauss-Newton steps on the correlation of patches. */
#include "lib/align/refine.h"

#include "lib/align/patch.h"

#include <stdlib.h>
#include <string.h>

#define THRIFT 0.7 /* shrinks the weights, since they cost bits */

/* The top left corner of a patch. */
typedef struct {
    rdz_point place; /* in Y */
    float terms[RDZ_MAX_TERMS];
} knot;

typedef struct {
    const rdz_ridge_map *x, *y;
    const rdz_basis *basis;
    int columns, rows; /* of knots */
    float weights[2][RDZ_MAX_TERMS];
    float matrix[3][RDZ_MAX_TERMS][RDZ_MAX_TERMS], right[2][RDZ_MAX_TERMS];
    knot knots[];
} refiner;

static rdz_point model_place(const refiner *fit, const float *terms)
{
    return (rdz_point){rdz_dot(fit->weights[0], terms, fit->basis->count),
                       rdz_dot(fit->weights[1], terms, fit->basis->count)};
}

static void add_patch(refiner *fit, int column, int row)
{
    const knot *first = &fit->knots[row * fit->columns + column];
    const knot *knots[] = {first, first + 1, first + fit->columns, first + fit->columns + 1};
    const rdz_point corners[] = {knots[0]->place, knots[1]->place, knots[2]->place,
                                 knots[3]->place};
    rdz_patch patch =
        rdz_patch_compare(fit->x, fit->y, column * RDZ_PATCH, row * RDZ_PATCH, corners);
    if (patch.bits <= 0)
        return;
    int count = fit->basis->count;
    float terms[RDZ_MAX_TERMS] = {0};
    rdz_point lead = {0}; /* of the knots over the weights, which differ only at the start */
    for (int i = 0; i < 4; i++) {
        rdz_add_scaled(terms, knots[i]->terms, 0.25F, count);
        lead = (rdz_point){lead.x + corners[i].x / 4, lead.y + corners[i].y / 4};
    }
    rdz_point modelled = model_place(fit, terms);
    lead = (rdz_point){lead.x - modelled.x, lead.y - modelled.y};
    for (int axis = 0; axis < 2; axis++)
        rdz_add_scaled(fit->right[axis], terms,
                       patch.slope[axis] + patch.curvature[axis] * lead.x +
                           patch.curvature[axis + 1] * lead.y,
                       count);
    for (int part = 0; part < 3; part++)
        for (int i = 0; i < count; i++)
            rdz_add_scaled(fit->matrix[part][i], terms, patch.curvature[part] * terms[i], i + 1);
}

static void assemble(refiner *fit, const double *weights, rdz_system *system)
{
    memset(fit->matrix, 0, sizeof fit->matrix);
    memset(fit->right, 0, sizeof fit->right);
    for (int row = 0; row + 1 < fit->rows; row++)
        for (int column = 0; column + 1 < fit->columns; column++)
            add_patch(fit, column, row);
    system->count = 2 * fit->basis->count;
    for (int i = 0; i < system->count; i++) {
        int term = i / 2;
        for (int j = 0; j <= i; j++)
            system->matrix[i][j] = fit->matrix[i % 2 + j % 2][term][j / 2];
        system->right[i] = fit->right[i % 2][term];
        if (term < RDZ_AFFINE_TERMS) {
            system->matrix[i][i] += term ? 100 : 0.01; /* holds the pose where no patch does */
        } else {
            double spread = THRIFT * rdz_basis_spread(fit->basis, term, fit->x->period);
            system->matrix[i][i] += 1 / (spread * spread);
            system->right[i] -= weights[i] / (spread * spread);
        }
    }
    rdz_system_factor(system);
}

static void take_weights(refiner *fit, const double *weights)
{
    for (int i = 0; i < 2 * fit->basis->count; i++)
        fit->weights[i % 2][i / 2] = (float)weights[i];
}

static void lay_knots(refiner *fit, const ridgez_print *x, const rdz_stretch *start)
{
    rdz_basis coarse = rdz_stretch_basis(x);
    for (int i = 0; i < fit->columns * fit->rows; i++) {
        int column = i % fit->columns, row = i / fit->columns;
        rdz_point at = {(float)(column * RDZ_PATCH), (float)(row * RDZ_PATCH)};
        float terms[RDZ_STRETCH_TERMS];
        rdz_basis_values(&coarse, at, terms);
        fit->knots[i].place = (rdz_point){rdz_dot(start->weights[0], terms, RDZ_STRETCH_TERMS),
                                          rdz_dot(start->weights[1], terms, RDZ_STRETCH_TERMS)};
        rdz_basis_values(fit->basis, at, fit->knots[i].terms);
    }
}

ridgez_status rdz_refine(const ridgez_print *x, const ridgez_print *y, const rdz_stretch *start,
                         const rdz_basis *basis, int steps, double *weights, rdz_system *system)
{
    int columns = (x->map.window.width - 1) / RDZ_PATCH + 2;
    int rows = (x->map.window.height - 1) / RDZ_PATCH + 2;
    refiner *fit = calloc(1, sizeof *fit + (size_t)columns * (size_t)rows * sizeof(knot));
    if (!fit)
        return RIDGEZ_ERROR_MEMORY;
    fit->x = &x->map;
    fit->y = &y->map;
    fit->basis = basis;
    fit->columns = columns;
    fit->rows = rows;
    lay_knots(fit, x, start);
    take_weights(fit, weights);
    assemble(fit, weights, system);
    for (int step = 1; step < steps; step++) {
        rdz_system_solve(system, 0, weights);
        take_weights(fit, weights);
        for (int i = 0; i < columns * rows; i++)
            fit->knots[i].place = model_place(fit, fit->knots[i].terms);
        assemble(fit, weights, system);
    }
    free(fit);
    return RIDGEZ_OK;
}

ridgez_status rdz_refine_stretch(const rdz_pair *pair, rdz_stretch *stretch)
{
    rdz_system *system = calloc(1, sizeof *system);
    if (!system)
        return RIDGEZ_ERROR_MEMORY;
    double weights[RDZ_MAX_UNKNOWNS] = {0};
    for (int i = 0; i < 2 * RDZ_STRETCH_TERMS; i++)
        weights[i] = stretch->weights[i % 2][i / 2];
    ridgez_status status = rdz_refine(pair->x, pair->y, stretch, &pair->basis, 3, weights, system);
    if (!status)
        rdz_system_solve(system, 0, weights);
    for (int i = 0; i < 2 * RDZ_STRETCH_TERMS; i++)
        stretch->weights[i % 2][i / 2] = (float)weights[i];
    free(system);
    return status;
}
