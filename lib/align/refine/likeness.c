/* Measures how alike two prints are in their pixels, under a stretch (see refine.h).
 *
 * Any two prints with one flow have greys that correlate well, since both show stripes. So the
 * greys are also compared through two derivatives, which leave less and less of the stripes. */
#include "lib/align/refine/mesh.h"
#include "lib/align/refine/refine.h"
#include "lib/base/integer.h"

/* These are added to the variances. Flat pictures then do not correlate. Nor do the contours of
 * ridges that a binarizer has smoothed, which are so faint and slow that they often agree by
 * chance. */
static const float ADDED_VARIANCES[RDZ_LIKENESSES] = {
    [RDZ_LIKENESS_GREYS] = 1, [RDZ_LIKENESS_EDGES] = 1, [RDZ_LIKENESS_CONTOURS] = 120};

#define MAX_CORRELATION 0.99F /* keeps the score of a copy finite */

enum {
    MID_GREY = 128
};

/* Each sum has a part for each lane, so that it can be vector code (see vectorized.h). */
typedef struct {
    float pixels[RDZ_LANES];
    float xy[RDZ_LIKENESSES][RDZ_LANES];
    float xx[RDZ_LIKENESSES][RDZ_LANES];
    float yy[RDZ_LIKENESSES][RDZ_LANES];
} likeness_sums;

/* So many pixels in a row as there are lanes. */
typedef struct {
    float cosine[RDZ_LANES], sine[RDZ_LANES]; /* of X's normal */
    float counts[RDZ_LANES];                  /* 1 where both prints show the finger, and else 0 */
} pixel_strip;

static inline bool is_surrounded(const uint8_t *grey, ptrdiff_t stride)
{
    return (grey[-stride - 1] > 0) & (grey[-stride + 1] > 0) & (grey[stride - 1] > 0) &
           (grey[stride + 1] > 0);
}

/* The derivatives are taken along X's normal, and at a right angle to it. */
static inline void measure_strip(const pixel_strip *strip, const uint8_t *greys, ptrdiff_t stride,
                                 float values[restrict RDZ_LIKENESSES][RDZ_LANES])
{
    const uint8_t *above = greys - stride;
    const uint8_t *below = greys + stride;
    for (int i = 0; i < RDZ_LANES; i++) {
        float by_x = (float)(greys[i + 1] - greys[i - 1]);
        float by_y = (float)(below[i] - above[i]);
        float by_yy_less_xx = (float)(below[i] + above[i] - greys[i + 1] - greys[i - 1]);
        float by_xy = (float)(below[i + 1] + above[i - 1] - below[i - 1] - above[i + 1]) / 4;
        float cosine = strip->cosine[i];
        float sine = strip->sine[i];
        float contour = cosine * sine * by_yy_less_xx + (cosine * cosine - sine * sine) * by_xy;
        values[RDZ_LIKENESS_GREYS][i] = strip->counts[i] * (float)(greys[i] - MID_GREY);
        values[RDZ_LIKENESS_EDGES][i] = strip->counts[i] * (cosine * by_x + sine * by_y);
        values[RDZ_LIKENESS_CONTOURS][i] = strip->counts[i] * contour;
    }
}

/* A strip may overhang the window, where the greys are 0. */
RDZ_VECTORIZED static void add_row(const rdz_mesh *mesh, int row, likeness_sums *restrict sums)
{
    ptrdiff_t stride = rdz_grey_stride(mesh->x);
    int width = mesh->x->window.width;
    const rdz_ridge_point *points = rdz_ridge_row(mesh->x, row);
    for (int left = 0; left < width; left += RDZ_LANES) {
        const uint8_t *x = rdz_grey_row(mesh->x, row) + left;
        const uint8_t *y = rdz_mesh_drawn_row(mesh, row) + left;
        int normals[RDZ_LANES];
        for (int i = 0; i < RDZ_LANES; i++)
            normals[i] = rdz_normal(points[rdz_min(left + i, width - 1)]);
        pixel_strip strip;
        for (int i = 0; i < RDZ_LANES; i++) {
            strip.cosine[i] = rdz_turn_cosine(normals[i]);
            strip.sine[i] = rdz_turn_sine(normals[i]);
            bool in_x = is_surrounded(x + i, stride);
            bool in_y = is_surrounded(y + i, stride);
            strip.counts[i] = (float)(in_x & in_y);
            sums->pixels[i] += strip.counts[i];
        }
        float of_x[RDZ_LIKENESSES][RDZ_LANES], of_y[RDZ_LIKENESSES][RDZ_LANES];
        measure_strip(&strip, x, stride, of_x);
        measure_strip(&strip, y, stride, of_y);
        for (int kind = 0; kind < RDZ_LIKENESSES; kind++) {
            for (int i = 0; i < RDZ_LANES; i++) {
                sums->xy[kind][i] += of_x[kind][i] * of_y[kind][i];
                sums->xx[kind][i] += of_x[kind][i] * of_x[kind][i];
                sums->yy[kind][i] += of_y[kind][i] * of_y[kind][i];
            }
        }
    }
}

static float correlation_of(const likeness_sums *sums, int kind)
{
    float added = ADDED_VARIANCES[kind] * (rdz_sum_lanes(sums->pixels) + 1);
    float x_norm = sqrtf(rdz_sum_lanes(sums->xx[kind]) + added);
    float y_norm = sqrtf(rdz_sum_lanes(sums->yy[kind]) + added);
    float correlation = rdz_sum_lanes(sums->xy[kind]) / (x_norm * y_norm);
    return rdz_greater(rdz_lesser(correlation, MAX_CORRELATION), -MAX_CORRELATION);
}

ridgez_status rdz_measure_likeness(const rdz_mapping *mapping, rdz_likeness *likeness)
{
    *likeness = (rdz_likeness){0};
    /* The box of a stretch's basis covers the whole window, so the mesh starts at its corner. */
    rdz_mesh mesh;
    ridgez_status status = rdz_mesh_create(&mesh, mapping, &mapping->x->basis.terms);
    if (!status) {
        rdz_mesh_draw(&mesh);
        likeness_sums total = {0};
        for (int row = 0; row < mesh.x->window.height; row++)
            add_row(&mesh, row, &total);
        likeness->pixels = rdz_sum_lanes(total.pixels);
        for (int kind = 0; kind < RDZ_LIKENESSES; kind++)
            likeness->correlations[kind] = correlation_of(&total, kind);
    }
    rdz_mesh_free(&mesh);
    return status;
}
