/* Makes an image from WSQ's subbands, in floating point.
 *
 * The synthesis undoes the splits of tree.h in reverse order. It is in polyphase form: the even and
 * the odd samples are each a weighted sum of shifted rows of the two bands, which vectorizes well.
 */
#include "lib/image/wsq/wsq.h"

#include "lib/base/integer.h"
#include "lib/base/monitor.h"
#include "lib/image/wsq/tree.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TERMS = RDZ_WSQ_MAX_TAPS + 1, /* of one sample: half the taps of each filter */
    TERMS_A_PASS = 4,
    MARGIN = RDZ_WSQ_MAX_TAPS / 4 + 2 /* coefficients beyond a band's end that a filter can reach */
};

/* The phases of the samples. */
enum {
    EVEN,
    ODD,
    PHASES
};

/* Sample 2k + phase is a sum over the taps of that phase: weight * band[k + shift]. */
typedef struct {
    int band, shift;
    float weight;
} tap;

typedef struct {
    bool odd_filters; /* by their lengths */
    tap taps[PHASES][MAX_TERMS];
    int tap_counts[PHASES];
    int reach; /* the largest shift, either way */
    /* Room for one row: its bands, with a margin on each side, and its samples. */
    float *bands[RDZ_WSQ_BANDS];
    float *sums[PHASES];
} synthesizer;

/* Coefficient k of the band adds so much of itself to sample 2k + offset. */
static void add_tap(synthesizer *self, int band, int offset, float weight)
{
    int phase = offset & 1;
    int shift = (phase - offset) / 2;
    self->taps[phase][self->tap_counts[phase]++] = (tap){band, shift, weight};
    self->reach = rdz_max(self->reach, abs(shift));
}

/* Each band's synthesis filter is the other's analysis filter with every second sign changed. Odd
 * filters centre the bands on samples 2k and 2k + 1, and even ones both between these two. */
static void add_filter(synthesizer *self, int band, const rdz_wsq_filter *other)
{
    for (int i = 0; i < (other->length + 1) / 2; i++) {
        float weight = i % 2 ? -other->half[i] : other->half[i];
        if (self->odd_filters) {
            add_tap(self, band, band + i, weight);
            if (i)
                add_tap(self, band, band - i, weight);
        } else {
            add_tap(self, band, -i, -weight);
            add_tap(self, band, 1 + i, band == RDZ_WSQ_LOW ? -weight : weight);
        }
    }
}

static int band_start(int band, int length, bool reversed)
{
    int first_band = reversed ? RDZ_WSQ_HIGH : RDZ_WSQ_LOW;
    return band == first_band ? 0 : rdz_wsq_first_length(length, reversed);
}

typedef struct {
    const float *values;
    float weight;
} term;

/* Adds up weighted rows, four in a pass, since the time goes into loading and storing the sums.
 * The last pass is filled up with terms of no weight, which the array must have room for. */
static void add_up(float *restrict sums, int length, term *terms, int count)
{
    for (; count % TERMS_A_PASS; count++)
        terms[count] = (term){terms[0].values, 0};
    memset(sums, 0, (size_t)length * sizeof *sums);
    for (const term *next = terms; next < terms + count; next += TERMS_A_PASS) {
        const term a = next[0];
        const term b = next[1];
        const term c = next[2];
        const term d = next[3];
        for (int i = 0; i < length; i++)
            sums[i] += (a.weight * a.values[i] + b.weight * b.values[i]) +
                       (c.weight * c.values[i] + d.weight * d.values[i]);
    }
}

/* Makes row y of a region from its upper and lower bands. */
static void join_columns(const synthesizer *self, const rdz_plane *plane, const rdz_wsq_node *node,
                         int y, float *row)
{
    const rdz_wsq_region *region = &node->region;
    term terms[MAX_TERMS];
    int count = 0;
    int phase = y % PHASES;
    for (int i = 0; i < self->tap_counts[phase]; i++) {
        tap next = self->taps[phase][i];
        rdz_wsq_mirrored from =
            rdz_wsq_mirror(self->odd_filters, next.band, y / 2 + next.shift, region->height);
        if (from.sign == 0)
            continue;
        int band_y =
            region->y + band_start(next.band, region->height, rdz_wsq_is_reversed(node->row));
        const float *values = rdz_plane_row(plane, band_y + from.index) + region->x;
        terms[count++] = (term){values, (float)from.sign * next.weight};
    }
    add_up(row, region->width, terms, count);
}

/* Fills in the coefficients of a band from `start` up to `end`, which lie beyond its ends. */
static inline void extend_band(const synthesizer *self, int band, int length, int start, int end)
{
    float *values = self->bands[band];
    for (int k = start; k < end; k++) {
        rdz_wsq_mirrored from = rdz_wsq_mirror(self->odd_filters, band, k, length);
        values[k] = from.sign != 0 ? (float)from.sign * values[from.index] : 0;
    }
}

/* Joins the left and right bands of a row, in place. */
static void join_row(const synthesizer *self, float *row, int length, bool reversed)
{
    int half = (length + 1) / 2;
    for (int band = 0; band < RDZ_WSQ_BANDS; band++) {
        const float *source = row + band_start(band, length, reversed);
        int count = band == RDZ_WSQ_LOW ? half : length / 2;
        memcpy(self->bands[band], source, (size_t)count * sizeof *row);
        extend_band(self, band, length, -self->reach, 0);
        extend_band(self, band, length, count, half + self->reach);
    }
    for (int phase = 0; phase < PHASES; phase++) {
        term terms[MAX_TERMS];
        for (int i = 0; i < self->tap_counts[phase]; i++) {
            tap next = self->taps[phase][i];
            terms[i] = (term){self->bands[next.band] + next.shift, next.weight};
        }
        add_up(self->sums[phase], half, terms, self->tap_counts[phase]);
    }
    for (size_t k = 0; k < (size_t)length / 2; k++) {
        row[2 * k] = self->sums[EVEN][k];
        row[2 * k + 1] = self->sums[ODD][k];
    }
    if (length % 2)
        row[length - 1] = self->sums[EVEN][half - 1];
}

/* Undoes one split. `joined` is room for the region, which is then copied back. */
static void join(const synthesizer *self, rdz_plane *plane, const rdz_wsq_node *node,
                 rdz_plane *joined)
{
    const rdz_wsq_region *region = &node->region;
    for (int y = 0; region->width && y < region->height; y++) {
        join_columns(self, plane, node, y, rdz_plane_row(joined, y));
        join_row(self, rdz_plane_row(joined, y), region->width, rdz_wsq_is_reversed(node->column));
    }
    for (int y = 0; y < region->height; y++)
        memcpy(rdz_plane_row(plane, region->y + y) + region->x, rdz_plane_row(joined, y),
               (size_t)region->width * sizeof *plane->values);
}

ridgez_status rdz_wsq_synthesize(rdz_plane *plane, const rdz_wsq_filter *lowpass,
                                 const rdz_wsq_filter *highpass, const ridgez_monitor *monitor)
{
    synthesizer self = {.odd_filters = lowpass->length % 2};
    add_filter(&self, RDZ_WSQ_LOW, highpass);
    add_filter(&self, RDZ_WSQ_HIGH, lowpass);
    rdz_plane joined = {0};
    rdz_plane rows = {0};
    ridgez_status status = rdz_plane_create(&joined, plane->width, plane->height);
    if (!status)
        status = rdz_plane_create(&rows, plane->width / 2 + 1 + 2 * MARGIN, RDZ_WSQ_BANDS + PHASES);
    if (!status) {
        for (int band = 0; band < RDZ_WSQ_BANDS; band++)
            self.bands[band] = rdz_plane_row(&rows, band) + MARGIN;
        for (int phase = 0; phase < PHASES; phase++)
            self.sums[phase] = rdz_plane_row(&rows, RDZ_WSQ_BANDS + phase);
    }
    rdz_wsq_tree tree;
    rdz_wsq_grow_tree(&tree, plane->width, plane->height);
    for (int done = 0; done < RDZ_WSQ_SPLITS && !status; done++) {
        join(&self, plane, &tree.splits[RDZ_WSQ_SPLITS - 1 - done], &joined);
        status = rdz_progress(monitor, "decoding", (uint64_t)done + 1, RDZ_WSQ_SPLITS);
    }
    rdz_plane_free(&joined);
    rdz_plane_free(&rows);
    return status;
}
