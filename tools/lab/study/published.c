/* The figures that Yankov et al. published. */
#include "tools/lab/study/published.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const published_set published_sets[] = {
    {"FVC2002 DB1", "optical", 0.299, 0.0188, 0.044, "2002", "db1"},
    {"FVC2002 DB2", "optical", 0.258, 0.0158, 0.034, "2002", "db2"},
    {"FVC2002 DB3", "capacitive", 0.318, 0.0196, 0.047, "2002", "db3"},
    {"FVC2004 DB1", "optical", 0.250, 0.0233, 0.038, "2004", "db1"},
    {"FVC2004 DB2", "optical", 0.269, 0.0156, 0.051, "2004", "db2"},
    {"FVC2004 DB3", "thermal", 0.252, 0.0135, 0.045, "2004", "db3"},
    {"MCYT", "optical", 0.341, 0.0374, 0.091, NULL, NULL},
    {"MCYT", "capacitive", 0.345, 0.035, 0.069, NULL, NULL},
    {"SFinGe", "synthetic, clean", 0.193, 0.057, 0.065, NULL, NULL},
    {"SFinGe", "synthetic, noisy", 0.315, 0.057, 0.077, NULL, NULL},
    {0}};

/* Where the word last stands before a digit or a separator, or NULL. */
static const char *find_last(const char *text, const char *word)
{
    const char *found = NULL;
    size_t length = strlen(word);
    for (; *text; text++)
        if (strncasecmp(text, word, length) == 0 && text[length] &&
            isdigit((unsigned char)text[length + (strchr("-_ ", text[length]) != NULL)]))
            found = text;
    return found;
}

const published_set *published_find(const char *text)
{
    const char *fvc = find_last(text, "fvc"), *database = fvc ? find_last(fvc, "db") : NULL;
    if (!database)
        return NULL;
    const char *year = fvc + strcspn(fvc, "0123456789");
    for (const published_set *set = published_sets; set->year; set++)
        if (strncmp(year, set->year, strlen(set->year)) == 0 &&
            strncasecmp(database, set->database, strlen(set->database)) == 0)
            return set;
    return NULL;
}
