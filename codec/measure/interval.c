/* 95% confidence intervals over fingers.
 *
 * The impressions of a finger are alike, so an interval over prints or pixels would be too narrow.
 * The finger is the unit of sampling instead. The jackknife computes the figure once with each
 * finger left out, and the spread of those values gives the standard error. Student's t turns that
 * into a width. With five fingers the interval covers the truth about 93% of the time, where a
 * percentile bootstrap covers little more than 80%. */
#include "codec/measure/measure.h"

#include "lib/base/integer.h"

/* The 97.5th percentile of Student's t. Past the table it comes from the Cornish-Fisher series,
 * which is within 0.001 there. */
static double student_t(size_t degrees)
{
    static const double table[] = {12.7062, 4.3027, 3.1824, 2.7764};
    if (degrees <= RDZ_COUNT(table))
        return table[degrees - 1];
    double x = 1 / (double)degrees;
    return 1.959964 + x * (2.372272 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

/* A running mean and variance, by Welford's method. */
typedef struct {
    size_t count;
    double mean;
    double squares; /* the sum of the squared deviations from the mean */
} moments;

static void add_value(moments *values, double value)
{
    double deviation = value - values->mean;
    values->count++;
    values->mean += deviation / (double)values->count;
    values->squares += deviation * (value - values->mean);
}

static ridgez_interval interval_around(double value, const moments *left_out, bool non_negative)
{
    ridgez_interval interval = RDZ_NOT_MEASURED;
    interval.value = value;
    if (left_out->count < 2 || isnan(left_out->squares))
        return interval;
    double count = (double)left_out->count;
    double standard_error = sqrt(left_out->squares * (count - 1) / count);
    double margin = student_t(left_out->count - 1) * standard_error;
    interval.low = value - margin;
    interval.high = value + margin;
    /* A figure that cannot be negative is skewed upwards, and a few fingers seldom show its tail.
     * So its upper end is found on a log scale, though at most two margins away. */
    if (non_negative && value > 0) {
        interval.low = fmax(0, interval.low);
        interval.high = fmin(value * exp(margin / value), value + 2 * margin);
    }
    return interval;
}

ridgez_status ridgez_interval_by_jackknife(double value, const double *left_out,
                                           size_t finger_count, bool non_negative,
                                           ridgez_interval *interval)
{
    if (interval)
        *interval = RDZ_NOT_MEASURED;
    if (!interval || (finger_count && !left_out))
        return RIDGEZ_ERROR_ARGUMENT;
    moments values = {0};
    for (size_t i = 0; i < finger_count; i++)
        add_value(&values, left_out[i]);
    *interval = interval_around(value, &values, non_negative);
    return RIDGEZ_OK;
}

ridgez_status ridgez_interval_of_ratio(const double *numerators, const double *denominators,
                                       size_t finger_count, ridgez_interval *interval)
{
    if (interval)
        *interval = RDZ_NOT_MEASURED;
    if (!interval || (finger_count && (!numerators || !denominators)))
        return RIDGEZ_ERROR_ARGUMENT;

    double numerator = 0;
    double denominator = 0;
    bool non_negative = true;
    for (size_t i = 0; i < finger_count; i++) {
        if (!isfinite(numerators[i]) || !isfinite(denominators[i]) || denominators[i] < 0)
            return RIDGEZ_ERROR_ARGUMENT;
        if (denominators[i] > 0) {
            numerator += numerators[i];
            denominator += denominators[i];
            non_negative &= numerators[i] >= 0;
        }
    }
    if (denominator == 0)
        return RIDGEZ_OK;

    moments left_out = {0};
    for (size_t i = 0; i < finger_count; i++) {
        bool others_remain = denominators[i] < denominator;
        if (denominators[i] > 0 && others_remain)
            add_value(&left_out, (numerator - numerators[i]) / (denominator - denominators[i]));
    }
    *interval = interval_around(numerator / denominator, &left_out, non_negative);
    return RIDGEZ_OK;
}
