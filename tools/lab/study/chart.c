/* Charts of a table, as gnuplot scripts that hold their data, and running gnuplot on them. */
#include "tools/lab/study/table.h"

#include "lib/base/integer.h"
#include "tools/common/message.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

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

static bool is_picture(const chart *plot)
{
    return plot->style >= CHART_INK;
}

/* A data set's name is the user's: nothing of it may mean anything to gnuplot or to SVG. The label
 * of a tic is a format. */
static void put_label(FILE *stream, const char *text, bool is_format)
{
    fputc('\'', stream);
    for (int shown = 0; *text && shown < MAX_LABEL; shown++) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (!length || is_control(code) || strchr("'\"`\\@<>&#", *text))
            fputc('_', stream);
        else if (is_format && *text == '%')
            fputs("%%", stream);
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
    bool grouped = self->plot->group && !is_picture(self->plot);
    for (int i = 0; i < MAX_CHART_COLUMNS && self->plot->y[i]; i++) {
        size_t y = table_column(rows, self->plot->y[i]);
        if (!grouped)
            add_series(self, (series){y, NULL, rows->form->columns[y].label});
        for (size_t row = 0; grouped && row < table_height(rows); row++) {
            const char *group = table_cell(rows, row, self->group)->text;
            add_series(self, (series){y, group, group});
        }
    }
    size_t level = table_column(rows, self->plot->level);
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
    bool picture = is_picture(self->plot);
    fprintf(stream, "$series%zu << END\n", index);
    for (size_t row = 0; row < table_height(self->rows); row++) {
        reading at = table_cell(self->rows, row, line->y)->range;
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
    static const struct {
        const char *range, *palette;
    } colours[] = {[CHART_INK] = {"0:1", "0 'white', 1 'black'"},
                   [CHART_PROBABILITY] = {"0:1", "0 '#67001f', 0.5 '#f4a582', 1 '#f0f0f0'"},
                   [CHART_DIFFERENCE] = {"-0.25:0.25", "-1 '#0072b2', 0 'white', 1 '#d55e00'"}};
    fprintf(stream,
            "set multiplot layout 1,%zu margins 0.09,0.86,0.18,0.9 spacing 0.06\nunset grid\n"
            "unset key\nset size ratio -1\nset autoscale fix\nset yrange [*:*] reverse\n"
            "set cbrange [%s]\nset palette defined (%s)\n"
            "set cblabel '%s'\nset xtics 40\nset ytics 40\nset ylabel '%s'\n",
            self->count, colours[self->plot->style].range, colours[self->plot->style].palette,
            self->plot->axis, self->rows->form->columns[self->group].label);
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
        put_label(stream, table_cell(self->rows, row, self->x)->text, true);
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
    if (self->plot->from_zero)
        fputs("set yrange [*<0:0<*]\n", stream);
    if (bars)
        fprintf(stream, "set boxwidth %g absolute\nset style fill solid\n%s\n", slot,
                self->plot->style == CHART_BARS ? "set yrange [0:*]\nset offsets 0, 0, 1, 0"
                                                : "set logscale y\nset yrange [1:*]");
    for (size_t i = 0; i < self->count; i++) {
        const series *line = self->series + i;
        bool level = self->plot->level && line->y == table_column(rows, self->plot->level);
        const char *colour = level ? "000000" : COLOURS[i % (RDZ_COUNT(COLOURS))];
        const char *style = bars ? "boxes" : categories ? "yerrorbars" : "yerrorlines";
        if (level || (!bars && rows->form->columns[line->y].kind != INTERVAL))
            style = categories ? "points" : level ? "lines dt 2" : "lines";
        bool ranged = *style == 'y';
        fprintf(stream, "%s $series%zu using ($1 + %g):2%s %s with %s lc '#%s' lw 1.5",
                i ? ", \\\n    " : "plot", i, slot * ((double)i - (double)(self->count - 1) / 2),
                ranged ? ":3:4" : "", level ? "smooth unique" : "", style, colour);
        fprintf(stream, ranged || categories ? " pt %zu ps 0.6 title " : " title ", 5 + i % 5 * 2);
        put_label(stream, line->label, false);
    }
    fputc('\n', stream);
}

bool chart_to_script(const table *rows, const chart *plot, FILE *stream)
{
    layout self = {rows, plot, table_column(rows, plot->x), table_column(rows, plot->group),
                   0,    {{0}}};
    list_series(&self);
    if (!self.count)
        return false;
    fprintf(stream,
            "set terminal svg size 900,%d dynamic noenhanced font 'sans-serif,13' "
            "background '#ffffff'\nset encoding utf8\nset key outside right top Left reverse\n"
            "set grid lc '#d0d0d0'\nset tics out nomirror\nset xlabel '%s'\n",
            is_picture(plot) ? 380 : 420, rows->form->columns[self.x].label);
    for (size_t i = 0; i < self.count; i++)
        put_data(&self, i, stream);
    (is_picture(plot) ? put_pictures : put_plot)(&self, stream);
    return true;
}

static int start_gnuplot(const char *script_path, int output, pid_t *child)
{
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error)
        return error;
    error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, script_path, O_RDONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    if (!error) /* It warns of every axis that holds one value. */
        error = posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (!error)
        error = posix_spawnp(child, "gnuplot", &files, NULL,
                             (char *[]){"gnuplot", "--default-settings", NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

const char *chart_draw(const char *script_path, FILE *svg)
{
    int ends[2], status = 1;
    if (pipe(ends) != 0)
        return "gnuplot could not be started";
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    /* Whoever started us may have left it ignored, and then there is no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child;
    int error = start_gnuplot(script_path, ends[1], &child);
    close(ends[1]);
    char block[BUFSIZ];
    for (ssize_t size; (size = read(ends[0], block, sizeof block)) > 0;)
        fwrite(block, 1, (size_t)size, svg);
    close(ends[0]);
    if (error)
        return error == ENOENT ? "gnuplot is not installed" : "gnuplot could not be started";
    return waitpid(child, &status, 0) == child && status == 0 ? NULL : "gnuplot failed";
}
