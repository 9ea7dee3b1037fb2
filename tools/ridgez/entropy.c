/* ridgez entropy: the size of streams that decode, as a bound on the entropy of prints. */
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/entropy_report.h"
#include "tools/ridgez/group_sample.h"

#include <stdlib.h>

typedef struct {
    coder coding;
    operands files;
    bool by_finger;
    collection prints;
    group_sample sample;
    entropy_report report;
    atomic_bool left_out; /* some file was measured without an image that cannot be read */
} survey;

static const char *path_of(const survey *run, size_t index)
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

static bool measure_stream(const char *name, const ridgez_image *image, ridgez_options options,
                           file_entropy *file)
{
    file_monitor watcher;
    options.monitor = monitor_file(&watcher, name);
    ridgez_cost cost;
    ridgez_status status = ridgez_measure_entropy(image, &options, &cost, NULL);
    *file = (file_entropy){.sum = {.files = 1,
                                   .header_bytes = cost.header_bytes,
                                   .map_bytes = cost.map_bytes,
                                   .pixel_bytes = cost.pixel_bytes,
                                   .map_bits = cost.map_bits,
                                   .pixel_bits = cost.pixel_bits},
                           .width = ridgez_image_width(image),
                           .height = ridgez_image_height(image),
                           .map_block = cost.map_block};
    return check_monitored(&watcher, status);
}

static bool measure_file(void *context, size_t index, void *result)
{
    survey *run = context;
    const coder *coding = &run->coding;
    const char *path = path_of(run, index), *name = input_name(path);
    const image_settings settings =
        run->by_finger ? collection_settings(&run->prints.entries[index], &coding->images)
                       : coding->images;
    file_entropy *file = result;
    ridgez_image image;
    ridgez_recognition recognition = RIDGEZ_NOT_RECOGNISED;
    bool done = measured_load(coding, path, &settings, false, &image, &recognition) &&
                measure_stream(name, &image, coding->options, file);
    file->sum.recognition = recognition;
    file->sum.seen_files = recognition == RIDGEZ_RECOGNISED;
    for (const ridgez_image *page = &image; done && page; page = page->next) {
        const print_scale scale = scale_of(name, page, &settings);
        done = add_page(name, page, &scale, &file->sum);
        if (done && !image.next) /* several pages are not one print */
            done = check_status(name, group_sample_offer(&run->sample, index, page, &scale));
    }
    ridgez_image_free(&image);
    return done;
}

static bool print_file(void *context, size_t index, void *result)
{
    survey *run = context;
    entropy_report_file(&run->report, index, path_of(run, index), result);
    return true;
}

static bool list_fingers(survey *run)
{
    if (!collection_list(run->files, &run->prints) || !collection_check_fingers(&run->prints))
        return false;
    group_sample_choose(&run->sample, &run->prints);
    run->report.prints = &run->prints;
    run->report.fingers = calloc(run->prints.finger_count, sizeof *run->report.fingers);
    return run->report.fingers || fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

static bool measure_files(survey *run)
{
    size_t count = run->by_finger ? run->prints.count : run->files.count;
    entropy_report_begin(&run->report);
    bool done = coder_run(&run->coding, (job_list){.count = count,
                                                   .label = "measuring",
                                                   .context = run,
                                                   .result_size = sizeof(file_entropy),
                                                   .work = measure_file,
                                                   .finish = print_file});
    entropy_report_end(&run->report, count);
    return check_status(NULL, group_sample_finish(&run->sample)) && done;
}

int entropy_command(int argc, char **argv)
{
    survey run = {.coding.images.strip = true, .report.coding = &run.coding};
    coder *coding = &run.coding;
    coding->images.left_out = &run.left_out;
    const option table[] = {
        OPTION_JSON(&run.report.as_json),
        OPTION_FLAG(
            0, "by-finger", &run.by_finger,
            "take folders or a manifest, and give a row for each\nfinger and 95% intervals"),
        OPTION_JOBS(&coding->threads),
        OPTION_LEVEL(&coding->level),
        OPTION_OMAP(&coding->omap),
        OPTION_MODELS(&coding->models),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.files = options_parse_inputs(argc, argv, table);
    coder_check_level(coding, false);
    if (!run.by_finger && run.files.count == 1 && is_folder(run.files.names[0])) {
        fail(run.files.names[0], "is a directory; name the files in it, or use --by-finger");
        return EXIT_FAILURE;
    }
    bool done = coder_open(coding) && (!run.by_finger || list_fingers(&run)) && measure_files(&run);
    free(run.report.fingers);
    collection_free(&run.prints);
    coder_close(coding);
    return done && !run.left_out ? EXIT_SUCCESS : EXIT_FAILURE;
}
