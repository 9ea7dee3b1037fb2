/* A CSV file that says which finger each print shows. */
#include "tools/common/labels.h"

#include "tools/common/command_line.h"
#include "tools/common/csv.h"
#include "tools/common/input.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DIGITS "0123456789"
/* What spreadsheets and data frames write for a missing value. */
#define PLACEHOLDERS "n/a|#n/a|na|<na>|nan|inf|-inf|infinity|null|none|unknown|-|?"
#define ABSENT SIZE_MAX

typedef enum {
    PATH,
    FINGER,
    IMPRESSION,
    RESOLUTION,
    PERSON,
    COLUMNS
} column;

enum {
    LONGEST_HEADING = 32,
    LOWEST_PPI = 100,
    HIGHEST_PPI = 10000,
    STRAY_ODDS = 4 /* words are strays among numbers if at most one finger in so many is one */
};

typedef struct {
    const char *path;
    csv_table table;
    size_t places[COLUMNS];
    const csv_row *header; /* NULL if there is none */
    size_t first_row, width;
} manifest;

/* A heading counts by its letters and digits, up to a unit in brackets. */
static column column_of(const char *heading)
{
    static const char *const names[COLUMNS] = {
        "path|file|name|image|filepath|filename|imagepath|imagename|imagefile",
        "finger|fingerid|fingername|fingerno|fingernumber",
        "impression|impressionid|impressionno|impressionnumber",
        "resolution|ppi|dpi|resolutionppi|resolutiondpi|resolutioninppi|resolutionindpi",
        "person|personid|subject|subjectid"};
    char letters[LONGEST_HEADING + 1] = "";
    for (size_t size = 0; size < LONGEST_HEADING && !strchr("([", *heading); heading++)
        if (isalnum((unsigned char)*heading))
            letters[size++] = *heading;
    column found = PATH;
    while (found < COLUMNS && choice_index(names[found], letters) < 0)
        found++;
    return found;
}

/* Whether the row is a header. `repeated` gets a heading whose column is named twice. */
static bool read_header(const csv_table *table, const csv_row *row, size_t places[COLUMNS],
                        const char **repeated)
{
    *repeated = NULL;
    for (int i = 0; i < COLUMNS; i++)
        places[i] = ABSENT;
    for (size_t i = 0; i < row->count; i++) {
        const char *heading = csv_field(table, row, i);
        column named = column_of(heading);
        if (named < COLUMNS && places[named] != ABSENT)
            *repeated = heading;
        if (named < COLUMNS)
            places[named] = i;
    }
    return places[PATH] != ABSENT && places[FINGER] != ABSENT;
}

static const char *const usual_headings[COLUMNS] = {"path", "finger", "impression", "resolution",
                                                    "person"};

/* For messages: as the header spells it, if there is one. */
static const char *heading_of(const manifest *self, column which)
{
    if (!self->header)
        return usual_headings[which];
    return csv_field(&self->table, self->header, self->places[which]);
}

/* Fails on a row that names two columns, and so is meant as the header, but lacks one that is
 * needed. Reading it as a print would give an error about something else. */
static bool check_is_no_header(const csv_table *table, const csv_row *row)
{
    size_t places[COLUMNS], named = 0;
    const char *repeated;
    read_header(table, row, places, &repeated);
    for (int i = 0; i < COLUMNS; i++)
        named += places[i] != ABSENT;
    if (named < 2)
        return true;
    column missing = places[PATH] == ABSENT ? PATH : FINGER;
    return fail(table->name, "line %zu: the header has no column '%s'; expected " MANIFEST_FORM,
                row->line, usual_headings[missing]);
}

/* Notes, and the fences around a table that was pasted from Markdown. A file's name may begin with
 * # too. */
static bool is_comment(const csv_table *table, const csv_row *row)
{
    const char *first = csv_field(table, row, 0);
    return (row->commented || *first == '`') && (row->count == 1 || !first[1] || first[1] == ' ');
}

/* Titles may precede the header. Without one, the columns have their usual order. */
static bool find_columns(manifest *self)
{
    const csv_table *table = &self->table;
    size_t widest = 0;
    for (size_t number = 0; number < table->count; number++) {
        const csv_row *row = &table->rows[number];
        const char *repeated;
        if (read_header(table, row, self->places, &repeated)) {
            self->first_row = number + 1;
            self->header = row;
            self->width = row->count;
            return !repeated ||
                   fail(table->name, "the header names the column '%s' twice", repeated);
        }
        if (!is_comment(table, row) && row->count > widest)
            widest = row->count;
    }
    for (size_t number = 0; number < table->count; number++) {
        const csv_row *row = &table->rows[number];
        if (!is_comment(table, row) && !check_is_no_header(table, row))
            return false;
    }
    self->width = RESOLUTION + 1;
    for (size_t i = 0; i < COLUMNS; i++)
        self->places[i] = i < self->width && i < widest ? i : ABSENT;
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
    end += strspn(end, " ");
    return !*text || (*ppi >= LOWEST_PPI && *ppi <= HIGHEST_PPI &&
                      (!*end || choice_index("ppi|dpi", end) >= 0));
}

/* Backslashes part folders, unless a file has that name. */
static char *resolve(const char *manifest_path, const char *name)
{
    int folder = *name == '/' ? 0 : (int)(rdz_path_base(manifest_path) - manifest_path);
    char *path = format_text("%.*s%s", folder, manifest_path, name);
    if (path && access(path, F_OK) != 0)
        for (char *at = path + folder; (at = strchr(at, '\\'));)
            *at = '/';
    return path;
}

/* Spreadsheets make 101 into 101.0 or 1.01E+02, and 012 into 12. They must stay one finger. */
static char *label_of(const char *text)
{
    size_t whole = strspn(text, DIGITS);
    const char *rest = text + whole;
    bool has_fraction = whole && (*rest == '.' || *rest == ',') && isdigit((unsigned char)rest[1]);
    if (has_fraction && whole == 1 && strpbrk(rest, "eE")) {
        char *end;
        double value = strtod(text, &end);
        if (!*end)
            return format_text("%.15g", value);
    }
    if (!whole || (*rest && !(has_fraction && !rest[1 + strspn(rest + 1, "0")])))
        return format_text("%s", text);
    for (; whole > 1 && *text == '0'; whole--)
        text++;
    return format_text("%.*s", (int)whole, text);
}

static char *finger_of(const char *person, const char *finger)
{
    if (!*person)
        return label_of(finger);
    char *first = label_of(person), *second = label_of(finger);
    char *both = first && second ? format_text("%s_%s", first, second) : NULL;
    free(first);
    free(second);
    return both;
}

/* The rows that were visited, and those among them whose finger is no number. */
typedef struct {
    size_t rows, words;
    const csv_row *first_word;
    column word_column; /* the part of that finger's name that is no number */
} census;

static bool is_word(const char *label)
{
    return label[strspn(label, DIGITS "_")];
}

static bool check_fields(const manifest *self, const csv_row *row,
                         const char *const values[COLUMNS])
{
    const char *name = self->table.name;
    if (row->count > self->width)
        return fail(name,
                    "line %zu: column %zu has '%s', but there are only %zu columns. Quote a value "
                    "that holds the separator; expected " MANIFEST_FORM,
                    row->line, row->count, csv_field(&self->table, row, row->count - 1),
                    self->width);
    for (column needed = PATH; needed <= IMPRESSION; needed++) {
        bool optional = needed == IMPRESSION && self->places[needed] == ABSENT;
        if (!optional && !*values[needed])
            return fail(name, "line %zu: the column '%s' is empty; expected " MANIFEST_FORM,
                        row->line, heading_of(self, needed));
    }
    /* All the prints of unknown fingers would become impressions of one. */
    const column naming[] = {PERSON, FINGER};
    for (size_t i = 0; i < sizeof naming / sizeof *naming; i++)
        if (choice_index(PLACEHOLDERS, values[naming[i]]) >= 0)
            return fail(name, "line %zu: the column '%s' has '%s', which marks a missing value",
                        row->line, heading_of(self, naming[i]), values[naming[i]]);
    return true;
}

static bool visit_row(const manifest *self, const csv_row *row, manifest_visitor *visit,
                      void *context, census *seen)
{
    const char *name = self->table.name, *values[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        values[i] = csv_field(&self->table, row, self->places[i]);
    if (column_of(values[PATH]) == PATH && column_of(values[FINGER]) == FINGER)
        return true; /* the header again, where two files were joined */
    if (!check_fields(self, row, values))
        return false;
    double ppi;
    if (!parse_resolution(values[RESOLUTION], &ppi))
        return fail(name,
                    "line %zu: the column '%s' takes pixels per inch from %d to %d, not '%s'; it "
                    "may also be empty",
                    row->line, heading_of(self, RESOLUTION), LOWEST_PPI, HIGHEST_PPI,
                    values[RESOLUTION]);
    bool numbered = self->places[IMPRESSION] != ABSENT;
    char *path = resolve(self->path, values[PATH]);
    char *finger = finger_of(values[PERSON], values[FINGER]);
    char *impression = numbered ? label_of(values[IMPRESSION]) : format_text("%zu", row->line);
    bool good = path && finger && impression &&
                visit(context, &(manifest_row){path, finger, impression, ppi});
    seen->rows++;
    if (good && is_word(finger) && !seen->words++) {
        seen->first_word = row;
        seen->word_column = is_word(values[PERSON]) ? PERSON : FINGER;
    }
    free(path);
    free(finger);
    free(impression);
    return good;
}

bool manifest_read(const char *path, manifest_visitor *visit, void *context)
{
    manifest self = {.path = path};
    const csv_table *table = &self.table;
    if (!csv_read(path, false, &self.table))
        return fail(input_name(path), "expected a folder of prints, or " MANIFEST_FORM);
    census seen = {0};
    bool good = find_columns(&self);
    for (size_t i = self.first_row; good && i < table->count; i++)
        good = is_comment(table, table->rows + i) ||
               visit_row(&self, table->rows + i, visit, context, &seen);
    /* A stray word such as "n/a" would make one finger of several, or two of one. */
    if (good && seen.first_word && STRAY_ODDS * seen.words <= seen.rows)
        good = fail(table->name,
                    "line %zu: the column '%s' has '%s', but most others are numbers; put a number "
                    "there too",
                    seen.first_word->line, heading_of(&self, seen.word_column),
                    csv_field(table, seen.first_word, self.places[seen.word_column]));
    csv_free(&self.table);
    return good;
}
