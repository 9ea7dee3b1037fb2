/* Recovering a pose that is known, since Y was drawn from X. */
#include "tools/lab/match/known_pose.h"

#include "lib/base/bitmap.h"
#include "lib/base/plane.h"
#include <ridgez_print.h>

#include <math.h>

/* Samples a plane, and not a warp, so that the truth owes nothing to what is being measured. */
ridgez_status known_pose_draw(const ridgez_bitmap *x, ridgez_pose *pose, ridgez_bitmap *y)
{
    double cosine = fabs(cos(pose->angle)), sine = fabs(sin(pose->angle));
    rdz_plane ink = {0};
    ridgez_status status =
        rdz_bitmap_create(y, (uint32_t)ceil((x->width * cosine + x->height * sine) / pose->scale_x),
                          (uint32_t)ceil((x->width * sine + x->height * cosine) / pose->scale_y));
    if (!status)
        status = rdz_plane_from_bitmap(&ink, x);
    rdz_pose_pin(pose, (rdz_point){(float)y->width / 2, (float)y->height / 2},
                 (rdz_point){(float)x->width / 2, (float)x->height / 2});
    rdz_affine to_x = rdz_pose_affine(pose);
    for (uint32_t v = 0; !status && v < y->height; v++) {
        for (uint32_t u = 0; u < y->width; u++) {
            rdz_point at = rdz_affine_apply(&to_x, (rdz_point){(float)u, (float)v});
            bool inside = at.x > -0.5F && at.y > -0.5F && at.x < (float)x->width - 0.5F &&
                          at.y < (float)x->height - 0.5F;
            rdz_bitmap_set(y, u, v, inside && rdz_plane_sample(&ink, at.x, at.y) > 0.5F);
        }
    }
    rdz_plane_free(&ink);
    return status;
}

ridgez_status known_pose_error(const ridgez_bitmap *y, const ridgez_pose *pose,
                               const double matrix[6], double *error)
{
    rdz_affine difference = rdz_pose_affine(pose);
    for (int i = 0; i < 6; i++)
        difference.m[i] -= matrix[i];
    ridgez_bitmap area;
    ridgez_status status = ridgez_finger_area(y, &area);
    double worst = -1;
    for (uint32_t v = 0; v < area.height; v++) {
        for (uint32_t u = 0; u < area.width; u++) {
            rdz_point off = rdz_affine_apply(&difference, (rdz_point){(float)u, (float)v});
            if (ridgez_bitmap_get(&area, u, v))
                worst = fmax(worst, off.x * off.x + off.y * off.y);
        }
    }
    *error = worst < 0 ? INFINITY : sqrt(worst);
    ridgez_bitmap_free(&area);
    return status;
}
