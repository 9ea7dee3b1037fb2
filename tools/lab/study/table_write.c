/* Writes a table as CSV, JSON and HTML. */
#include "tools/lab/study/table.h"

#include "tools/common/message.h"

#include <math.h>
#include <string.h>

/* The apostrophe keeps a spreadsheet from taking a name for a formula. */
static void csv_text(FILE *stream, const char *text)
{
    fputs(strspn(text + strspn(text, " "), "=+-@") ? "\"'" : "\"", stream);
    for (; *text; text += print_character(stream, text))
        if (*text == '"')
            fputc('"', stream);
    fputc('"', stream);
}

static void csv_cell(FILE *stream, const cell *own, column_kind kind)
{
    const double parts[] = {own->range.value, own->range.low, own->range.high, own->range.pixels};
    if (kind == TEXT)
        csv_text(stream, own->text);
    for (int i = 0; kind != TEXT && i < (kind == INTERVAL ? 4 : 1); i++) {
        fputs(i ? "," : "", stream);
        if (isfinite(parts[i]))
            fprintf(stream, "%.10g", parts[i]);
    }
}

void table_to_csv(const table *rows, FILE *stream)
{
    const column *columns = rows->form->columns;
    for (size_t i = 0; i < rows->width; i++) {
        const char *key = columns[i].key;
        fprintf(stream, "%s%s", i ? "," : "", key);
        if (columns[i].kind == INTERVAL)
            fprintf(stream, ",%s_low,%s_high,%s_pixels", key, key, key);
    }
    for (size_t first = 0; first < rows->count; first += rows->width)
        for (size_t i = 0; i < rows->width; i++) {
            fputc(i ? ',' : '\n', stream);
            csv_cell(stream, rows->cells + first + i, columns[i].kind);
        }
    fputc('\n', stream);
}

static void json_cell(json_writer *json, const cell *own, const column *form)
{
    if (form->kind == TEXT) {
        json_string(json, form->key, own->text);
    } else if (form->kind == NUMBER || isnan(own->range.value)) {
        json_real(json, form->key, own->range.value);
    } else {
        json_begin_object(json, form->key);
        json_real(json, "value", own->range.value);
        json_real(json, "low", own->range.low);
        json_real(json, "high", own->range.high);
        json_real(json, "pixels", own->range.pixels);
        json_end_object(json);
    }
}

void table_to_json(const table *rows, json_writer *json)
{
    json_begin_array(json, rows->form->name);
    for (size_t row = 0; row < table_height(rows); row++) {
        json_begin_object(json, NULL);
        for (size_t i = 0; i < rows->width; i++)
            json_cell(json, table_cell(rows, row, i), rows->form->columns + i);
        json_end_object(json);
    }
    json_end_array(json);
}

void html_text(FILE *stream, const char *text)
{
    while (*text)
        if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text++);
        else
            text += print_character(stream, text);
}

static void html_cell(FILE *stream, const cell *own, const column *form)
{
    const reading *range = &own->range;
    int decimals = form->decimals;
    fputs(form->kind == TEXT ? "<td class=\"text\">" : "<td>", stream);
    if (form->kind == TEXT)
        html_text(stream, own->text);
    else if (own->dash)
        fputs("&ndash;", stream);
    else if (isnan(range->value))
        fputs("<em>too little data</em>", stream);
    else if (isinf(range->value))
        fputs("<em>none</em>", stream);
    else
        fprintf(stream, "%.*f", decimals, range->value);
    if (form->kind == INTERVAL && isfinite(range->low)) {
        fprintf(stream, "<small>%.*f to ", decimals, range->low);
        fprintf(stream, isinf(range->high) ? "&infin;" : "%.*f", decimals, range->high);
        fputs("</small>", stream);
    }
    if (range->pixels > 0)
        fprintf(stream, "<small>%.0f px</small>", range->pixels);
    fputs("</td>", stream);
}

void table_to_html(const table *rows, FILE *stream)
{
    const column *columns = rows->form->columns;
    fputs("<div class=\"table\"><table>\n<tr>", stream);
    for (size_t i = 0; i < rows->width; i++)
        fprintf(stream, "<th%s>%s</th>", columns[i].kind == TEXT ? " class=\"text\"" : "",
                columns[i].label);
    for (size_t first = 0; first < rows->count; first += rows->width) {
        fputs("</tr>\n<tr>", stream);
        for (size_t i = 0; i < rows->width; i++)
            html_cell(stream, rows->cells + first + i, columns + i);
    }
    fputs("</tr>\n</table></div>\n", stream);
}
