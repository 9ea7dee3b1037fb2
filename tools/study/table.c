/* Fills a table. */
#include "tools/study/table.h"

#include "tools/common/message.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

bool table_fill(table *rows, const figure *form, study *run)
{
    *rows = (table){.form = form};
    while (rows->width < MAX_COLUMNS && form->columns[rows->width].key)
        rows->width++;
    for (int set = 0; set < (form->first_set_only ? 1 : run->set_count); set++)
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
    cell *cells = rows->cells;
    if ((rows->count & (rows->count - 1)) == 0)
        cells = reallocarray(cells, 2 * rows->count + 1, sizeof *cells);
    if (cells) {
        rows->cells = cells;
        cells[rows->count++] = next;
    } else {
        free(next.text);
        rows->failed = true;
    }
}

void put_text(table *rows, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        rows->failed = true;
    else
        put(rows, (cell){.text = text});
    va_end(arguments);
}

void put_number(table *rows, double value)
{
    put_interval(rows, (interval){value, NAN, NAN, 0});
}

void put_interval(table *rows, interval range)
{
    put(rows, (cell){.range = range});
}
