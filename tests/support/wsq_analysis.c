/* The pictures of the tests' WSQ encoder, and their wavelet transform. It convolves by the
 * definition, and shares no filtering with the decoder. */
#include "tests/support/wsq.h"

#include <math.h>
#include <stdlib.h>

const rdz_wsq_filter wavelet_pairs[4][2] = {
    {{9, {0.85269868F, 0.37740286F, -0.11062440F, -0.02384947F, 0.03782846F}},
     {7, {0.78848562F, -0.41809227F, -0.04068942F, 0.06453888F}}},
    {{5, {1.06066017F, 0.35355339F, -0.17677670F}}, {3, {0.70710678F, -0.35355339F}}},
    {{2, {0.70710678F}}, {2, {-0.70710678F}}},
    {{2, {0.70710678F}}, {6, {-0.70710678F, 0.08838835F, 0.08838835F}}},
};

enum {
    MAX_SIDE = 512
};

uint8_t sample_grey(int x, int y)
{
    return (uint8_t)(y % 16 > 11 ? SAMPLE_MEAN
                                 : SAMPLE_MEAN + 90 * sin(0.7 * x + 0.3 * y) + x * y % 23);
}

void put_raw_greys(rdz_writer *file, int width, int height)
{
    for (int i = 0; i < width * height; i++)
        rdz_put_uint(file, sample_grey(i % width, i / width), 1);
}

/* Odd filters mirror a signal about its end samples, and even ones repeat them. */
static float extended(const float *line, int length, bool odd, int at)
{
    while (length > 1 && (at < 0 || at >= length))
        at = at < 0 ? -at - !odd : 2 * length - 1 - odd - at;
    return line[length > 1 ? at : 0];
}

/* The lowpass coefficient k if `at` is 2k, and the highpass one if it is 2k + 1. */
static float coefficient(const float *line, int length, int at, const rdz_wsq_filter pair[2])
{
    bool odd = pair[0].length % 2;
    bool high = at % 2;
    /* An odd filter is centred on the sample, and an even one between the samples 2k and 2k + 1. */
    int left = odd ? at : at - high;
    int right = odd ? at : left + 1;
    bool antisymmetric = high && !odd;
    float sum = 0;
    for (int i = 0; i < (pair[high].length + 1) / 2; i++) {
        float before = extended(line, length, odd, left - i);
        float after = odd && i == 0 ? 0 : extended(line, length, odd, right + i);
        sum += pair[high].half[i] * (antisymmetric ? before - after : before + after);
    }
    return sum;
}

/* Puts the lowpass band first, or if `reversed` the highpass band. */
static void split_line(float *values, int step, int length, bool reversed,
                       const rdz_wsq_filter pair[2])
{
    float line[MAX_SIDE];
    for (int i = 0; i < length; i++)
        line[i] = values[(ptrdiff_t)i * step];
    int second_band = (length + !reversed) / 2;
    for (int at = 0; at < length; at++) {
        bool high = at % 2;
        int band_start = high == reversed ? 0 : second_band;
        values[(ptrdiff_t)(band_start + at / 2) * step] = coefficient(line, length, at, pair);
    }
}

/* The plan has a character for each region, depth first: 's' splits it. */
/* NOLINTNEXTLINE(misc-no-recursion): five splits deep */
static void analyse(float *corner, int stride, int width, int height, int quadrant,
                    const char **plan, const rdz_wsq_filter pair[2])
{
    char step = **plan;
    ++*plan;
    if (step != 's')
        return;
    for (int y = 0; y < height; y++)
        split_line(corner + (ptrdiff_t)y * stride, 1, width, quadrant % 2, pair);
    for (int x = 0; x < width; x++)
        split_line(corner + x, stride, height, quadrant / 2, pair);
    int left = (width + 1 - quadrant % 2) / 2;
    int top = (height + 1 - quadrant / 2) / 2;
    float *lower = corner + (ptrdiff_t)top * stride;
    analyse(corner, stride, left, top, 0, plan, pair);
    analyse(corner + left, stride, width - left, top, 1, plan, pair);
    analyse(lower, stride, left, height - top, 2, plan, pair);
    analyse(lower + left, stride, width - left, height - top, 3, plan, pair);
}

float *sample_subbands(const sample_wsq *shape)
{
    const char *plan = "s"
                       "s"
                       "sss.......s....s....s...."
                       "ss....s....s....s...."
                       "ss....s....s....s...."
                       "."
                       "s....s....s....";
    const int width = shape->width;
    float *plane = calloc((size_t)width * (size_t)shape->height, sizeof *plane);
    if (!plane)
        abort();
    for (int i = 0; i < width * shape->height; i++) {
        const int grey = shape->greys ? shape->greys[i] : sample_grey(i % width, i / width);
        plane[i] = (float)(grey - SAMPLE_MEAN);
    }
    analyse(plane, width, width, shape->height, 0, &plan, shape->filters);
    return plane;
}
