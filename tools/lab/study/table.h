/* A figure of the report. One description of it gives its HTML, CSV, JSON and charts. */
#ifndef STUDY_TABLE_H
#define STUDY_TABLE_H

#include "tools/lab/study/quantity.h"

typedef enum {
    TEXT,
    NUMBER,
    INTERVAL
} column_kind;

typedef struct {
    const char *key, *label;
    column_kind kind;
    int decimals;
} column;

typedef enum {
    CHART_LINES, /* or, over a column of text, points */
    CHART_BARS,
    CHART_LOG_BARS,
    /* The rest draw each `y` column as a picture, whose rows are numbered by `group`. */
    CHART_INK,
    CHART_PROBABILITY,
    CHART_DIFFERENCE
} chart_style;

enum {
    MAX_COLUMNS = 12,
    MAX_CHARTS = 3,
    MAX_CHART_COLUMNS = 5
};

/* Columns are named by key. There is a series for each `y` column and each value of `group`. */
typedef struct {
    const char *axis; /* the label of the values, with their unit */
    const char *x, *group, *y[MAX_CHART_COLUMNS];
    const char *level; /* a column that is the same for every group, and so is drawn once */
    chart_style style;
    bool from_zero; /* the axis shows 0 */
} chart;

typedef struct table table;

/* Which sets a figure's `fill` is called for. For none, it is called once. */
typedef enum {
    FOR_EACH_SET,
    FOR_FIRST_SET,
    FOR_NO_SET
} figure_scope;

typedef struct {
    const char *name, *title, *about;
    void (*fill)(table *rows, study *run, int set);
    figure_scope scope;
    bool csv_only; /* too long for the page and the JSON */
    column columns[MAX_COLUMNS];
    chart charts[MAX_CHARTS];
} figure;

/* A value of NAN stands for too little data. */
typedef struct {
    char *text;
    reading range;
    bool dash; /* no figure belongs here */
} cell;

/* Cells are put row after row. Failure is sticky. */
struct table {
    const figure *form;
    size_t width, count, capacity;
    cell *cells;
    bool failed;
};

/* Free it even after a failure. */
bool table_fill(table *rows, const figure *form, study *run);
void table_free(table *rows);

void put_text(table *rows, const char *format, ...) __attribute__((format(printf, 2, 3)));
void put_number(table *rows, double value);
void put_reading(table *rows, reading range);
void put_dash(table *rows);

/* The place of the column with that key. MAX_COLUMNS for none, or for NULL. */
size_t table_column(const table *rows, const char *key);

static inline size_t table_height(const table *rows)
{
    return rows->count / rows->width;
}

static inline const cell *table_cell(const table *rows, size_t row, size_t place)
{
    return rows->cells + row * rows->width + place;
}

void table_to_csv(const table *rows, FILE *stream);
void table_to_json(const table *rows, json_writer *json);
void table_to_html(const table *rows, FILE *stream);
void html_text(FILE *stream, const char *text);

/* False, with nothing written, if the chart would be empty. */
bool chart_to_script(const table *rows, const chart *plot, FILE *stream);
/* Runs gnuplot on a script. Returns NULL, or why there is no picture. */
const char *chart_draw(const char *script_path, FILE *svg);

#endif
