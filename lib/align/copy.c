/* Telling a copy from a picture that is merely alike.
 *
 * Random flips strike everywhere at one rate: at edges as on blank ground, and in each part of the
 * picture as in the whole. Two impressions of a finger differ mostly at edges, and two forms with
 * different fingers on them differ only in places. So a pair is a copy if its pixels agree, in
 * every tile, about as well as its edges do. */
#include "lib/align/copy.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>

/* Agreements run from -1 for a negative, through 0, to 1. Flips at a rate p leave 1 - 2p. */
#define LEAST_AGREEMENT 0.2   /* up to 40% of the pixels may be flipped */
#define GLANCE_AGREEMENT 0.15 /* less at a glance is too little, even allowing for chance */
#define AGREEMENT_SPREAD 0.12 /* between the edges and a tile, beyond the error of sampling */
#define SAMPLING_SIGMAS 3
#define SIGNIFICANT_SIGMAS 8 /* by which the edges must agree better than chance */

/* The root mean square distance, in pixels, of an elastic fit from a whole-pixel pose. */
#define FITTING_ERROR 0.2 /* within this it is that pose */
#define NOISY_ERROR 1.5   /* within this it is, if that pose makes a copy */
#define LINEAR_ERROR 0.02 /* no fit is within either if its matrix is further off than this */

enum {
    TILES = 4,             /* a side */
    GLANCE_SAMPLES = 1500, /* enough to reject most pairs */
    GLANCE_EDGES = 50,     /* if they meet so many edges */
    FULL_SAMPLES = 1 << 16
};

/* Pixel (x, y) of X is (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]) of Y. */
typedef struct {
    int m[6];
} whole_pose;

/* An edge is a pixel that differs from the one to its right, or from the one below. */
typedef struct {
    int samples, edges_x, edges_y;
    int shared; /* edges in both that go the same way, less those that go opposite ways */
    struct {
        int samples, agreeing;
    } tiles[TILES][TILES];
} tally;

static whole_pose turned(int quarters)
{
    static const int cosines[] = {1, 0, -1, 0};
    int cosine = cosines[quarters & 3], sine = cosines[(quarters + 3) & 3];
    return (whole_pose){{cosine, -sine, 0, sine, cosine, 0}};
}

/* -1 outside Y. */
static inline int pixel_under(const ridgez_bitmap *y, const whole_pose *pose, int column, int row)
{
    const int *m = pose->m;
    uint32_t u = (uint32_t)(m[0] * column + m[1] * row + m[2]);
    uint32_t v = (uint32_t)(m[3] * column + m[4] * row + m[5]);
    return u < y->width && v < y->height ? ridgez_bitmap_get(y, u, v) : -1;
}

/* Samples X on a lattice whose rows are staggered, so that it does not lock on to a dither. */
static tally compare(const ridgez_bitmap *x, const ridgez_bitmap *y, const whole_pose *pose,
                     int samples)
{
    tally sums = {0};
    int width = (int)x->width, height = (int)x->height;
    int step = (int)sqrt((double)rdz_bitmap_pixels(x) / samples) | 1; /* odd */
    for (int row = 0, line = 0; row < height - 1; row += step, line++) {
        for (int column = line % step; column < width - 1; column += step) {
            int under = pixel_under(y, pose, column, row);
            int right = pixel_under(y, pose, column + 1, row);
            int below = pixel_under(y, pose, column, row + 1);
            if ((under | right | below) < 0)
                continue;
            int own = ridgez_bitmap_get(x, (uint32_t)column, (uint32_t)row);
            int across = ridgez_bitmap_get(x, (uint32_t)column + 1, (uint32_t)row) - own;
            int down = ridgez_bitmap_get(x, (uint32_t)column, (uint32_t)row + 1) - own;
            sums.samples++;
            sums.edges_x += abs(across) + abs(down);
            sums.edges_y += abs(right - under) + abs(below - under);
            sums.shared += across * (right - under) + down * (below - under);
            sums.tiles[row * TILES / height][column * TILES / width].samples++;
            sums.tiles[row * TILES / height][column * TILES / width].agreeing += own == under;
        }
    }
    return sums;
}

/* Over the edges of the picture that has fewer, since flips add edges. */
static double edge_agreement(const tally *sums)
{
    return (double)sums->shared / rdz_max(rdz_min(sums->edges_x, sums->edges_y), 1);
}

static bool agrees_evenly(const tally *sums)
{
    double agreement = edge_agreement(sums), noise = sqrt(1 - agreement * agreement);
    double edge_error = noise / sqrt(rdz_min(sums->edges_x, sums->edges_y));
    for (int i = 0; i < TILES * TILES; i++) {
        int samples = sums->tiles[i / TILES][i % TILES].samples;
        int agreeing = sums->tiles[i / TILES][i % TILES].agreeing;
        if (samples &&
            fabs(2.0 * agreeing / samples - 1 - agreement) >
                AGREEMENT_SPREAD + SAMPLING_SIGMAS * (edge_error + noise / sqrt(samples)))
            return false;
    }
    return true;
}

/* The agreement of a copy, or 0 if the pose makes none. */
static double copy_agreement(const ridgez_bitmap *x, const ridgez_bitmap *y, const whole_pose *pose)
{
    tally sums = compare(x, y, pose, GLANCE_SAMPLES);
    if (rdz_min(sums.edges_x, sums.edges_y) >= GLANCE_EDGES &&
        fabs(edge_agreement(&sums)) < GLANCE_AGREEMENT)
        return 0;
    sums = compare(x, y, pose, FULL_SAMPLES);
    /* The standard deviation of `shared` between unrelated pictures. */
    double chance = sqrt((double)sums.edges_x * sums.edges_y / (sums.samples + 1) + 1);
    bool copy = fabs(edge_agreement(&sums)) >= LEAST_AGREEMENT &&
                abs(sums.shared) >= SIGNIFICANT_SIGMAS * chance && agrees_evenly(&sums);
    return copy ? edge_agreement(&sums) : 0;
}

/* The alignment's matrix is the inverse of the pose, and a turn's inverse is its transpose. */
static void make_rigid(const whole_pose *pose, bool negated, ridgez_alignment *alignment)
{
    const int *m = pose->m;
    const rdz_affine to_x = {
        {m[0], m[3], -m[0] * m[2] - m[3] * m[5], m[1], m[4], -m[1] * m[2] - m[4] * m[5]}};
    memcpy(alignment->matrix, to_x.m, sizeof to_x.m);
    alignment->pose = (ridgez_pose){atan2(m[3], m[0]), 1, 1, to_x.m[2], to_x.m[5]};
    alignment->rigid = true;
    alignment->negated = negated;
}

bool rdz_find_copy(const ridgez_bitmap *x, const ridgez_bitmap *y, ridgez_alignment *alignment)
{
    whole_pose best = turned(0);
    double best_agreement = 0;
    /* Equal pictures need no statistics, however few their edges. */
    if (rdz_bitmap_equal(x, y)) {
        uint64_t ink = ridgez_bitmap_count_ink(x);
        best_agreement = ink > 0 && ink < rdz_bitmap_pixels(x);
    }
    for (int quarters = 0; quarters < 4 && best_agreement < 1; quarters++) {
        bool sideways = quarters % 2;
        if (y->width != (sideways ? x->height : x->width) ||
            y->height != (sideways ? x->width : x->height))
            continue;
        whole_pose pose = turned(quarters);
        pose.m[2] = pose.m[0] + pose.m[1] < 0 ? (int)y->width - 1 : 0;
        pose.m[5] = pose.m[3] + pose.m[4] < 0 ? (int)y->height - 1 : 0;
        double agreement = copy_agreement(x, y, &pose);
        if (fabs(agreement) > fabs(best_agreement)) {
            best = pose;
            best_agreement = agreement;
        }
    }
    if (best_agreement != 0)
        make_rigid(&best, best_agreement < 0, alignment);
    return best_agreement != 0;
}

/* Gives a turn the whole shift that is nearest to a mapping over the overlap, and returns how far
 * the two then are apart. */
static double fit_shift(const rdz_mapping *mapping, whole_pose *pose)
{
    const rdz_blocks *blocks = &mapping->x->blocks;
    rdz_affine x_frame = rdz_print_frame(mapping->x), y_frame = rdz_print_frame(mapping->y);
    double count = 0, sum[2] = {0}, squares = 0;
    for (int i = 0; i < blocks->columns * blocks->rows; i++) {
        if (!blocks->at[i].on_finger)
            continue;
        rdz_point in_y = rdz_mapping_apply(mapping, blocks->at[i].centre);
        if (!rdz_quality(rdz_ridge_at(&mapping->y->map, in_y.x, in_y.y)))
            continue;
        rdz_point from = rdz_affine_apply(&x_frame, blocks->at[i].centre);
        rdz_point to = rdz_affine_apply(&y_frame, in_y);
        double shift_x = to.x - pose->m[0] * (double)from.x - pose->m[1] * (double)from.y;
        double shift_y = to.y - pose->m[3] * (double)from.x - pose->m[4] * (double)from.y;
        count++;
        sum[0] += shift_x;
        sum[1] += shift_y;
        squares += shift_x * shift_x + shift_y * shift_y;
    }
    if (count == 0)
        return INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        double whole = round(sum[axis] / count);
        pose->m[3 * axis + 2] = (int)whole;
        squares += whole * (whole * count - 2 * sum[axis]);
    }
    return sqrt(fmax(squares, 0) / count);
}

void rdz_snap_to_pixels(const ridgez_print *x, const ridgez_print *y, ridgez_alignment *alignment)
{
    const ridgez_pose *found = &alignment->pose;
    double quarters = round(found->angle / M_PI_2);
    if (fabs(found->angle - quarters * M_PI_2) > LINEAR_ERROR ||
        fabs(found->scale_x - 1) > LINEAR_ERROR || fabs(found->scale_y - 1) > LINEAR_ERROR)
        return;
    whole_pose pose = turned((int)quarters);
    rdz_mapping mapping = rdz_mapping_of(x, y, alignment);
    double error = fit_shift(&mapping, &pose);
    double agreement = error < NOISY_ERROR ? copy_agreement(&x->bitmap, &y->bitmap, &pose) : 0;
    if (agreement != 0 || error < FITTING_ERROR)
        make_rigid(&pose, agreement != 0 ? agreement < 0 : alignment->negated, alignment);
}
