/* Tells a copy from a picture that is merely alike.
 *
 * Random flips strike everywhere at one rate: at edges as on blank paper, and in each part of the
 * picture as in the whole. Two impressions of a finger differ mostly at edges, and two forms with
 * different fingers on them differ only in some parts. So a pair is a copy if its pixels agree, in
 * every tile of a grid, about as well as its edges do.
 *
 * An agreement runs from -1 for a negative to 1 for equal pixels. If a share p of the pixels is
 * flipped, it is 1 - 2p. */
#include "lib/align/search.h"

#include "lib/align/mapping.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>

#define LEAST_AGREEMENT 0.2         /* up to 40% of the pixels may be flipped */
#define LEAST_SPARSE_AGREEMENT 0.15 /* the same for a sparse sample, with room for its error */
#define SIGNIFICANT_SIGMAS 8        /* by which the edges must agree better than by chance */

/* A tile's agreement may differ from that of the edges by this, plus so many standard errors. */
#define TILE_TOLERANCE 0.12
#define TILE_SIGMAS 3

/* An elastic fit is replaced by a whole-pixel pose if their root mean square distance, in pixels,
 * is under the first of these; or under the second, provided that the pose makes a copy. */
#define FITTING_ERROR 0.2
#define NOISY_FITTING_ERROR 1.5
/* A fit whose angle or scales are further than this from the pose's cannot be within either. */
#define LINEAR_ERROR 0.02

enum {
    TILES = 4,             /* along each side of X */
    SPARSE_SAMPLES = 1500, /* are enough to reject most pairs */
    SPARSE_EDGES = 50,     /* provided that they meet so many edges */
    DENSE_SAMPLES = 1 << 16,
    OUTSIDE = -1
};

/* Pixel (x, y) of X is pixel (cosine x - sine y + shift[0], sine x + cosine y + shift[1]) of Y. */
typedef struct {
    int cosine, sine;
    int shift[2];
} pixel_pose;

typedef struct {
    int samples, agreeing;
} tile_counts;

/* An edge is a pixel that differs from the one to its right, or from the one below it. */
typedef struct {
    int samples;
    int edges_of_x, edges_of_y;
    int shared_edges; /* those in both that go the same way, less those that go opposite ways */
    tile_counts tiles[TILES * TILES];
} comparison;

static pixel_pose turned_by(int quarters)
{
    static const pixel_pose turns[] = {{.cosine = 1}, {.sine = 1}, {.cosine = -1}, {.sine = -1}};
    return turns[quarters & 3];
}

/* Returns the pixel of Y that lies under a pixel of X, or OUTSIDE. */
static inline int pixel_under(const ridgez_bitmap *y, const pixel_pose *pose, int column, int row)
{
    uint32_t u = (uint32_t)(pose->cosine * column - pose->sine * row + pose->shift[0]);
    uint32_t v = (uint32_t)(pose->sine * column + pose->cosine * row + pose->shift[1]);
    return u < y->width && v < y->height ? ridgez_bitmap_get(y, u, v) : OUTSIDE;
}

/* Samples X on a lattice with an odd step and staggered rows, so as not to lock on to a dither. */
static comparison compare(const ridgez_bitmap *x, const ridgez_bitmap *y, const pixel_pose *pose,
                          int samples)
{
    comparison counts = {0};
    int width = (int)x->width;
    int height = (int)x->height;
    int step = (int)sqrt((double)rdz_bitmap_pixels(x) / samples) | 1;
    for (int row = 0; row < height - 1; row += step) {
        int stagger = row / step % step;
        tile_counts *tiles = &counts.tiles[row * TILES / height * TILES];
        for (int column = stagger; column < width - 1; column += step) {
            int of_y = pixel_under(y, pose, column, row);
            int right = pixel_under(y, pose, column + 1, row);
            int below = pixel_under(y, pose, column, row + 1);
            if (of_y == OUTSIDE || right == OUTSIDE || below == OUTSIDE)
                continue;
            int y_across = right - of_y;
            int y_down = below - of_y;
            int of_x = ridgez_bitmap_get(x, (uint32_t)column, (uint32_t)row);
            int x_across = ridgez_bitmap_get(x, (uint32_t)column + 1, (uint32_t)row) - of_x;
            int x_down = ridgez_bitmap_get(x, (uint32_t)column, (uint32_t)row + 1) - of_x;
            counts.samples++;
            counts.edges_of_x += abs(x_across) + abs(x_down);
            counts.edges_of_y += abs(y_across) + abs(y_down);
            counts.shared_edges += x_across * y_across + x_down * y_down;
            tile_counts *tile = &tiles[column * TILES / width];
            tile->samples++;
            tile->agreeing += of_x == of_y;
        }
    }
    return counts;
}

/* Flips add edges, so the picture with fewer is nearer to the original. */
static int fewer_edges(const comparison *counts)
{
    return rdz_min(counts->edges_of_x, counts->edges_of_y);
}

static double edge_agreement(const comparison *counts)
{
    return (double)counts->shared_edges / rdz_max(fewer_edges(counts), 1);
}

static bool beats_chance(const comparison *counts)
{
    /* This is the variance of `shared_edges` between unrelated pictures. */
    double variance = (double)counts->edges_of_x * counts->edges_of_y / (counts->samples + 1) + 1;
    return abs(counts->shared_edges) >= SIGNIFICANT_SIGMAS * sqrt(variance);
}

static bool agrees_evenly(const comparison *counts)
{
    double of_edges = edge_agreement(counts);
    double deviation = sqrt(1 - of_edges * of_edges); /* of a single sample */
    double edge_error = deviation / sqrt(fewer_edges(counts));
    for (size_t i = 0; i < RDZ_COUNT(counts->tiles); i++) {
        const tile_counts *tile = &counts->tiles[i];
        if (!tile->samples)
            continue;
        double of_tile = 2.0 * tile->agreeing / tile->samples - 1;
        double tile_error = deviation / sqrt(tile->samples);
        if (fabs(of_tile - of_edges) > TILE_TOLERANCE + TILE_SIGMAS * (edge_error + tile_error))
            return false;
    }
    return true;
}

/* Returns the agreement if the pose makes y a copy of x, and else 0. */
static double copy_agreement(const ridgez_bitmap *x, const ridgez_bitmap *y, const pixel_pose *pose)
{
    comparison sparse = compare(x, y, pose, SPARSE_SAMPLES);
    if (fewer_edges(&sparse) >= SPARSE_EDGES &&
        fabs(edge_agreement(&sparse)) < LEAST_SPARSE_AGREEMENT)
        return 0;
    comparison dense = compare(x, y, pose, DENSE_SAMPLES);
    double agreement = edge_agreement(&dense);
    if (fabs(agreement) >= LEAST_AGREEMENT && beats_chance(&dense) && agrees_evenly(&dense))
        return agreement;
    return 0;
}

/* An alignment's matrix runs from Y to X, so it is the inverse of the pose. */
static void make_rigid(const pixel_pose *pose, bool negated, ridgez_alignment *alignment)
{
    int cosine = pose->cosine;
    int sine = pose->sine;
    int shift_x = -cosine * pose->shift[0] - sine * pose->shift[1];
    int shift_y = sine * pose->shift[0] - cosine * pose->shift[1];
    const double matrix[] = {cosine, sine, shift_x, -sine, cosine, shift_y};
    memcpy(alignment->matrix, matrix, sizeof matrix);
    alignment->pose = (ridgez_pose){atan2(sine, cosine), 1, 1, shift_x, shift_y};
    alignment->rigid = true;
    alignment->negated = negated;
}

/* Finds the pose that lays x's frame on y's after some quarter turns, if their sizes allow. */
static bool match_frames(const ridgez_bitmap *x, const ridgez_bitmap *y, int quarters,
                         pixel_pose *pose)
{
    bool sideways = quarters % 2;
    uint32_t turned_width = sideways ? x->height : x->width;
    uint32_t turned_height = sideways ? x->width : x->height;
    if (y->width != turned_width || y->height != turned_height)
        return false;
    /* An axis that the turn reverses starts from its far end. */
    *pose = turned_by(quarters);
    if (pose->cosine - pose->sine < 0)
        pose->shift[0] = (int)y->width - 1;
    if (pose->sine + pose->cosine < 0)
        pose->shift[1] = (int)y->height - 1;
    return true;
}

static bool is_blank(const ridgez_bitmap *bitmap)
{
    uint64_t ink = ridgez_bitmap_count_ink(bitmap);
    return ink == 0 || ink == rdz_bitmap_pixels(bitmap);
}

bool rdz_find_copy(const ridgez_bitmap *x, const ridgez_bitmap *y, double max_angle,
                   ridgez_alignment *alignment)
{
    pixel_pose best = turned_by(0);
    double best_agreement = 0;
    /* Equal pictures need no statistics, however few edges they have. */
    if (rdz_bitmap_equal(x, y) && !is_blank(x))
        best_agreement = 1;
    for (int quarters = 0; quarters < 4 && best_agreement < 1; quarters++) {
        pixel_pose pose;
        if (!rdz_angle_is_within(quarters * M_PI_2, max_angle) ||
            !match_frames(x, y, quarters, &pose))
            continue;
        double agreement = copy_agreement(x, y, &pose);
        if (fabs(agreement) > fabs(best_agreement)) {
            best = pose;
            best_agreement = agreement;
        }
    }
    if (best_agreement == 0)
        return false;
    make_rigid(&best, best_agreement < 0, alignment);
    return true;
}

/* Gives a pose the whole-pixel shift that brings it nearest to a mapping, at the centres of the
 * blocks where the fingers overlap. Returns the root mean square distance that remains. */
static double fit_shift(const rdz_mapping *mapping, pixel_pose *pose)
{
    const rdz_ridge_blocks *blocks = &mapping->x->blocks;
    rdz_affine to_bitmap_of_x = rdz_window_to_bitmap(mapping->x);
    rdz_affine to_bitmap_of_y = rdz_window_to_bitmap(mapping->y);
    double count = 0, sum[2] = {0}, squares = 0;
    for (int i = 0; i < rdz_ridge_block_count(blocks); i++) {
        const rdz_ridge_block *block = &blocks->list[i];
        if (!block->on_finger)
            continue;
        rdz_point in_y = rdz_mapping_apply(mapping, block->centre);
        if (!rdz_on_finger(&mapping->y->map, in_y))
            continue;
        rdz_point from = rdz_affine_apply(&to_bitmap_of_x, block->centre);
        rdz_point to = rdz_affine_apply(&to_bitmap_of_y, in_y);
        double shift_x = to.x - pose->cosine * (double)from.x + pose->sine * (double)from.y;
        double shift_y = to.y - pose->sine * (double)from.x - pose->cosine * (double)from.y;
        count++;
        sum[0] += shift_x;
        sum[1] += shift_y;
        squares += shift_x * shift_x + shift_y * shift_y;
    }
    if (count == 0)
        return INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        double whole = round(sum[axis] / count);
        pose->shift[axis] = (int)whole;
        /* This turns the sum of shift^2 into that of (shift - whole)^2. */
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
    pixel_pose pose = turned_by((int)quarters);
    rdz_mapping mapping = rdz_mapping_of(x, y, alignment);
    double error = fit_shift(&mapping, &pose);
    double agreement = 0;
    if (error < NOISY_FITTING_ERROR)
        agreement = copy_agreement(&x->bitmap, &y->bitmap, &pose);
    if (agreement != 0)
        make_rigid(&pose, agreement < 0, alignment);
    else if (error < FITTING_ERROR)
        make_rigid(&pose, alignment->negated, alignment);
}
