/* A plain WSQ encoder. It convolves by the definition, and shares no filtering with the decoder. */
#include "tests/support/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const rdz_filter wavelet_pairs[4][2] = {
    {{9, {0.85269868F, 0.37740286F, -0.11062440F, -0.02384947F, 0.03782846F}},
     {7, {0.78848562F, -0.41809227F, -0.04068942F, 0.06453888F}}},
    {{5, {1.06066017F, 0.35355339F, -0.17677670F}}, {3, {0.70710678F, -0.35355339F}}},
    {{2, {0.70710678F}}, {2, {-0.70710678F}}},
    {{2, {0.70710678F}}, {6, {-0.70710678F, 0.08838835F, 0.08838835F}}},
};

enum {
    MEAN = 128,
    BINS_PER_GREY = 8,
    MAX_SIDE = 512
};

uint8_t sample_grey(int x, int y)
{
    return (uint8_t)(y % 16 > 11 ? MEAN : MEAN + 90 * sin(0.7 * x + 0.3 * y) + x * y % 23);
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

static void split_line(float *values, int step, int length, bool reversed, const rdz_filter pair[2])
{
    float line[MAX_SIDE];
    for (int i = 0; i < length; i++)
        line[i] = values[(ptrdiff_t)i * step];
    bool odd = pair[0].length % 2;
    for (int at = 0; at < length; at++) {
        int high = at % 2, k = at / 2;
        float sum = 0;
        for (int i = 0; i < (pair[high].length + 1) / 2; i++) {
            float before = extended(line, length, odd, (odd ? at : 2 * k) - i);
            float after = odd && !i ? 0 : extended(line, length, odd, (odd ? at : 2 * k + 1) + i);
            sum += pair[high].half[i] * (high && !odd ? before - after : before + after);
        }
        values[(ptrdiff_t)(high == reversed ? k : (length + !reversed) / 2 + k) * step] = sum;
    }
}

/* The plan has a character for each region, depth first: 's' splits it. */
/* NOLINTNEXTLINE(misc-no-recursion): five levels deep */
static void analyse(float *corner, int stride, int width, int height, int quadrant,
                    const char **plan, const rdz_filter pair[2])
{
    if (*(*plan)++ != 's')
        return;
    for (int y = 0; y < height; y++)
        split_line(corner + (ptrdiff_t)y * stride, 1, width, quadrant % 2, pair);
    for (int x = 0; x < width; x++)
        split_line(corner + x, stride, height, quadrant / 2, pair);
    int left = (width + 1 - quadrant % 2) / 2, top = (height + 1 - quadrant / 2) / 2;
    for (int i = 0; i < 4; i++)
        analyse(corner + (i / 2 * top * stride + i % 2 * left), stride, i % 2 ? width - left : left,
                i / 2 ? height - top : top, i, plan, pair);
}

static void put_stuffed(rdz_writer *file, unsigned byte)
{
    rdz_put_uint(file, byte, 1);
    if ((byte & 0xff) == 0xff)
        rdz_put_uint(file, 0, 1);
}

/* Every symbol's code is the byte one below it. An escape is followed by a number. */
static void put_symbol(rdz_writer *file, unsigned symbol, unsigned number)
{
    put_stuffed(file, symbol - 1);
    if (symbol == 103 || symbol == 104 || symbol == 106)
        put_stuffed(file, number >> 8);
    if (symbol > 100 && symbol <= 106)
        put_stuffed(file, number);
}

static void put_codes(rdz_writer *file, const int *bins, int count, unsigned restart)
{
    for (unsigned symbols = 1; count > 0; symbols++) {
        unsigned run = 0, size = (unsigned)abs(*bins);
        while ((int)run < count && !bins[run] && run < UINT16_MAX)
            run++;
        if (run)
            put_symbol(file, run <= 100 ? run : 105U + (run > 255), run);
        else
            put_symbol(
                file, size <= 73 ? (unsigned)(180 + *bins) : 101U + (*bins < 0) + 2U * (size > 255),
                size);
        bins += run ? run : 1;
        count -= run ? (int)run : 1;
        if (restart && symbols % restart == 0 && count > 0)
            rdz_put_uint(file, 0xffb0 + (symbols / restart - 1) % 8, 2);
    }
}

static void begin_segment(rdz_writer *file, unsigned marker, size_t size)
{
    rdz_put_uint(file, marker, 2);
    rdz_put_uint(file, size + 2, 2);
}

static void put_filters(rdz_writer *file, const rdz_filter pair[2])
{
    begin_segment(file, 0xffa4,
                  2 + 6 * (size_t)((pair[0].length + 1) / 2 + (pair[1].length + 1) / 2));
    rdz_put_uint(file, (unsigned)(pair[0].length << 8 | pair[1].length), 2);
    for (const rdz_filter *filter = pair; filter < pair + 2; filter++)
        for (int i = 0; i < (filter->length + 1) / 2; i++) {
            rdz_put_uint(file, (filter->half[i] < 0 ? 0x100U : 0) | 9, 2);
            rdz_put_uint(file, (uint64_t)llround(fabsf(filter->half[i]) * 1e9), 4);
        }
}

static void put_frame(rdz_writer *file, int width, int height, unsigned mean, unsigned scale)
{
    begin_segment(file, 0xffa2, 15);
    rdz_put_uint(file, UINT64_C(255) << 32 | (unsigned)height << 16 | (unsigned)width, 6);
    rdz_put_uint(file, mean, 3);
    rdz_put_uint(file, scale, 3);
    rdz_put_uint(file, 0, 3);
}

static void put_start(rdz_writer *file, const char *comment)
{
    rdz_put_uint(file, 0xffa0, 2);
    begin_segment(file, 0xffa8, strlen(comment));
    rdz_put_bytes(file, comment, strlen(comment));
}

static void put_tables(rdz_writer *file, const rdz_filter pair[2])
{
    put_filters(file, pair);
    begin_segment(file, 0xffa5, 3 + 6 * RDZ_SUBBANDS);
    rdz_put_uint(file, 1 << 16 | 5, 3); /* a bin stands for its middle */
    for (int i = 0; i < 2 * RDZ_SUBBANDS; i++)
        rdz_put_uint(file, 3 << 16 | 1000 / BINS_PER_GREY, 3);
    begin_segment(file, 0xffa6, 17 + 254);
    for (unsigned i = 0; i < 17 + 254; i++)
        rdz_put_uint(file, i == 8 ? 254 : i < 17 ? 0 : i - 16, 1);
}

void put_wsq(rdz_writer *file, int width, int height, const rdz_filter pair[2], unsigned restart)
{
    const char *plan = "s"
                       "s"
                       "sss.......s....s....s...."
                       "ss....s....s....s...."
                       "ss....s....s....s...."
                       "."
                       "s....s....s....";
    float *plane = calloc((size_t)width * (size_t)height, sizeof *plane);
    int *bins = calloc((size_t)width * (size_t)height, sizeof *bins), count = 0;
    if (!plane || !bins)
        abort();
    for (int i = 0; i < width * height; i++)
        plane[i] = (float)(sample_grey(i % width, i / width) - MEAN);
    analyse(plane, width, width, height, 0, &plan, pair);
    rdz_region bands[RDZ_SUBBANDS];
    rdz_wavelet_subbands(width, height, bands);
    for (const rdz_region *band = bands; band < bands + RDZ_SUBBANDS; band++)
        for (int i = 0; i < band->width * band->height; i++)
            bins[count++] = (int)lroundf(
                BINS_PER_GREY *
                plane[(band->y + i / band->width) * width + band->x + i % band->width]);

    put_start(file, "NIST_COM 3\nPPI 569\nLOSSY 1");
    put_tables(file, pair);
    put_frame(file, width, height, MEAN, 1);
    begin_segment(file, 0xffa7, 2);
    rdz_put_uint(file, restart, 2);
    /* A block may end anywhere. */
    for (int block = 0; block < 2; block++) {
        begin_segment(file, 0xffa3, 1);
        rdz_put_uint(file, 0, 1);
        put_codes(file, bins + (block ? count / 4 : 0), block ? count - count / 4 : count / 4,
                  restart);
    }
    rdz_put_uint(file, 0xffa1, 2);
    free(plane);
    free(bins);
}

void put_blank_wsq(rdz_writer *file, int width, int height, const char *comment)
{
    static const uint8_t zeros[3 + 6 * RDZ_SUBBANDS];
    put_start(file, comment);
    put_filters(file, wavelet_pairs[0]);
    begin_segment(file, 0xffa5, sizeof zeros);
    rdz_put_bytes(file, zeros, sizeof zeros);
    put_frame(file, width, height, 255, 0);
    for (unsigned table = 0; table < 2; table++) {
        begin_segment(file, 0xffa6, 17);
        rdz_put_uint(file, table, 1);
        rdz_put_bytes(file, zeros, 16);
        begin_segment(file, 0xffa3, 1);
        rdz_put_uint(file, table, 1);
    }
    rdz_put_uint(file, 0xffa1, 2);
}
