/* Rows of fields, as people type them and spreadsheets save them. */
#include "tools/common/csv.h"

#include "tools/common/input.h"
#include "tools/common/message.h"

#include "lib/sys/array.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* Those that are less likely to be part of a field come first. */
static const char SEPARATORS[] = "\t;|,";
enum {
    TAB = 0,
    KINDS = sizeof SEPARATORS - 1
};

/* The bytes of the blank that the text begins with, or 0. The separator is no blank. */
static size_t blank_at(const char *text, char separator)
{
    if (*text == ' ' || (*text == '\t' && separator != '\t'))
        return 1;
    return strncmp(text, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static char *skip_blanks(char *text, char separator)
{
    for (size_t size; (size = blank_at(text, separator));)
        text += size;
    return text;
}

/* One row of the text, before it is split. */
typedef struct {
    char *end;
    size_t lines;
    size_t separators[KINDS]; /* how many stand outside quotes; tabs only between fields */
    bool open_quote;
} record;

/* Lines end in NULs. One inside quotes becomes a newline, except in a comment. */
static record scan_record(char *start, const char *text_end)
{
    record found = {.lines = 1};
    char *at = skip_blanks(start, 0);
    bool commented = *at == '#', may_open = true;
    for (; at < text_end && (*at || (found.open_quote && !commented)); at++) {
        const char *separator = *at ? strchr(SEPARATORS, *at) : NULL;
        if (!*at)
            *at = '\n';
        found.lines += *at == '\n';
        if (*at == '"' && (found.open_quote || may_open)) {
            found.open_quote = !found.open_quote;
            may_open = true; /* a doubled quote closes and opens again */
        } else if (!found.open_quote) {
            if (blank_at(at, 0)) {
                char *next = skip_blanks(at, 0);
                found.separators[TAB] += *next && memchr(at, '\t', (size_t)(next - at));
                at = next - 1;
                may_open = true;
                continue;
            }
            if (separator)
                found.separators[separator - SEPARATORS]++;
            may_open = separator;
        }
    }
    found.end = at;
    found.open_quote &= !commented;
    return found;
}

typedef struct {
    int kind;        /* the one that most lines have, and of two such the more frequent */
    bool everywhere; /* no line has only others */
} usual_separator;

static usual_separator find_separator(char *text, const char *end)
{
    size_t lines[KINDS] = {0}, all[KINDS] = {0}, parted = 0;
    while (text < end) {
        record found = scan_record(text, end);
        bool any = false;
        for (int i = 0; i < KINDS && strncmp(text, "# ", 2) != 0; i++) {
            lines[i] += found.separators[i] > 0;
            all[i] += found.separators[i];
            any |= found.separators[i] > 0;
        }
        parted += any;
        text = found.end + 1;
    }
    int best = 0;
    for (int i = 1; i < KINDS; i++)
        if (lines[i] > lines[best] || (lines[i] == lines[best] && all[i] > all[best]))
            best = i;
    return (usual_separator){best, lines[best] == parted};
}

static char separator_of(const record *found, usual_separator usual, bool by_blanks)
{
    if (found->separators[usual.kind] && (usual.everywhere || !found->separators[TAB]))
        return SEPARATORS[usual.kind];
    for (int i = 0; i < KINDS; i++)
        if (found->separators[i])
            return SEPARATORS[i];
    return by_blanks ? ' ' : SEPARATORS[usual.kind];
}

/* Unquotes a field in place, and moves `rest` to the next one, or to NULL after the last. */
static char *take_field(char **rest, char separator)
{
    char *field = skip_blanks(*rest, separator), *from = field, *to = field, *end = field;
    bool quoted = *from == '"';
    if (quoted)
        from = skip_blanks(from + 1, 0);
    while (*from && (quoted || *from != separator)) {
        if (quoted && *from == '"' && *++from != '"') {
            quoted = false;
            continue;
        }
        size_t blank = blank_at(from, 0);
        for (size_t i = 0; i < (blank ? blank : 1); i++)
            *to++ = *from++;
        if (!blank)
            end = to;
    }
    *rest = *from ? from + 1 : NULL;
    *end = 0;
    return field;
}

static bool add_row(csv_table *table, char *text, char separator, size_t line)
{
    csv_row row = {line, table->field_count, 0, separator, *skip_blanks(text, 0) == '#'};
    for (char *rest = text; rest;) {
        char *field = take_field(&rest, separator);
        if (!ARRAY_APPEND(table->fields, table->field_count, table->field_capacity, field))
            return false;
        if (*field)
            row.count = table->field_count - row.first;
    }
    table->field_count = row.first + row.count;
    return !row.count || ARRAY_APPEND(table->rows, table->count, table->capacity, row);
}

bool csv_read(const char *path, bool by_blanks, csv_table *table)
{
    input_file file;
    bool good = read_lines(path, &file);
    *table = (csv_table){.name = input_name(path), .text = (char *)file.bytes.data};
    char *at = table->text, *end = good ? at + file.bytes.size : at;
    usual_separator usual = find_separator(at, end);
    for (size_t line = 1; good && at < end;) {
        record found = scan_record(at, end);
        if (found.open_quote)
            good = fail(table->name, "line %zu opens a quote that is never closed", line);
        else if (!add_row(table, at, separator_of(&found, usual, by_blanks), line))
            good = fail_status(table->name, RIDGEZ_ERROR_MEMORY);
        line += found.lines;
        at = found.end + 1;
    }
    if (!good)
        csv_free(table);
    return good;
}

void csv_free(csv_table *table)
{
    free(table->rows);
    free((void *)table->fields);
    free(table->text);
    *table = (csv_table){0};
}

const char *csv_field(const csv_table *table, const csv_row *row, size_t column)
{
    return column < row->count ? table->fields[row->first + column] : "";
}
