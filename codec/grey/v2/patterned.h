/* What the grey codec does differently with the pixels of a patterned page, which is one that was
 * coded with its sensor's pattern. Only ridgez 0.2.0 wrote such pages, and only in archives. */
#ifndef RDZ_GREY_PATTERNED_H
#define RDZ_GREY_PATTERNED_H

#include "codec/grey/design.h"
#include "codec/grey/v2/pattern.h"

#include <string.h>

/* The features of the pattern, from GREY_FIRST_PATTERN_FEATURE on. They show it at the pixel, and
 * at the neighbours through which it has entered the prediction. */
enum {
    FEATURE_PATTERN_BIAS,
    FEATURE_PATTERN_BIAS_W,
    FEATURE_PATTERN_BIAS_N,
    FEATURE_PATTERN_BIAS_NW,
    FEATURE_PATTERN_BIAS_NE,
    FEATURE_PATTERN_SPREAD,
    FEATURE_PATTERN_SPREAD_W,
    PATTERN_FEATURES
};

enum {
    GREY_PATTERN_TAPS = 3 /* the side fit gets the first so many of those */
};

/* Writes the pattern's features, and its part of the side fit's example. */
RDZ_INLINE void grey_use_pattern(const rdz_pattern *pattern, uint32_t x, uint32_t y,
                                 learn_unit error, learn_unit contrast, int16_t *features,
                                 int32_t *example)
{
    const grey_mark *here = pattern->marks + (ptrdiff_t)y * pattern->stride + x;
    const grey_mark *above = here - pattern->stride;
    const int16_t ratios[PATTERN_FEATURES] = {
        [FEATURE_PATTERN_BIAS] = here[0].bias,        [FEATURE_PATTERN_BIAS_W] = here[-1].bias,
        [FEATURE_PATTERN_BIAS_N] = above[0].bias,     [FEATURE_PATTERN_BIAS_NW] = above[-1].bias,
        [FEATURE_PATTERN_BIAS_NE] = above[1].bias,    [FEATURE_PATTERN_SPREAD] = here[0].spread,
        [FEATURE_PATTERN_SPREAD_W] = here[-1].spread,
    };
    memcpy(features, ratios, sizeof ratios);
    for (unsigned i = 0; i < GREY_PATTERN_TAPS; i++)
        example[i] = learn_change_unit(ratios[i], error, contrast);
}

#endif
