/* Strict parsers for the values of options. */
#include "tools/common/command_line.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void parse_flag(const option *spec, const char *value)
{
    (void)value;
    *(bool *)spec->target = true;
}

void parse_text(const option *spec, const char *value)
{
    if (!*value)
        usage_error("the value of --%s is empty", spec->name);
    *(const char **)spec->target = value;
}

void parse_int(const option *spec, const char *value)
{
    char *end;
    double number = (double)strtoll(value, &end, 10);
    if (end == value || *end || number < spec->low || number > spec->high)
        usage_error("--%s takes a whole number from %.0f to %.0f, not '%s'", spec->name, spec->low,
                    spec->high, value);
    *(int *)spec->target = (int)number;
}

void parse_uint64(const option *spec, const char *value)
{
    static const uint64_t factors[] = {1, 1000, 1000000, 1000000000, 1 << 10, 1 << 20, 1 << 30};
    char *end;
    errno = 0;
    uint64_t number = strtoumax(value, &end, 10);
    int suffix = choice_index("|k|M|G|Ki|Mi|Gi", end);
    if (!isdigit((unsigned char)*value) || errno || suffix < 0 ||
        __builtin_mul_overflow(number, factors[suffix], &number) || (double)number < spec->low)
        usage_error("--%s takes a whole number from %.0f to 2^64 - 1, not '%s'", spec->name,
                    spec->low, value);
    *(uint64_t *)spec->target = number;
}

void parse_real(const option *spec, const char *value)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= spec->low && number <= spec->high))
        usage_error("--%s takes a number from %g to %g, not '%s'", spec->name, spec->low,
                    spec->high, value);
    *(double *)spec->target = number;
}

int choice_index(const char *words, const char *word)
{
    for (int index = 0;; index++) {
        size_t length = strcspn(words, "|");
        if (length == strlen(word) && strncasecmp(words, word, length) == 0)
            return index;
        if (!words[length])
            return -1;
        words += length + 1;
    }
}

void parse_choice(const option *spec, const char *value)
{
    int index = choice_index(spec->argument, value);
    if (index < 0)
        usage_error("--%s takes %s, not '%s'", spec->name, spec->argument, value);
    *(int *)spec->target = index;
}
