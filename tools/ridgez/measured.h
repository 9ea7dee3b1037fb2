/* What the two subcommands that measure, `entropy` and `mi`, share.
 *
 *     measured.c  loads a print to measure, and says what its figures rest on
 *     rates.c     prints rates, such as bits per pixel, and their intervals, in a table or as JSON
 */
#ifndef TOOLS_RIDGEZ_MEASURED_H
#define TOOLS_RIDGEZ_MEASURED_H

#include "tools/common/json.h"
#include "tools/ridgez/coder.h"

#include <ridgez.h>

/* ---- measured.c */

/* Loads an image, binarized if the settings say so, and asks the models that will code it whether
 * they were trained on it. A print `of_pair` must have a single page, and the channel model is
 * asked about it too. */
bool measured_load(const coder *coding, const char *path, const image_settings *settings,
                   bool of_pair, ridgez_image *image, ridgez_recognition *recognition);

/* The answer for two prints, two models or two sums together. */
static inline ridgez_recognition recognition_of_both(ridgez_recognition a, ridgez_recognition b)
{
    return a > b ? a : b;
}

/* Adds "is_bound". It is null if only the training of a model is in doubt. */
void bound_to_json(json_writer *json, bool measured, ridgez_recognition recognition);

/* Adds the version, the models, the binarizer and the seed. `seed` is NULL if none was used. */
void method_to_json(json_writer *json, const coder *coding, bool uses_channel, const int *seed);

/* ---- rates.c */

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
