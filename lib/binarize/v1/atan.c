/* The two versions of atan2f with which release 0.1.0 may have drawn a print. They differ only in
 * their last bits, but that is enough to change a pixel. */
#include "lib/binarize/v1/analysis.h"

/* Later versions of glibc round correctly. */
float rdz_v1_exact_atan2(float y, float x)
{
    return rounded((float)atan2((double)y, (double)x));
}

/* Sums the even or the odd terms of the arctangent's series, by Horner's rule. */
static float half_series(bool odd, float fourth_power)
{
    static const float terms[] = {0.33333334327F,   -0.20000000298F,  0.14285714924F,
                                  -0.11111110449F,  0.090908870101F,  -0.076918758452F,
                                  0.066610731184F,  -0.058335702866F, 0.049768779427F,
                                  -0.036531571299F, 0.016285819933F};
    const int last = (int)RDZ_COUNT(terms) - 1;
    float sum = 0;
    for (int i = last - odd; i >= 0; i -= 2)
        sum = add(terms[i], mul(fourth_power, sum));
    return sum;
}

/* The angle of a slope that is not negative: that of a pivot near it, and a series for the rest. */
static float series_atan(float slope)
{
    /* The slopes below `limit` use the pivot rise / run. Its angle is the sum of two floats. */
    static const struct {
        float limit, rise, run, angle, angle_rest;
    } pivots[] = {{0.4375F, 0, 1, 0, 0},
                  {0.6875F, 1, 2, 0.46364760399F, 5.0121582440e-9F},
                  {1.1875F, 1, 1, 0.78539812565F, 3.7748947079e-8F},
                  {2.4375F, 1.5F, 1, 0.98279368877F, 3.4473217170e-8F},
                  {0, 1, 0, 1.5707962513F, 7.5497894159e-8F}};
    if (slope >= 0x1p25F)
        return 1.5707963705F; /* a right angle, to the last bit */
    size_t i = 0;
    while (i + 1 < RDZ_COUNT(pivots) && slope >= pivots[i].limit)
        i++;
    float rise = pivots[i].rise;
    float run = pivots[i].run;
    float x = divide(sub(mul(run, slope), rise), add(run, mul(rise, slope)));
    float square = mul(x, x);
    float fourth = mul(square, square);
    float even_terms = mul(square, half_series(false, fourth));
    float odd_terms = mul(fourth, half_series(true, fourth));
    float correction = sub(mul(x, add(even_terms, odd_terms)), pivots[i].angle_rest);
    return sub(pivots[i].angle, sub(correction, x));
}

/* This rounds as glibc 2.36 does on x86-64, whose coefficients are those of Sun's fdlibm. */
float rdz_v1_series_atan2(float y, float x)
{
    const float pi = 3.1415927410F;
    const float pi_rest = -8.7422776573e-8F;
    if (y == 0 || x == 0)
        return rdz_v1_exact_atan2(y, x);
    float angle = series_atan(fabsf(divide(y, x)));
    if (x < 0)
        angle = sub(pi, sub(angle, pi_rest));
    return copysignf(angle, y);
}
