/* The shape of WSQ's wavelet transform, which the reader and the codec share.
 *
 * An encoder splits a region by filtering it along both axes into four of half the size. It splits
 * some of those again, so that the subbands are narrowest at the frequencies of ridges. It mirrors
 * each signal at its ends, which gives as many coefficients as samples for any length. */
#ifndef RDZ_WSQ_TREE_H
#define RDZ_WSQ_TREE_H

#include "lib/image/wsq/wsq.h"

enum {
    RDZ_WSQ_SPLITS = 21, /* each turns one region into four, and 1 + 3 * 21 = 64 */
    RDZ_WSQ_MAX_DEPTH = 5
};

/* The bands of a split along one axis. */
enum {
    RDZ_WSQ_LOW,
    RDZ_WSQ_HIGH,
    RDZ_WSQ_BANDS
};

/* A region that is split, or a subband. The regions of one depth lie in order of frequency. */
typedef struct {
    rdz_wsq_region region;
    int depth;       /* how many splits lie above it */
    int column, row; /* its place among the 2^depth by 2^depth regions of that depth */
    int parent;      /* the index of the split that made it */
} rdz_wsq_node;

/* Both arrays are in depth-first order, which for the subbands is that of the format. */
typedef struct {
    rdz_wsq_node splits[RDZ_WSQ_SPLITS];
    rdz_wsq_node subbands[RDZ_WSQ_SUBBANDS];
    int split_count, subband_count;
} rdz_wsq_tree;

void rdz_wsq_grow_tree(rdz_wsq_tree *tree, int width, int height);

/* Decimation reverses the spectrum of every second column or row of regions. When such a region is
 * split, its highpass band comes first. */
static inline bool rdz_wsq_is_reversed(int column_or_row)
{
    return column_or_row % 2;
}

/* Which band of its parent a region is, along one axis. */
static inline int rdz_wsq_band_of(int column_or_row)
{
    const bool is_second = column_or_row % 2;
    return is_second != rdz_wsq_is_reversed(column_or_row / 2) ? RDZ_WSQ_HIGH : RDZ_WSQ_LOW;
}

/* Of the band that comes first. An odd length gives the lowpass band the extra coefficient. */
static inline int rdz_wsq_first_length(int length, bool reversed)
{
    return reversed ? length / 2 : (length + 1) / 2;
}

/* A coefficient that equals the band's coefficient at the index, times a sign of 1, -1 or 0. */
typedef struct {
    int index, sign;
} rdz_wsq_mirrored;

static inline int rdz_wsq_wrap(int value, int period)
{
    return (value % period + period) % period;
}

/* Finds sample n of a signal of this length, where n may lie beyond its ends. Odd filters mirror
 * the signal about its first and its last sample, and even ones about those samples' outer edges.
 */
static inline int rdz_wsq_mirror_sample(bool odd_filters, int n, int length)
{
    if (n >= 0 && n < length)
        return n;
    if (length == 1)
        return 0;
    const int period = odd_filters ? 2 * length - 2 : 2 * length;
    n = rdz_wsq_wrap(n, period);
    if (n < length)
        return n;
    return odd_filters ? period - n : period - 1 - n;
}

/* The same for coefficient k of one of that signal's bands. */
static inline rdz_wsq_mirrored rdz_wsq_mirror(bool odd_filters, int band, int k, int length)
{
    const rdz_wsq_mirrored zero = {0, 0};
    if (length == 1)
        return band == RDZ_WSQ_LOW ? (rdz_wsq_mirrored){0, 1} : zero;
    if (odd_filters)
        return (rdz_wsq_mirrored){rdz_wsq_mirror_sample(true, 2 * k + band, length) / 2, 1};

    /* The highpass band of even filters is antisymmetric. */
    k = rdz_wsq_wrap(k, length);
    const int reflection = length - 1 - k;
    if (k == reflection && band == RDZ_WSQ_HIGH)
        return zero;
    if (k <= reflection)
        return (rdz_wsq_mirrored){k, 1};
    return (rdz_wsq_mirrored){reflection, band == RDZ_WSQ_LOW ? 1 : -1};
}

#endif
