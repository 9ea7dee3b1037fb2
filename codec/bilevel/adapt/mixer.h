/* The mixer weighs the network against what the page itself has shown.
 *
 * The network knows fingerprints. On noise or dither it is just as confident, and wrong. So other
 * predictors run beside it: counts of ink and paper in several contexts (templates.h), and a
 * logistic regression on the nearest 63 pixels, which follows error diffusion.
 *
 * The mixer starts from the network's corrected logit. It adds each predictor's difference from
 * that logit, times a weight. The weights learn by gradient descent which predictors to trust.
 *
 * Each pixel takes three calls: prepare, predict and update. They are in this header so that each
 * kernel compiles them with its own instructions. The format fixes every number here. */
#ifndef RDZ_MIXER_H
#define RDZ_MIXER_H

#include "codec/bilevel/adapt/curve.h"
#include "codec/bilevel/adapt/templates.h"
#include "codec/bilevel/model/designs.h"

/* Fraction bits. */
enum {
    RDZ_MIXER_INPUT_BITS = 8, /* the inputs are logits */
    RDZ_MIXER_WEIGHT_BITS = 16,
    RDZ_MIXER_RATE_BITS = 8,
    RDZ_TRUST_BITS = 8,
    RDZ_REGRESSION_BITS = 20 /* of its weights */
};

enum {
    RDZ_MIXER_MOST_LOGIT = 12 << RDZ_LOGIT_BITS,
    RDZ_MIXER_MOST_WEIGHT = 4 << RDZ_MIXER_WEIGHT_BITS,
    RDZ_MOST_COUNTED = 2047, /* past this total, counts are halved to follow a changing page */
    RDZ_R_BIN_SHIFT = RDZ_LOGIT_BITS - 1, /* a bin is half a unit of logit wide */
    RDZ_REGRESSION_SETS = 4,
    /* The first sets of weights are picked by how many of the wide contexts have been seen before.
     * The rest are picked by break_place, while a break is still to come. */
    RDZ_MIXER_SETS = RDZ_WIDE_CONTEXTS + 1 + RDZ_MAX_STEP
};

/* The mixer's inputs. */
enum {
    RDZ_INPUT_NETWORK,
    RDZ_INPUT_CONSTANT,
    RDZ_INPUT_REGRESSION,
    RDZ_INPUT_COUNTS, /* the first of one for each context */
    RDZ_MIXER_INPUTS = RDZ_INPUT_COUNTS + RDZ_CONTEXTS
};

/* A pixel uses the sum of the common weights and of the set that two near pixels pick. */
typedef struct {
    /* These are signed in meaning. The type lets them wrap around. */
    uint32_t common[RDZ_NEARBY_BITS];
    uint32_t sets[RDZ_REGRESSION_SETS][RDZ_NEARBY_BITS];
    /* The last prediction leaves these for its update. */
    int32_t signs[RDZ_NEARBY_BITS]; /* 1 for ink, and -1 for paper */
    size_t set;
    int32_t logit;
    uint32_t uses;
} rdz_regression;

typedef struct {
    uint16_t of[2]; /* paper and ink */
} rdz_colour_counts;

typedef struct {
    int32_t weights[RDZ_MIXER_INPUTS];
    uint32_t uses;
} rdz_mixer_set;

typedef struct {
    rdz_regression regression;
    rdz_mixer_set sets[RDZ_MIXER_SETS];
    rdz_mixer_mode mode;
    bool channel;
    /* In a step that is known to break a blank area, a pixel of break_colour must come. Until it
     * has, break_place is the pixel's place in the step, counted from 1. Otherwise it is 0. */
    unsigned break_place;
    bool break_colour;

    /* Tables by a count n. */
    int16_t log_count[RDZ_MOST_COUNTED + 1]; /* ln(3n + 1) */
    uint8_t trust[RDZ_MOST_COUNTED + 1];     /* n / (n + 3/2) */

    /* The last prediction leaves these for its update. */
    int32_t inputs[RDZ_MIXER_INPUTS];
    int32_t logit;
    rdz_mixer_set *set;
    rdz_colour_counts *used[RDZ_CONTEXTS];

    rdz_colour_counts counts[RDZ_CONTEXTS][1 << RDZ_SLOT_BITS];
} rdz_mixer;

/* Returns NULL if memory runs out. Release it with free. */
rdz_mixer *rdz_mixer_create(rdz_mixer_mode mode, bool channel);

/* Tells the mixer that the next step has a pixel of this colour. */
RDZ_INLINE void rdz_mixer_expect_break(rdz_mixer *mixer, bool ink)
{
    mixer->break_place = 1;
    mixer->break_colour = ink;
}

RDZ_INLINE size_t rdz_mixer_contexts(const rdz_mixer *mixer)
{
    return mixer->channel ? RDZ_CONTEXTS : RDZ_PLAIN_CONTEXTS;
}

RDZ_INLINE int32_t rdz_mixer_limit(int32_t logit)
{
    return rdz_clamp(logit, -RDZ_MIXER_MOST_LOGIT, RDZ_MIXER_MOST_LOGIT);
}

/* Counts one more use, and returns a learning rate that falls from `last + extra` towards `last`.
 * Half of the extra is gone after `half_life` uses. */
RDZ_INLINE int32_t rdz_falling_rate(uint32_t *uses, uint32_t last, uint32_t extra,
                                    uint32_t half_life)
{
    const uint32_t most_uses = extra * half_life; /* by then the extra is 0 */
    *uses += *uses < most_uses;
    return (int32_t)(last + most_uses / (half_life + *uses));
}

/* Each nearby pixel adds its weight if it is ink, and subtracts it if it is paper. */
RDZ_INLINE void rdz_regression_predict(rdz_regression *regression, uint64_t nearby)
{
    enum {
        HALF = RDZ_NEARBY_BITS / 2 /* the halves go apart, for vectors of 32-bit lanes */
    };
    const uint32_t low = (uint32_t)nearby;
    const uint32_t high = (uint32_t)(nearby >> HALF);
    for (uint32_t i = 0; i < HALF; i++) {
        regression->signs[i] = (int32_t)(low >> i & 1) * 2 - 1;
        regression->signs[HALF + i] = (int32_t)(high >> i & 1) * 2 - 1;
    }
    regression->set = (nearby & RDZ_UP(1, 0) ? 2U : 0U) + nearby % 2;
    uint32_t sum = 0;
    for (size_t i = 0; i < RDZ_NEARBY_BITS; i++) {
        uint32_t weight = regression->common[i] + regression->sets[regression->set][i];
        sum += weight * (uint32_t)regression->signs[i];
    }
    regression->logit = rdz_mixer_limit((int32_t)sum >> (RDZ_REGRESSION_BITS - RDZ_LOGIT_BITS));
}

/* The regression learns from its own error. The picked set moves half as far as the common one. */
RDZ_INLINE void rdz_regression_update(rdz_regression *regression, const rdz_curve_point *curve,
                                      bool ink)
{
    enum {
        LAST_RATE = 16,
        EXTRA_RATE = 80,
        HALF_LIFE = 3000
    };
    int32_t rate = rdz_falling_rate(&regression->uses, LAST_RATE, EXTRA_RATE, HALF_LIFE);
    int32_t error = rdz_curve_error(curve, regression->logit, ink);
    int32_t gain = rdz_rounded(error * rate, RDZ_MIXER_RATE_BITS);
    for (size_t i = 0; i < RDZ_NEARBY_BITS; i++) {
        regression->common[i] += (uint32_t)(gain * regression->signs[i]);
        regression->sets[regression->set][i] += (uint32_t)((gain >> 1) * regression->signs[i]);
    }
}

/* Runs the regression, and finds the counts for the pixel in column x. They are seldom in the CPU's
 * cache, so it pays to call this well before the prediction. */
static __attribute__((noinline, unused)) void
rdz_mixer_prepare(rdz_mixer *mixer, const rdz_walk *walk, uint32_t x, uint64_t left)
{
    rdz_surroundings around = rdz_surroundings_at(walk, x, left);
    rdz_regression_predict(&mixer->regression, around.nearby);
    int32_t bin = (mixer->regression.logit >> RDZ_R_BIN_SHIFT) + RDZ_R_BINS / 2;
    around.r_bin = (uint32_t)rdz_clamp(bin, 0, RDZ_R_BINS - 1);
    const size_t contexts = rdz_mixer_contexts(mixer);
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_CONTEXTS; i++) {
        if (i == contexts)
            break;
        size_t slot = rdz_template_slot(&rdz_templates[i], &around, mixer->break_place);
        mixer->used[i] = &mixer->counts[i][slot];
        __builtin_prefetch(mixer->used[i]);
    }
}

/* Returns that pixel's mixed logit, from the logit of the network with all its corrections. */
static __attribute__((noinline, unused)) int32_t rdz_mixer_predict(rdz_mixer *mixer, int32_t logit)
{
    enum {
        TO_INPUT = RDZ_LOGIT_BITS - RDZ_MIXER_INPUT_BITS,
        CONSTANT = 77,  /* this is 0.3; the weight of a larger constant would learn too fast */
        SEEN_PIXELS = 3 /* that make a context count as seen before */
    };
    logit = rdz_mixer_limit(logit);
    const int32_t network = logit >> TO_INPUT;
    int32_t *inputs = mixer->inputs;
    inputs[RDZ_INPUT_NETWORK] = network;
    inputs[RDZ_INPUT_CONSTANT] = CONSTANT;
    inputs[RDZ_INPUT_REGRESSION] = (mixer->regression.logit >> TO_INPUT) - network;

    const size_t contexts = rdz_mixer_contexts(mixer);
    size_t wide_seen = 0;
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_CONTEXTS; i++) {
        if (i == contexts)
            break;
        const rdz_colour_counts *counts = mixer->used[i];
        size_t total = (size_t)counts->of[0] + counts->of[1];
        int32_t counted = mixer->log_count[counts->of[1]] - mixer->log_count[counts->of[0]];
        /* The input is scaled down while the counts are few. */
        inputs[RDZ_INPUT_COUNTS + i] = (counted - network) * mixer->trust[total] >> RDZ_TRUST_BITS;
        bool wide = i >= RDZ_FIRST_WIDE_CONTEXT && i < RDZ_FIRST_WIDE_CONTEXT + RDZ_WIDE_CONTEXTS;
        wide_seen += wide && total >= SEEN_PIXELS;
    }

    size_t set = mixer->break_place ? RDZ_WIDE_CONTEXTS + mixer->break_place : wide_seen;
    mixer->set = &mixer->sets[set];
    int64_t sum = 0;
    for (size_t i = 0; i < RDZ_INPUT_COUNTS + contexts; i++)
        sum += (int64_t)mixer->set->weights[i] * inputs[i];
    mixer->logit = rdz_mixer_limit(logit + (int32_t)(sum >> (RDZ_MIXER_WEIGHT_BITS - TO_INPUT)));
    return mixer->logit;
}

RDZ_INLINE void rdz_mixer_update_weights(rdz_mixer *mixer, const rdz_curve_point *curve, bool ink)
{
    enum {
        LAST_RATE = 8,
        EXTRA_RATE = 64,
        HALF_LIFE = 1000,
        GAIN_BITS = 15
    };
    rdz_mixer_set *set = mixer->set;
    uint32_t speed = mixer->mode == RDZ_MIXER_FROM_COUNTS ? 2 : 1;
    int32_t rate = rdz_falling_rate(&set->uses, LAST_RATE * speed, EXTRA_RATE * speed, HALF_LIFE);
    int32_t error = rdz_curve_error(curve, mixer->logit, ink);
    int32_t gain = rdz_rounded(error * rate, RDZ_MIXER_RATE_BITS);
    for (size_t i = 0; i < RDZ_MIXER_INPUTS; i++) {
        int32_t moved = set->weights[i] + rdz_rounded(gain * mixer->inputs[i], GAIN_BITS);
        set->weights[i] = rdz_clamp(moved, -RDZ_MIXER_MOST_WEIGHT, RDZ_MIXER_MOST_WEIGHT);
    }
}

/* Learns from the pixel of the last prediction. */
static __attribute__((noinline, unused)) void
rdz_mixer_update(rdz_mixer *mixer, const rdz_curve_point *curve, bool ink)
{
    rdz_mixer_update_weights(mixer, curve, ink);
    rdz_regression_update(&mixer->regression, curve, ink);

    const size_t contexts = rdz_mixer_contexts(mixer);
    for (size_t i = 0; i < contexts; i++) {
        uint16_t *of = mixer->used[i]->of;
        of[ink]++;
        if (of[ink] + of[!ink] > RDZ_MOST_COUNTED) {
            of[0] /= 2;
            of[1] /= 2;
        }
    }

    bool break_to_come = mixer->break_place && ink != mixer->break_colour;
    mixer->break_place = break_to_come ? mixer->break_place % RDZ_MAX_STEP + 1 : 0;
}

#endif
