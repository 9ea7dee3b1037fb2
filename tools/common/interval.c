/* 95% intervals over fingers. */
#include "tools/common/interval.h"

#include <math.h>

/* The 97.5th percentile of Student's t: from tables for few degrees of freedom, and then by the
 * Cornish-Fisher series, which is right to 0.001 from there on. */
static double student_t(size_t degrees)
{
    static const double few[] = {12.7062, 4.3027, 3.1824, 2.7764};
    if (degrees <= sizeof few / sizeof *few)
        return few[degrees - 1];
    double x = 1 / (double)degrees;
    return 1.959964 + x * (2.372272 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

/* A running mean, and the sum of squared deviations from it. */
typedef struct {
    size_t count;
    double mean, squares;
} spread;

static void add_value(spread *values, double value)
{
    double deviation = value - values->mean;
    values->mean += deviation / (double)++values->count;
    values->squares += deviation * (value - values->mean);
}

static interval interval_around(double value, const spread *without, bool non_negative)
{
    if (without->count < 2 || isnan(without->squares))
        return (interval){value, NAN, NAN};
    double count = (double)without->count;
    double reach = student_t(without->count - 1) * sqrt(without->squares * (count - 1) / count);
    if (non_negative && value > 0)
        return (interval){value, fmax(0, value - reach),
                          fmin(value * exp(reach / value), value + 2 * reach)};
    return (interval){value, value - reach, value + reach};
}

interval interval_by_jackknife(double value, const double *without, size_t count, bool non_negative)
{
    spread values = {0};
    for (size_t i = 0; i < count; i++)
        add_value(&values, without[i]);
    return interval_around(value, &values, non_negative);
}

interval interval_of_ratio(const ratio_part *fingers, size_t count)
{
    ratio_part all = {0};
    bool non_negative = true;
    for (const ratio_part *own = fingers; own < fingers + count; own++)
        if (own->denominator > 0) {
            all.numerator += own->numerator;
            all.denominator += own->denominator;
            non_negative &= own->numerator >= 0;
        }
    spread without = {0};
    for (const ratio_part *own = fingers; own < fingers + count; own++)
        if (own->denominator > 0 && own->denominator < all.denominator)
            add_value(&without,
                      (all.numerator - own->numerator) / (all.denominator - own->denominator));
    return interval_around(all.denominator > 0 ? all.numerator / all.denominator : NAN, &without,
                           non_negative);
}
