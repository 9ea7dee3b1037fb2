/* Rates in a report. */
#include "tools/ridgez/rates.h"

#include "tools/common/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double rate_of(const rate_table *table, const void *sums, size_t rate)
{
    ratio_part part = table->part(sums, rate);
    return part.denominator > 0 ? part.numerator / part.denominator : NAN;
}

static void print_cell(const rate_column *column, double value)
{
    if (column->width && isnan(value))
        printf(" %*s", column->width, "-");
    else if (column->width)
        printf(" %*.*f", column->width, column->decimals, value);
}

void rates_print(const rate_table *table, const void *sums)
{
    for (size_t rate = 0; rate < table->count; rate++)
        print_cell(&table->columns[rate], rate_of(table, sums, rate));
}

void rates_to_json(json_writer *json, const rate_table *table, const void *sums)
{
    for (size_t rate = 0; rate < table->count; rate++)
        json_real(json, table->columns[rate].key, rate_of(table, sums, rate));
}

static interval interval_of(const rate_table *table, const void *fingers, size_t count, size_t rate)
{
    ratio_part *parts = calloc(count + 1, sizeof *parts);
    if (!parts) {
        fail_status(NULL, RIDGEZ_ERROR_MEMORY);
        exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < count; i++)
        parts[i] = table->part((const char *)fingers + i * table->sums_size, rate);
    interval found = interval_of_ratio(parts, count);
    free(parts);
    return found;
}

void intervals_print(const rate_table *table, const void *fingers, size_t count, int indent,
                     const char *label)
{
    for (int high = 0; high < 2; high++) {
        printf("%*s", indent, "");
        for (size_t rate = 0; rate < table->count; rate++) {
            interval found = interval_of(table, fingers, count, rate);
            print_cell(&table->columns[rate], high ? found.high : found.low);
        }
        printf("  %s95%% interval over fingers, %s\n", label, high ? "high" : "low");
    }
}

void intervals_to_json(json_writer *json, const rate_table *table, const void *fingers,
                       size_t count)
{
    json_begin_object(json, "intervals");
    for (size_t rate = 0; rate < table->count; rate++) {
        interval found = interval_of(table, fingers, count, rate);
        if (isnan(found.low)) {
            json_null(json, table->columns[rate].key);
            continue;
        }
        json_begin_array(json, table->columns[rate].key);
        json_real(json, NULL, found.low);
        json_real(json, NULL, found.high);
        json_end_array(json);
    }
    json_end_object(json);
}

void method_to_json(json_writer *json, const coder *coding, bool channel, const int *seed)
{
    json_string(json, "version", ridgez_version());
    models_to_json(json, &coding->models, coding->level, channel);
    binarizer_to_json(json, &coding->images);
    json_real(json, "seed", seed ? (double)*seed : NAN);
}
