/* Tracking, by a Kalman filter whose state is the weights of a stretch.
 *
 * Comparing a block's phase with Y's measures its shift across the ridges, but only up to a whole
 * ridge. So blocks are taken breadth first from the anchor, each beside one already fitted: there
 * the filter predicts the shift to a fraction of a ridge, and the measurement is unambiguous. */
#include "lib/align/track.h"

#include "lib/base/integer.h"

#include <string.h>

/* The standard deviations of measurements. */
#define ANCHOR_ERROR 0.2F        /* of a seed's place, in ridge periods */
#define ANCHOR_SLOPE_ERROR 0.07F /* of its scales and angle */
#define MINUTIA_ERROR 0.25F      /* of a minutia's place, in ridge periods */
/* The variance of a clear block's phase, in square radians, and what incoherence adds to it. */
#define PHASE_NOISE 0.1F
#define INCOHERENT_NOISE 0.6F

/* A block is passed over if it fails any of these. It is tried again when a neighbour is fitted. */
#define LEAST_WEIGHT 0.08F
#define LEAST_COHERENCE 0.6F /* of its phase differences */
#define MAX_VARIANCE 4       /* of the predicted phase: with more, the ridge may be the wrong one */
#define MAX_SQUARE_LAG 4.5F  /* a third of a ridge, in square radians */
#define OUTLIER 7            /* the squared lag, in variances */

/* Near a seed, a block agrees mostly if its ridges run alike, and partly if they coincide too. */
#define COINCIDENCE_SHARE 0.3F
#define CHANCE_AGREEMENT 0.65F /* what a wrong seed gets */

enum {
    TERMS = RDZ_STRETCH_TERMS,
    STATE = 2 * TERMS,
    NEARBY_TERMS =
        TERMS / 2, /* the smoother half suffice near the anchor, at a quarter of the cost */
    MAX_TRIES = 3,
    NEARBY_BLOCKS = 30, /* a disc of about five periods' radius */
    BLOCKS_BETWEEN_MINUTIAE = 48
};

typedef enum {
    IDLE,
    QUEUED,
    FITTED
} block_state;

typedef struct {
    /* The state is the first `terms` weights of one axis, and then those of the other. */
    _Alignas(RDZ_LANES * sizeof(float)) float covariance[STATE][STATE];
    int terms;
    rdz_stretch stretch;
    const ridgez_print *x, *y;
    bool negated;
    float agreement; /* above chance, summed over the blocks tried */
    uint8_t states[RDZ_MAX_RIDGE_BLOCKS], tries[RDZ_MAX_RIDGE_BLOCKS];
    uint16_t queue[RDZ_MAX_RIDGE_BLOCKS * MAX_TRIES];
    int head, tail;
} tracker;

/* What the filter expects of a measurement. */
typedef struct {
    float covariance[STATE]; /* with each weight */
    float variance;
} prediction;

/* The measurement is the weighted sum of `terms`, a vector in Y, projected on `along`. */
RDZ_VECTORIZED static void predict(const tracker *track, const float *terms, rdz_point along,
                                   prediction *expected)
{
    int count = track->terms;
    float *restrict covariance = expected->covariance;
    for (int j = 0; j < 2 * count; j += RDZ_LANES) {
        float with_x[RDZ_LANES] = {0}, with_y[RDZ_LANES] = {0};
#pragma GCC unroll 8
        for (int i = 0; i < count; i++) {
            rdz_add_scaled(with_x, track->covariance[i] + j, terms[i], RDZ_LANES);
            rdz_add_scaled(with_y, track->covariance[count + i] + j, terms[i], RDZ_LANES);
        }
        for (int i = 0; i < RDZ_LANES; i++)
            covariance[j + i] = along.x * with_x[i] + along.y * with_y[i];
    }
    expected->variance = rdz_greater(along.x * rdz_dot(covariance, terms, count) +
                                         along.y * rdz_dot(covariance + count, terms, count),
                                     0);
}

/* `innovation` is what was measured less what was predicted, and `noise` its variance. */
RDZ_VECTORIZED static void update(tracker *restrict track, const prediction *restrict expected,
                                  float innovation, float noise)
{
    const float *covariance = expected->covariance;
    float share = 1 / (expected->variance + noise);
    int count = track->terms;
    rdz_add_scaled(track->stretch.weights[0], covariance, innovation * share, count);
    rdz_add_scaled(track->stretch.weights[1], covariance + count, innovation * share, count);
    for (int j = 0; j < 2 * count; j += 2 * RDZ_LANES) {
        float gains[2 * RDZ_LANES]; /* these stay in registers */
        for (int i = 0; i < 2 * RDZ_LANES; i++)
            gains[i] = -share * covariance[j + i];
#pragma GCC unroll 4
        for (int i = 0; i < 2 * count; i++)
            rdz_add_scaled(track->covariance[i] + j, gains, covariance[i], 2 * RDZ_LANES);
    }
}

/* Measures both axes, one after the other. */
static void update_by_vector(tracker *track, const float *terms, rdz_point innovation, float error)
{
    prediction expected = {0};
    float y_before = rdz_dot(track->stretch.weights[1], terms, TERMS);
    predict(track, terms, (rdz_point){1, 0}, &expected);
    update(track, &expected, innovation.x, error * error);
    innovation.y -= rdz_dot(track->stretch.weights[1], terms, TERMS) - y_before;
    predict(track, terms, (rdz_point){0, 1}, &expected);
    update(track, &expected, innovation.y, error * error);
}

static inline void enqueue(tracker *track, int column, int row)
{
    const rdz_blocks *blocks = &track->x->blocks;
    int index = row * blocks->columns + column;
    if (column < 0 || column >= blocks->columns || row < 0 || row >= blocks->rows ||
        track->states[index] != IDLE || !blocks->at[index].on_finger ||
        track->tries[index] == MAX_TRIES)
        return;
    track->states[index] = QUEUED;
    track->tries[index]++;
    track->queue[track->tail++] = (uint16_t)index;
}

static void enqueue_neighbours(tracker *track, const rdz_ridge_block *block)
{
    static const int steps[][2] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                   {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    for (size_t i = 0; i < RDZ_COUNT(steps); i++)
        enqueue(track, block->column + steps[i][0], block->row + steps[i][1]);
}

/* The stretch starts as the seed's pose. Measurements that agree with it then make the filter sure
 * of its place and slopes at the anchor, and leave it free further out. */
static void start(tracker *track, const ridgez_print *x, const ridgez_print *y,
                  const rdz_seed *seed, int count)
{
    const rdz_blocks *blocks = &x->blocks;
    track->terms = count;
    track->x = x;
    track->y = y;
    track->negated = seed->negated;
    track->agreement = 0;
    track->head = track->tail = 0;
    memset(track->states, IDLE, (size_t)blocks->columns * (size_t)blocks->rows);
    memset(track->tries, 0, (size_t)blocks->columns * (size_t)blocks->rows);
    track->stretch = rdz_affine_stretch(blocks, rdz_pose_affine(&seed->pose));
    for (int i = 0; i < 2 * count; i++) {
        float spread = blocks->spread[i % count] * y->map.period / x->map.period;
        memset(track->covariance[i], 0, 2 * (size_t)count * sizeof(float));
        track->covariance[i][i] = spread * spread;
    }
    rdz_terms terms;
    rdz_terms_at(blocks, seed->anchor, &terms);
    update_by_vector(track, terms.value, (rdz_point){0}, ANCHOR_ERROR * y->map.period);
    update_by_vector(track, terms.by_x, (rdz_point){0}, ANCHOR_SLOPE_ERROR);
    update_by_vector(track, terms.by_y, (rdz_point){0}, ANCHOR_SLOPE_ERROR);
    const rdz_ridge_block *first = rdz_block_near(blocks, seed->anchor);
    enqueue(track, first->column, first->row);
    enqueue_neighbours(track, first);
}

static bool fit_block(tracker *track, const rdz_ridge_block *block)
{
    const rdz_blocks *blocks = &track->x->blocks;
    rdz_comparison seen =
        rdz_compare_block(blocks, block, &track->stretch, &track->y->map, track->negated);
    if (seen.weight < LEAST_WEIGHT)
        return false;
    float coherence = sqrtf(seen.cosine * seen.cosine + seen.sine * seen.sine);
    track->agreement += seen.weight * ((1 - COINCIDENCE_SHARE) * coherence +
                                       COINCIDENCE_SHARE * seen.cosine - CHANCE_AGREEMENT);
    float lag = rdz_radians_of(seen.cosine, seen.sine);
    if (coherence < LEAST_COHERENCE || lag * lag > MAX_SQUARE_LAG)
        return false;
    float noise = (PHASE_NOISE + INCOHERENT_NOISE * (1 - coherence)) / seen.weight;
    rdz_terms terms;
    prediction expected = {0};
    rdz_terms_at(blocks, block->centre, &terms);
    predict(track, terms.value, seen.wave, &expected);
    if (expected.variance > MAX_VARIANCE || lag * lag > OUTLIER * (expected.variance + noise))
        return false;
    update(track, &expected, lag, noise);
    return true;
}

static void grow(tracker *track, int count)
{
    for (; count && track->head < track->tail; count--) {
        int index = track->queue[track->head++];
        const rdz_ridge_block *block = &track->x->blocks.at[index];
        track->states[index] = fit_block(track, block) ? FITTED : IDLE;
        if (track->states[index] == FITTED)
            enqueue_neighbours(track, block);
    }
}

float rdz_track_nearby(const ridgez_print *x, const ridgez_print *y, const rdz_seed *seed)
{
    tracker track;
    start(&track, x, y, seed, NEARBY_TERMS);
    grow(&track, NEARBY_BLOCKS);
    return track.agreement;
}

/* Phase says nothing of shifts along the ridges, but minutiae do. Each that the tracking has
 * reached is used once, when it first finds a partner. */
static void fit_minutiae(tracker *track, bool *used)
{
    const ridgez_print *x = track->x, *y = track->y;
    for (int i = 0; i < x->minutiae.count; i++) {
        const rdz_minutia *own = &x->minutiae.at[i];
        rdz_point at = {own->x, own->y};
        if (used[i] || !track->tries[rdz_block_near(&x->blocks, at) - x->blocks.at])
            continue;
        rdz_place place = rdz_stretch_place(&x->blocks, &track->stretch, at);
        int partner = rdz_partner(own, &place, &y->minutiae, y->map.period);
        if (partner < 0)
            continue;
        const rdz_minutia *other = &y->minutiae.at[partner];
        rdz_terms terms;
        rdz_terms_at(&x->blocks, at, &terms);
        update_by_vector(track, terms.value,
                         (rdz_point){other->x - place.at.x, other->y - place.at.y},
                         MINUTIA_ERROR * y->map.period);
        used[i] = true;
    }
}

rdz_stretch rdz_track(const ridgez_print *x, const ridgez_print *y, const rdz_seed *seed)
{
    tracker track;
    bool used[RDZ_MAX_MINUTIAE] = {0};
    start(&track, x, y, seed, TERMS);
    while (track.head < track.tail) {
        grow(&track, BLOCKS_BETWEEN_MINUTIAE);
        fit_minutiae(&track, used);
    }
    return track.stretch;
}
