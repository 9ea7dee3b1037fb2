/* Gives a new mixer its tables and its first weights. */
#include "codec/bilevel/adapt/mixer.h"

#include <stdlib.h>

enum {
    LN_2 = 45426, /* turns a binary logarithm into a natural one */
    LN_2_BITS = 16
};

static void fill_tables(rdz_mixer *mixer)
{
    for (uint32_t n = 0; n <= RDZ_MOST_COUNTED; n++) {
        uint64_t log = (uint64_t)rdz_log2(3 * n + 1) * LN_2;
        mixer->log_count[n] = (int16_t)(log >> (RDZ_LOG_BITS + LN_2_BITS - RDZ_MIXER_INPUT_BITS));
        mixer->trust[n] = (uint8_t)((2 * n << RDZ_TRUST_BITS) / (2 * n + 3));
    }
}

/* A channel model puts all its trust in the counts by the reference's pixel. A plain model puts
 * half of it in the counts by the two nearest pixels. */
static void trust_simplest_counts(rdz_mixer *mixer)
{
    const int32_t one = 1 << RDZ_MIXER_WEIGHT_BITS;
    const size_t context = mixer->channel ? RDZ_CONTEXT_REF_PIXEL : RDZ_CONTEXT_TWO_PIXELS;
    const int32_t weight = mixer->channel ? one : one / 2;
    for (size_t set = 0; set < RDZ_MIXER_SETS; set++)
        mixer->sets[set].weights[RDZ_INPUT_COUNTS + context] = weight;
}

/* With all its weights at zero, the mixer gives the network's logit unchanged. */
rdz_mixer *rdz_mixer_create(rdz_mixer_mode mode, bool channel)
{
    rdz_mixer *mixer = calloc(1, sizeof *mixer);
    if (!mixer)
        return NULL;
    mixer->mode = mode;
    mixer->channel = channel;
    fill_tables(mixer);
    if (mode == RDZ_MIXER_FROM_COUNTS)
        trust_simplest_counts(mixer);
    return mixer;
}
