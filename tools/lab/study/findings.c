/* The few lines that the report opens with, read off its tables. */
#include "tools/lab/study/figures.h"
#include "tools/lab/study/report.h"

#include <math.h>
#include <string.h>

/* The least and the greatest value of a column. */
typedef struct {
    double least, most;
} span;

static const table *table_of(const table *tables, const figure *form)
{
    while (tables->form != form)
        tables++;
    return tables;
}

/* Over the rows that have `text` in the column `filter`, or over all if that is NULL. */
static span span_where(const table *rows, const char *key, const char *filter, const char *text)
{
    span found = {NAN, NAN};
    for (size_t row = 0; row < table_height(rows); row++) {
        if (filter && strcmp(table_cell(rows, row, table_column(rows, filter))->text, text) != 0)
            continue;
        double value = table_cell(rows, row, table_column(rows, key))->range.value;
        found = (span){fmin(found.least, value), fmax(found.most, value)};
    }
    return found;
}

static span span_of(const table *rows, const char *key)
{
    return span_where(rows, key, NULL, NULL);
}

/* Writes the words around a figure, or nothing if there is none. */
static void say(FILE *page, const char *before, span values, const char *after)
{
    if (isnan(values.least))
        return;
    fprintf(page, "%s<b>%.3f", before, values.least);
    if (lround(1000 * values.least) != lround(1000 * values.most))
        fprintf(page, " to %.3f", values.most);
    fprintf(page, "</b>%s", after);
}

static void say_entropy(FILE *page, const table *entropy)
{
    say(page, "<li>Streams of ridgez take ", span_of(entropy, "ridgez"),
        " bit/pixel on crops of 80x80, all paid.");
    say(page, " The paper's model estimates ", span_of(entropy, "estimate"),
        " with the map and the borders free");
    say(page, ", and its streams take ", span_of(entropy, "operational"), ".");
    if (!isnan(span_where(entropy, "ridgez", "ridgez_trained_on", TRAINED_ON_TEST).least))
        fputs(" <b>ridgez was trained on test fingers here, so its figure is not a bound.</b>",
              page);
    fputs("</li>\n", page);
}

static void say_mutual(FILE *page, const table *beside)
{
    if (!isnan(span_of(beside, "searched").least)) {
        say(page, "<li>By the paper's protocol, with its search, a second impression tells ",
            span_of(beside, "searched"), " bit/pixel beyond the free map.");
        say(page, " Without the map it tells ", span_of(beside, "no_map"), ".");
        say(page, " The paper reports ", span_of(beside, "paper_searched"),
            " for these sensors, with the map.");
        fputs("</li>\n", page);
    }
    say(page, "<li>ridgez, which fits the skin's stretch and pays for it, finds ",
        span_of(beside, "ridgez"), " bit/pixel.</li>\n");
}

static void say_controls(FILE *page, const table *control, const table *protocols,
                         const table *small_area)
{
    say(page, "<li>Different fingers give ", span_of(control, "estimate"),
        " by the paper's model.</li>\n");
    say(page, "<li>By ridgez, where a useless Y costs bits, different fingers give ",
        span_of(control, "ridgez"), " at the best pose.</li>\n");
    say(page, "<li>At the identity pose, where they would share a sensor's pattern, they give ",
        span_of(control, "ridgez_at_identity"), ".</li>\n");
    span mates = span_where(protocols, "searched", "protocol", OWN_PIXEL_PROTOCOL);
    if (isnan(mates.least))
        return;
    say(page,
        "<li>A search that no decoder could repeat, since it also compares the pixel being "
        "predicted, gives ",
        mates, "");
    say(page, ", and ", span_where(protocols, "strangers", "protocol", OWN_PIXEL_PROTOCOL),
        " for different fingers");
    double most = span_of(small_area, "undecodable_strangers").most;
    say(page, "; with a small match area, up to ", (span){most, most}, " for those");
    fputs(". That is a control, and no information.</li>\n", page);
}

static void say_probes(FILE *page, const table *bits, const table *rates)
{
    for (size_t row = 0; row < table_height(rates); row++) {
        double side = table_cell(rates, row, table_column(rates, "side"))->range.value;
        double reaching =
            table_cell(rates, row, table_column(rates, "reach_everyone"))->range.value;
        if (isnan(reaching) || (side != PAPER_SIDE && table_height(rates) > 1))
            continue;
        fprintf(page,
                "<li>On a probe of %.0fx%.0f pixels, its mate saves a median of <b>%.0f</b> bits, "
                "with the pose paid for. <b>%.0f%%</b> of such probes save the bits that 1.07e11 "
                "people need.</li>\n",
                side, side, table_cell(bits, row, table_column(bits, "mates_50"))->range.value,
                reaching);
    }
}

void findings_write(FILE *page, const table *tables)
{
    const table *entropy = table_of(tables, &entropy_figure);
    fputs("<h2 id=\"findings\">Findings</h2>\n", page);
    if (isnan(span_of(entropy, "ridgez").least)) {
        fputs("<p><em>Too little data for any.</em></p>\n", page);
        return;
    }
    fputs("<ul>\n", page);
    say_entropy(page, entropy);
    say_mutual(page, table_of(tables, &beside_figure));
    say_controls(page, table_of(tables, &control_figure), table_of(tables, &protocols_figure),
                 table_of(tables, &small_area_figure));
    say_probes(page, table_of(tables, &probe_bits_figure), table_of(tables, &probe_rates_figure));
    fprintf(page, "</ul>\n<p>%sThe tables give the intervals.</p>\n",
            table_height(entropy) > 1 ? "Ranges are over the data sets. " : "");
}
