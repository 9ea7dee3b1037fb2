/* ridgez mi: the information that one impression of a finger holds about another.
 *
 * The command plans its pairs (mi_pairs.h), measures them on all cores, has the library pool them,
 * and reports (mi_report.h). */
#include "tools/common/collection.h"
#include "tools/common/message.h"
#include "tools/common/save.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/mi_pairs.h"
#include "tools/ridgez/mi_report.h"
#include "tools/ridgez/pose.h"

#include <stdlib.h>

typedef struct {
    coder coding;
    bool by_finger;
    pose_choice pose;
    region_choice region;
    const char *list_path;
    const char *map_path;
    output_rules map_rules;
    path_list list;
    collection set;
    pair_plan plan;
    const mi_format *format;
    mi_report report;
    bool report_begun;
} mi_run;

/* What a job hands back. */
typedef struct {
    ridgez_pair pair;
    bool is_copy;
} pair_outcome;

static bool save_map(const mi_run *run, const ridgez_print *x, const ridgez_mi_details *details)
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
    if (!details->costs_alone || !details->costs_given)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    return true;
}

/* A single pair is not pooled, so it needs only the figures that are shown, and may have a map. */
static bool measure_single(const mi_run *run, const shared_print *x, const ridgez_options *options,
                           const file_monitor *watcher, ridgez_pair *pair)
{
    ridgez_mi_details details = {0};
    bool done = !run->map_path || make_room_for_map(&x->image, &details);
    if (done)
        done = check_monitored(watcher, ridgez_measure_mi(&x->image, options, &pair->mi, &details));
    if (done && run->map_path)
        done = save_map(run, x->analysis, &details);
    free(details.costs_alone);
    free(details.costs_given);
    pair->forced = pair->mi;
    pair->measured = done && (!run->region.crop || pair->mi.crop.side);
    return done;
}

static bool measure(const mi_run *run, const shared_print *x, const shared_print *y,
                    ridgez_pair *pair)
{
    file_monitor watcher;
    ridgez_options options = run->coding.options;
    options.monitor = monitor_file(&watcher, input_name(x->path));
    options.print = x->analysis;
    options.region.crop = (uint32_t)run->region.crop;
    options.region.seed = (uint32_t)run->region.seed;
    options.region.mask = x->mask.bits ? &x->mask : NULL;
    options.force = run->report.force;
    pair->pixels_per_mm2 = scale_pixels_per_mm2(&x->scale);
    if (!check_status(input_name(y->path), shared_page_give(y->page, x->kind, &options)))
        return false;
    ridgez_alignment alignment;
    if (!check_monitored(&watcher, pose_use(&run->pose, &options, &alignment)))
        return false;
    if (!run->report.is_list)
        return measure_single(run, x, &options, &watcher, pair);
    return check_monitored(&watcher, ridgez_measure_pair(x->baseline, &options, pair));
}

/* A copy is no second impression, and its MI would swamp that of the true ones. */
static bool is_copy(const mi_run *run, const ridgez_pair *pair)
{
    if (!run->by_finger)
        return false;
    const shared_print *prints = run->plan.prints;
    return prints_are_one_capture(&run->set.entries[pair->x], &run->set.entries[pair->y]) ||
           ridgez_same_pixels(&prints[pair->x].image, &prints[pair->y].image);
}

static bool measure_pair(void *context, size_t index, void *result)
{
    const mi_run *run = context;
    pair_outcome *outcome = result;
    ridgez_pair *pair = &outcome->pair;
    *pair = run->plan.list.pairs[index];
    const pair_plan *plan = &run->plan;
    bool done = pair_acquire(plan, pair, &run->coding, &run->region);
    outcome->is_copy = done && is_copy(run, pair);
    if (done && !outcome->is_copy)
        done = measure(run, &plan->prints[pair->x], &plan->prints[pair->y], pair);
    pair_release(plan, pair);
    return done;
}

/* The report begins with the first result, so that it is not printed if every pair fails. */
static bool report_pair(void *context, size_t index, void *result)
{
    mi_run *run = context;
    const pair_outcome *outcome = result;
    run->plan.list.pairs[index] = outcome->pair;
    run->plan.is_copy[index] = outcome->is_copy;
    if (!outcome->is_copy && !outcome->pair.measured)
        return true; /* it has no room for the crop, and the library has warned of that */
    if (!run->report_begun)
        run->format->begin(&run->report);
    run->report_begun = true;
    if (outcome->is_copy || outcome->pair.kind != RIDGEZ_PAIR_MATES)
        return true;
    mi_pair_result shown;
    if (!mi_pair_result_of(&run->plan, index, run->report.force, &shown))
        return false;
    run->format->pair(&run->report, &shown);
    return true;
}

static void check_grouping(const collection *set, const mi_row *fingers)
{
    grouping_check check = {0};
    for (size_t i = 0; i < set->finger_count; i++)
        grouping_check_add(&check, fingers[i].whole_pairs, fingers[i].whole_aligned_pairs);
    grouping_check_warn(&check);
}

static bool end_report(mi_run *run)
{
    const collection *set = run->report.set;
    mi_summary summary;
    bool done = mi_summarize(&run->plan, set, run->report.force, &summary);
    if (done)
        run->format->end(&run->report, &summary);
    if (done && set)
        check_grouping(set, summary.fingers);
    mi_summary_free(&summary);
    return done;
}

static bool plan_pairs(mi_run *run, operands paths)
{
    const image_settings *settings = &run->coding.images;
    if (run->by_finger) {
        run->report.set = &run->set;
        return collection_list(paths, &run->set) && collection_check_fingers(&run->set) &&
               plan_by_finger(&run->plan, &run->set, settings, run->region.seed);
    }
    if (run->list_path)
        return pair_list_read(run->list_path, &run->list) &&
               plan_listed_pairs(&run->plan, run->list.paths, settings);
    return plan_listed_pairs(&run->plan, paths, settings);
}

static bool measure_pairs(mi_run *run)
{
    bool measured = coder_run(&run->coding, (job_list){.count = run->plan.list.count,
                                                       .label = "measuring",
                                                       .context = run,
                                                       .result_size = sizeof(pair_outcome),
                                                       .work = measure_pair,
                                                       .finish = report_pair});
    if (measured && !run->report_begun)
        return fail(NULL, "no pair has room for --crop %d", run->region.crop);
    bool reported = !run->report_begun || end_report(run);
    return measured && reported;
}

static void check_usage(const mi_run *run, operands paths)
{
    if (run->by_finger && (run->list_path || !paths.count))
        usage_error("--by-finger needs folders or a manifest, and cannot be combined with --pairs");
    bool only_list = run->list_path && !paths.count;
    bool only_paths = !run->list_path && paths.count && paths.count % 2 == 0;
    if (!run->by_finger && !only_list && !only_paths)
        usage_error("give prints in pairs (X then Y), or a list with --pairs, or a folder with "
                    "--by-finger");
    if (run->map_path && run->report.is_list)
        usage_error("--map takes one pair");
    pose_check(&run->pose);
    coder_check_level(&run->coding, true);
}

int mi_command(int argc, char **argv)
{
    mi_run run = {.coding.images.strip = true,
                  .region.seed = DEFAULT_SEED,
                  .report = {.coding = &run.coding, .plan = &run.plan, .region = &run.region}};
    coder *coding = &run.coding;
    bool as_json = false;
    const option table[] = {
        OPTION_JSON(&as_json),
        OPTION_FLAG(0, "by-finger", &run.by_finger,
                    "take folders or a manifest, pair the impressions of\neach finger, and give "
                    "95% intervals and controls"),
        OPTION_MASK(&run.region),
        OPTION_CROP(&run.region.crop),
        OPTION_SEED(&run.region.seed, "seed the crops and the control pairs (default 1)"),
        OPTION_TEXT(0, "pairs", "LIST", &run.list_path,
                    "measure the pairs in LIST, X and Y on each line"),
        OPTION_TEXT(0, "map", "OUT.png", &run.map_path, "draw where the shared information lies"),
        OPTION_FLAG('f', "overwrite", &run.map_rules.force, "overwrite an existing map"),
        OPTION_FLAG(0, "force", &run.report.force,
                    "always code X by Y, however poorly they align,\nand do not clamp the MI at 0"),
        OPTIONS_POSE(&run.pose),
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
    run.format = as_json ? &mi_json_format : &mi_table_format;
    check_usage(&run, paths);
    if (run.map_path && !prepare_picture(run.map_path, paths.names, &run.map_rules))
        return EXIT_FAILURE;
    bool done = coder_open(coding) && region_open(&run.region, &coding->images) &&
                plan_pairs(&run, paths) && measure_pairs(&run);
    plan_free(&run.plan);
    collection_free(&run.set);
    path_list_free(&run.list);
    region_close(&run.region);
    coder_close(coding);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
