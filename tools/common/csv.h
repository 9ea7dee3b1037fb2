/* Rows of fields, as people type them and spreadsheets save them. */
#ifndef TOOLS_CSV_H
#define TOOLS_CSV_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t line;         /* where it begins in the file, from 1 */
    size_t first, count; /* of its fields, less the empty ones at its end; there is one at least */
    char separator;
    bool commented; /* it begins with #, as a comment does, and some headers and file names */
} csv_row;

typedef struct {
    const char *name; /* of the file, for messages */
    csv_row *rows;
    size_t count, capacity;
    char **fields;
    size_t field_count, field_capacity;
    char *text; /* the fields point into it */
} csv_table;

/* Reads a file or "-", with any line ending, in UTF-16 too if a byte order mark says so.
 *
 * Tabs, semicolons, bars or commas part the fields: the one that most lines have, though in a file
 * that mixes them a tab goes first. With `by_blanks`, blanks part a line that has none of them.
 * Quotes protect a field, which may then span lines. Blanks around a field are dropped, and so are
 * empty rows. */
bool csv_read(const char *path, bool by_blanks, csv_table *table);
void csv_free(csv_table *table);

/* Empty past the end of the row. */
const char *csv_field(const csv_table *table, const csv_row *row, size_t column);

#endif
