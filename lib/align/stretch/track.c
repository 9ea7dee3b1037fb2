/* Tracks a seed, with a Kalman filter whose state is the weights of a stretch.
 *
 * Comparing a block's phase with Y's measures how far the block is shifted across the ridges, but
 * only modulo one ridge. So the blocks are taken breadth first from the seed's anchor, each one
 * beside a block that is already fitted. There the filter predicts the shift to within a fraction
 * of a ridge, and the measurement is unambiguous. Each measurement improves the whole stretch, and
 * so lets the next blocks be predicted. Tracking ends when no block is left that can be fitted.
 *
 * A block is tried at most MAX_TRIES times, and the time of a try is quadratic in the number of
 * weights. */
#include "lib/align/stretch/fit.h"

#include "lib/base/integer.h"

#include <string.h>

/* The standard deviations of measurements. */
#define ANCHOR_ERROR 0.2F        /* of a seed's position, in ridge periods */
#define ANCHOR_SLOPE_ERROR 0.07F /* of its scales and angle */
#define MINUTIA_ERROR 0.25F      /* of a minutia's position, in ridge periods */
/* The variance of a clear block's lag, in square radians, and the most that incoherence adds. */
#define LAG_NOISE 0.1F
#define INCOHERENT_NOISE 0.6F

/* A block that fails any of these tests is skipped, until one of its neighbours is fitted. */
#define LEAST_WEIGHT 0.08F
#define LEAST_COHERENCE 0.6F /* of the lags of its samples */
#define MAX_SQUARE_LAG 4.5F  /* a third of a ridge, in square radians */
#define MAX_VARIANCE 4       /* of the predicted lag; with more, the ridge may be the wrong one */
#define OUTLIER_VARIANCES 7  /* the limit of the squared lag, as a multiple of its variance */

/* When a seed is tested, a block's agreement comes mostly from ridges that run alike, and for this
 * share from ridges that also coincide. */
#define COINCIDENCE_SHARE 0.3F
#define CHANCE_AGREEMENT 0.65F /* what a block gets under a wrong seed */
/* A seed's priority is its merit times this, plus the result of that test. The two then count about
 * equally. */
#define MERIT_WEIGHT 4

enum {
    TERMS = RDZ_STRETCH_TERMS,
    MAX_STATE = 2 * TERMS,
    MAX_TRIES = 3,
    BLOCKS_BETWEEN_MINUTIAE = 48,
    /* A seed is tested on a disc with a radius of about five periods. The smoother half of the
     * terms are enough for that, and cost a quarter as much. */
    NEARBY_BLOCKS = 30,
    NEARBY_TERMS = TERMS / 2
};

/* The state is the first `terms` weights of the stretch's x, and then those of its y. */
typedef struct {
    _Alignas(RDZ_LANES * sizeof(float)) float covariance[MAX_STATE][MAX_STATE];
    int terms;
    rdz_stretch stretch;
} kalman_filter;

/* What the filter expects of one measurement. */
typedef struct {
    float covariance[MAX_STATE]; /* with each weight of the state */
    float variance;
} prediction;

/* The stretch weighs `terms` into a vector in Y. The measurement is that vector's dot product with
 * `along`. */
RDZ_VECTORIZED static void predict(const kalman_filter *filter, const float *terms, rdz_point along,
                                   prediction *expected)
{
    int count = filter->terms;
    float *restrict covariance = expected->covariance;
    for (int j = 0; j < 2 * count; j += RDZ_LANES) {
        float with_x[RDZ_LANES] = {0}, with_y[RDZ_LANES] = {0};
#pragma GCC unroll 8
        for (int i = 0; i < count; i++) {
            rdz_add_scaled(with_x, filter->covariance[i] + j, terms[i], RDZ_LANES);
            rdz_add_scaled(with_y, filter->covariance[count + i] + j, terms[i], RDZ_LANES);
        }
        for (int i = 0; i < RDZ_LANES; i++)
            covariance[j + i] = along.x * with_x[i] + along.y * with_y[i];
    }
    float variance = along.x * rdz_dot(covariance, terms, count) +
                     along.y * rdz_dot(covariance + count, terms, count);
    expected->variance = rdz_greater(variance, 0); /* rounding can make it negative */
}

/* `innovation` is the measured value less the predicted one, and `noise` is the variance of the
 * measurement's error. */
RDZ_VECTORIZED static void update(kalman_filter *restrict filter,
                                  const prediction *restrict expected, float innovation,
                                  float noise)
{
    enum {
        STRIP = 2 * RDZ_LANES /* columns that are updated together, with their gains in registers */
    };
    const float *covariance = expected->covariance;
    float precision = 1 / (expected->variance + noise);
    int count = filter->terms;
    rdz_add_scaled(filter->stretch.weights[0], covariance, innovation * precision, count);
    rdz_add_scaled(filter->stretch.weights[1], covariance + count, innovation * precision, count);
    for (int j = 0; j < 2 * count; j += STRIP) {
        float gains[STRIP];
        for (int i = 0; i < STRIP; i++)
            gains[i] = -precision * covariance[j + i];
#pragma GCC unroll 4
        for (int i = 0; i < 2 * count; i++)
            rdz_add_scaled(filter->covariance[i] + j, gains, covariance[i], STRIP);
    }
}

/* Takes in a measurement of both axes, one after the other. `error` is its standard deviation. */
static void update_by_vector(kalman_filter *filter, const float *terms, rdz_point innovation,
                             float error)
{
    const float *y_weights = filter->stretch.weights[1];
    float y_before = rdz_dot(y_weights, terms, TERMS);
    prediction expected = {0};
    predict(filter, terms, (rdz_point){1, 0}, &expected);
    update(filter, &expected, innovation.x, error * error);
    /* The axes are correlated, so the first update has already moved y some of the way. */
    innovation.y -= rdz_dot(y_weights, terms, TERMS) - y_before;
    predict(filter, terms, (rdz_point){0, 1}, &expected);
    update(filter, &expected, innovation.y, error * error);
}

/* The stretch starts as the seed's pose, and the covariance as the basis's prior. Three
 * measurements that agree with the pose then make the filter sure of the position and slopes at the
 * anchor, and leave it free further out. */
static void start_filter(kalman_filter *filter, const ridgez_print *x, const ridgez_print *y,
                         const rdz_seed *seed, int terms)
{
    filter->terms = terms;
    filter->stretch = rdz_affine_stretch(&x->basis, rdz_pose_affine(&seed->pose));
    for (int i = 0; i < 2 * terms; i++) {
        /* The prior is in X's pixels, and the weights are in Y's. */
        float deviation = x->basis.deviation[i % terms] * y->map.period / x->map.period;
        memset(filter->covariance[i], 0, 2 * (size_t)terms * sizeof(float));
        filter->covariance[i][i] = deviation * deviation;
    }
    const rdz_point as_predicted = {0, 0};
    rdz_stretch_terms at_anchor;
    rdz_stretch_terms_at(&x->basis, seed->anchor, &at_anchor);
    update_by_vector(filter, at_anchor.value, as_predicted, ANCHOR_ERROR * y->map.period);
    update_by_vector(filter, at_anchor.by_x, as_predicted, ANCHOR_SLOPE_ERROR);
    update_by_vector(filter, at_anchor.by_y, as_predicted, ANCHOR_SLOPE_ERROR);
}

typedef enum {
    IDLE, /* not reached yet, or skipped */
    QUEUED,
    FITTED
} block_state;

typedef struct {
    kalman_filter filter;
    const ridgez_print *x, *y;
    bool negated;
    float agreement; /* above chance, summed over the blocks that were tried */
    uint8_t states[RDZ_MAX_RIDGE_BLOCKS];
    uint8_t tries[RDZ_MAX_RIDGE_BLOCKS];
    uint16_t queue[RDZ_MAX_RIDGE_BLOCKS * MAX_TRIES];
    int head, tail;
} tracker;

static inline void enqueue(tracker *track, int column, int row)
{
    const rdz_ridge_blocks *blocks = &track->x->blocks;
    if (column < 0 || column >= blocks->columns || row < 0 || row >= blocks->rows)
        return;
    int index = row * blocks->columns + column;
    if (track->states[index] != IDLE || !blocks->list[index].on_finger ||
        track->tries[index] == MAX_TRIES)
        return;
    track->states[index] = QUEUED;
    track->tries[index]++;
    track->queue[track->tail++] = (uint16_t)index;
}

static void enqueue_neighbours(tracker *track, const rdz_ridge_block *block)
{
    static const struct {
        int x, y;
    } steps[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    for (size_t i = 0; i < RDZ_COUNT(steps); i++)
        enqueue(track, block->column + steps[i].x, block->row + steps[i].y);
}

/* A tracker is large, and a pair needs hundreds, so only the parts in use are cleared. */
static void start_tracker(tracker *track, const ridgez_print *x, const ridgez_print *y,
                          const rdz_seed *seed, int terms)
{
    start_filter(&track->filter, x, y, seed, terms);
    track->x = x;
    track->y = y;
    track->negated = seed->negated;
    track->agreement = 0;
    size_t blocks = (size_t)rdz_ridge_block_count(&x->blocks);
    memset(track->states, IDLE, blocks);
    memset(track->tries, 0, blocks);
    track->head = 0;
    track->tail = 0;
    const rdz_ridge_block *first = rdz_ridge_block_near(&x->blocks, seed->anchor);
    enqueue(track, first->column, first->row);
    enqueue_neighbours(track, first);
}

/* Measures a block's lag and updates the filter by it. Returns false if the block is skipped. */
static bool fit_block(tracker *track, const rdz_ridge_block *block)
{
    kalman_filter *filter = &track->filter;
    rdz_block_match match =
        rdz_match_block(track->x, track->y, &filter->stretch, track->negated, block);
    if (match.weight < LEAST_WEIGHT)
        return false;
    float coherence = sqrtf(match.cosine * match.cosine + match.sine * match.sine);
    float agreement = (1 - COINCIDENCE_SHARE) * coherence + COINCIDENCE_SHARE * match.cosine;
    track->agreement += match.weight * (agreement - CHANCE_AGREEMENT);
    float lag = rdz_radians_of(match.cosine, match.sine);
    if (coherence < LEAST_COHERENCE || lag * lag > MAX_SQUARE_LAG)
        return false;

    /* A shift in Y changes the phase by its dot product with the wave, so the lag measures that. */
    rdz_stretch_terms terms;
    rdz_stretch_terms_at(&track->x->basis, block->centre, &terms);
    prediction expected = {0};
    predict(filter, terms.value, match.wave, &expected);
    float noise = (LAG_NOISE + INCOHERENT_NOISE * (1 - coherence)) / match.weight;
    if (expected.variance > MAX_VARIANCE ||
        lag * lag > OUTLIER_VARIANCES * (expected.variance + noise))
        return false;
    update(filter, &expected, lag, noise);
    return true;
}

static bool has_queued_blocks(const tracker *track)
{
    return track->head < track->tail;
}

/* Tries up to `count` blocks from the queue. */
static void grow(tracker *track, int count)
{
    for (int i = 0; i < count && has_queued_blocks(track); i++) {
        int index = track->queue[track->head++];
        const rdz_ridge_block *block = &track->x->blocks.list[index];
        if (fit_block(track, block)) {
            track->states[index] = FITTED;
            enqueue_neighbours(track, block);
        } else {
            track->states[index] = IDLE;
        }
    }
}

static bool has_reached(const tracker *track, rdz_point in_x)
{
    const rdz_ridge_blocks *blocks = &track->x->blocks;
    return track->tries[rdz_ridge_block_near(blocks, in_x) - blocks->list] > 0;
}

/* The phase says nothing of shifts along the ridges, but minutiae do. Each minutia that the
 * tracking has reached is measured once, when it first has a partner. */
static void fit_minutiae(tracker *track, bool *used)
{
    const ridgez_print *x = track->x, *y = track->y;
    for (int i = 0; i < x->minutiae.count; i++) {
        const rdz_minutia *of_x = &x->minutiae.list[i];
        if (used[i] || !has_reached(track, of_x->at))
            continue;
        rdz_local_map map = rdz_stretch_at(&x->basis, &track->filter.stretch, of_x->at);
        int partner = rdz_match_minutia(of_x, &map, y);
        if (partner == RDZ_NO_PARTNER)
            continue;
        rdz_stretch_terms terms;
        rdz_stretch_terms_at(&x->basis, of_x->at, &terms);
        rdz_point innovation = rdz_point_minus(y->minutiae.list[partner].at, map.at);
        update_by_vector(&track->filter, terms.value, innovation, MINUTIA_ERROR * y->map.period);
        used[i] = true;
    }
}

rdz_stretch rdz_track(const ridgez_print *x, const ridgez_print *y, const rdz_seed *seed)
{
    tracker track;
    start_tracker(&track, x, y, seed, TERMS);
    bool used_minutiae[RDZ_MAX_MINUTIAE] = {0};
    while (has_queued_blocks(&track)) {
        grow(&track, BLOCKS_BETWEEN_MINUTIAE);
        fit_minutiae(&track, used_minutiae);
    }
    return track.filter.stretch;
}

/* Returns about 0 for a wrong seed, and up to 10 for a right one. */
static float track_nearby(const ridgez_print *x, const ridgez_print *y, const rdz_seed *seed)
{
    tracker track;
    start_tracker(&track, x, y, seed, NEARBY_TERMS);
    grow(&track, NEARBY_BLOCKS);
    return track.agreement;
}

void rdz_prioritize_seeds(const ridgez_print *x, const ridgez_print *y, const rdz_seeds *seeds,
                          bool negated, rdz_seeds *by_priority)
{
    for (int i = 0; i < seeds->count; i++) {
        rdz_seed seed = seeds->list[i];
        seed.negated = negated;
        seed.merit = MERIT_WEIGHT * seed.merit + track_nearby(x, y, &seed);
        rdz_seeds_offer(by_priority, &seed);
    }
}
