/* The binarizer of release 0.1.0, which is kept to open the streams that were coded by its prints.
 *
 * It worked in floating point, and ridgez(5) does not specify it: this folder is its definition. It
 * is frozen, faults and all, because every constant and the order of every sum decides some pixel.
 * So it shares no filter with the rest of the library. This header has what its own files share. */
#ifndef RDZ_BINARIZE_V1_ANALYSIS_H
#define RDZ_BINARIZE_V1_ANALYSIS_H

#include "lib/base/integer.h"
#include <ridgez_binarize.h>

#include <math.h>

/* Arithmetic that gives the same bits under any compiler flags. Each result passes through memory,
 * so it can be neither fused with the next operation nor kept wider than a float. Plain operators
 * are used only where they are exact, as in doubling or halving. */

static inline float rounded(float value)
{
    volatile float stored = value;
    return stored;
}

static inline float add(float a, float b)
{
    return rounded(a + b);
}

static inline float sub(float a, float b)
{
    return rounded(a - b);
}

static inline float mul(float a, float b)
{
    return rounded(a * b);
}

/* The divisor is hidden too, since a compiler may multiply by the reciprocal of a constant. */
static inline float divide(float a, float b)
{
    return rounded(a / rounded(b));
}

/* plane.c: pictures of floats. The calls that return a bool fail only for want of memory. */

typedef struct {
    int width, height;
    float *values;
} v1_plane;

static inline size_t count_of(const v1_plane *picture)
{
    return (size_t)picture->width * (size_t)picture->height;
}

static inline float *pixel_at(const v1_plane *picture, int x, int y)
{
    return picture->values + (size_t)y * (size_t)picture->width + x;
}

/* Here and in the filters, the edge pixels repeat outwards. */
static inline float nearest(const v1_plane *picture, int x, int y)
{
    x = rdz_clamp(x, 0, picture->width - 1);
    y = rdz_clamp(y, 0, picture->height - 1);
    return *pixel_at(picture, x, y);
}

bool rdz_v1_create_plane(v1_plane *picture, int width, int height);
bool rdz_v1_blur(const v1_plane *picture, float sigma, v1_plane *blurred);
bool rdz_v1_blur_in_place(v1_plane *picture, float sigma);

/* atan.c: the two versions of atan2f that the release may have run with. */

typedef float v1_arctangent(float y, float x);
v1_arctangent rdz_v1_series_atan2, rdz_v1_exact_atan2;

/* The steps of the binarizer. */

#define V1_PI 3.14159265358979323846

enum {
    V1_CELL = 4 /* the side of the squares of pixels that share a direction */
};

typedef struct {
    float scale;        /* the resolution divided by 500 ppi */
    v1_plane grey;      /* from 0 to 255 */
    v1_plane relief;    /* the grey less its local mean */
    v1_plane normal;    /* by cell: the angle across the ridges */
    v1_plane coherence; /* by cell: from 0 for no direction to 1 for parallel ridges */
    v1_plane mask;      /* above one half on the finger */
} v1_analysis;

/* mask.c: makes the mask from all the other planes. */
bool rdz_v1_find_finger(v1_analysis *analysis);

/* ridges.c: replaces the relief with one that is smoothed along the ridges. */
bool rdz_v1_smooth_along_ridges(v1_analysis *analysis);

/* binarize.c: the whole. The page is grey or colour. The release had neither `no_mask` nor
 * `invert`, and it allowed a blank print. */
ridgez_status rdz_v1_binarize(const ridgez_image *page, const ridgez_binarize_options *options,
                              v1_arctangent *arctangent, ridgez_bitmap *print);

#endif
