/* ridgez-lab match: measures the aligner on folders of prints. */
#include "tools/lab/match/match.h"
#include "tools/common/jobs.h"
#include "tools/common/json.h"
#include "tools/common/message.h"
#include "tools/lab/commands.h"

#include <stdlib.h>

#define MEASURES "errors|pairs|poses|shortlist"

static measure *const measures[] = {measure_errors, measure_pairs, measure_poses,
                                    measure_shortlist};

typedef struct {
    int measure, threads;
    const char *fingers;
    image_settings image;
    bool as_json;
    json_writer json;
} request;

static void report(request *asked, const char *key, const char *name, const figures *found)
{
    if (asked->as_json) {
        json_begin_object(&asked->json, key);
        if (!key)
            json_string(&asked->json, "folder", name);
        for (const figure *own = found->at; own < found->at + found->count; own++)
            json_real(&asked->json, own->key, own->value);
        json_end_object(&asked->json);
        return;
    }
    print_safely(stdout, name);
    putchar('\n');
    for (const figure *own = found->at; own < found->at + found->count; own++)
        printf(own->is_count ? "  %-44s %7.0f\n" : "  %-44s %7.2f%%\n", own->label, own->value);
}

/* Counts add up, and percentages are averaged. */
static void add_to_overall(figures *overall, const figures *found, size_t sets)
{
    overall->count = found->count;
    for (size_t i = 0; i < found->count; i++) {
        figure own = found->at[i];
        own.value = overall->at[i].value + own.value / (own.is_count ? 1 : (double)sets);
        overall->at[i] = own;
    }
}

static bool measure_sets(request *asked, operands folders, const gallery *against)
{
    figures overall = {0};
    bool done = true;
    if (asked->as_json) {
        json_begin_object(&asked->json, NULL);
        json_string(&asked->json, "version", ridgez_version());
        binarizer_to_json(&asked->json, &asked->image);
        json_begin_array(&asked->json, "sets");
    }
    for (size_t i = 0; done && i < folders.count; i++) {
        gallery set;
        figures found = {0};
        done =
            gallery_load(&set, folders.names[i], asked->fingers, &asked->image, asked->threads) &&
            measures[asked->measure](&set, against ? against : &set, &found);
        if (done)
            report(asked, NULL, folders.names[i], &found);
        add_to_overall(&overall, &found, folders.count);
        gallery_free(&set);
    }
    if (asked->as_json)
        json_end_array(&asked->json);
    if (done && (asked->as_json || folders.count > 1))
        report(asked, "overall", "all sets (percentages are means over the sets)", &overall);
    if (asked->as_json)
        json_end_object(&asked->json);
    return done;
}

int match_command(int argc, char **argv)
{
    request asked = {.fingers = "*", .image.strip = true, .json.stream = stdout};
    const char *against = NULL;
    const option table[] = {
        OPTION_CHOICE(0, "measure", MEASURES, &asked.measure,
                      "errors (default): the error rates of matching\npairs: how often a first "
                      "impression aligns to a mate\nposes: how often a known pose is "
                      "recovered\nshortlist: how often a print's descriptor finds a mate"),
        OPTION_TEXT(0, "against", "DIR", &against,
                    "take each Y from DIR, such as another sensor's set"),
        OPTION_TEXT(0, "fingers", "GLOB", &asked.fingers, "use only fingers whose names match"),
        OPTION_JSON(&asked.as_json),
        OPTION_JOBS(&asked.threads),
        OPTION_BINARIZE(&asked.image),
        OPTION_MAX_PIXELS(&asked.image),
        OPTIONS_END,
    };
    operands folders = options_parse(argc, argv, table, 1, ANY_NUMBER);
    measure *chosen = measures[asked.measure];
    if (against && chosen != measure_errors && chosen != measure_pairs)
        usage_error("--against goes only with --measure errors or pairs");
    gallery other = {0};
    bool done = (!against || gallery_load(&other, (char *)against, asked.fingers, &asked.image,
                                          asked.threads)) &&
                measure_sets(&asked, folders, against ? &other : NULL);
    gallery_free(&other);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
