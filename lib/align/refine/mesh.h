/* A mesh: a grid of patches (patch.h) over a part of X. The patches' corners are its knots. Each
 * knot has a position in Y, and between the knots the map is bilinear. */
#ifndef RDZ_MESH_H
#define RDZ_MESH_H

#include "lib/align/mapping.h"
#include "lib/align/refine/patch.h"

typedef struct {
    const rdz_ridge_map *x, *y;
    bool negated;
    int left, top;     /* the first pixel, in X's window */
    int columns, rows; /* of patches; there is one more of knots each way */
    rdz_point *knots;  /* their positions in Y, by rows */
    bool *is_drawn;    /* for each patch */
    uint8_t *drawn;    /* Y's greys, laid out like X's, with a border of one pixel */
    size_t drawn_size;
} rdz_mesh;

/* Covers the box of a basis, as far as that is within X's window. The knots start where the mapping
 * puts them. Free the mesh even if this fails. */
ridgez_status rdz_mesh_create(rdz_mesh *mesh, const rdz_mapping *mapping, const rdz_basis *basis);
void rdz_mesh_free(rdz_mesh *mesh);

static inline rdz_point *rdz_mesh_knot(const rdz_mesh *mesh, int column, int row)
{
    return &mesh->knots[row * (mesh->columns + 1) + column];
}

/* Y's greys as they were drawn under one of the mesh's rows of pixels. */
static inline uint8_t *rdz_mesh_drawn_row(const rdz_mesh *mesh, int row)
{
    return mesh->drawn + (ptrdiff_t)(row + 1) * rdz_grey_stride(mesh->x) + 1;
}

/* Draws Y on every patch, by the knots as they now lie. This must come before any comparing, since
 * a patch's gradients read pixels of its neighbours. */
void rdz_mesh_draw(rdz_mesh *mesh);

rdz_patch_gain rdz_mesh_compare(const rdz_mesh *mesh, int column, int row);

#endif
