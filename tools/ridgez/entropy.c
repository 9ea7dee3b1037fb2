/* ridgez entropy: the size of streams that decode, as a bound on the entropy of prints. */
#include "tools/ridgez/entropy.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/ridgez/commands.h"

#include <stdlib.h>

typedef struct {
    coder coding;
    operands files;
    bool by_finger;
    collection prints;
    group_sample sample;
    entropy_report report;
    atomic_bool left_out; /* some file has an image that could not be read, and was skipped */
} entropy_run;

static const char *path_of(const entropy_run *run, size_t index)
{
    return run->by_finger ? run->prints.entries[index].path : run->files.names[index];
}

static bool add_page(const char *name, const ridgez_image *page, const print_scale *scale,
                     tally *sum)
{
    tally part = {.pages = 1,
                  .grey_pages = page->kind == RIDGEZ_KIND_GREY,
                  .pixels = (uint64_t)ridgez_image_width(page) * ridgez_image_height(page),
                  .scale = *scale};
    if (!check_status(name, ridgez_finger_pixels(page, &part.finger_pixels)))
        return false;
    part.finger_mm2 = (double)part.finger_pixels / scale_pixels_per_mm2(&part.scale);
    part.assumed_pages = part.scale.source == SCALE_ASSUMED;
    tally_add(sum, &part);
    return true;
}

/* Under --omap given with no --omap-file, each print is coded by its own map. */
static bool make_own_map(const char *name, const ridgez_image *image, ridgez_options *options,
                         ridgez_image *map)
{
    if (options->omap != RIDGEZ_OMAP_GIVEN || options->given_map)
        return true;
    if (image->kind != RIDGEZ_KIND_BILEVEL)
        return fail(name, "is grey, but --omap given codes only bi-level prints; use --binarize");
    options->given_map = map;
    return check_status(name, ridgez_omap_make(&image->bitmap, map));
}

static bool measure_stream(const coder *coding, const char *name, const ridgez_image *image,
                           file_entropy *file)
{
    file_monitor watcher;
    ridgez_options options = coding->options;
    options.monitor = monitor_file(&watcher, name);
    ridgez_image own_map = {0};
    if (!make_own_map(name, image, &options, &own_map))
        return false;
    ridgez_cost cost;
    ridgez_status status = ridgez_measure_entropy(image, &options, &cost, NULL);
    ridgez_image_free(&own_map);
    *file = (file_entropy){.sum = {.files = 1,
                                   .header_bytes = cost.header_bytes,
                                   .map_bytes = cost.map_bytes,
                                   .pixel_bytes = cost.pixel_bytes,
                                   .map_bits = cost.map_bits,
                                   .pixel_bits = cost.pixel_bits},
                           .width = ridgez_image_width(image),
                           .height = ridgez_image_height(image),
                           .map_block = cost.map_block};
    if (options.omap == RIDGEZ_OMAP_GIVEN)
        return check_coded_by_map(coding, &watcher, status);
    return check_monitored(&watcher, status);
}

static bool add_pages(entropy_run *run, size_t index, const ridgez_image *image,
                      const image_settings *settings, tally *sum)
{
    const char *name = input_name(path_of(run, index));
    /* A file of several pages is not one print, so it says nothing about the grouping. */
    bool is_one_print = !image->next;
    for (const ridgez_image *page = image; page; page = page->next) {
        const print_scale scale = scale_of(name, page, settings);
        if (!add_page(name, page, &scale, sum))
            return false;
        if (is_one_print &&
            !check_status(name, group_sample_offer(&run->sample, index, page, &scale)))
            return false;
    }
    return true;
}

static bool measure_file(void *context, size_t index, void *result)
{
    entropy_run *run = context;
    file_entropy *file = result;
    const coder *coding = &run->coding;
    const char *path = path_of(run, index);
    image_settings settings = coding->images;
    if (run->by_finger)
        settings = collection_settings(&run->prints.entries[index], &coding->images);
    ridgez_image image;
    ridgez_recognition recognition;
    if (!measured_load(coding, path, &settings, false, &image, &recognition))
        return false;
    bool done = measure_stream(coding, input_name(path), &image, file) &&
                add_pages(run, index, &image, &settings, &file->sum);
    file->sum.recognition = recognition;
    file->sum.seen_files = recognition == RIDGEZ_RECOGNISED;
    ridgez_image_free(&image);
    return done;
}

static bool report_file(void *context, size_t index, void *result)
{
    entropy_run *run = context;
    entropy_report_file(&run->report, index, path_of(run, index), result);
    return true;
}

static bool list_fingers(entropy_run *run)
{
    if (!collection_list(run->files, &run->prints) || !collection_check_fingers(&run->prints))
        return false;
    group_sample_choose(&run->sample, &run->prints);
    run->report.prints = &run->prints;
    return true;
}

static bool measure_files(entropy_run *run)
{
    size_t count = run->by_finger ? run->prints.count : run->files.count;
    if (!entropy_report_begin(&run->report))
        return false;
    bool done = coder_run(&run->coding, (job_list){.count = count,
                                                   .label = "measuring",
                                                   .context = run,
                                                   .result_size = sizeof(file_entropy),
                                                   .work = measure_file,
                                                   .finish = report_file});
    entropy_report_end(&run->report, count);
    bool checked = check_status(NULL, group_sample_finish(&run->sample));
    return done && checked;
}

int entropy_command(int argc, char **argv)
{
    entropy_run run = {.coding.images.strip = true, .report.coding = &run.coding};
    coder *coding = &run.coding;
    coding->images.left_out = &run.left_out;
    const option table[] = {
        OPTION_JSON(&run.report.as_json),
        OPTION_FLAG(
            0, "by-finger", &run.by_finger,
            "take folders or a manifest, and give a row for each\nfinger and 95% intervals"),
        OPTION_JOBS(&coding->threads),
        OPTION_LEVEL(&coding->level),
        OPTION_OMAP_OR_GIVEN(&coding->omap),
        OPTION_OMAP_FILE(&coding->omap_path),
        OPTION_MODELS(&coding->models),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.files = options_parse_inputs(argc, argv, table);
    coder_check_omap(coding, run.files.count == 1 && !run.by_finger);
    coder_check_level(coding, false);
    /* The one model for a given map is of the default level, and the report must say so. */
    if (coding->omap == RIDGEZ_OMAP_GIVEN)
        coding->level = RIDGEZ_LEVEL_DEFAULT;
    if (!run.by_finger && run.files.count == 1 && is_folder(run.files.names[0])) {
        fail(run.files.names[0], "is a directory; name the files in it, or use --by-finger");
        return EXIT_FAILURE;
    }
    bool done = coder_open(coding);
    if (done && run.by_finger)
        done = list_fingers(&run);
    if (done)
        done = measure_files(&run);
    entropy_report_free(&run.report);
    collection_free(&run.prints);
    coder_close(coding);
    return done && !run.left_out ? EXIT_SUCCESS : EXIT_FAILURE;
}
