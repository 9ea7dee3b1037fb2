/* Refines a map by Gauss-Newton steps on the correlation of patches.
 *
 * A mesh cuts X into patches (mesh.h). Each patch tells, as a quadratic, how many bits a shift of
 * it would save. A patch's shift is linear in the weights of the basis, so the patches add up to
 * one quadratic in the weights. A prior on the weights is added, and the optimum of the sum is the
 * step. The mesh's knots are then moved, and Y is drawn again for the next step. */
#include "lib/align/refine/refine.h"

#include "lib/align/refine/mesh.h"

#include <stdlib.h>
#include <string.h>

#define PRIOR_NARROWING 0.7 /* pulls the cosines' weights towards zero, since they cost bits */
/* These curvatures hold the affine terms still if no patch does. They are in bits per squared unit
 * of a weight. */
#define SHIFT_STIFFNESS 0.01
#define LINEAR_STIFFNESS 100

enum {
    STEPS = 3 /* more would save under a byte */
};

/* The parts of a curvature. Each one's number is the sum of those of its two axes. */
enum {
    XX,
    XY,
    YY,
    CURVATURES
};

/* A number for each term of the basis. */
typedef float per_term[RDZ_MAX_TERMS];

/* The patches are summed in floats, arranged for vector code, and only then copied to the solver's
 * doubles. */
typedef struct {
    int terms;
    per_term *of_column, *of_row; /* the terms' factors at each column and row of knots */
    per_term weights[2];          /* by axis */
    per_term slopes[2];           /* of the bits saved, by axis */
    /* For two terms i and j, where j <= i, the curvature is at [i][part][j]. */
    per_term curvatures[RDZ_MAX_TERMS][CURVATURES];
} refiner;

/* Returns the factors for the knots of `patches` patches in a line, or NULL if memory ran out. */
static per_term *tabulate(const rdz_basis *basis, int axis, int first_pixel, int patches)
{
    per_term *factors = calloc((size_t)patches + 1, sizeof *factors);
    if (!factors)
        return NULL;
    for (int i = 0; i <= patches; i++)
        rdz_basis_factors(basis, axis, (float)(first_pixel + i * RDZ_PATCH_SIDE), factors[i]);
    return factors;
}

static void refiner_free(refiner *refine)
{
    if (!refine)
        return;
    free(refine->of_column);
    free(refine->of_row);
    free(refine);
}

/* Returns NULL if memory ran out. */
static refiner *refiner_create(const rdz_basis *basis, const rdz_mesh *mesh)
{
    refiner *refine = calloc(1, sizeof *refine);
    if (!refine)
        return NULL;
    refine->terms = basis->count;
    refine->of_column = tabulate(basis, 0, mesh->left, mesh->columns);
    refine->of_row = tabulate(basis, 1, mesh->top, mesh->rows);
    if (!refine->of_column || !refine->of_row) {
        refiner_free(refine);
        return NULL;
    }
    return refine;
}

static void set_weights(refiner *refine, const double *weights)
{
    for (int term = 0; term < refine->terms; term++)
        for (int axis = 0; axis < 2; axis++)
            refine->weights[axis][term] = (float)weights[rdz_weight_index(term, axis)];
}

/* Returns the point of Y that the weights make of the terms. */
static inline rdz_point weigh(const refiner *refine, const float *terms)
{
    return (rdz_point){rdz_dot(refine->weights[0], terms, refine->terms),
                       rdz_dot(refine->weights[1], terms, refine->terms)};
}

RDZ_VECTORIZED static void move_knots(const refiner *refine, rdz_mesh *mesh)
{
    per_term terms = {0};
    for (int row = 0; row <= mesh->rows; row++) {
        for (int column = 0; column <= mesh->columns; column++) {
            for (int i = 0; i < refine->terms; i++)
                terms[i] = refine->of_column[column][i] * refine->of_row[row][i];
            *rdz_mesh_knot(mesh, column, row) = weigh(refine, terms);
        }
    }
}

static inline rdz_point middle_in_y(const rdz_mesh *mesh, int column, int row)
{
    const rdz_point *upper = rdz_mesh_knot(mesh, column, row);
    const rdz_point *lower = rdz_mesh_knot(mesh, column, row + 1);
    return (rdz_point){(upper[0].x + upper[1].x + lower[0].x + lower[1].x) / 4,
                       (upper[0].y + upper[1].y + lower[0].y + lower[1].y) / 4};
}

RDZ_VECTORIZED static void add_patch(refiner *restrict refine, const rdz_mesh *mesh, int column,
                                     int row, const rdz_patch_gain *gain)
{
    int count = refine->terms;
    const float *left = refine->of_column[column], *right = refine->of_column[column + 1];
    const float *top = refine->of_row[row], *bottom = refine->of_row[row + 1];
    per_term terms = {0}; /* their means over the patch's four knots */
    for (int i = 0; i < count; i++)
        terms[i] = (left[i] + right[i]) * (top[i] + bottom[i]) / 4;

    /* The gain was measured where the knots are, and in the first step that is not where the
     * weights would put them. So the slope is carried along the quadratic to that position. */
    rdz_point offset = rdz_point_minus(middle_in_y(mesh, column, row), weigh(refine, terms));
    rdz_curvature curvature = gain->curvature;
    float slope_x = gain->slope.x + curvature.xx * offset.x + curvature.xy * offset.y;
    float slope_y = gain->slope.y + curvature.xy * offset.x + curvature.yy * offset.y;
    rdz_add_scaled(refine->slopes[0], terms, slope_x, count);
    rdz_add_scaled(refine->slopes[1], terms, slope_y, count);

    for (int i = 0; i < count; i++) {
        float xx = curvature.xx * terms[i];
        float xy = curvature.xy * terms[i];
        float yy = curvature.yy * terms[i];
        for (int j = 0; j <= i; j += RDZ_LANES) {
            rdz_add_scaled(refine->curvatures[i][XX] + j, terms + j, xx, RDZ_LANES);
            rdz_add_scaled(refine->curvatures[i][XY] + j, terms + j, xy, RDZ_LANES);
            rdz_add_scaled(refine->curvatures[i][YY] + j, terms + j, yy, RDZ_LANES);
        }
    }
}

static void sum_patches(refiner *refine, const rdz_mesh *mesh)
{
    memset(refine->curvatures, 0, (size_t)refine->terms * sizeof *refine->curvatures);
    memset(refine->slopes, 0, sizeof refine->slopes);
    for (int row = 0; row < mesh->rows; row++) {
        for (int column = 0; column < mesh->columns; column++) {
            rdz_patch_gain gain = rdz_mesh_compare(mesh, column, row);
            if (gain.bits > 0)
                add_patch(refine, mesh, column, row, &gain);
        }
    }
}

/* Copies the sums into the lower triangle of a system, and for simplicity one entry beyond it. */
static void fill_system(const refiner *refine, rdz_weight_system *system)
{
    system->count = 2 * refine->terms;
    for (int term = 0; term < refine->terms; term++) {
        for (int axis = 0; axis < 2; axis++) {
            int unknown = rdz_weight_index(term, axis);
            double *row = system->matrix[unknown];
            for (int other = 0; other <= term; other++) {
                row[rdz_weight_index(other, 0)] = refine->curvatures[term][axis][other];
                row[rdz_weight_index(other, 1)] = refine->curvatures[term][axis + 1][other];
            }
            system->right[unknown] = refine->slopes[axis][term];
        }
    }
}

/* The affine terms only resist change. Each cosine's weight has a Gaussian prior about zero. */
static void add_priors(const rdz_basis *basis, float period, const double *weights,
                       rdz_weight_system *system)
{
    for (int term = 0; term < basis->count; term++) {
        for (int axis = 0; axis < 2; axis++) {
            int i = rdz_weight_index(term, axis);
            if (term == RDZ_TERM_ONE) {
                system->matrix[i][i] += SHIFT_STIFFNESS;
            } else if (term < RDZ_AFFINE_TERMS) {
                system->matrix[i][i] += LINEAR_STIFFNESS;
            } else {
                double deviation = PRIOR_NARROWING * rdz_basis_deviation(basis, term, period);
                double variance = deviation * deviation;
                system->matrix[i][i] += 1 / variance;
                system->right[i] -= weights[i] / variance;
            }
        }
    }
}

static void take_steps(refiner *refine, rdz_mesh *mesh, const rdz_basis *basis, double *weights,
                       rdz_weight_system *system)
{
    set_weights(refine, weights);
    for (int step = 1;; step++) {
        rdz_mesh_draw(mesh);
        sum_patches(refine, mesh);
        fill_system(refine, system);
        add_priors(basis, mesh->x->period, weights, system);
        rdz_system_factor(system);
        if (step == STEPS)
            return;
        rdz_system_solve(system, weights);
        set_weights(refine, weights);
        move_knots(refine, mesh);
    }
}

ridgez_status rdz_refine(const rdz_mapping *start, const rdz_basis *basis, double *weights,
                         rdz_weight_system *system)
{
    rdz_mesh mesh;
    ridgez_status status = rdz_mesh_create(&mesh, start, basis);
    if (!status) {
        refiner *refine = refiner_create(basis, &mesh);
        if (refine)
            take_steps(refine, &mesh, basis, weights, system);
        else
            status = RIDGEZ_ERROR_MEMORY;
        refiner_free(refine);
    }
    rdz_mesh_free(&mesh);
    return status;
}

ridgez_status rdz_refine_stretch(const ridgez_print *x, const ridgez_print *y, bool negated,
                                 int terms, rdz_stretch *stretch)
{
    rdz_weight_system *system = malloc(sizeof *system);
    if (!system)
        return RIDGEZ_ERROR_MEMORY;
    const rdz_mapping start = {
        .x = x, .y = y, .negated = negated, .form = RDZ_MAPPING_FORWARD, .stretch = *stretch};
    double weights[RDZ_MAX_UNKNOWNS] = {0};
    rdz_stretch_get_weights(stretch, weights);
    rdz_basis basis = x->basis.terms;
    basis.count = terms;
    ridgez_status status = rdz_refine(&start, &basis, weights, system);
    if (!status) {
        rdz_system_solve(system, weights);
        *stretch = rdz_stretch_of_weights(weights, terms);
    }
    free(system);
    return status;
}
