/* ridgez mi: the information that one impression of a finger holds about another. */
#include "lib/align/align.h"
#include "tools/common/destination.h"
#include "tools/common/message.h"
#include "tools/common/save.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/mi_map.h"
#include "tools/ridgez/mi_report.h"
#include "tools/ridgez/pair_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    coder coding;
    mutual_request request;
    double matrix[6];
    const char *map_path;
    output_rules map_rules;
    operands paths;
    mi_report report;
} survey;

typedef struct {
    mutual_sums sums;
    print_scale scale;
} pair_result;

/* It takes what `ridgez align` prints, as text or as JSON. */
static void parse_pose(const option *spec, const char *value)
{
    static const char *const between = "[], \t\r\n";
    survey *run = spec->target;
    const char *next = strcmp(value, "identity") == 0 ? "1,0,0,0,1,0" : value;
    int count = 0;
    for (char *end; count < 6; count++, next = end) {
        next += strspn(next, between);
        run->matrix[count] = strtod(next, &end);
        if (end == next || !isfinite(run->matrix[count]))
            break;
    }
    if (count < 6 || next[strspn(next, between)])
        usage_error("--pose takes identity or six numbers a,b,c,d,e,f, not '%s'", value);
    rdz_warp warp;
    const ridgez_bitmap dot = {1, 1, NULL};
    if (rdz_matrix_warp(run->matrix, &dot, &dot, &warp))
        usage_error("--pose is singular, or scales or shifts too far");
    run->request.matrix = run->matrix;
}

static bool save_map(const survey *run, const ridgez_bitmap *x, mutual_result *result)
{
    ridgez_buffer png = {0};
    bool saved = check_status(run->map_path, mi_map_draw(x, result, &png)) &&
                 output_save(run->map_path, &run->map_rules, png.data, png.size);
    ridgez_buffer_free(&png);
    return saved;
}

static bool measure_pair(void *context, size_t index, void *slot)
{
    const survey *run = context;
    char *const *paths = run->paths.names + 2 * index;
    const image_settings *settings = &run->coding.images;
    mutual_request request = run->request;
    request.options = run->coding.options;
    ridgez_image x = {0}, y = {0};
    mutual_result result = {0};
    bool done = load_print(paths[0], settings, &x) && load_print(paths[1], settings, &y) &&
                check_status(paths[0], mutual_measure(&x, &y.bitmap, &request, &result)) &&
                (!run->map_path || save_map(run, &x.bitmap, &result));
    if (done)
        *(pair_result *)slot = (pair_result){result.sums, scale_of(paths[0], &x, settings)};
    mutual_free(&result);
    ridgez_image_free(&x);
    ridgez_image_free(&y);
    return done;
}

static bool print_pair(void *context, size_t index, void *slot)
{
    survey *run = context;
    const pair_result *result = slot;
    char *const *paths = run->paths.names + 2 * index;
    mi_report_pair(&run->report, paths[0], paths[1], &result->sums, &result->scale);
    return true;
}

static bool may_write_map(survey *run)
{
    if (run->report.is_list)
        usage_error("--map takes one pair");
    run->request.keep_map = true;
    return prepare_picture(run->map_path, run->paths.names, &run->map_rules);
}

int mi_command(int argc, char **argv)
{
    survey run = {.coding.images.strip = true};
    coder *coding = &run.coding;
    const char *list_path = NULL;
    const option table[] = {
        OPTION_JSON(&run.report.as_json),
        OPTION_TEXT(0, "pairs", "LIST", &list_path,
                    "measure the pairs in LIST, X and Y on each line"),
        OPTION_TEXT(0, "map", "OUT.png", &run.map_path, "draw where the shared information lies"),
        OPTION_FLAG('f', "overwrite", &run.map_rules.force, "overwrite an existing map"),
        OPTION_FLAG(0, "force", &run.request.force,
                    "use the best pose however poor, with no\nfallback and no clamping at 0"),
        OPTION_CUSTOM(0, "pose", "identity|MATRIX", parse_pose, &run,
                      "take Y onto X by this pose: a,b,c,d,e,f"),
        OPTION_LEVEL(&coding->level),
        OPTION_DEFORM(&coding->deform),
        OPTION_OMAP(&coding->omap),
        OPTION_MODEL(&coding->model_path),
        OPTION_JOBS(&coding->threads),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.paths = options_parse(argc, argv, table, 0, ANY_NUMBER);
    if (run.paths.count % 2 || (list_path != NULL) == (run.paths.count > 0))
        usage_error("give prints in pairs, X then Y, or a list with --pairs");
    run.report.level = level_name(coding->level);
    run.report.is_list = run.paths.count != 2;
    path_list list = {0};
    bool done =
        (!run.map_path || may_write_map(&run)) && (!list_path || pair_list_read(list_path, &list));
    if (list_path)
        run.paths = list.paths;
    done = done && coder_run(coding, (job_list){.count = run.paths.count / 2,
                                                .label = "measuring",
                                                .context = &run,
                                                .result_size = sizeof(pair_result),
                                                .work = measure_pair,
                                                .finish = print_pair});
    mi_report_end(&run.report);
    path_list_free(&list);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
