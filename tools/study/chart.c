/* Charts of a table, as gnuplot scripts that hold their data. */
#include "tools/study/table.h"

#include "lib/base/integer.h"
#include "tools/common/text.h"

#include <math.h>
#include <string.h>

enum {
    MAX_SERIES = 64,
    MAX_LABEL = 28,
    NO_COLUMN = MAX_COLUMNS
};

static const char *const COLOURS[] = {"0072b2", "d55e00", "009e73", "cc79a7", "e69f00",
                                      "56b4e9", "6a3d9a", "8c564b", "7f7f7f", "a6a800"};

typedef struct {
    size_t y;
    const char *group, *label; /* a NULL group takes every row */
} series;

typedef struct {
    const table *rows;
    const chart *plot;
    size_t x, group, count;
    series series[MAX_SERIES];
} layout;

static size_t place_of(const table *rows, const char *key)
{
    for (size_t i = 0; key && i < rows->width; i++)
        if (strcmp(rows->form->columns[i].key, key) == 0)
            return i;
    return NO_COLUMN;
}

/* A data set's name is the user's: nothing of it may mean anything to gnuplot or to SVG. */
static void put_label(FILE *stream, const char *text)
{
    fputc('\'', stream);
    for (int shown = 0; *text && shown < MAX_LABEL; shown++) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (!length || is_control(code) || strchr("'\"`\\@<>&;#", *text))
            fputc('_', stream);
        else
            fwrite(text, 1, length, stream);
        text += length ? length : 1;
    }
    fputs(*text ? "...'" : "'", stream);
}

static bool has_point(const layout *self, const series *line, size_t row)
{
    return isfinite(table_cell(self->rows, row, line->y)->range.value) &&
           isfinite(table_cell(self->rows, row, self->x)->range.value) &&
           (!line->group || !strcmp(table_cell(self->rows, row, self->group)->text, line->group));
}

static void add_series(layout *self, series line)
{
    for (size_t i = 0; i < self->count; i++)
        if (line.group && self->series[i].y == line.y && !strcmp(self->series[i].group, line.group))
            return;
    bool any = false;
    for (size_t row = 0; !any && row < table_height(self->rows); row++)
        any = has_point(self, &line, row);
    if (any && self->count < MAX_SERIES)
        self->series[self->count++] = line;
}

static void list_series(layout *self)
{
    const table *rows = self->rows;
    bool grouped = self->plot->group && self->plot->style != CHART_PICTURES;
    for (int i = 0; i < MAX_CHART_COLUMNS && self->plot->y[i]; i++) {
        size_t y = place_of(rows, self->plot->y[i]);
        if (!grouped)
            add_series(self, (series){y, NULL, rows->form->columns[y].label});
        for (size_t row = 0; grouped && row < table_height(rows); row++) {
            const char *group = table_cell(rows, row, self->group)->text;
            add_series(self, (series){y, group, group});
        }
    }
    size_t level = place_of(rows, self->plot->level);
    if (level != NO_COLUMN)
        add_series(self, (series){level, NULL, rows->form->columns[level].label});
}

/* Text takes the places 0, 1, 2 and so on, by runs of equal cells. */
static double position(const layout *self, size_t row)
{
    const cell *own = table_cell(self->rows, row, self->x);
    size_t changes = 0;
    for (size_t i = 0; own->text && i < row; i++)
        changes += strcmp(table_cell(self->rows, i, self->x)->text,
                          table_cell(self->rows, i + 1, self->x)->text) != 0;
    return own->text ? (double)changes : own->range.value;
}

static void put_data(const layout *self, size_t index, FILE *stream)
{
    const series *line = self->series + index;
    bool picture = self->plot->style == CHART_PICTURES;
    fprintf(stream, "$series%zu << END\n", index);
    for (size_t row = 0; row < table_height(self->rows); row++) {
        interval at = table_cell(self->rows, row, line->y)->range;
        if (picture)
            fprintf(stream, "%g %g %.3g\n", position(self, row),
                    table_cell(self->rows, row, self->group)->range.value, at.value);
        else if (has_point(self, line, row))
            fprintf(stream, "%g %.6g %.6g %.6g\n", position(self, row), at.value,
                    isfinite(at.low) ? at.low : at.value, isfinite(at.high) ? at.high : at.value);
    }
    fputs("END\n", stream);
}

static void put_pictures(const layout *self, FILE *stream)
{
    fprintf(stream,
            "set multiplot layout 1,%zu margins 0.09,0.88,0.2,0.9 spacing 0.06\nunset grid\n"
            "unset key\nset size ratio -1\nset autoscale fix\nset yrange [*:*] reverse\n"
            "set cbrange [0:1]\nset palette defined (0 '#67001f', 0.5 '#f4a582', 1 '#f0f0f0')\n"
            "set cblabel '%s'\nset xtics 40\nset ytics 40\nset ylabel '%s'\n",
            self->count, self->plot->axis, self->rows->form->columns[self->group].label);
    for (size_t i = 0; i < self->count; i++)
        fprintf(stream, "%s colorbox\nset title '%s'\nplot $series%zu with image\nunset ylabel\n",
                i + 1 < self->count ? "unset" : "set", self->series[i].label, i);
    fputs("unset multiplot\n", stream);
}

static void put_categories(const layout *self, FILE *stream)
{
    size_t height = table_height(self->rows);
    fprintf(stream, "set xrange [-0.5:%g]\nset xtics (", position(self, height - 1) + 0.5);
    for (size_t row = 0; row < height; row++) {
        put_label(stream, table_cell(self->rows, row, self->x)->text);
        fprintf(stream, " %g%s", position(self, row), row + 1 < height ? ", " : ")\n");
    }
    fputs(position(self, height - 1) > 3 ? "set xtics rotate by 35 right\n" : "", stream);
}

/* Bars and points stand side by side, within a share of the step between two rows. */
static void put_plot(const layout *self, FILE *stream)
{
    const table *rows = self->rows;
    bool categories = rows->form->columns[self->x].kind == TEXT;
    bool bars = self->plot->style == CHART_BARS || self->plot->style == CHART_LOG_BARS;
    double step = bars && table_height(rows) > 1 ? position(self, 1) - position(self, 0) : 0.05;
    double slot = (categories ? 0.5 : bars ? 0.8 * step : 0) / (double)self->count;
    if (categories)
        put_categories(self, stream);
    else
        fprintf(stream, "set autoscale xfix\nset offsets graph 0.02, graph 0.02, 0, 0\n");
    fprintf(stream, "set ylabel '%s'\nset xzeroaxis lt 1 lc '#808080'\n", self->plot->axis);
    if (bars)
        fprintf(stream, "set boxwidth %g absolute\nset style fill solid\n%s\n", slot,
                self->plot->style == CHART_BARS ? "set yrange [0:*]\nset offsets 0, 0, 1, 0"
                                                : "set logscale y\nset yrange [1:*]");
    for (size_t i = 0; i < self->count; i++) {
        const series *line = self->series + i;
        bool level = self->plot->level && line->y == place_of(rows, self->plot->level);
        const char *colour = level ? "000000" : COLOURS[i % (RDZ_COUNT(COLOURS))];
        const char *style = bars ? "boxes" : categories ? "yerrorbars" : "yerrorlines";
        if (level || (!bars && rows->form->columns[line->y].kind != INTERVAL))
            style = level ? "lines dt 2" : "lines";
        bool ranged = *style == 'y';
        fprintf(stream, "%s $series%zu using ($1 + %g):2%s %s with %s lc '#%s' lw 1.5",
                i ? ", \\\n    " : "plot", i, slot * ((double)i - (double)(self->count - 1) / 2),
                ranged ? ":3:4" : "", level ? "smooth unique" : "", style, colour);
        fprintf(stream, ranged ? " pt %zu ps 0.6 title " : " title ", 5 + i % 5 * 2);
        put_label(stream, line->label);
    }
    fputc('\n', stream);
}

bool chart_to_script(const table *rows, const chart *plot, FILE *stream)
{
    layout self = {rows, plot, place_of(rows, plot->x), place_of(rows, plot->group), 0, {{0}}};
    list_series(&self);
    if (!self.count)
        return false;
    fprintf(stream,
            "set terminal svg size 900,%d dynamic noenhanced font 'sans-serif,13' "
            "background '#ffffff'\nset encoding utf8\nset key outside right top Left reverse\n"
            "set grid lc '#d0d0d0'\nset tics out nomirror\nset xlabel '%s'\n",
            plot->style == CHART_PICTURES ? 340 : 420, rows->form->columns[self.x].label);
    for (size_t i = 0; i < self.count; i++)
        put_data(&self, i, stream);
    (plot->style == CHART_PICTURES ? put_pictures : put_plot)(&self, stream);
    return true;
}
