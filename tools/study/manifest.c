/* Reads a CSV manifest of prints, as people and spreadsheets write one. */
#include "tools/study/listing.h"

#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/path_list.h"
#include "tools/common/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEPARATORS ",;\t|"
#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    PATH,
    FINGER,
    IMPRESSION,
    RESOLUTION,
    COLUMNS,
    MAX_FIELDS = 64,
    MAX_WORD = 64,
    LOWEST_PPI = 100,
    HIGHEST_PPI = 10000
};

typedef struct {
    char *text;                         /* a copy of the line, which the fields point into */
    const char *fields[MAX_FIELDS + 1]; /* those past the count are empty */
    int count, filled;
} row;

typedef struct {
    const char *path;
    char separator;
    int places[COLUMNS]; /* MAX_FIELDS for a column that is absent */
    int width;
} layout;

/* The time and the stack that these patterns take grow too fast to try them on long text. */
static bool word_matches(const char *pattern, const char *text)
{
    return strnlen(text, MAX_WORD + 1) <= MAX_WORD &&
           fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static char *trim(char *start, char *end)
{
    *end = 0;
    while (start < end && (isspace((uint8_t)*start) || strncmp(start, NO_BREAK_SPACE, 2) == 0))
        start += *start & 0x80 ? 2 : 1;
    while (end > start && (isspace((uint8_t)end[-1]) ||
                           (end - start > 1 && strncmp(end - 2, NO_BREAK_SPACE, 2) == 0)))
        end -= end[-1] & 0x80 ? 2 : 1;
    *end = 0;
    return start;
}

/* Unquotes a field in place, and moves `rest` to the next one, or to NULL after the last. */
static char *take_field(char **rest, char separator)
{
    char *start = *rest + strspn(*rest, " "), *from = start, *to = start;
    bool quoted = *from == '"';
    for (from += quoted; *from && (quoted || *from != separator); from++)
        if (quoted && *from == '"' && from[1] != '"')
            quoted = false;
        else
            *to++ = quoted && *from == '"' ? *++from : *from;
    *rest = *from ? from + 1 : NULL;
    return trim(start, to);
}

static bool split(const char *line, char separator, row *parts)
{
    *parts = (row){.text = format_text("%s", line)};
    for (char *rest = parts->text; rest && parts->count < MAX_FIELDS; parts->count++) {
        parts->fields[parts->count] = take_field(&rest, separator);
        if (*parts->fields[parts->count])
            parts->filled = parts->count + 1;
    }
    for (int i = parts->count; i <= MAX_FIELDS; i++)
        parts->fields[i] = "";
    return parts->text;
}

/* The column that a heading names, or COLUMNS. */
static int column_of(const char *heading)
{
    static const char *const patterns[COLUMNS] = {
        "?(#*( ))?(@(file|image)?([ _-]))@(path|file|name|image)",
        "finger?(?([ _-])@(id|name|no|number))", "impression?(?([ _-])@(id|no|number))",
        "@(resolution|ppi|dpi)?([ _[(-]*)"};
    int column = 0;
    while (column < COLUMNS && !word_matches(patterns[column], heading))
        column++;
    return column;
}

/* False unless the row is a header. `repeated` gets a heading whose column is named twice. */
static bool take_header(const row *parts, layout *form, const char **repeated)
{
    int places[COLUMNS + 1] = {MAX_FIELDS, MAX_FIELDS, MAX_FIELDS, MAX_FIELDS};
    *repeated = NULL;
    for (int i = 0; i < parts->count; i++) {
        int column = column_of(parts->fields[i]);
        if (column < COLUMNS && places[column] != MAX_FIELDS)
            *repeated = parts->fields[i];
        places[column] = i;
    }
    if (places[PATH] == MAX_FIELDS || places[FINGER] == MAX_FIELDS)
        return false;
    memcpy(form->places, places, sizeof form->places);
    form->width = parts->count;
    return true;
}

/* A file's name may begin with # too. */
static bool is_comment(const char *line, bool one_field)
{
    return strspn(line, "#`") && (line[1] == ' ' || one_field);
}

/* Sets `first` to the line after the header, which titles may precede. Without a header the columns
 * have their usual order. */
static bool find_layout(const operands *lines, layout *form, size_t *first)
{
    for (*first = 1; *first <= lines->count; ++*first)
        for (const char *separator = SEPARATORS; *separator; separator++) {
            row parts;
            const char *repeated;
            if (!split(lines->names[*first - 1], *separator, &parts))
                return false;
            bool found = take_header(&parts, form, &repeated);
            bool good = !found || !repeated ||
                        fail(form->path, "the header names the column '%s' twice", repeated);
            free(parts.text);
            form->separator = *separator;
            if (found)
                return good;
        }
    const char *separator = NULL;
    for (size_t i = 0; i < lines->count && !separator; i++)
        if (!is_comment(lines->names[i], false))
            separator = strpbrk(lines->names[i], SEPARATORS);
    *form = (layout){form->path, separator ? *separator : ',', {0, 1, 2, 3}, COLUMNS};
    *first = 0;
    return true;
}

/* A comma before three digits may as well group thousands, so it is refused. */
static bool parse_resolution(const char *text, double *ppi)
{
    char *end;
    *ppi = strtod(text, &end);
    size_t decimals = *end == ',' ? strspn(end + 1, DIGITS) : 0;
    for (size_t i = 1, scale = 10; i <= decimals && decimals < 3; i++, scale *= 10)
        *ppi += (end[i] - '0') / (double)scale;
    end += decimals && decimals < 3 ? decimals + 1 : 0;
    return !*text ||
           (*ppi >= LOWEST_PPI && *ppi <= HIGHEST_PPI && word_matches("*( )?([pd]pi)", end));
}

/* Paths start from the manifest's folder. Backslashes part folders unless a file has that name. */
static char *resolve(const char *manifest, const char *name)
{
    int folder = *name == '/' ? 0 : (int)(path_base(manifest) - manifest);
    char *path = format_text("%.*s%s", folder, manifest, name);
    if (path && access(path, F_OK) != 0)
        for (char *at = path + folder; (at = strchr(at, '\\'));)
            *at = '/';
    return path;
}

/* Spreadsheets make 101 into 101.0 or 1.01E+02, and 012 into 12. They must stay one finger. */
static char *label_of(const char *text)
{
    if (word_matches("[0-9].+([0-9])e?([+])+([0-9])", text))
        return format_text("%.15g", strtod(text, NULL));
    if (!word_matches("+([0-9])?([.,]+(0))", text))
        return format_text("%s", text);
    while (*text == '0' && isdigit((uint8_t)text[1]))
        text++;
    return format_text("%.*s", (int)strcspn(text, ".,"), text);
}

static bool add_row(const layout *form, const row *parts, size_t line, listing *list)
{
    const char *values[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        values[i] = parts->fields[form->places[i]];
    if (!parts->filled || (column_of(values[PATH]) == PATH && column_of(values[FINGER]) == FINGER))
        return true;
    double ppi;
    if (!*values[PATH] || !*values[FINGER] || !*values[IMPRESSION] || parts->filled > form->width)
        return fail(form->path, "line %zu %s; expected " MANIFEST_FORM, line,
                    parts->filled > form->width ? "has too many fields"
                                                : "lacks a path, a finger or an impression");
    if (!parse_resolution(values[RESOLUTION], &ppi))
        return fail(
            form->path,
            "line %zu: the resolution is pixels per inch, from %d to %d, or empty; not '%s'", line,
            LOWEST_PPI, HIGHEST_PPI, values[RESOLUTION]);
    return listing_add(list,
                       (listed_print){resolve(form->path, values[PATH]), label_of(values[FINGER]),
                                      label_of(values[IMPRESSION]), ppi});
}

/* A stray word among numbers is a slip, which could put one finger in both halves. */
static bool check_fingers(const char *path, const listing *list)
{
    const listed_print *stray = NULL;
    size_t words = 0;
    for (size_t i = 0; i < list->count; i++) {
        const char *finger = list->prints[i].finger;
        if (finger[strspn(finger, DIGITS)] && !words++)
            stray = &list->prints[i];
    }
    return !stray || 4 * words >= list->count ||
           fail(path, "the finger of %s is '%s', but nearly all others are numbers; give it one",
                stray->path, stray->finger);
}

bool manifest_read(const char *path, listing *list)
{
    path_list lines;
    if (!path_list_read(path, false, &lines))
        return fail(path, "a data set is a folder of prints, or " MANIFEST_FORM);
    layout form = {.path = path};
    size_t at;
    bool good = find_layout(&lines.paths, &form, &at);
    for (; good && at < lines.paths.count; at++) {
        const char *line = lines.paths.names[at];
        row parts;
        good = split(line, form.separator, &parts);
        bool comment = is_comment(line, parts.count == 1);
        good = good && (comment || add_row(&form, &parts, lines.line_numbers[at], list));
        free(parts.text);
    }
    path_list_free(&lines);
    return good && check_fingers(path, list);
}
