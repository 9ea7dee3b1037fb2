/* A grid of patches over X (see mesh.h), and the estimate that it gives of a reference's worth. */
#include "lib/align/refine/mesh.h"

#include "lib/align/align.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

/* The coder gains little until a patch matches closely, so its saving goes as the square of the
 * patch's bits. The factor is a least-squares fit to the default level, on real pairs. */
#define SAVING_PER_SQUARE_BIT 0.066

enum {
    SIDE = RDZ_PATCH_SIDE
};

_Static_assert((int)RDZ_RIDGE_MAP_MARGIN > SIDE, "a patch and its border may overhang X's window");

/* Chooses the patches along one axis: at least one, and a patch beyond the box on either side.
 * Returns their number. */
static int cover_axis(const rdz_basis *basis, int axis, int window_size, int *first)
{
    int box_start = (int)basis->start[axis];
    int box_end = (int)(basis->start[axis] + basis->size[axis]);
    *first = rdz_clamp(box_start - SIDE, 0, window_size - 1);
    int end = rdz_clamp(box_end + SIDE, *first + 1, window_size);
    return (end - *first + SIDE - 1) / SIDE;
}

ridgez_status rdz_mesh_create(rdz_mesh *mesh, const rdz_mapping *mapping, const rdz_basis *basis)
{
    const rdz_ridge_map *x = &mapping->x->map;
    *mesh = (rdz_mesh){.x = x, .y = &mapping->y->map, .negated = mapping->negated};
    mesh->columns = cover_axis(basis, 0, x->window.width, &mesh->left);
    mesh->rows = cover_axis(basis, 1, x->window.height, &mesh->top);
    size_t columns = (size_t)mesh->columns;
    size_t rows = (size_t)mesh->rows;
    mesh->knots = calloc((columns + 1) * (rows + 1), sizeof *mesh->knots);
    mesh->is_drawn = calloc(columns * rows, sizeof *mesh->is_drawn);
    mesh->drawn_size = (size_t)rdz_grey_stride(x) * (rows * SIDE + 2);
    mesh->drawn = malloc(mesh->drawn_size);
    if (!mesh->knots || !mesh->is_drawn || !mesh->drawn)
        return RIDGEZ_ERROR_MEMORY;
    for (int row = 0; row <= mesh->rows; row++) {
        for (int column = 0; column <= mesh->columns; column++) {
            rdz_point in_x = {(float)(mesh->left + column * SIDE), (float)(mesh->top + row * SIDE)};
            *rdz_mesh_knot(mesh, column, row) = rdz_mapping_apply(mapping, in_x);
        }
    }
    return RIDGEZ_OK;
}

void rdz_mesh_free(rdz_mesh *mesh)
{
    free(mesh->knots);
    free(mesh->is_drawn);
    free(mesh->drawn);
}

static rdz_pixel_patch patch_at(const rdz_mesh *mesh, int column, int row)
{
    ptrdiff_t stride = rdz_grey_stride(mesh->x);
    int x = column * SIDE;
    int y = row * SIDE;
    return (rdz_pixel_patch){.top_left = *rdz_mesh_knot(mesh, column, row),
                             .top_right = *rdz_mesh_knot(mesh, column + 1, row),
                             .bottom_left = *rdz_mesh_knot(mesh, column, row + 1),
                             .bottom_right = *rdz_mesh_knot(mesh, column + 1, row + 1),
                             .x = rdz_grey_row(mesh->x, mesh->top + y) + mesh->left + x,
                             .drawn = rdz_mesh_drawn_row(mesh, y) + x,
                             .stride = stride};
}

void rdz_mesh_draw(rdz_mesh *mesh)
{
    memset(mesh->drawn, 0, mesh->drawn_size);
    for (int row = 0; row < mesh->rows; row++) {
        for (int column = 0; column < mesh->columns; column++) {
            rdz_pixel_patch patch = patch_at(mesh, column, row);
            mesh->is_drawn[row * mesh->columns + column] =
                rdz_patch_draw(&patch, mesh->y, mesh->negated);
        }
    }
}

rdz_patch_gain rdz_mesh_compare(const rdz_mesh *mesh, int column, int row)
{
    if (!mesh->is_drawn[row * mesh->columns + column])
        return (rdz_patch_gain){0};
    rdz_pixel_patch patch = patch_at(mesh, column, row);
    return rdz_patch_compare(&patch);
}

static double estimate_saving(rdz_mesh *mesh)
{
    rdz_mesh_draw(mesh);
    double saving = 0;
    for (int row = 0; row < mesh->rows; row++) {
        for (int column = 0; column < mesh->columns; column++) {
            double bits = rdz_mesh_compare(mesh, column, row).bits;
            saving += SAVING_PER_SQUARE_BIT * bits * bits;
        }
    }
    return saving;
}

ridgez_status rdz_alignment_saving(const ridgez_print *x, const ridgez_print *y,
                                   const ridgez_alignment *alignment, double *bits)
{
    *bits = 0;
    if (!x->usable || !y->usable)
        return RIDGEZ_OK;
    rdz_mapping mapping = rdz_mapping_of(x, y, alignment);
    rdz_mesh mesh;
    ridgez_status status = rdz_mesh_create(&mesh, &mapping, &x->basis.terms);
    if (!status)
        *bits = estimate_saving(&mesh);
    rdz_mesh_free(&mesh);
    return status;
}
