/* 95% intervals over fingers.
 *
 * The impressions of a finger are alike, so the finger is the unit of sampling. The jackknife
 * gives the standard error, and Student's t the width: with five fingers, a percentile bootstrap
 * covers little more than 80%. */
#ifndef TOOLS_INTERVAL_H
#define TOOLS_INTERVAL_H

#include <stdbool.h>
#include <stddef.h>

/* The ends are NAN with fewer than two fingers, and the value with none. */
typedef struct {
    double value, low, high;
} interval;

/* One finger's share of a rate, such as its bits and its pixels. */
typedef struct {
    double numerator, denominator;
} ratio_part;

/* For the sum of the numerators over the sum of the denominators. A finger whose denominator is 0
 * was not measured, and does not count. */
interval interval_of_ratio(const ratio_part *fingers, size_t count);

/* For any other figure. `without[i]` is its value with finger i left out.
 *
 * A figure that cannot be negative is skewed upwards, and a few fingers seldom show its tail. Its
 * upper end is found on a log scale, but reaches at most twice as far, and its lower end stops at
 * 0. */
interval interval_by_jackknife(double value, const double *without, size_t count,
                               bool non_negative);

#endif
