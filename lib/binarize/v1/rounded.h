/* Float arithmetic for legacy.c that gives the same bits under any compiler flags. Each result
 * passes through memory, so it can be neither fused with the next operation nor kept wider. */
#ifndef RDZ_BINARIZE_ROUNDED_H
#define RDZ_BINARIZE_ROUNDED_H

#include <math.h>

static inline float rounded(float value)
{
    volatile float stored = value;
    return stored;
}

static inline float add(float a, float b)
{
    return rounded(a + b);
}

static inline float sub(float a, float b)
{
    return rounded(a - b);
}

static inline float mul(float a, float b)
{
    return rounded(a * b);
}

/* A constant divisor could be turned into a factor. */
static inline float divide(float a, float b)
{
    return rounded(a / rounded(b));
}

typedef float arctangent(float y, float x);

/* Correctly rounded. */
static inline float exact_atan2(float y, float x)
{
    return rounded((float)atan2((double)y, (double)x));
}

/* Every second coefficient of the arctangent's series, from `first` on, by Horner's rule. */
static inline float half_series(int first, float fourth_power)
{
    static const float terms[] = {0.33333334327F,   -0.20000000298F,  0.14285714924F,
                                  -0.11111110449F,  0.090908870101F,  -0.076918758452F,
                                  0.066610731184F,  -0.058335702866F, 0.049768779427F,
                                  -0.036531571299F, 0.016285819933F};
    float sum = 0;
    for (int i = 10 - first; i >= 0; i -= 2)
        sum = add(terms[i], mul(fourth_power, sum));
    return sum;
}

/* The angle of a slope that is not negative: that of a pivot near it, and a series for the rest. */
static inline float series_atan(float slope)
{
    /* Below `limit` the pivot is rise / run. Its angle is the sum of two floats. */
    static const struct {
        float limit, rise, run, angle, rest;
    } pivots[] = {{0.4375F, 0, 1, 0, 0},
                  {0.6875F, 1, 2, 0.46364760399F, 5.0121582440e-9F},
                  {1.1875F, 1, 1, 0.78539812565F, 3.7748947079e-8F},
                  {2.4375F, 1.5F, 1, 0.98279368877F, 3.4473217170e-8F},
                  {0, 1, 0, 1.5707962513F, 7.5497894159e-8F}};
    if (slope >= 0x1p25F)
        return 1.5707963705F; /* a right angle, to the last bit */
    int i = 0;
    while (pivots[i].run > 0 && slope >= pivots[i].limit)
        i++;
    float rise = pivots[i].rise, run = pivots[i].run;
    float x = divide(sub(mul(run, slope), rise), add(run, mul(rise, slope)));
    float square = mul(x, x), fourth = mul(square, square);
    float series = add(mul(square, half_series(0, fourth)), mul(fourth, half_series(1, fourth)));
    return sub(pivots[i].angle, sub(sub(mul(x, series), pivots[i].rest), x));
}

/* Rounded as by glibc 2.36 on x86-64, whose coefficients are those of Sun's fdlibm. */
static inline float series_atan2(float y, float x)
{
    const float pi = 3.1415927410F, pi_rest = -8.7422776573e-8F;
    if (y == 0 || x == 0)
        return exact_atan2(y, x);
    float angle = series_atan(fabsf(divide(y, x)));
    return copysignf(x < 0 ? sub(pi, sub(angle, pi_rest)) : angle, y);
}

#endif
