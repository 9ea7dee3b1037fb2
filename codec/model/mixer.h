/* The mixer: it weighs the network against what the page itself has shown.
 *
 * The network knows prints, and is sure of itself even on noise or dither, where it is wrong. So
 * other predictors run beside it: counts of ink and paper in several contexts, and a logistic
 * regression on the nearest 63 pixels, which follows error diffusion. The mixer starts from the
 * network's logit, and adds each predictor's difference from it times a weight. The weights
 * learn by gradient descent whom to trust. The format fixes every number here. */
#ifndef RDZ_MIXER_H
#define RDZ_MIXER_H

#include "codec/model/pass.h"

enum {
    RDZ_MIXER_ROWS =
        RDZ_LEAST_ROWS, /* the neighbourhood: so many rows above, as many columns on each side, */
    RDZ_MIXER_LEFT = 8, /* and so many pixels to the left */
    RDZ_MIXER_ROW_BITS = 2 * RDZ_MIXER_ROWS + 1,
    RDZ_NEIGHBOURS = 64, /* the last is always ink, as the regression's constant term */

    RDZ_PLAIN_CONTEXTS = 9,
    RDZ_CONTEXTS = 12,       /* a channel adds some that see the given print */
    RDZ_SLOT_BITS = 16,      /* of the hash that picks a context's counts */
    RDZ_MOST_COUNTED = 2047, /* then the counts are halved, to follow a changing page */

    RDZ_MIXER_BITS = 8, /* fraction bits of the mixer's inputs, which are logits */
    RDZ_MIXER_MOST_LOGIT = 12 << RDZ_LOGIT_BITS,
    RDZ_MIXER_WEIGHT_BITS = 16,
    RDZ_MIXER_MOST_WEIGHT = 4 << RDZ_MIXER_WEIGHT_BITS,
    RDZ_REGRESSION_BITS = 20,
    RDZ_REGRESSION_SETS = 4,
    RDZ_OPINIONS = 32, /* steps of half a unit of logit */
    RDZ_OPINION_SHIFT = RDZ_LOGIT_BITS - 1,

    RDZ_INPUT_NETWORK = 0,
    RDZ_INPUT_CONSTANT,
    RDZ_INPUT_REGRESSION,
    RDZ_INPUT_COUNTS, /* one for each context */
    RDZ_MIXER_INPUTS = RDZ_INPUT_COUNTS + RDZ_CONTEXTS,

    /* A set of weights is picked by how many of the three widest contexts have been seen before,
     * or else by the pixel's place in a step that is known to break a blank. */
    RDZ_FIRST_WIDE_CONTEXT = 3,
    RDZ_WIDE_CONTEXTS = 3,
    RDZ_MIXER_SETS = RDZ_WIDE_CONTEXTS + 1 + RDZ_MAX_STEP
};

typedef struct {
    uint16_t of[2]; /* paper and ink */
} rdz_counts;

typedef struct {
    int32_t weights[RDZ_MIXER_INPUTS];
    uint32_t uses;
} rdz_mixer_set;

typedef struct rdz_mixer {
    /* Signed weights, which wrap around: a pixel adds those for all to those for its two nearest.
     */
    uint32_t regression[RDZ_NEIGHBOURS], regressions_by_near[RDZ_REGRESSION_SETS][RDZ_NEIGHBOURS];
    uint32_t regression_uses;
    bool eager;
    rdz_mixer_set sets[RDZ_MIXER_SETS];
    /* 1 + the place in its step while a break of the blank colour is still to come, or else 0. */
    unsigned awaiting, blank_colour;
    int16_t log_count[RDZ_MOST_COUNTED + 1]; /* ln(n + 1/3), plus a constant */
    uint8_t trust[RDZ_MOST_COUNTED + 1];     /* n / (n + 3/2), in 256ths */

    /* What the last prediction leaves for its update. */
    int32_t signs[RDZ_NEIGHBOURS], inputs[RDZ_MIXER_INPUTS];
    int32_t logit, regression_logit;
    size_t near;
    rdz_mixer_set *set;
    rdz_counts *used[RDZ_CONTEXTS];

    rdz_counts counts[RDZ_CONTEXTS][1 << RDZ_SLOT_BITS];
} rdz_mixer;

/* An eager mixer is for a page on which the network is known to do poorly. It starts out trusting
 * the simplest counts, and learns twice as fast. NULL if memory runs out; release it with free. */
rdz_mixer *rdz_mixer_create(bool eager, bool channel);

/* The next step is known to have a pixel that is not of this colour. */
RDZ_INLINE void rdz_mixer_expect_break(rdz_mixer *mixer, int colour)
{
    mixer->awaiting = 1;
    mixer->blank_colour = (unsigned)colour;
}

/* Masks of the neighbourhood: the nearest pixels to the left, and the columns within `reach` of the
 * pixel's, `row` rows up. */
#define RDZ_LEFT(count) ((UINT64_C(1) << (count)) - 1)
#define RDZ_UP(row, reach)                                                                         \
    (RDZ_LEFT(2 * (reach) + 1) << (RDZ_MIXER_LEFT + ((row)-1) * RDZ_MIXER_ROW_BITS +               \
                                   RDZ_MIXER_ROWS - (reach)))

/* What picks a context's counts: masks of the neighbourhood, of the 3x3 pixels of the given print
 * around this one, of the pixel's place in a grid of 16x16, on which ordered dither repeats, and of
 * the regression's opinion. */
typedef struct {
    uint64_t neighbours;
    uint32_t given, place, opinion;
} rdz_template;

static const rdz_template rdz_templates[RDZ_CONTEXTS] = {
    {0, 0, 0, 0},
    {RDZ_LEFT(1) | RDZ_UP(1, 0), 0, 0, 0},
    {RDZ_LEFT(2) | RDZ_UP(1, 2) | RDZ_UP(2, 1), 0, 0, 0},
    {RDZ_LEFT(3) | RDZ_UP(1, 3) | RDZ_UP(2, 2) | RDZ_UP(3, 0), 0, 0, 0},
    {RDZ_LEFT(4) | RDZ_UP(1, 3) | RDZ_UP(2, 3) | RDZ_UP(3, 2), 0, 0, 0},
    {RDZ_LEFT(6) | RDZ_UP(1, 5) | RDZ_UP(2, 4) | RDZ_UP(3, 3) | RDZ_UP(4, 2), 0, 0, 0},
    {0x8b /* 1, 2, 4 and 8 to the left */ | RDZ_UP(1, 0) | RDZ_UP(2, 0) | RDZ_UP(4, 0), 0, 0x33, 0},
    {RDZ_LEFT(1) | RDZ_UP(1, 0), 0, 0xff, 0},
    {RDZ_LEFT(2) | RDZ_UP(1, 1) | RDZ_UP(2, 0), 0, 0, RDZ_OPINIONS - 1},
    /* An octal digit for each column of the given print: its pixel, a cross, all nine. */
    {0, 0020, 0, 0},
    {RDZ_LEFT(1) | RDZ_UP(1, 1), 0272, 0, 0},
    {RDZ_LEFT(2) | RDZ_UP(1, 1) | RDZ_UP(2, 0), 0777, 0, 0},
};

RDZ_INLINE size_t rdz_mixer_contexts(const rdz_walk *walk)
{
    return rdz_shape_is_channel(&walk->shape) ? RDZ_CONTEXTS : RDZ_PLAIN_CONTEXTS;
}

/* All that a template can select at the pixel in column x. */
RDZ_INLINE rdz_template rdz_surroundings(const rdz_walk *walk, uint32_t x, uint64_t left)
{
    rdz_template around = {1, 0, walk->y % 16 * 16 + x % 16, 0};
    for (size_t row = RDZ_MIXER_ROWS; row > 0; row--)
        around.neighbours =
            around.neighbours << RDZ_MIXER_ROW_BITS |
            rdz_bits_at(walk->rows[row], (int32_t)x - RDZ_MIXER_ROWS, RDZ_MIXER_ROW_BITS);
    around.neighbours = around.neighbours << RDZ_MIXER_LEFT | (left & RDZ_LEFT(RDZ_MIXER_LEFT));
    if (rdz_shape_is_channel(&walk->shape)) {
        const uint8_t *columns = rdz_reference_columns(walk->scene.reference, x, walk->y + 1);
        around.given = (columns[-1] & 7U) << 6 | (columns[0] & 7U) << 3 | (columns[1] & 7U);
    }
    return around;
}

RDZ_INLINE size_t rdz_template_slot(const rdz_template *mask, const rdz_template *around,
                                    unsigned awaiting)
{
    uint64_t rest = (around->opinion & mask->opinion) << 20 | (around->given & mask->given) << 11 |
                    (around->place & mask->place) << 3 | awaiting;
    uint64_t hash = ((around->neighbours & mask->neighbours) + 1) * RDZ_HASH_FACTOR;
    return (size_t)((hash ^ hash >> 32 ^ rest) * RDZ_HASH_FACTOR >> (64 - RDZ_SLOT_BITS));
}

RDZ_INLINE int32_t rdz_mixer_limit(int32_t logit)
{
    return rdz_clamp(logit, -RDZ_MIXER_MOST_LOGIT, RDZ_MIXER_MOST_LOGIT);
}

/* Each neighbour adds its weight if it is ink, and takes it away if it is paper. */
RDZ_INLINE int32_t rdz_regress(rdz_mixer *mixer, uint64_t neighbours)
{
    uint32_t low = (uint32_t)neighbours, high = (uint32_t)(neighbours >> 32), sum = 0;
    for (uint32_t i = 0; i < RDZ_NEIGHBOURS / 2; i++) {
        mixer->signs[i] = (int32_t)(low >> i & 1) * 2 - 1;
        mixer->signs[RDZ_NEIGHBOURS / 2 + i] = (int32_t)(high >> i & 1) * 2 - 1;
    }
    mixer->near = (neighbours & RDZ_UP(1, 0) ? 2U : 0U) + neighbours % 2;
    for (size_t i = 0; i < RDZ_NEIGHBOURS; i++)
        sum += (mixer->regression[i] + mixer->regressions_by_near[mixer->near][i]) *
               (uint32_t)mixer->signs[i];
    return rdz_mixer_limit((int32_t)sum >> (RDZ_REGRESSION_BITS - RDZ_LOGIT_BITS));
}

/* Finds the counts for the pixel in column x. They are seldom in the CPU's cache, so it pays to do
 * this well before the prediction. */
static __attribute__((noinline, unused)) void rdz_mixer_prepare(rdz_pass *pass, uint32_t x,
                                                                uint64_t left)
{
    rdz_mixer *mixer = pass->mixer;
    rdz_template around = rdz_surroundings(&pass->walk, x, left);
    mixer->regression_logit = rdz_regress(mixer, around.neighbours);
    around.opinion = (uint32_t)rdz_clamp(
        (mixer->regression_logit >> RDZ_OPINION_SHIFT) + RDZ_OPINIONS / 2, 0, RDZ_OPINIONS - 1);
    size_t contexts = rdz_mixer_contexts(&pass->walk);
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_CONTEXTS; i++) {
        if (i == contexts)
            break;
        mixer->used[i] =
            mixer->counts[i] + rdz_template_slot(rdz_templates + i, &around, mixer->awaiting);
        __builtin_prefetch(mixer->used[i]);
    }
}

/* The logit of that pixel, given that of the network and all its corrections. */
static __attribute__((noinline, unused)) int32_t rdz_mixer_predict(rdz_pass *pass, int32_t logit)
{
    enum {
        TO_INPUT = RDZ_LOGIT_BITS - RDZ_MIXER_BITS,
        CONSTANT = 77, /* 0.3: the weight of a larger one would learn too fast */
        SEEN = 3       /* pixels that make a context count as seen before */
    };
    rdz_mixer *mixer = pass->mixer;
    size_t contexts = rdz_mixer_contexts(&pass->walk), seen = 0;
    int32_t *inputs = mixer->inputs;
    logit = rdz_mixer_limit(logit);
    int32_t network = logit >> TO_INPUT;
    inputs[RDZ_INPUT_NETWORK] = network;
    inputs[RDZ_INPUT_CONSTANT] = CONSTANT;
    inputs[RDZ_INPUT_REGRESSION] = (mixer->regression_logit >> TO_INPUT) - network;
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_CONTEXTS; i++) {
        if (i == contexts)
            break;
        const rdz_counts *counts = mixer->used[i];
        size_t total = (size_t)counts->of[0] + counts->of[1];
        int32_t counted = mixer->log_count[counts->of[1]] - mixer->log_count[counts->of[0]];
        inputs[RDZ_INPUT_COUNTS + i] = (counted - network) * mixer->trust[total] >> 8;
        seen += i - RDZ_FIRST_WIDE_CONTEXT < RDZ_WIDE_CONTEXTS && total >= SEEN;
    }
    mixer->set = mixer->sets + (mixer->awaiting ? RDZ_WIDE_CONTEXTS + mixer->awaiting : seen);
    int64_t sum = 0;
    for (size_t i = 0; i < RDZ_INPUT_COUNTS + contexts; i++)
        sum += (int64_t)mixer->set->weights[i] * inputs[i];
    return mixer->logit =
               rdz_mixer_limit(logit + (int32_t)(sum >> (RDZ_MIXER_WEIGHT_BITS - TO_INPUT)));
}

/* A rate of learning that starts at `last + extra`, and sheds half the extra in `half` uses. */
RDZ_INLINE int32_t rdz_falling_rate(uint32_t *uses, uint32_t last, uint32_t extra, uint32_t half)
{
    *uses += *uses < extra * half;
    return (int32_t)(last + extra * half / (half + *uses));
}

/* Learns from the pixel of the last prediction. */
static __attribute__((noinline, unused)) void rdz_mixer_update(rdz_pass *pass, bool ink)
{
    enum {
        RATE = 8,
        EXTRA_RATE = 64,
        HALF_LIFE = 1000,
        REGRESSION_RATE = 16,
        REGRESSION_EXTRA_RATE = 80,
        REGRESSION_HALF_LIFE = 3000,
        RATE_BITS = 8,
        GAIN_BITS = 15
    };
    rdz_mixer *mixer = pass->mixer;
    rdz_mixer_set *set = mixer->set;
    int32_t rate =
        rdz_falling_rate(&set->uses, RATE << mixer->eager, EXTRA_RATE << mixer->eager, HALF_LIFE);
    int32_t gain = rdz_rounded(rdz_curve_error(pass->curve, mixer->logit, ink) * rate, RATE_BITS);
    for (size_t i = 0; i < RDZ_MIXER_INPUTS; i++)
        set->weights[i] =
            rdz_clamp(set->weights[i] + rdz_rounded(gain * mixer->inputs[i], GAIN_BITS),
                      -RDZ_MIXER_MOST_WEIGHT, RDZ_MIXER_MOST_WEIGHT);

    rate = rdz_falling_rate(&mixer->regression_uses, REGRESSION_RATE, REGRESSION_EXTRA_RATE,
                            REGRESSION_HALF_LIFE);
    gain =
        rdz_rounded(rdz_curve_error(pass->curve, mixer->regression_logit, ink) * rate, RATE_BITS);
    for (size_t i = 0; i < RDZ_NEIGHBOURS; i++) {
        mixer->regression[i] += (uint32_t)(gain * mixer->signs[i]);
        mixer->regressions_by_near[mixer->near][i] += (uint32_t)((gain >> 1) * mixer->signs[i]);
    }

    for (size_t i = 0, contexts = rdz_mixer_contexts(&pass->walk); i < contexts; i++) {
        uint16_t *of = mixer->used[i]->of;
        if (++of[ink] + of[!ink] > RDZ_MOST_COUNTED) {
            of[0] /= 2;
            of[1] /= 2;
        }
    }
    bool goes_on = mixer->awaiting && ink == mixer->blank_colour;
    mixer->awaiting = goes_on ? mixer->awaiting % RDZ_MAX_STEP + 1 : 0;
}

#endif
