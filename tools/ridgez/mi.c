/* ridgez mi: the information that one impression of a finger holds about another. */
#include "tools/common/grouping.h"
#include "tools/common/message.h"
#include "tools/common/save.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/mi_map.h"
#include "tools/ridgez/mi_report.h"
#include "tools/ridgez/pair_list.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    coder coding;
    bool by_finger;
    ridgez_alignment pose; /* aligned if --pose gave it */
    ridgez_alignment identity;
    const char *list_path, *map_path;
    output_rules map_rules;
    path_list list;
    collection set;
    pair_plan plan;
    mi_report report;
} survey;

/* It takes what `ridgez align` prints, as text or as JSON. */
static void parse_pose(const option *spec, const char *value)
{
    static const char *const between = "[], \t\r\n";
    double matrix[6];
    const char *next = strcmp(value, "identity") == 0 ? "1,0,0,0,1,0" : value;
    int count = 0;
    for (char *end; count < 6; count++, next = end) {
        next += strspn(next, between);
        matrix[count] = strtod(next, &end);
        if (end == next || !isfinite(matrix[count]))
            break;
    }
    if (count < 6 || next[strspn(next, between)])
        usage_error("--pose takes identity or six numbers a,b,c,d,e,f, not '%s'", value);
    if (ridgez_alignment_from_matrix(matrix, spec->target))
        usage_error("--pose is singular, or scales or shifts too far");
}

static bool save_map(const survey *run, const ridgez_print *x, const ridgez_mi_details *details)
{
    ridgez_buffer png = {0};
    bool saved = check_status(run->map_path, mi_map_draw(ridgez_print_bitmap(x), details, &png)) &&
                 output_save(run->map_path, &run->map_rules, png.data, png.size);
    ridgez_buffer_free(&png);
    return saved;
}

static bool make_room_for_map(const ridgez_image *x, ridgez_mi_details *details)
{
    size_t pixels = (size_t)ridgez_image_width(x) * ridgez_image_height(x);
    details->costs_alone = calloc(pixels, sizeof *details->costs_alone);
    details->costs_given = calloc(pixels, sizeof *details->costs_given);
    return (details->costs_alone && details->costs_given) || fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

/* A copy is no second impression, and would swamp the MI of the true ones. */
static bool is_copy(const survey *run, const planned_pair *pair)
{
    if (!run->by_finger)
        return false;
    const shared_print *prints = run->plan.prints;
    return prints_are_one_capture(&run->set.entries[pair->x], &run->set.entries[pair->y]) ||
           ridgez_same_pixels(&prints[pair->x].image, &prints[pair->y].image);
}

/* NULL if the pose is to be searched for. */
static const ridgez_alignment *pose_for(const survey *run, pair_kind kind)
{
    if (kind == PAIR_CONTROL_AT_IDENTITY)
        return &run->identity;
    return run->pose.aligned ? &run->pose : NULL;
}

static bool measure(const survey *run, const shared_print *x, const shared_print *y, pair_kind kind,
                    mi_sums *sums)
{
    file_monitor watcher;
    ridgez_options options = run->coding.options;
    options.monitor = monitor_file(&watcher, input_name(x->path));
    options.given_page = &y->image;
    options.print = x->analysis;
    options.given_print = y->analysis;
    options.alignment = pose_for(run, kind);
    options.force = run->report.force || run->report.is_list; /* see mi_sums.h */
    ridgez_mi mi = {0};
    ridgez_mi_details details = {0};
    bool done = (!run->map_path || make_room_for_map(&x->image, &details)) &&
                check_monitored(&watcher, ridgez_measure_mi(&x->image, &options, &mi, &details)) &&
                (!run->map_path || save_map(run, x->analysis, &details));
    free(details.costs_alone);
    free(details.costs_given);
    /* A pose that was given does not show that different fingers align. */
    bool aligned = mi.aligned && (kind == PAIR_MATES || !options.alignment);
    bool whole = print_is_whole(&x->image, &x->scale) && print_is_whole(&y->image, &y->scale);
    ridgez_recognition recognition = recognition_of_both(x->recognition, y->recognition);
    *sums = (mi_sums){.pairs = 1,
                      .aligned = aligned,
                      .negated = mi.aligned && mi.negated,
                      .grey = x->image.kind == RIDGEZ_KIND_GREY,
                      .seen = recognition == RIDGEZ_RECOGNISED,
                      .recognition = recognition,
                      .whole = whole,
                      .whole_aligned = whole && aligned,
                      .assumed = x->scale.source == SCALE_ASSUMED,
                      .bytes_alone = mi.bytes_alone,
                      .bytes_given = mi.bytes_given,
                      .overlap_pixels = mi.overlap_pixels,
                      .bits_alone = mi.bits_alone,
                      .bits_given = mi.bits_given,
                      .warp_bits = mi.warp_bits,
                      .overlap_mm2 = (double)mi.overlap_pixels / scale_pixels_per_mm2(&x->scale)};
    return done;
}

static bool measure_pair(void *context, size_t index, void *result)
{
    const survey *run = context;
    const planned_pair *pair = &run->plan.pairs[index];
    shared_print *x = &run->plan.prints[pair->x], *y = &run->plan.prints[pair->y];
    bool done = print_acquire(x, &run->coding) && print_acquire(y, &run->coding);
    if (done && is_copy(run, pair))
        *(mi_sums *)result = (mi_sums){.identical = true};
    else if (done)
        done = measure(run, x, y, pair->kind, result);
    print_release(x);
    print_release(y);
    return done;
}

static bool print_pair(void *context, size_t index, void *result)
{
    survey *run = context;
    mi_report_pair(&run->report, index, result);
    return true;
}

static bool plan_pairs(survey *run, operands paths)
{
    const image_settings *settings = &run->coding.images;
    if (run->by_finger) {
        run->report.set = &run->set;
        const double identity[] = {1, 0, 0, 0, 1, 0};
        return check_status(NULL, ridgez_alignment_from_matrix(identity, &run->identity)) &&
               collection_list(paths, &run->set) && collection_check_fingers(&run->set) &&
               plan_by_finger(&run->plan, &run->set, settings, run->report.seed);
    }
    if (run->list_path)
        return pair_list_read(run->list_path, &run->list) &&
               plan_listed_pairs(&run->plan, run->list.paths, settings);
    return plan_listed_pairs(&run->plan, paths, settings);
}

static bool measure_pairs(survey *run)
{
    run->report.results = calloc(run->plan.count + 1, sizeof *run->report.results);
    if (!run->report.results)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    bool done = coder_run(&run->coding, (job_list){.count = run->plan.count,
                                                   .label = "measuring",
                                                   .context = run,
                                                   .result_size = sizeof(mi_sums),
                                                   .work = measure_pair,
                                                   .finish = print_pair});
    done = mi_report_end(&run->report) && done;
    free(run->report.results);
    return done;
}

static void check_usage(const survey *run, operands paths)
{
    if (run->by_finger && (run->list_path || !paths.count))
        usage_error("--by-finger takes folders or a manifest, and no --pairs");
    if (!run->by_finger && (paths.count % 2 || (run->list_path != NULL) == (paths.count > 0)))
        usage_error(
            "give prints in pairs, X then Y, a list with --pairs, or a folder with --by-finger");
    if (run->map_path && run->report.is_list)
        usage_error("--map takes one pair");
    coder_check_level(&run->coding, true);
}

int mi_command(int argc, char **argv)
{
    survey run = {.coding.images.strip = true,
                  .report = {.coding = &run.coding, .plan = &run.plan, .seed = 1}};
    coder *coding = &run.coding;
    const option table[] = {
        OPTION_JSON(&run.report.as_json),
        OPTION_FLAG(0, "by-finger", &run.by_finger,
                    "take folders or a manifest, pair the impressions of\neach finger, and give "
                    "95% intervals and controls"),
        OPTION_INT(0, "seed", "N", &run.report.seed, 0, INT_MAX,
                   "pick the control pairs of --by-finger by N (default 1)"),
        OPTION_TEXT(0, "pairs", "LIST", &run.list_path,
                    "measure the pairs in LIST, X and Y on each line"),
        OPTION_TEXT(0, "map", "OUT.png", &run.map_path, "draw where the shared information lies"),
        OPTION_FLAG('f', "overwrite", &run.map_rules.force, "overwrite an existing map"),
        OPTION_FLAG(0, "force", &run.report.force,
                    "use the best pose however poor, with no\nfallback and no clamping at 0"),
        OPTION_CUSTOM(0, "pose", "identity|MATRIX", parse_pose, &run.pose,
                      "take Y onto X by this pose: a,b,c,d,e,f"),
        OPTION_LEVEL(&coding->level),
        OPTION_DEFORM(&coding->deform),
        OPTION_OMAP(&coding->omap),
        OPTION_MODELS(&coding->models),
        OPTION_JOBS(&coding->threads),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    operands paths = options_parse(argc, argv, table, 0, ANY_NUMBER);
    run.report.is_list = run.by_finger || paths.count != 2;
    check_usage(&run, paths);
    bool done = (!run.map_path || prepare_picture(run.map_path, paths.names, &run.map_rules)) &&
                coder_open(coding) && plan_pairs(&run, paths) && measure_pairs(&run);
    plan_free(&run.plan);
    collection_free(&run.set);
    path_list_free(&run.list);
    coder_close(coding);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
