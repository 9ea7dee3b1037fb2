/* The weights of the grey models, which are compiled in. */
#include "codec/grey/network.h"

static const uint8_t fast_weights[] = {
#include "codec/grey/weights/fast.inc"
};

static const uint8_t default_weights[] = {
#include "codec/grey/weights/default.inc"
};

static const uint8_t best_weights[] = {
#include "codec/grey/weights/best.inc"
};

const uint8_t *rdz_grey_builtin_weights(unsigned index)
{
    static const uint8_t *const all[RDZ_GREY_DESIGNS] = {fast_weights, default_weights,
                                                         best_weights};
    return all[index];
}
