/* Prints rates, such as bits per pixel, and their intervals: as columns of a table or as JSON. */
#ifndef TOOLS_RIDGEZ_RATES_H
#define TOOLS_RIDGEZ_RATES_H

#include "tools/common/json.h"
#include <ridgez.h>

enum {
    MAX_RATES = 6
};

/* A rate that was not measured is NaN. It shows as null in JSON, and as a dash in a table. */
typedef struct {
    const char *key;
    int width, decimals; /* of its column; a width of 0 keeps it out of the table */
    ridgez_interval figure;
} named_rate;

/* The rates of one row of a report. */
typedef struct {
    size_t count;
    named_rate rates[MAX_RATES];
} rate_row;

void rates_print(const rate_row *row);
void rates_to_json(json_writer *json, const rate_row *row);

/* Prints two lines: the low ends and the high ends. Each starts with `indent` blanks, and its label
 * starts with the prefix. */
void intervals_print(const rate_row *row, int indent, const char *prefix);
/* Adds the object "intervals". */
void intervals_to_json(json_writer *json, const rate_row *row);

#endif
