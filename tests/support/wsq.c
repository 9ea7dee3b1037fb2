/* A plain WSQ encoder. It convolves by the definition, and shares no filtering with the decoder. */
#include "tests/support/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const rdz_wsq_filter wavelet_pairs[4][2] = {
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

/* The symbols of the entropy coding. Those named with 8 or 16 are followed by so many bits. */
enum {
    LONGEST_SHORT_RUN = 100,
    POSITIVE_8,
    NEGATIVE_8,
    POSITIVE_16,
    NEGATIVE_16,
    RUN_8,
    RUN_16,
    SYMBOL_OF_ZERO = 180,
    LARGEST_SHORT_VALUE = 73,
    SYMBOLS = 254
};

enum {
    CODE_LENGTHS = 16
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
    if (symbol == POSITIVE_16 || symbol == NEGATIVE_16 || symbol == RUN_16)
        put_stuffed(file, number >> 8);
    if (symbol > LONGEST_SHORT_RUN && symbol <= RUN_16)
        put_stuffed(file, number);
}

static unsigned symbol_of_run(unsigned run)
{
    if (run <= LONGEST_SHORT_RUN)
        return run;
    return run <= UINT8_MAX ? RUN_8 : RUN_16;
}

static unsigned symbol_of_value(int value)
{
    if (abs(value) <= LARGEST_SHORT_VALUE)
        return (unsigned)(SYMBOL_OF_ZERO + value);
    if (abs(value) <= UINT8_MAX)
        return value < 0 ? NEGATIVE_8 : POSITIVE_8;
    return value < 0 ? NEGATIVE_16 : POSITIVE_16;
}

static void put_marker(rdz_writer *file, unsigned code)
{
    rdz_put_uint(file, 0xff, 1);
    rdz_put_uint(file, code, 1);
}

static void put_codes(rdz_writer *file, const int *bins, int count, unsigned restart)
{
    for (unsigned symbols = 1; count > 0; symbols++) {
        unsigned run = 0;
        while ((int)run < count && !bins[run] && run < UINT16_MAX)
            run++;
        if (run)
            put_symbol(file, symbol_of_run(run), run);
        else
            put_symbol(file, symbol_of_value(*bins), (unsigned)abs(*bins));
        int done = run ? (int)run : 1;
        bins += done;
        count -= done;
        if (restart && symbols % restart == 0 && count > 0)
            put_marker(file, RDZ_WSQ_FIRST_RESTART + (symbols / restart - 1) % 8);
    }
}

static void begin_segment(rdz_writer *file, unsigned code, size_t size)
{
    put_marker(file, code);
    rdz_put_uint(file, size + 2, 2);
}

static void put_filters(rdz_writer *file, const rdz_wsq_filter pair[2])
{
    begin_segment(file, RDZ_WSQ_TRANSFORM_TABLE,
                  2 + 6 * (size_t)((pair[0].length + 1) / 2 + (pair[1].length + 1) / 2));
    rdz_put_uint(file, (unsigned)(pair[0].length << 8 | pair[1].length), 2);
    for (const rdz_wsq_filter *filter = pair; filter < pair + 2; filter++)
        for (int i = 0; i < (filter->length + 1) / 2; i++) {
            rdz_put_uint(file, filter->half[i] < 0, 1);
            rdz_put_uint(file, 9, 1); /* decimal places */
            rdz_put_uint(file, (uint64_t)llround(fabsf(filter->half[i]) * 1e9), 4);
        }
}

static void put_frame(rdz_writer *file, int width, int height, unsigned mean, unsigned scale)
{
    begin_segment(file, RDZ_WSQ_START_OF_FRAME, 15);
    rdz_put_uint(file, UINT64_C(255) << 32 | (unsigned)height << 16 | (unsigned)width, 6);
    rdz_put_uint(file, mean, 3);
    rdz_put_uint(file, scale, 3);
    rdz_put_uint(file, 0, 3);
}

static void put_start(rdz_writer *file, const char *comment)
{
    put_marker(file, RDZ_WSQ_START_OF_IMAGE);
    begin_segment(file, RDZ_WSQ_COMMENT, strlen(comment));
    rdz_put_bytes(file, comment, strlen(comment));
}

static void put_tables(rdz_writer *file, const rdz_wsq_filter pair[2])
{
    put_filters(file, pair);
    begin_segment(file, RDZ_WSQ_QUANTIZATION_TABLE, 3 + 6 * RDZ_WSQ_SUBBANDS);
    rdz_put_uint(file, 1 << 16 | 5, 3); /* a bin stands for its middle */
    for (int i = 0; i < 2 * RDZ_WSQ_SUBBANDS; i++)
        rdz_put_uint(file, 3 << 16 | 1000 / BINS_PER_GREY, 3);
    /* One Huffman table, in slot 0, which gives every symbol a code of 8 bits. */
    begin_segment(file, RDZ_WSQ_HUFFMAN_TABLES, 1 + CODE_LENGTHS + SYMBOLS);
    rdz_put_uint(file, 0, 1);
    for (unsigned length = 1; length <= CODE_LENGTHS; length++)
        rdz_put_uint(file, length == 8 ? SYMBOLS : 0, 1);
    for (unsigned symbol = 1; symbol <= SYMBOLS; symbol++)
        rdz_put_uint(file, symbol, 1);
}

void put_wsq(rdz_writer *file, int width, int height, const rdz_wsq_filter pair[2],
             unsigned restart)
{
    const char *plan = "s"
                       "s"
                       "sss.......s....s....s...."
                       "ss....s....s....s...."
                       "ss....s....s....s...."
                       "."
                       "s....s....s....";
    float *plane = calloc((size_t)width * (size_t)height, sizeof *plane);
    int *bins = calloc((size_t)width * (size_t)height, sizeof *bins);
    int count = 0;
    if (!plane || !bins)
        abort();
    for (int i = 0; i < width * height; i++)
        plane[i] = (float)(sample_grey(i % width, i / width) - MEAN);
    analyse(plane, width, width, height, 0, &plan, pair);
    rdz_wsq_region bands[RDZ_WSQ_SUBBANDS];
    rdz_wsq_subbands(width, height, bands);
    for (const rdz_wsq_region *band = bands; band < bands + RDZ_WSQ_SUBBANDS; band++)
        for (int i = 0; i < band->width * band->height; i++)
            bins[count++] = (int)lroundf(
                BINS_PER_GREY *
                plane[(band->y + i / band->width) * width + band->x + i % band->width]);

    put_start(file, "NIST_COM 3\nPPI 569\nLOSSY 1");
    put_tables(file, pair);
    put_frame(file, width, height, MEAN, 1);
    begin_segment(file, RDZ_WSQ_RESTART_INTERVAL, 2);
    rdz_put_uint(file, restart, 2);
    /* A block may end anywhere. */
    const int block_starts[] = {0, count / 4, count};
    for (int block = 0; block < 2; block++) {
        int start = block_starts[block];
        begin_segment(file, RDZ_WSQ_START_OF_BLOCK, 1);
        rdz_put_uint(file, 0, 1);
        put_codes(file, bins + start, block_starts[block + 1] - start, restart);
    }
    put_marker(file, RDZ_WSQ_END_OF_IMAGE);
    free(plane);
    free(bins);
}

void put_blank_wsq(rdz_writer *file, int width, int height, const char *comment)
{
    static const uint8_t zeros[3 + 6 * RDZ_WSQ_SUBBANDS];
    put_start(file, comment);
    put_filters(file, wavelet_pairs[0]);
    begin_segment(file, RDZ_WSQ_QUANTIZATION_TABLE, sizeof zeros);
    rdz_put_bytes(file, zeros, sizeof zeros);
    put_frame(file, width, height, 255, 0);
    for (unsigned table = 0; table < 2; table++) {
        begin_segment(file, RDZ_WSQ_HUFFMAN_TABLES, 1 + CODE_LENGTHS);
        rdz_put_uint(file, table, 1);
        rdz_put_bytes(file, zeros, CODE_LENGTHS);
        begin_segment(file, RDZ_WSQ_START_OF_BLOCK, 1);
        rdz_put_uint(file, table, 1);
    }
    put_marker(file, RDZ_WSQ_END_OF_IMAGE);
}
