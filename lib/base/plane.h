/* A picture of floats, for analysis that no decoder repeats. */
#ifndef RDZ_PLANE_H
#define RDZ_PLANE_H

#include <ridgez_types.h>

typedef struct {
    int width, height;
    float *values;
} rdz_plane;

static inline float *rdz_plane_row(const rdz_plane *plane, int y)
{
    return plane->values + (size_t)y * (size_t)plane->width;
}

static inline size_t rdz_plane_count(const rdz_plane *plane)
{
    return (size_t)plane->width * (size_t)plane->height;
}

/* The new plane is all zero. */
ridgez_status rdz_plane_create(rdz_plane *plane, int width, int height);
ridgez_status rdz_plane_copy(rdz_plane *copy, const rdz_plane *plane);
/* Ink is 1 and paper 0. */
ridgez_status rdz_plane_from_bitmap(rdz_plane *plane, const ridgez_bitmap *bitmap);
void rdz_plane_free(rdz_plane *plane);

/* Interpolates bilinearly. The edge pixels repeat outwards. */
float rdz_plane_sample(const rdz_plane *plane, float x, float y);

/* Blurs in place by a Gaussian. The edge pixels repeat outwards. */
ridgez_status rdz_plane_blur(rdz_plane *plane, float sigma);

#endif
