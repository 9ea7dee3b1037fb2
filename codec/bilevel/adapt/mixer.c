/* The mixer's tables. */
#include "codec/bilevel/adapt/mixer.h"

#include <stdlib.h>

enum {
    LN_2 = 45426, /* turns a binary logarithm into a natural one */
    LN_2_BITS = 16
};

rdz_mixer *rdz_mixer_create(bool eager, bool channel)
{
    rdz_mixer *mixer = calloc(1, sizeof *mixer);
    if (!mixer)
        return NULL;
    mixer->eager = eager;
    /* All on the given print's pixel, or half on the two nearest pixels. */
    size_t trusted = RDZ_INPUT_COUNTS + (channel ? RDZ_PLAIN_CONTEXTS : 1);
    for (size_t set = 0; eager && set < RDZ_MIXER_SETS; set++)
        mixer->sets[set].weights[trusted] = (1 << RDZ_MIXER_WEIGHT_BITS) / (channel ? 1 : 2);
    for (uint32_t n = 0; n <= RDZ_MOST_COUNTED; n++) {
        mixer->log_count[n] = (int16_t)((uint64_t)rdz_log2(3 * n + 1) * LN_2 >>
                                        (RDZ_LOG_BITS + LN_2_BITS - RDZ_MIXER_BITS));
        mixer->trust[n] = (uint8_t)(512 * n / (2 * n + 3));
    }
    return mixer;
}
