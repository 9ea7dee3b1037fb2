/* The mixer: it weighs the network against what the page itself has shown.
 *
 * The network knows prints, and is sure of itself even on noise or dither, where it is wrong. So
 * other predictors run beside it: counts of ink and paper in several contexts, and a logistic
 * regression on the nearest 63 pixels, which follows error diffusion. The mixer starts from the
 * network's logit, and adds each predictor's difference from it times a weight. The weights learn
 * by gradient descent whom to trust. The format fixes every number here. */
#ifndef RDZ_MIXER_H
#define RDZ_MIXER_H

#include "codec/bilevel/adapt/templates.h"
#include "codec/bilevel/kernel/pass.h"

enum {
    RDZ_MOST_COUNTED = 2047, /* then the counts are halved, to follow a changing page */

    RDZ_MIXER_BITS = 8, /* fraction bits of the mixer's inputs, which are logits */
    RDZ_MIXER_MOST_LOGIT = 12 << RDZ_LOGIT_BITS,
    RDZ_MIXER_WEIGHT_BITS = 16,
    RDZ_MIXER_MOST_WEIGHT = 4 << RDZ_MIXER_WEIGHT_BITS,
    RDZ_REGRESSION_BITS = 20,
    RDZ_REGRESSION_SETS = 4,
    RDZ_OPINION_SHIFT = RDZ_LOGIT_BITS - 1, /* an opinion has steps of half a unit of logit */

    RDZ_INPUT_NETWORK = 0,
    RDZ_INPUT_CONSTANT,
    RDZ_INPUT_REGRESSION,
    RDZ_INPUT_COUNTS, /* one for each context */
    RDZ_MIXER_INPUTS = RDZ_INPUT_COUNTS + RDZ_CONTEXTS,

    /* A set of weights is picked by how many of the three widest contexts have been seen before,
     * or else by the pixel's place in a step that is known to break a blank. */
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
    /* The regression's weights are signed, and wrap around. A pixel uses the sum of the common set
     * and of one that the pixels above and left of it pick. */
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
    size_t contexts = rdz_context_count(&pass->walk);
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
    size_t contexts = rdz_context_count(&pass->walk), seen = 0;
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
    uint32_t pace = mixer->eager ? 2 : 1;
    int32_t rate = rdz_falling_rate(&set->uses, RATE * pace, EXTRA_RATE * pace, HALF_LIFE);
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

    for (size_t i = 0, contexts = rdz_context_count(&pass->walk); i < contexts; i++) {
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
