/* Prints rates and their intervals. */
#include "tools/ridgez/measured.h"

#include <math.h>

static void print_cell(const named_rate *rate, double value)
{
    if (!rate->width)
        return;
    if (isnan(value))
        printf(" %*s", rate->width, "-");
    else
        printf(" %*.*f", rate->width, rate->decimals, value);
}

void rates_print(const rate_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        print_cell(&row->rates[i], row->rates[i].figure.value);
}

void rates_to_json(json_writer *json, const rate_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        json_real(json, row->rates[i].key, row->rates[i].figure.value);
}

void intervals_print(const rate_row *row, int indent, const char *prefix)
{
    printf("%*s", indent, "");
    for (size_t i = 0; i < row->count; i++)
        print_cell(&row->rates[i], row->rates[i].figure.low);
    printf("  %s95%% interval over fingers, low\n", prefix);

    printf("%*s", indent, "");
    for (size_t i = 0; i < row->count; i++)
        print_cell(&row->rates[i], row->rates[i].figure.high);
    printf("  %s95%% interval over fingers, high\n", prefix);
}

void intervals_to_json(json_writer *json, const rate_row *row)
{
    json_begin_object(json, "intervals");
    for (size_t i = 0; i < row->count; i++) {
        const named_rate *rate = &row->rates[i];
        if (isnan(rate->figure.low)) {
            json_null(json, rate->key);
            continue;
        }
        json_begin_array(json, rate->key);
        json_real(json, NULL, rate->figure.low);
        json_real(json, NULL, rate->figure.high);
        json_end_array(json);
    }
    json_end_object(json);
}
