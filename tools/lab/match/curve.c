/* Error rates of a matcher, from its scores. */
#include "tools/lab/match/curve.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

void sort_scores(double *scores, size_t count)
{
    qsort(scores, count, sizeof *scores, ascending);
}

static double share_reaching(const double *scores, size_t count, double threshold)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (scores[middle] < threshold)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)(count - low) / (double)count;
}

curve_point curve_at_threshold(const error_curve *curve, double threshold)
{
    return (curve_point){threshold, share_reaching(curve->mates, curve->mate_count, threshold),
                         share_reaching(curve->strangers, curve->stranger_count, threshold)};
}

curve_point curve_at_false_matches(const error_curve *curve, double share)
{
    size_t count = curve->stranger_count, allowed = (size_t)(share * (double)count + 1e-9);
    return curve_at_threshold(
        curve,
        allowed < count ? nextafter(curve->strangers[count - 1 - allowed], INFINITY) : -INFINITY);
}

double curve_equal_error_rate(const error_curve *curve)
{
    double closest = INFINITY, rate = 0;
    for (size_t i = 0; i < curve->mate_count + curve->stranger_count; i++) {
        double score =
            i < curve->mate_count ? curve->mates[i] : curve->strangers[i - curve->mate_count];
        curve_point point = curve_at_threshold(curve, score);
        double missed = 1 - point.correct_matches, gap = fabs(missed - point.false_matches);
        if (gap < closest) {
            closest = gap;
            rate = (missed + point.false_matches) / 2;
        }
    }
    return rate;
}
