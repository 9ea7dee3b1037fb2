/* Rates in a report: a ratio of two sums, with its interval over fingers. */
#ifndef TOOLS_RIDGEZ_RATES_H
#define TOOLS_RIDGEZ_RATES_H

#include "tools/common/interval.h"
#include "tools/ridgez/coder.h"

typedef struct {
    const char *key;
    int width, decimals; /* of its column; a width of 0 keeps it out of the table */
} rate_column;

/* The rates of one kind of sums. `part` gives the two terms of a rate by its index. */
typedef struct {
    const rate_column *columns;
    size_t count, sums_size;
    ratio_part (*part)(const void *sums, size_t rate);
} rate_table;

/* What was not measured is NaN, which is null in JSON and a dash in a table. */
double rate_of(const rate_table *table, const void *sums, size_t rate);
void rates_print(const rate_table *table, const void *sums);
void rates_to_json(json_writer *json, const rate_table *table, const void *sums);

/* `fingers` is an array of sums. The first prints two rows, each after `indent` blanks; the second
 * adds "intervals". */
void intervals_print(const rate_table *table, const void *fingers, size_t count, int indent,
                     const char *label);
void intervals_to_json(json_writer *json, const rate_table *table, const void *fingers,
                       size_t count);

/* Adds what the figures rest on: the version, the models, the binarizer and the seed, if any. */
void method_to_json(json_writer *json, const coder *coding, bool channel, const int *seed);

#endif
