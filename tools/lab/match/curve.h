/* Error rates of a matcher, from its scores. A pair matches if its score reaches the threshold. */
#ifndef MATCH_CURVE_H
#define MATCH_CURVE_H

#include <stddef.h>

/* The scores of pairs of one finger and of two. Neither list may be empty. */
typedef struct {
    double *mates, *strangers;
    size_t mate_count, stranger_count;
} error_curve;

/* Ascending, as both lists must be. */
void sort_scores(double *scores, size_t count);

/* As shares, from 0 to 1. */
typedef struct {
    double threshold, correct_matches, false_matches;
} curve_point;

curve_point curve_at_threshold(const error_curve *curve, double threshold);
/* The lowest threshold that gives at most this share of false matches. */
curve_point curve_at_false_matches(const error_curve *curve, double share);
/* The mean of the two error rates, at the threshold where they are closest. */
double curve_equal_error_rate(const error_curve *curve);

#endif
