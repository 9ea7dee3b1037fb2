/* Gauss-Newton steps on the correlation of patches.
 *
 * X is cut into square patches, whose corners, the knots, each have a place in Y. Every patch tells
 * how many bits a shift would gain, as a quadratic. A shift is linear in the weights of the basis,
 * so the patches add up to one quadratic in the weights, whose minimum is the step. */
#include "lib/align/refine.h"

#include "lib/align/patch.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

#define THRIFT 0.7 /* narrows the prior of the cosines' weights, since they cost bits */
/* Curvatures that hold the pose still where no patch does, in bits for each squared unit. */
#define SHIFT_STIFFNESS 0.01
#define LINEAR_STIFFNESS 100
/* The coder gains little until a patch matches closely, so its saving goes as the square of the
 * patch's bits. The scale is a least-squares fit to the default level on real pairs. */
#define SAVING_SCALE 0.066

enum {
    PATCH = RDZ_PATCH,
    STRETCH_STEPS = 3
};

_Static_assert((int)RDZ_GREY_MARGIN > PATCH, "a patch and its border hang over a window's edge");

typedef float factors[RDZ_MAX_TERMS];

/* The patches that cover the box of a basis. */
typedef struct {
    const rdz_mapping *start;
    const rdz_basis *basis;
    int first[2], count[2]; /* the first pixel, and the number of patches, by axis */
    factors *knots[2];      /* the basis at each column and row of knots */
    rdz_point *places;      /* of the knots in Y, by rows */
    bool *shown;            /* for each patch, whether anything is drawn on it */
    uint8_t *drawn;         /* Y's greys on those patches, laid out like X's own */
    size_t drawn_size;
} mesh;

static void mesh_free(mesh *net)
{
    free(net->knots[0]);
    free(net->knots[1]);
    free(net->places);
    free(net->shown);
    free(net->drawn);
}

static rdz_point *place_of(const mesh *net, int column, int row)
{
    return &net->places[row * (net->count[0] + 1) + column];
}

/* The knots start where the mapping puts them. Free the mesh even if this fails. */
static ridgez_status mesh_create(mesh *net, const rdz_mapping *start, const rdz_basis *basis)
{
    const rdz_ridge_map *x = &start->x->map;
    const int sides[] = {x->window.width, x->window.height};
    *net = (mesh){.start = start, .basis = basis};
    for (int axis = 0; axis < 2; axis++) {
        int first = rdz_clamp((int)basis->start[axis] - PATCH, 0, sides[axis] - 1);
        int end = rdz_clamp((int)(basis->start[axis] + basis->size[axis]) + PATCH, first + 1,
                            sides[axis]);
        net->first[axis] = first;
        net->count[axis] = (end - first + PATCH - 1) / PATCH;
        net->knots[axis] = calloc((size_t)net->count[axis] + 1, sizeof(factors));
        for (int i = 0; net->knots[axis] && i <= net->count[axis]; i++)
            rdz_basis_factors(basis, axis, (float)(first + i * PATCH), net->knots[axis][i]);
    }
    size_t knots = (size_t)(net->count[0] + 1) * (size_t)(net->count[1] + 1);
    net->places = calloc(knots, sizeof *net->places);
    net->shown = calloc(knots, sizeof *net->shown);
    net->drawn_size = (size_t)rdz_grey_stride(x) * (size_t)(net->count[1] * PATCH + 2);
    net->drawn = malloc(net->drawn_size);
    if (!net->knots[0] || !net->knots[1] || !net->places || !net->shown || !net->drawn)
        return RIDGEZ_ERROR_MEMORY;
    for (int row = 0; row <= net->count[1]; row++)
        for (int column = 0; column <= net->count[0]; column++)
            *place_of(net, column, row) =
                rdz_mapping_apply(start, (rdz_point){(float)(net->first[0] + column * PATCH),
                                                     (float)(net->first[1] + row * PATCH)});
    return RIDGEZ_OK;
}

/* What the functions of patch.h need to know of one. */
typedef struct {
    rdz_point corners[4];
    const uint8_t *x;
    uint8_t *drawn;
    ptrdiff_t stride;
} patch_view;

static patch_view view_patch(const mesh *net, int column, int row)
{
    const rdz_ridge_map *x = &net->start->x->map;
    const rdz_point *upper = place_of(net, column, row), *lower = place_of(net, column, row + 1);
    ptrdiff_t stride = rdz_grey_stride(x), left = (ptrdiff_t)column * PATCH;
    return (patch_view){{upper[0], upper[1], lower[0], lower[1]},
                        rdz_grey_row(x, net->first[1] + row * PATCH) + net->first[0] + left,
                        net->drawn + (row * PATCH + 1) * stride + left + 1,
                        stride};
}

static bool shows_finger(const patch_view *patch)
{
    const ptrdiff_t last = PATCH - 1, bottom = last * patch->stride;
    return patch->x[0] || patch->x[last] || patch->x[bottom] || patch->x[bottom + last];
}

/* All are drawn before any is compared, since a patch's gradients read its neighbours' pixels. */
static void draw_patches(mesh *net)
{
    memset(net->drawn, 0, net->drawn_size);
    for (int i = 0; i < net->count[0] * net->count[1]; i++) {
        patch_view patch = view_patch(net, i % net->count[0], i / net->count[0]);
        net->shown[i] =
            shows_finger(&patch) && rdz_patch_draw(&net->start->y->map, net->start->negated,
                                                   patch.corners, patch.drawn, patch.stride);
    }
}

static rdz_patch compare_patch(const mesh *net, int column, int row)
{
    if (!net->shown[row * net->count[0] + column])
        return (rdz_patch){0};
    patch_view patch = view_patch(net, column, row);
    return rdz_patch_compare(patch.x, patch.drawn, patch.stride, patch.corners);
}

/* The weights as floats by axis, and the sums that make the normal equations. */
typedef struct {
    float weights[2][RDZ_MAX_TERMS];
    float right[2][RDZ_MAX_TERMS];
    float matrix[RDZ_MAX_TERMS][3][RDZ_MAX_TERMS]; /* the lower triangles of xx, xy and yy */
} equations;

static inline rdz_point weigh(const equations *sums, const float *terms, int count)
{
    return (rdz_point){rdz_dot(sums->weights[0], terms, count),
                       rdz_dot(sums->weights[1], terms, count)};
}

RDZ_VECTORIZED static void add_patch(equations *restrict sums, const mesh *net, int column, int row,
                                     const rdz_patch *patch)
{
    int count = net->basis->count;
    factors *across = net->knots[0] + column, *down = net->knots[1] + row;
    float terms[RDZ_MAX_TERMS] = {0}; /* their mean over the four knots */
    for (int i = 0; i < count; i++)
        terms[i] = (across[0][i] + across[1][i]) * (down[0][i] + down[1][i]) / 4;
    /* At the first step the knots are not where the weights would put them. */
    const rdz_point *upper = place_of(net, column, row), *lower = place_of(net, column, row + 1);
    rdz_point modelled = weigh(sums, terms, count);
    rdz_point ahead = {(upper[0].x + upper[1].x + lower[0].x + lower[1].x) / 4 - modelled.x,
                       (upper[0].y + upper[1].y + lower[0].y + lower[1].y) / 4 - modelled.y};
    for (int axis = 0; axis < 2; axis++)
        rdz_add_scaled(sums->right[axis], terms,
                       patch->slope[axis] + patch->curvature[axis] * ahead.x +
                           patch->curvature[axis + 1] * ahead.y,
                       count);
    for (int i = 0; i < count; i++) {
        float xx = patch->curvature[0] * terms[i], xy = patch->curvature[1] * terms[i];
        float yy = patch->curvature[2] * terms[i];
        for (int j = 0; j <= i; j += RDZ_LANES) {
            rdz_add_scaled(sums->matrix[i][0] + j, terms + j, xx, RDZ_LANES);
            rdz_add_scaled(sums->matrix[i][1] + j, terms + j, xy, RDZ_LANES);
            rdz_add_scaled(sums->matrix[i][2] + j, terms + j, yy, RDZ_LANES);
        }
    }
}

RDZ_VECTORIZED static void move_knots(mesh *net, const equations *sums)
{
    int count = net->basis->count;
    float terms[RDZ_MAX_TERMS] = {0};
    for (int row = 0; row <= net->count[1]; row++) {
        for (int column = 0; column <= net->count[0]; column++) {
            for (int i = 0; i < count; i++)
                terms[i] = net->knots[0][column][i] * net->knots[1][row][i];
            *place_of(net, column, row) = weigh(sums, terms, count);
        }
    }
}

static void add_patches(equations *sums, mesh *net)
{
    memset(sums->matrix, 0, (size_t)net->basis->count * sizeof *sums->matrix);
    memset(sums->right, 0, sizeof sums->right);
    draw_patches(net);
    for (int row = 0; row < net->count[1]; row++) {
        for (int column = 0; column < net->count[0]; column++) {
            rdz_patch patch = compare_patch(net, column, row);
            if (patch.bits > 0)
                add_patch(sums, net, column, row, &patch);
        }
    }
}

/* Adds a Gaussian prior on each weight to what the patches say. */
static void make_system(const equations *sums, const mesh *net, const double *weights,
                        rdz_system *system)
{
    system->count = 2 * net->basis->count;
    for (int i = 0; i < system->count; i++) {
        int term = i / 2;
        for (int j = 0; j <= i; j++)
            system->matrix[i][j] = sums->matrix[term][i % 2 + j % 2][j / 2];
        system->right[i] = sums->right[i % 2][term];
        if (term < RDZ_AFFINE_TERMS) {
            system->matrix[i][i] += term ? LINEAR_STIFFNESS : SHIFT_STIFFNESS;
        } else {
            double spread = THRIFT * rdz_basis_spread(net->basis, term, net->start->x->map.period);
            system->matrix[i][i] += 1 / (spread * spread);
            system->right[i] -= weights[i] / (spread * spread);
        }
    }
    rdz_system_factor(system);
}

ridgez_status rdz_refine(const rdz_mapping *start, const rdz_basis *basis, int steps,
                         double *weights, rdz_system *system)
{
    mesh net;
    equations *sums = calloc(1, sizeof *sums);
    ridgez_status status = mesh_create(&net, start, basis);
    if (!sums)
        status = RIDGEZ_ERROR_MEMORY;
    for (int step = 0; !status && step < steps; step++) {
        if (step)
            rdz_system_solve(system, 0, weights);
        for (int i = 0; i < 2 * basis->count; i++)
            sums->weights[i % 2][i / 2] = (float)weights[i];
        if (step)
            move_knots(&net, sums);
        add_patches(sums, &net);
        make_system(sums, &net, weights, system);
    }
    mesh_free(&net);
    free(sums);
    return status;
}

ridgez_status rdz_refine_stretch(const ridgez_print *x, const ridgez_print *y, bool negated,
                                 rdz_stretch *stretch)
{
    rdz_system *system = malloc(sizeof *system);
    if (!system)
        return RIDGEZ_ERROR_MEMORY;
    double weights[RDZ_MAX_UNKNOWNS] = {0};
    for (int i = 0; i < 2 * RDZ_STRETCH_TERMS; i++)
        weights[i] = stretch->weights[i % 2][i / 2];
    const rdz_mapping start = {.x = x, .y = y, .negated = negated, .stretch = *stretch};
    ridgez_status status = rdz_refine(&start, &x->blocks.basis, STRETCH_STEPS, weights, system);
    if (!status)
        rdz_system_solve(system, 0, weights);
    for (int i = 0; i < 2 * RDZ_STRETCH_TERMS; i++)
        stretch->weights[i % 2][i / 2] = (float)weights[i];
    free(system);
    return status;
}

ridgez_status rdz_alignment_saving(const ridgez_print *x, const ridgez_print *y,
                                   const ridgez_alignment *alignment, double *bits)
{
    *bits = 0;
    if (!x->usable || !y->usable)
        return RIDGEZ_OK;
    rdz_mapping mapping = rdz_mapping_of(x, y, alignment);
    mesh net;
    ridgez_status status = mesh_create(&net, &mapping, &x->blocks.basis);
    if (!status)
        draw_patches(&net);
    for (int i = 0; !status && i < net.count[0] * net.count[1]; i++) {
        double shared = compare_patch(&net, i % net.count[0], i / net.count[0]).bits;
        *bits += SAVING_SCALE * shared * shared;
    }
    mesh_free(&net);
    return status;
}
