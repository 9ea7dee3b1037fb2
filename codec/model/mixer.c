/* The mixer's tables. */
#include "codec/model/mixer.h"

#include <stdlib.h>

enum {
    LN_2 = 45426, /* turns a binary logarithm into a natural one */
    LN_2_BITS = 16
};

rdz_mixer *rdz_mixer_create(void)
{
    rdz_mixer *mixer = calloc(1, sizeof *mixer);
    for (uint32_t n = 0; mixer && n <= RDZ_MOST_COUNTED; n++) {
        mixer->log_count[n] = (int16_t)((uint64_t)rdz_log2(3 * n + 1) * LN_2 >>
                                        (RDZ_LOG_BITS + LN_2_BITS - RDZ_MIXER_BITS));
        mixer->trust[n] = (uint8_t)(512 * n / (2 * n + 3));
    }
    return mixer;
}
