/* Reads a list of pairs of paths, as someone typed it or as a spreadsheet saved it. Such a list has
 * no fixed form, so the reader looks at which fields name files that exist. */
#include "tools/ridgez/mi_pairs.h"

#include "tools/common/csv.h"
#include "tools/common/message.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    size_t x, y; /* the columns of the two paths in a row */
} columns;

#define NO_COLUMN SIZE_MAX

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static bool is_filled(const char *field)
{
    return *field;
}

static bool looks_like_path(const char *field)
{
    return strpbrk(field, "./") || is_file(field);
}

/* Counts the fields that pass the test, and notes the columns of the first two. */
static size_t find_fields(const csv_table *table, const csv_row *row, bool (*test)(const char *),
                          columns *found)
{
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++) {
        if (!test(csv_field(table, row, i)))
            continue;
        if (count == 0)
            found->x = i;
        else if (count == 1)
            found->y = i;
        count++;
    }
    return count;
}

/* A header has the fields x and y, unless both of those are the names of files. */
static bool read_header(const csv_table *table, const csv_row *row, columns *header)
{
    columns named = {NO_COLUMN, NO_COLUMN};
    for (size_t i = 0; i < row->count; i++) {
        int side = choice_index("x|y", csv_field(table, row, i));
        if (side == 0)
            named.x = i;
        else if (side == 1)
            named.y = i;
    }
    if (row->commented || named.x == NO_COLUMN || named.y == NO_COLUMN)
        return false;
    if (is_file(csv_field(table, row, named.x)) && is_file(csv_field(table, row, named.y)))
        return false;
    *header = named;
    return true;
}

/* Among more than two fields, the pair is the two that name files. If fewer do, a file is missing,
 * and the first two fields are taken. That guess is not made where blanks separate the fields,
 * since a path may contain blanks too. */
static bool guess_columns(const csv_table *table, const csv_row *row, columns *found)
{
    size_t filled = find_fields(table, row, is_filled, found);
    if (filled <= 2)
        return filled == 2;
    columns files;
    size_t file_count = find_fields(table, row, is_file, &files);
    if (file_count == 2) {
        *found = files;
        return true;
    }
    return file_count < 2 && row->separator != ' ';
}

/* `header` is NULL if none came before. Where blanks separate the fields, their columns are not
 * reliable, so the header only tells whether X or Y comes first. */
static bool find_pair(const csv_table *table, const csv_row *row, const columns *header,
                      columns *found)
{
    if (header && row->count > 2 && row->separator != ' ') {
        *found = *header;
        return is_filled(csv_field(table, row, found->x)) &&
               is_filled(csv_field(table, row, found->y));
    }
    if (!guess_columns(table, row, found))
        return false;
    if (header && header->x > header->y)
        *found = (columns){.x = found->y, .y = found->x};
    return true;
}

static bool is_title(const csv_table *table, const csv_row *row)
{
    columns unused;
    return find_fields(table, row, is_file, &unused) == 0 &&
           find_fields(table, row, looks_like_path, &unused) < 2;
}

/* A list that was copied from Markdown may still have its fences. */
static bool is_fence(const csv_table *table, const csv_row *row)
{
    static const char fence[] = "```";
    return strncmp(csv_field(table, row, 0), fence, strlen(fence)) == 0;
}

static bool refuse_row(const csv_table *table, const csv_row *row, const columns *header)
{
    if (header && !is_filled(csv_field(table, row, header->x)))
        return fail(table->name, "line %zu: the column 'x' is empty", row->line);
    if (header && !is_filled(csv_field(table, row, header->y)))
        return fail(table->name, "line %zu: the column 'y' is empty", row->line);
    return fail(table->name,
                "line %zu is not two paths; put a tab between them or quote them. If there are "
                "other columns, add a header that calls the columns of paths x and y",
                row->line);
}

static bool add_pairs(const csv_table *table, operands *paths)
{
    columns named;
    const columns *header = NULL;
    for (size_t number = 0; number < table->count; number++) {
        const csv_row *row = &table->rows[number];
        if (read_header(table, row, &named)) {
            header = &named;
            continue;
        }
        if (row->commented || is_fence(table, row))
            continue;
        bool at_top = !header && !paths->count;
        if (at_top && is_title(table, row))
            continue;
        columns pair = {0};
        if (!find_pair(table, row, header, &pair))
            return refuse_row(table, row, header);
        paths->names[paths->count++] = table->fields[row->first + pair.x];
        paths->names[paths->count++] = table->fields[row->first + pair.y];
    }
    if (!paths->count)
        return fail(table->name, "lists no pairs");
    return true;
}

bool pair_list_read(const char *file, path_list *list)
{
    csv_table table;
    *list = (path_list){0};
    if (!csv_read(file, true, &table))
        return false;
    list->paths.names = (char **)calloc(2 * table.count + 1, sizeof *list->paths.names);
    bool good = list->paths.names ? add_pairs(&table, &list->paths)
                                  : fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    list->text = table.text; /* the paths point into it */
    table.text = NULL;
    csv_free(&table);
    if (!good)
        path_list_free(list);
    return good;
}
