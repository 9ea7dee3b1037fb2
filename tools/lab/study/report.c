/* Writes the page, and the CSV, JSON and charts beside it. */
#include "tools/lab/study/report.h"

#include "lib/base/integer.h"
#include "tools/common/message.h"
#include "tools/common/models.h"
#include "tools/common/path.h"
#include "tools/lab/study/figures.h"
#include "tools/lab/study/folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPEN_ROWS = 16 /* a longer table that has a chart is folded */
};

static const figure *const figures[] = {&beside_figure,
                                        &protocols_figure,
                                        &small_area_figure,
                                        &sets_figure,
                                        &entropy_figure,
                                        &entropy_area_figure,
                                        &context_figure,
                                        &crop_size_figure,
                                        &histogram_figure,
                                        &fingers_figure,
                                        &binarizer_figure,
                                        &mutual_figure,
                                        &mutual_area_figure,
                                        &control_figure,
                                        &maps_figure,
                                        &map_histogram_figure,
                                        &convergence_figure,
                                        &match_area_figure,
                                        &reach_figure,
                                        &aligned_figure,
                                        &error_curve_figure,
                                        &probe_bits_figure,
                                        &probe_rates_figure,
                                        &set_probe_bits_figure,
                                        &set_probe_rates_figure,
                                        &capacity_figure,
                                        &smallest_sensor_figure,
                                        &verdicts_figure,
                                        &published_figure,
                                        &training_figure,
                                        &streams_figure};

enum {
    FIGURES = sizeof figures / sizeof(const figure *)
};

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<title>Fingerprint entropy study</title>\n<style>\n"
    "body { font: 16px/1.45 sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em; "
    "color: #111; background: #fff }\n"
    "h2 { margin-top: 2em; border-bottom: 1px solid #ccc }\n"
    "nav ol { columns: 20em }\ncode { overflow-wrap: anywhere }\n"
    "svg { display: block; max-width: 900px; margin: 1em 0 }\n"
    ".table { overflow-x: auto }\ntable { border-collapse: collapse; font-size: 14px }\n"
    "th, td { padding: .3em .7em; border-bottom: 1px solid #ddd; text-align: right; "
    "vertical-align: top }\n"
    "td:first-child { white-space: nowrap }\n.text { text-align: left }\nsmall { display: block; "
    "color: #555; white-space: nowrap }\n"
    ".notice { background: #fff3cd; padding: .6em 1em }\n"
    "</style>\n</head>\n<body>\n<h1>Fingerprint entropy study</h1>\n"
    "<p>The study of Yankov, Olsen, Stegmann, Christensen and Forchhammer (IEEE TIFS 15, 2020), "
    "beside the sizes of real streams.</p>\n";

static const char LEGEND[] =
    "<h2 id=\"reading\">Reading the tables</h2>\n"
    "<p>Most have three columns, all from the same crops:</p>\n"
    "<ul>\n<li><b>Paper-protocol estimate:</b> the paper's model, with the orientation map (OMAP, "
    "or O) "
    "and the crop's borders given free. No stream has this size, and it is not a bound.</li>\n"
    "<li><b>Operational bound:</b> 8 times the bytes of that model's streams, with everything "
    "paid. Each stream was decoded and compared.</li>\n"
    "<li><b>ridgez:</b> the same with the built-in models.</li>\n</ul>\n"
    "<p>Under each figure are its 95% interval over the test fingers, and the pixels that it rests "
    "on. With one finger there is no figure. ridgez(7) explains the method.</p>\n";

static bool exists(const study_options *options, const char *name, const char *extension)
{
    char *path = format_text("%s/%s%s", options->folder, name, extension);
    struct stat status;
    bool found = path && lstat(path, &status) == 0;
    free(path);
    return found;
}

static bool is_free(const study_options *options, const char *name, const char *extension)
{
    return !exists(options, name, extension) ||
           fail(options->folder, "holds %s%s, but no earlier study; use -f to overwrite", name,
                extension);
}

bool report_prepare(const study_options *options)
{
    static const char *const names[] = {"index.html", "study.json", "charts",
                                        "models",     "streams",    "given"};
    bool good = true, ours = options->force || exists(options, CACHE_FOLDER, "");
    for (size_t i = 0; good && !ours && i < RDZ_COUNT(names); i++)
        good = is_free(options, names[i], "");
    for (size_t i = 0; good && !ours && i < FIGURES; i++)
        good = is_free(options, figures[i]->name, ".csv");
    char *cache = format_text("%s/" CACHE_FOLDER, options->folder);
    good = good && cache && make_folders(cache);
    free(cache);
    return good;
}

bool report_ask(study *run)
{
    bool good = true;
    for (size_t i = 0; good && i < FIGURES; i++) {
        table rows;
        good = table_fill(&rows, figures[i], run);
        table_free(&rows);
    }
    return good;
}

/* Text in memory. It must stay where it is while open. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} draft;

static bool draft_open(draft *self)
{
    *self = (draft){0};
    self->stream = open_memstream(&self->text, &self->size);
    return self->stream || fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

static bool draft_save(draft *self, const study *run, char *name)
{
    if (fflush(self->stream) == 0 && !ferror(self->stream))
        return folder_save(run->options.folder, name, self->text, self->size);
    free(name);
    return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

static void draft_free(draft *self)
{
    if (self->stream)
        fclose(self->stream);
    free(self->text);
}

typedef struct {
    study *run;
    FILE *page;
    json_writer json;
    const char *no_chart; /* why one was not drawn */
} writer;

static bool draw_chart(writer *self, const char *name, int number)
{
    char *script = format_text("%s/charts/%s-%d.gp", self->run->options.folder, name, number);
    draft svg = {0};
    bool good = script && draft_open(&svg);
    const char *trouble = good ? chart_draw(script, svg.stream) : NULL;
    const char *start = good && !trouble && !fflush(svg.stream) ? strstr(svg.text, "<svg") : NULL;
    if (start) {
        fputs(start, self->page);
        good = draft_save(&svg, self->run, format_text("charts/%s-%d.svg", name, number));
    } else if (good) {
        self->no_chart = trouble ? trouble : "gnuplot drew nothing";
        fprintf(self->page,
                "<p class=\"notice\">No chart: %s. Its script is charts/%s-%d.gp.</p>\n",
                self->no_chart, name, number);
    }
    draft_free(&svg);
    free(script);
    return good;
}

static bool write_chart(writer *self, const table *rows, int index)
{
    const char *name = rows->form->name;
    draft script;
    bool good = draft_open(&script);
    if (good && chart_to_script(rows, rows->form->charts + index, script.stream))
        good = draft_save(&script, self->run, format_text("charts/%s-%d.gp", name, index + 1)) &&
               draw_chart(self, name, index + 1);
    else if (rows->count)
        fputs("<p><em>Too little data for a chart.</em></p>\n", self->page);
    draft_free(&script);
    return good;
}

static bool write_figure(writer *self, const table *rows)
{
    const figure *form = rows->form;
    FILE *page = self->page;
    fprintf(page, "<h2 id=\"%s\">%s</h2>\n<p>%s", form->name, form->title, form->about);
    if (form->scope == FOR_FIRST_SET) {
        fputs(" On the first data set, ", page);
        html_text(page, self->run->sets->name);
        fputc('.', page);
    }
    fprintf(page, " <a href=\"%s.csv\">CSV</a></p>\n", form->name);
    draft csv;
    bool good = draft_open(&csv);
    if (good)
        table_to_csv(rows, csv.stream);
    good = good && draft_save(&csv, self->run, format_text("%s.csv", form->name));
    draft_free(&csv);
    for (int i = 0; good && i < MAX_CHARTS && form->charts[i].axis; i++)
        good = write_chart(self, rows, i);
    if (!rows->count && form != &streams_figure)
        fputs("<p><em>Too little data for this figure.</em></p>\n", page);
    if (!form->csv_only)
        table_to_json(rows, &self->json);
    if (!form->csv_only && rows->count) {
        bool open = table_height(rows) <= OPEN_ROWS || form == &verdicts_figure ||
                    form == &protocols_figure;
        fprintf(page, "<details%s><summary>Table</summary>\n", open ? " open" : "");
        table_to_html(rows, page);
        fputs("</details>\n", page);
    }
    return good;
}

static void write_opening(writer *self, const table *tables)
{
    const study_options *options = &self->run->options;
    stream_totals streams = streams_count(self->run);
    json_writer *json = &self->json;
    json_begin_object(json, NULL);
    json_string(json, "version", ridgez_version());
    models_to_json(json, &(model_files){0}, options->level, true);
    image_settings images = options->images;
    images.binarize = false;
    for (int set = 0; set < self->run->set_count; set++)
        images.binarize |= self->run->sets[set].grey;
    binarizer_to_json(json, &images);
    json_uint(json, "seed", options->seed);
    json_string(json, "command", self->run->command);
    json_bool(json, "full", options->full);
    json_begin_object(json, "streams");
    json_uint(json, "count", streams.count);
    json_uint(json, "bytes", streams.bytes);
    json_bool(json, "kept", options->keep_streams);
    json_end_object(json);

    fputs(HEAD, self->page);
    if (!options->full)
        fprintf(self->page,
                "<p class=\"notice\"><b>This is a preview.</b> It sampled the first %d fingers of "
                "each half of a set at most, and their first %d impressions; took fewer crops; and "
                "trained each model only briefly. The tables give the counts. Publish figures only "
                "from a run with --full.</p>\n",
                PREVIEW_FINGERS, PREVIEW_IMPRESSIONS);
    findings_write(self->page, tables);
    fputs(LEGEND, self->page);
    fprintf(self->page,
            "<p>Made by ridgez %s at level %s, with %s%s and seed %" PRIu64 ", from %" PRIu64
            " streams of %" PRIu64 " bytes in all. <a href=\"study.json\">JSON</a><br><code>",
            ridgez_version(), ridgez_level_name(options->level),
            images.binarize ? "the binarizer " : "bi-level prints",
            images.binarize ? binarizer_name(options, 0) : "", options->seed, streams.count,
            streams.bytes);
    html_text(self->page, self->run->command);
    fputs("</code></p>\n<nav><ol>\n", self->page);
    for (size_t i = 0; i < FIGURES; i++)
        fprintf(self->page, "<li><a href=\"#%s\">%s</a></li>\n", figures[i]->name,
                figures[i]->title);
    fputs("</ol></nav>\n", self->page);
}

static bool write_all(writer *self)
{
    table tables[FIGURES] = {0};
    bool good = true;
    for (size_t i = 0; good && i < FIGURES; i++)
        good = table_fill(tables + i, figures[i], self->run);
    if (good)
        write_opening(self, tables);
    json_begin_object(&self->json, "tables");
    for (size_t i = 0; i < FIGURES; i++) {
        good = good && write_figure(self, tables + i);
        table_free(tables + i);
    }
    json_end_object(&self->json);
    json_end_object(&self->json);
    fputs("</body>\n</html>\n", self->page);
    if (self->no_chart)
        warning(NULL, "the report lacks charts: %s", self->no_chart);
    return good;
}

bool report_write(study *run)
{
    draft page = {0}, json = {0};
    bool good = streams_save(run) &&
                folder_clear(run->options.folder, "charts", "[a-z]*-[0-9].gp", true) &&
                folder_clear(run->options.folder, "charts", "[a-z]*-[0-9].svg", false) &&
                draft_open(&page) && draft_open(&json) &&
                write_all(&(writer){run, page.stream, {.stream = json.stream}, NULL}) &&
                draft_save(&json, run, format_text("study.json")) &&
                draft_save(&page, run, format_text("index.html"));
    draft_free(&page);
    draft_free(&json);
    return good;
}
