/* WSQ's wavelet transform.
 *
 * A split filters a region along both axes into four of half the size. Some of those are split
 * again, so that the subbands are narrowest at the frequencies of ridges. Signals are mirrored at
 * their ends, which gives as many coefficients as samples for any length. */
#include "lib/image/wsq/wavelet.h"

#include "lib/base/integer.h"
#include "lib/base/monitor.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPLITS = 21,                  /* each turns one region into four, and 1 + 3 * 21 = 64 */
    MAX_TERMS = RDZ_MAX_TAPS + 1, /* of one sample: half the taps of each filter */
    TERMS_A_PASS = 4,
    MARGIN = RDZ_MAX_TAPS / 4 + 2 /* coefficients beyond a band's end that a filter can reach */
};

/* Subbands lie in order of frequency. Decimation reverses the spectrum of the upper half, so when
 * that is split, its highpass band comes first. */
typedef struct {
    rdz_region region;
    bool reversed_x, reversed_y;
} split;

/* In depth-first order, which for the subbands is that of the format. */
typedef struct {
    split splits[SPLITS];
    rdz_region subbands[RDZ_SUBBANDS];
    int split_count, subband_count;
} tree;

/* `path` has a digit from 0 to 3 for each split above the region, in reading order. */
static bool is_split(int depth, int path)
{
    return depth < 2 || (depth == 2 && path < 3) || depth == 3 || (depth == 4 && path == 0);
}

static int first_length(int length, bool reversed)
{
    return reversed ? length / 2 : (length + 1) / 2;
}

/* NOLINTNEXTLINE(misc-no-recursion): five levels deep */
static void grow(tree *bands, split node, int depth, int path)
{
    rdz_region whole = node.region;
    if (!is_split(depth, path)) {
        bands->subbands[bands->subband_count++] = whole;
        return;
    }
    bands->splits[bands->split_count++] = node;
    int left = first_length(whole.width, node.reversed_x);
    int top = first_length(whole.height, node.reversed_y);
    for (int i = 0; i < 4; i++) {
        bool right = i % 2, bottom = i / 2;
        rdz_region part = {whole.x + right * left, whole.y + bottom * top,
                           right ? whole.width - left : left, bottom ? whole.height - top : top};
        grow(bands, (split){part, right, bottom}, depth + 1, 4 * path + i);
    }
}

static tree tree_of(int width, int height)
{
    tree bands = {0};
    grow(&bands, (split){.region = {0, 0, width, height}}, 0, 0);
    return bands;
}

void rdz_wavelet_subbands(int width, int height, rdz_region subbands[RDZ_SUBBANDS])
{
    tree bands = tree_of(width, height);
    memcpy(subbands, bands.subbands, sizeof bands.subbands);
}

enum {
    LOW,
    HIGH
};

/* Sample 2k + phase is a sum over the taps of that phase: weight * band[k + shift]. */
typedef struct {
    int band, shift;
    float weight;
} tap;

typedef struct {
    bool odd; /* the filters' lengths */
    tap taps[2][MAX_TERMS];
    int tap_counts[2];
    int reach;                 /* the largest shift, either way */
    float *bands[2], *sums[2]; /* room for one row */
} synthesizer;

/* Coefficient k of the band adds so much of itself to sample 2k + offset. */
static void add_tap(synthesizer *self, int band, int offset, float weight)
{
    int phase = offset & 1, shift = (phase - offset) / 2;
    self->taps[phase][self->tap_counts[phase]++] = (tap){band, shift, weight};
    self->reach = rdz_max(self->reach, abs(shift));
}

/* Each band's synthesis filter is the other's analysis filter with every second sign changed. Odd
 * filters centre the bands on samples 2k and 2k + 1, and even ones both between these two. */
static void add_filter(synthesizer *self, int band, const rdz_filter *other)
{
    for (int i = 0; i < (other->length + 1) / 2; i++) {
        float weight = i % 2 ? -other->half[i] : other->half[i];
        if (self->odd) {
            add_tap(self, band, band + i, weight);
            if (i)
                add_tap(self, band, band - i, weight);
        } else {
            add_tap(self, band, -i, -weight);
            add_tap(self, band, 1 + i, band == LOW ? -weight : weight);
        }
    }
}

static int wrap(int value, int period)
{
    return (value % period + period) % period;
}

/* Coefficient k of a band of a signal of this length, where k may lie beyond the band's ends, is
 * the sign times the one at the index. */
typedef struct {
    int index;
    float sign;
} mirrored;

static mirrored mirror(const synthesizer *self, int band, int k, int length)
{
    if (length == 1)
        return (mirrored){0, band == LOW ? 1 : 0};
    if (self->odd) { /* about the first and the last sample */
        int sample = wrap(2 * k + band, 2 * length - 2);
        return (mirrored){(sample < length ? sample : 2 * length - 2 - sample) / 2, 1};
    }
    /* About the outer edges of those samples. The highpass band is antisymmetric. */
    k = wrap(k, length);
    int image = length - 1 - k;
    if (k == image && band == HIGH)
        return (mirrored){0, 0};
    return k <= image ? (mirrored){k, 1} : (mirrored){image, band == LOW ? 1 : -1};
}

static int band_start(int band, int length, bool reversed)
{
    return (band == HIGH) == reversed ? 0 : first_length(length, reversed);
}

typedef struct {
    const float *values;
    float weight;
} term;

/* Adds up weighted rows, four in a pass, since the time goes into loading and storing the sums.
 * The array of terms has room to be filled up. */
static void add_up(float *restrict sums, int length, term *terms, int count)
{
    for (; count % TERMS_A_PASS; count++)
        terms[count] = (term){terms[0].values, 0};
    memset(sums, 0, (size_t)length * sizeof *sums);
    for (const term *next = terms; next < terms + count; next += TERMS_A_PASS) {
        const term a = next[0], b = next[1], c = next[2], d = next[3];
        for (int i = 0; i < length; i++)
            sums[i] += (a.weight * a.values[i] + b.weight * b.values[i]) +
                       (c.weight * c.values[i] + d.weight * d.values[i]);
    }
}

/* Makes row y of a region from its upper and lower bands. */
static void join_columns(const synthesizer *self, const rdz_plane *plane, const split *node, int y,
                         float *row)
{
    const rdz_region *region = &node->region;
    term terms[MAX_TERMS];
    int count = 0;
    for (int i = 0; i < self->tap_counts[y % 2]; i++) {
        tap next = self->taps[y % 2][i];
        mirrored from = mirror(self, next.band, y / 2 + next.shift, region->height);
        int source = region->y + band_start(next.band, region->height, node->reversed_y);
        if (from.sign != 0)
            terms[count++] = (term){rdz_plane_row(plane, source + from.index) + region->x,
                                    from.sign * next.weight};
    }
    add_up(row, region->width, terms, count);
}

/* Joins the left and right bands of a row, in place. */
static void join_row(const synthesizer *self, float *row, int length, bool reversed)
{
    int half = (length + 1) / 2, reach = self->reach;
    for (int band = LOW; band <= HIGH; band++) {
        const float *source = row + band_start(band, length, reversed);
        int count = band == LOW ? half : length / 2;
        memcpy(self->bands[band], source, (size_t)count * sizeof *row);
        for (int k = -reach; k < half + reach; k = k == -1 ? count : k + 1) {
            mirrored from = mirror(self, band, k, length);
            self->bands[band][k] = from.sign != 0 ? from.sign * source[from.index] : 0;
        }
    }
    for (int phase = 0; phase < 2; phase++) {
        term terms[MAX_TERMS];
        for (int i = 0; i < self->tap_counts[phase]; i++) {
            tap next = self->taps[phase][i];
            terms[i] = (term){self->bands[next.band] + next.shift, next.weight};
        }
        add_up(self->sums[phase], half, terms, self->tap_counts[phase]);
    }
    for (size_t k = 0; k < (size_t)length / 2; k++) {
        row[2 * k] = self->sums[0][k];
        row[2 * k + 1] = self->sums[1][k];
    }
    if (length % 2)
        row[length - 1] = self->sums[0][half - 1];
}

static void join(const synthesizer *self, rdz_plane *plane, const split *node, rdz_plane *joined)
{
    const rdz_region *region = &node->region;
    for (int y = 0; region->width && y < region->height; y++) {
        join_columns(self, plane, node, y, rdz_plane_row(joined, y));
        join_row(self, rdz_plane_row(joined, y), region->width, node->reversed_x);
    }
    for (int y = 0; y < region->height; y++)
        memcpy(rdz_plane_row(plane, region->y + y) + region->x, rdz_plane_row(joined, y),
               (size_t)region->width * sizeof *plane->values);
}

ridgez_status rdz_wavelet_synthesize(rdz_plane *plane, const rdz_filter *lowpass,
                                     const rdz_filter *highpass, const ridgez_monitor *monitor)
{
    synthesizer self = {.odd = lowpass->length % 2};
    add_filter(&self, LOW, highpass);
    add_filter(&self, HIGH, lowpass);
    rdz_plane joined = {0}, rows = {0};
    ridgez_status status = rdz_plane_create(&joined, plane->width, plane->height);
    if (!status)
        status = rdz_plane_create(&rows, plane->width / 2 + 1 + 2 * MARGIN, 4);
    for (int i = 0; i < 2 && !status; i++) {
        self.bands[i] = rdz_plane_row(&rows, i) + MARGIN;
        self.sums[i] = rdz_plane_row(&rows, 2 + i);
    }
    tree bands = tree_of(plane->width, plane->height);
    for (int done = 0; done < SPLITS && !status; done++) {
        join(&self, plane, &bands.splits[SPLITS - 1 - done], &joined);
        status = rdz_progress(monitor, "decoding", (uint64_t)done + 1, SPLITS);
    }
    rdz_plane_free(&joined);
    rdz_plane_free(&rows);
    return status;
}
