/* Fills a table. */
#include "tools/lab/study/table.h"

#include "lib/sys/array.h"
#include "tools/common/message.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

bool table_fill(table *rows, const figure *form, study *run)
{
    *rows = (table){.form = form};
    while (rows->width < MAX_COLUMNS && form->columns[rows->width].key)
        rows->width++;
    for (int set = 0; set < (form->scope == FOR_EACH_SET ? run->set_count : 1); set++)
        form->fill(rows, run, set);
    return !rows->failed || fail_status(form->name, RIDGEZ_ERROR_MEMORY);
}

void table_free(table *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        free(rows->cells[i].text);
    free(rows->cells);
}

static void put(table *rows, cell next)
{
    if (!ARRAY_APPEND(rows->cells, rows->count, rows->capacity, next)) {
        free(next.text);
        rows->failed = true;
    }
}

void put_text(table *rows, const char *format, ...)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    va_list arguments;
    va_start(arguments, format);
    rows->failed |= !stream || vfprintf(stream, format, arguments) < 0;
    va_end(arguments);
    rows->failed |= stream && fclose(stream) != 0;
    put(rows, (cell){.text = text});
}

void put_number(table *rows, double value)
{
    put_reading(rows, (reading){value, NAN, NAN, 0});
}

void put_reading(table *rows, reading range)
{
    put(rows, (cell){.range = range});
}

void put_dash(table *rows)
{
    put(rows, (cell){.range = {NAN, NAN, NAN, 0}, .dash = true});
}

size_t table_column(const table *rows, const char *key)
{
    for (size_t i = 0; key && i < rows->width; i++)
        if (strcmp(rows->form->columns[i].key, key) == 0)
            return i;
    return MAX_COLUMNS;
}
