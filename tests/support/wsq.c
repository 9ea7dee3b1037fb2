/* The quantizer and the syntax of the tests' WSQ encoder. */
#include "tests/support/wsq.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    LARGEST_SHORT_VALUE = 74,
    SMALLEST_SHORT_VALUE = -73
};

enum {
    BLOCKS = 3,
    USUAL_SUBBANDS = 60,
    USUAL_BIN_WIDTH = 20,
    EMPTY_SLOT = 5
};

const wsq_quirk wsq_quirks[WSQ_QUIRKS] = {
    {"none", {0}},
    {"other filters", {.filters = wavelet_pairs[3]}},
    {"another comment", {.comment = "Scanner 12\n\n\xff\xa0\xff\xa8 PPI 500\n"}},
    {"more fields", {.comment = "NIST_COM 4\nHISTORY a1\nPIX_WIDTH 7\nPPI 569\nWSQ_BITRATE 1.5"}},
    {"an empty comment", {.comment = ""}},
    {"narrow bins", {.bin_width = 0.05}},
    {"even bins", {.has_even_bins = true}},
    {"all subbands", {.has_all_subbands = true}},
    {"tables by count", {.tables = TABLES_BY_COUNT}},
    {"flat tables", {.tables = TABLES_OF_8_BITS}},
    {"joined tables", {.joins_tables = true}},
    {"blocks that end anywhere", {.ends_blocks_anywhere = true}},
    {"restart markers", {.restart = 90}},
    {"split runs", {.longest_run = 6}},
    {"needless escapes", {.escapes_needlessly = true}},
    {"zeros as values", {.has_zero_values = true}},
    {"padding of zeros", {.tables = TABLES_OF_9_BITS, .pads_with_zeros = true}},
    {"spare bytes", {.tables = TABLES_OF_8_BITS, .has_spare_bytes = true}},
    {"fill bytes", {.fill = 2}},
    {"comments everywhere", {.comments_everywhere = true, .restart = 400}},
};

typedef struct {
    unsigned symbol, number;
    int size; /* the coefficients that it stands for */
} token;

typedef struct {
    rdz_writer *file;
    sample_wsq shape;
    int *bins;
    int block_starts[BLOCKS + 1];
    sample_table tables[2];
    uint32_t waiting; /* bits that do not fill a byte yet */
    unsigned waiting_count;
} encoder;

/* Quantizing */

static double bin_width(const sample_wsq *shape, int subband)
{
    if (subband >= USUAL_SUBBANDS && !shape->has_all_subbands)
        return 0;
    if (shape->has_even_bins || subband < 4)
        return shape->bin_width;
    return shape->bin_width * (1 + subband / 47.0);
}

static double zero_width(const sample_wsq *shape, int subband)
{
    return bin_width(shape, subband) * (shape->has_even_bins ? 1 : 1.2);
}

static int quantize(const sample_wsq *shape, int subband, float value)
{
    const double beyond_zero = fabsf(value) - zero_width(shape, subband) / 2;
    const double bins = beyond_zero < 0 ? 0 : 1 + beyond_zero / bin_width(shape, subband);
    return (int)copysign(fmin(bins, UINT16_MAX), value);
}

static void quantize_picture(encoder *self)
{
    const sample_wsq *shape = &self->shape;
    float *plane = sample_subbands(shape);
    self->bins = calloc((size_t)shape->width * (size_t)shape->height, sizeof *self->bins);
    if (!self->bins)
        abort();
    rdz_wsq_region bands[RDZ_WSQ_SUBBANDS];
    rdz_wsq_subbands(shape->width, shape->height, bands);
    int count = 0;
    for (int subband = 0; subband < RDZ_WSQ_SUBBANDS && bin_width(shape, subband) > 0; subband++) {
        const rdz_wsq_region *band = &bands[subband];
        if (subband == 19 || subband == 52)
            self->block_starts[subband == 19 ? 1 : 2] = count;
        for (int y = band->y; y < band->y + band->height; y++)
            for (int x = band->x; x < band->x + band->width; x++)
                self->bins[count++] = quantize(shape, subband, plane[y * shape->width + x]);
    }
    self->block_starts[BLOCKS] = count;
    if (shape->ends_blocks_anywhere)
        self->block_starts[1] = self->block_starts[2] = count / 4;
    free(plane);
}

/* Tokens */

static token token_of_run(int run, bool must_escape)
{
    if (run <= LONGEST_SHORT_RUN && !must_escape)
        return (token){(unsigned)run, 0, run};
    return (token){run <= UINT8_MAX ? RUN_8 : RUN_16, (unsigned)run, run};
}

static token token_of_value(int value, bool must_escape)
{
    if (value >= SMALLEST_SHORT_VALUE && value <= LARGEST_SHORT_VALUE && !must_escape)
        return (token){(unsigned)(SYMBOL_OF_ZERO + value), 0, 1};
    const unsigned size = (unsigned)abs(value);
    if (size <= UINT8_MAX)
        return (token){value < 0 ? NEGATIVE_8 : POSITIVE_8, size, 1};
    return (token){value < 0 ? NEGATIVE_16 : POSITIVE_16, size, 1};
}

static token next_token(const encoder *self, int at, int end)
{
    const sample_wsq *shape = &self->shape;
    int run = 0;
    while (at + run < end && !self->bins[at + run] && run < (int)shape->longest_run)
        run++;
    const bool is_run = run > (shape->has_zero_values ? 1 : 0);
    const int size = is_run ? run : self->bins[at];
    const bool must_escape = shape->escapes_needlessly && size % 3 == 0;
    return is_run ? token_of_run(size, must_escape) : token_of_value(size, must_escape);
}

/* The first block has the first table, and the others share the second. */
static void make_tables(encoder *self)
{
    uint32_t counts[2][SAMPLE_SYMBOLS] = {0};
    for (int block = 0; block < BLOCKS; block++) {
        const int end = self->block_starts[block + 1];
        for (int at = self->block_starts[block]; at < end;) {
            const token next = next_token(self, at, end);
            counts[block > 0][next.symbol]++;
            at += next.size;
        }
    }
    for (int slot = 0; slot < 2; slot++)
        self->tables[slot] = make_sample_table(self->shape.tables, counts[slot]);
}

/* Segments */

static void put_marker(const encoder *self, unsigned code)
{
    for (unsigned i = 0; i <= self->shape.fill; i++)
        rdz_put_uint(self->file, 0xff, 1);
    rdz_put_uint(self->file, code, 1);
}

/* Frees the content. */
static void put_segment(const encoder *self, unsigned code, rdz_writer *content)
{
    if (self->shape.has_spare_bytes && code != RDZ_WSQ_HUFFMAN_TABLES)
        rdz_put_uint(content, 0x1234, 2);
    put_marker(self, code);
    rdz_put_uint(self->file, content->size + 2, 2);
    rdz_put_bytes(self->file, content->data, content->size);
    rdz_writer_free(content);
}

static void put_number_segment(const encoder *self, unsigned code, unsigned number, unsigned size)
{
    rdz_writer content = {0};
    rdz_put_uint(&content, number, size);
    put_segment(self, code, &content);
}

static void put_comment(const encoder *self, const char *text)
{
    rdz_writer content = {0};
    rdz_put_bytes(&content, text, strlen(text));
    put_segment(self, RDZ_WSQ_COMMENT, &content);
}

static void put_filters(const encoder *self)
{
    const rdz_wsq_filter *pair = self->shape.filters;
    rdz_writer content = {0};
    rdz_put_uint(&content, (unsigned)(pair[0].length << 8 | pair[1].length), 2);
    for (const rdz_wsq_filter *filter = pair; filter < pair + 2; filter++)
        for (int i = 0; i < (filter->length + 1) / 2; i++) {
            rdz_put_uint(&content, filter->half[i] < 0, 1);
            rdz_put_uint(&content, 9, 1); /* decimal places */
            rdz_put_uint(&content, (uint64_t)llround(fabsf(filter->half[i]) * 1e9), 4);
        }
    put_segment(self, RDZ_WSQ_TRANSFORM_TABLE, &content);
}

/* With as many decimal places as 16 bits can hold. */
static void put_decimal(rdz_writer *content, double value)
{
    unsigned places = 0;
    while (value > 0 && value * 10 < UINT16_MAX) {
        value *= 10;
        places++;
    }
    rdz_put_uint(content, places, 1);
    rdz_put_uint(content, (uint64_t)llround(value), 2);
}

static void put_quantizer(const encoder *self)
{
    rdz_writer content = {0};
    put_decimal(&content, self->shape.has_even_bins ? 0.5 : 0.44);
    for (int subband = 0; subband < RDZ_WSQ_SUBBANDS; subband++) {
        put_decimal(&content, bin_width(&self->shape, subband));
        put_decimal(&content, zero_width(&self->shape, subband));
    }
    put_segment(self, RDZ_WSQ_QUANTIZATION_TABLE, &content);
}

static void put_headers(const encoder *self, unsigned mean, unsigned scale)
{
    const sample_wsq *shape = &self->shape;
    char nist_comment[200];
    snprintf(nist_comment, sizeof nist_comment,
             "NIST_COM 9\nPIX_WIDTH %d\nPIX_HEIGHT %d\nPIX_DEPTH 8\nPPI 500\nLOSSY 1\n"
             "COLORSPACE GRAY\nCOMPRESSION WSQ\nWSQ_BITRATE 0.750000",
             shape->width, shape->height);
    rdz_put_uint(self->file, 0xff << 8 | RDZ_WSQ_START_OF_IMAGE, 2);
    put_comment(self, shape->comment ? shape->comment : nist_comment);
    put_filters(self);
    put_quantizer(self);
    rdz_writer content = {0};
    rdz_put_uint(&content, UINT8_MAX, 2);
    rdz_put_uint(&content, (unsigned)shape->height << 16 | (unsigned)shape->width, 4);
    rdz_put_uint(&content, mean, 3);
    rdz_put_uint(&content, scale, 3);
    rdz_put_uint(&content, 0, 3);
    put_segment(self, RDZ_WSQ_START_OF_FRAME, &content);
    if (shape->restart)
        put_number_segment(self, RDZ_WSQ_RESTART_INTERVAL, shape->restart, 2);
}

static void put_table(rdz_writer *content, unsigned slot, const sample_table *table)
{
    rdz_put_uint(content, slot, 1);
    for (unsigned length = 1; length <= SAMPLE_CODE_BITS; length++)
        rdz_put_uint(content, table->counts[length], 1);
    rdz_put_bytes(content, table->symbols, table->size);
}

static void put_tables_before(const encoder *self, unsigned block)
{
    rdz_writer content = {0};
    if (self->shape.joins_tables && block == 0) {
        put_table(&content, 1, &self->tables[1]);
        put_table(&content, EMPTY_SLOT, &(sample_table){0});
        put_table(&content, 0, &self->tables[0]);
    } else if (!self->shape.joins_tables && block < 2) {
        put_table(&content, block, &self->tables[block]);
    }
    if (content.size)
        put_segment(self, RDZ_WSQ_HUFFMAN_TABLES, &content);
}

/* Blocks */

static void put_bits(encoder *self, unsigned bits, unsigned count)
{
    while (count--) {
        self->waiting = self->waiting << 1 | (bits >> count & 1);
        if (++self->waiting_count < 8)
            continue;
        rdz_put_uint(self->file, self->waiting, 1);
        if (self->waiting == 0xff)
            rdz_put_uint(self->file, 0, 1);
        self->waiting = self->waiting_count = 0;
    }
}

static void put_token(encoder *self, const sample_table *table, token next)
{
    const uint8_t *listed = memchr(table->symbols, (int)next.symbol, table->size);
    unsigned index = (unsigned)(listed - table->symbols);
    unsigned first_code = 0;
    unsigned length = 1;
    for (; index >= table->counts[length]; length++) {
        index -= table->counts[length];
        first_code = 2 * (first_code + table->counts[length]);
    }
    put_bits(self, first_code + index, length);
    if (next.symbol == POSITIVE_16 || next.symbol == NEGATIVE_16 || next.symbol == RUN_16)
        put_bits(self, next.number, 16);
    else if (next.symbol > LONGEST_SHORT_RUN && next.symbol <= RUN_16)
        put_bits(self, next.number, 8);
}

static void end_scan(encoder *self)
{
    if (self->waiting_count || self->shape.has_spare_bytes)
        put_bits(self, self->shape.pads_with_zeros ? 0 : 0xff, 8 - self->waiting_count);
    if (self->shape.comments_everywhere)
        put_comment(self, "ok");
}

static void put_block(encoder *self, unsigned block)
{
    const unsigned restart = self->shape.restart;
    const int end = self->block_starts[block + 1];
    put_tables_before(self, block);
    put_number_segment(self, RDZ_WSQ_START_OF_BLOCK, block > 0, 1);
    int at = self->block_starts[block];
    for (unsigned tokens = 1; at < end; tokens++) {
        const token next = next_token(self, at, end);
        put_token(self, &self->tables[block > 0], next);
        at += next.size;
        if (restart && tokens % restart == 0 && at < end) {
            end_scan(self);
            put_marker(self, RDZ_WSQ_FIRST_RESTART + (tokens / restart - 1) % 8);
        }
    }
    end_scan(self);
}

void put_sample_wsq(rdz_writer *file, sample_wsq shape)
{
    if (!shape.filters)
        shape.filters = wavelet_pairs[0];
    if (shape.bin_width == 0)
        shape.bin_width = USUAL_BIN_WIDTH;
    if (!shape.longest_run)
        shape.longest_run = UINT16_MAX;
    encoder self = {.file = file, .shape = shape};
    quantize_picture(&self);
    make_tables(&self);
    put_headers(&self, SAMPLE_MEAN, 1);
    for (unsigned block = 0; block < BLOCKS; block++)
        put_block(&self, block);
    put_marker(&self, RDZ_WSQ_END_OF_IMAGE);
    free(self.bins);
}

void put_wsq(rdz_writer *file, int width, int height, const rdz_wsq_filter pair[2],
             unsigned restart)
{
    put_sample_wsq(file, (sample_wsq){width, height, .filters = pair,
                                      .comment = "NIST_COM 3\nPPI 569\nLOSSY 1", .bin_width = 0.125,
                                      .has_even_bins = true, .has_all_subbands = true,
                                      .tables = TABLES_OF_8_BITS, .ends_blocks_anywhere = true,
                                      .restart = restart});
}

void put_blank_wsq(rdz_writer *file, int width, int height, const char *comment)
{
    encoder self = {.file = file,
                    .shape = {width, height, .filters = wavelet_pairs[0], .comment = comment}};
    put_headers(&self, UINT8_MAX, 0);
    for (unsigned block = 0; block < 2; block++)
        put_block(&self, block);
    put_marker(&self, RDZ_WSQ_END_OF_IMAGE);
}
