/* A Kalman filter over the weights of a stretch. A block's phase gives its shift across the ridges
 * only up to a whole ridge, so blocks are taken next to those already fitted, where the shift is
 * predicted to a fraction of one. */
#include "lib/align/track.h"

#include "lib/base/integer.h"

#define ANCHOR_ERROR 0.2F   /* in ridge periods */
#define MINUTIA_ERROR 0.25F /* likewise */
#define ANCHOR_SLOPE_ERROR 0.07F
#define LEAST_WEIGHT 0.08F
#define LEAST_COHERENCE 0.6F   /* of the phase differences in a block */
#define CHANCE_AGREEMENT 0.65F /* of strangers near a seed */
#define MAX_DOUBT 2.5F         /* in square radians: with more, the ridge may be the wrong one */
#define MAX_SQUARE_LAG 4.5F
#define OUTLIER 7 /* in variances */
#define NEARBY_BLOCKS 30

enum {
    TERMS = RDZ_STRETCH_TERMS,
    STATE = 2 * TERMS,
    MAX_TRIES = 3
};

typedef enum {
    IDLE,
    QUEUED,
    FITTED
} progress;

typedef struct {
    const rdz_pair *pair;
    rdz_stretch stretch;
    float covariance[STATE][STATE];
    float agreement;
    uint8_t progress[RDZ_MAX_RIDGE_BLOCKS], tries[RDZ_MAX_RIDGE_BLOCKS];
    uint16_t queue[RDZ_MAX_RIDGE_BLOCKS * MAX_TRIES];
    int head, tail;
} tracker;

/* A measurement of the terms' sum, taken along some direction of Y. */
typedef struct {
    float gain[STATE]; /* its covariance with each weight */
    float variance;
} forecast;

static forecast foresee(const tracker *track, const float *terms, rdz_point along)
{
    forecast result = {0};
    for (int i = 0; i < TERMS; i++) {
        rdz_add_scaled(result.gain, track->covariance[i], along.x * terms[i], STATE);
        rdz_add_scaled(result.gain, track->covariance[TERMS + i], along.y * terms[i], STATE);
    }
    result.variance = fmaxf(along.x * rdz_dot(result.gain, terms, TERMS) +
                                along.y * rdz_dot(result.gain + TERMS, terms, TERMS),
                            0);
    return result;
}

static void learn(tracker *track, const forecast *expected, float surprise, float noise)
{
    float share = 1 / (expected->variance + noise);
    rdz_add_scaled(track->stretch.weights[0], expected->gain, surprise * share, TERMS);
    rdz_add_scaled(track->stretch.weights[1], expected->gain + TERMS, surprise * share, TERMS);
    for (int i = 0; i < STATE; i++)
        rdz_add_scaled(track->covariance[i], expected->gain, -expected->gain[i] * share, STATE);
}

static void learn_vector(tracker *track, const float *terms, rdz_point surprise, float deviation)
{
    forecast expected = foresee(track, terms, (rdz_point){1, 0});
    float before = rdz_dot(track->stretch.weights[1], terms, TERMS);
    learn(track, &expected, surprise.x, deviation * deviation);
    surprise.y -= rdz_dot(track->stretch.weights[1], terms, TERMS) - before;
    expected = foresee(track, terms, (rdz_point){0, 1});
    learn(track, &expected, surprise.y, deviation * deviation);
}

static void enqueue(tracker *track, int column, int row)
{
    const rdz_pair *pair = track->pair;
    int index = row * pair->columns + column;
    if (column < 0 || column >= pair->columns || row < 0 || row >= pair->rows ||
        !pair->blocks[index].on_finger || track->progress[index] != IDLE ||
        track->tries[index] == MAX_TRIES)
        return;
    track->progress[index] = QUEUED;
    track->tries[index]++;
    track->queue[track->tail++] = (uint16_t)index;
}

static void enqueue_neighbours(tracker *track, int column, int row)
{
    static const int steps[][2] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                   {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    for (size_t i = 0; i < RDZ_COUNT(steps); i++)
        enqueue(track, column + steps[i][0], row + steps[i][1]);
}

static void start(tracker *track, const rdz_pair *pair, const rdz_seed *seed)
{
    *track = (tracker){.pair = pair};
    track->stretch = rdz_pose_stretch(&pair->basis, &seed->pose);
    for (int i = 0; i < STATE; i++)
        track->covariance[i][i] = pair->prior[i % TERMS];
    rdz_terms terms = rdz_terms_at(&pair->basis, seed->anchor);
    learn_vector(track, terms.value, (rdz_point){0}, ANCHOR_ERROR * pair->y->map.period);
    learn_vector(track, terms.by_x, (rdz_point){0}, ANCHOR_SLOPE_ERROR);
    learn_vector(track, terms.by_y, (rdz_point){0}, ANCHOR_SLOPE_ERROR);
    int side = RDZ_BLOCK_SAMPLES * pair->spacing;
    int column = (int)seed->anchor.x / side, row = (int)seed->anchor.y / side;
    enqueue(track, column, row);
    enqueue_neighbours(track, column, row);
}

static bool fit_block(tracker *track, const rdz_ridge_block *block)
{
    rdz_place place = rdz_stretch_place(&track->stretch, &block->terms);
    rdz_comparison seen = rdz_compare_block(track->pair, block, &place);
    if (seen.weight < LEAST_WEIGHT)
        return false;
    float coherence = sqrtf(seen.cosine * seen.cosine + seen.sine * seen.sine);
    track->agreement += seen.weight * (0.7F * coherence + 0.3F * seen.cosine - CHANCE_AGREEMENT);
    if (coherence < LEAST_COHERENCE)
        return false;
    float lag = atan2f(seen.sine, seen.cosine);
    float noise = (0.05F + 0.6F * (1 - coherence)) / seen.weight;
    forecast expected = foresee(track, block->terms.value, seen.wave);
    if (expected.variance > MAX_DOUBT ||
        lag * lag > fminf(OUTLIER * (expected.variance + noise), MAX_SQUARE_LAG))
        return false;
    learn(track, &expected, lag, noise);
    return true;
}

static void grow(tracker *track, int most_blocks)
{
    const rdz_pair *pair = track->pair;
    while (track->head < rdz_min(track->tail, most_blocks)) {
        int index = track->queue[track->head++];
        track->progress[index] = fit_block(track, &pair->blocks[index]) ? FITTED : IDLE;
        if (track->progress[index] == FITTED)
            enqueue_neighbours(track, index % pair->columns, index / pair->columns);
    }
}

float rdz_track_nearby(const rdz_pair *pair, const rdz_seed *seed)
{
    tracker track;
    start(&track, pair, seed);
    grow(&track, NEARBY_BLOCKS);
    return track.agreement;
}

/* Phase says nothing of shifts along the ridges, but minutiae do. */
static void pin_minutiae(tracker *track, bool *pinned)
{
    const rdz_pair *pair = track->pair;
    int side = RDZ_BLOCK_SAMPLES * pair->spacing;
    for (int i = 0; i < pair->x->minutiae.count; i++) {
        const rdz_minutia *own = &pair->x->minutiae.at[i];
        if (pinned[i] || !track->tries[(int)own->y / side * pair->columns + (int)own->x / side])
            continue;
        rdz_terms terms = rdz_terms_at(&pair->basis, (rdz_point){own->x, own->y});
        rdz_place place = rdz_stretch_place(&track->stretch, &terms);
        int partner = rdz_partner(pair, own, &place);
        if (partner < 0)
            continue;
        const rdz_minutia *other = &pair->y->minutiae.at[partner];
        learn_vector(track, terms.value, (rdz_point){other->x - place.at.x, other->y - place.at.y},
                     MINUTIA_ERROR * pair->y->map.period);
        pinned[i] = true;
    }
}

rdz_stretch rdz_track(const rdz_pair *pair, const rdz_seed *seed)
{
    enum {
        BLOCKS_BETWEEN_PINS = 48
    };
    tracker track;
    bool pinned[RDZ_MAX_MINUTIAE] = {0};
    start(&track, pair, seed);
    while (track.head < track.tail) {
        grow(&track, track.head + BLOCKS_BETWEEN_PINS);
        pin_minutiae(&track, pinned);
    }
    return track.stretch;
}
