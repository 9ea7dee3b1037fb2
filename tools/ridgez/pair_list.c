/* A list of pairs of paths, as typed or as a spreadsheet saves it. */
#include "tools/ridgez/pair_list.h"

#include "tools/common/csv.h"
#include "tools/common/message.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Where X and Y stand in a row. */
typedef struct {
    size_t at[2];
} columns;

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static bool is_filled(const char *field)
{
    return *field;
}

static bool is_path(const char *field)
{
    return strpbrk(field, "./") || is_file(field);
}

/* Counts the fields that pass the test, and notes the first two. */
static size_t find_fields(const csv_table *table, const csv_row *row, bool (*test)(const char *),
                          columns *found)
{
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++)
        if (test(csv_field(table, row, i)) && count++ < 2)
            found->at[count - 1] = i;
    return count;
}

static bool read_header(const csv_table *table, const csv_row *row, columns *found)
{
    columns named = {{SIZE_MAX, SIZE_MAX}};
    for (size_t i = 0; i < row->count; i++) {
        int side = choice_index("x|y", csv_field(table, row, i));
        if (side >= 0)
            named.at[side] = i;
    }
    if (row->commented || named.at[0] == SIZE_MAX || named.at[1] == SIZE_MAX ||
        (is_file(csv_field(table, row, named.at[0])) &&
         is_file(csv_field(table, row, named.at[1]))))
        return false;
    *found = named;
    return true;
}

/* Among more than two fields, the pair is the two that name files. If a file is missing it is the
 * first two, unless blanks part them, which a path may hold too. */
static bool guess_columns(const csv_table *table, const csv_row *row, columns *found)
{
    size_t filled = find_fields(table, row, is_filled, found);
    if (filled <= 2)
        return filled == 2;
    columns files;
    size_t count = find_fields(table, row, is_file, &files);
    if (count == 2)
        *found = files;
    return count == 2 || (count < 2 && row->separator != ' ');
}

/* `named` is from the header above, if there is one. Blanks part a line too loosely for it to give
 * more than the order. */
static bool find_pair(const csv_table *table, const csv_row *row, const columns *named,
                      columns *found)
{
    if (named && row->count > 2 && row->separator != ' ') {
        *found = *named;
        return *csv_field(table, row, found->at[0]) && *csv_field(table, row, found->at[1]);
    }
    if (!guess_columns(table, row, found))
        return false;
    if (named && named->at[0] > named->at[1])
        *found = (columns){{found->at[1], found->at[0]}};
    return true;
}

static bool is_title(const csv_table *table, const csv_row *row)
{
    columns unused;
    return !find_fields(table, row, is_file, &unused) &&
           find_fields(table, row, is_path, &unused) < 2;
}

static bool refuse_row(const csv_table *table, const csv_row *row, const columns *named)
{
    for (int side = 0; named && side < 2; side++)
        if (!*csv_field(table, row, named->at[side]))
            return fail(table->name, "line %zu: the column '%c' is empty", row->line, "xy"[side]);
    return fail(table->name,
                "line %zu is not two paths; part them with a tab or quote them, and "
                "among other columns head them x and y",
                row->line);
}

static bool add_pairs(const csv_table *table, operands *paths)
{
    columns header, pair;
    const columns *named = NULL;
    for (size_t number = 0; number < table->count; number++) {
        const csv_row *row = &table->rows[number];
        if (read_header(table, row, &header)) {
            named = &header;
            continue;
        }
        bool fence = strncmp(csv_field(table, row, 0), "```", 3) == 0;
        if (row->commented || fence || (!named && !paths->count && is_title(table, row)))
            continue;
        if (!find_pair(table, row, named, &pair))
            return refuse_row(table, row, named);
        for (int i = 0; i < 2; i++)
            paths->names[paths->count++] = table->fields[row->first + pair.at[i]];
    }
    return paths->count || fail(table->name, "lists no pairs");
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
    list->text = table.text;
    table.text = NULL;
    csv_free(&table);
    if (!good)
        path_list_free(list);
    return good;
}
