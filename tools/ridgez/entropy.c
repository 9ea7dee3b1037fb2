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
    region_choice region;
    collection prints;
    group_sample sample;
    entropy_report report;
    atomic_bool left_out; /* some file has an image that could not be read, and was skipped */
} entropy_run;

static const char *path_of(const entropy_run *run, size_t index)
{
    return run->by_finger ? run->prints.entries[index].path : run->files.names[index];
}

static uint64_t pixels_of(const ridgez_image *page)
{
    return (uint64_t)ridgez_image_width(page) * ridgez_image_height(page);
}

static void add_page(const ridgez_image *page, const print_scale *scale, uint64_t finger_pixels,
                     tally *sum)
{
    const tally part = {.pages = 1,
                        .grey_pages = page->kind == RIDGEZ_KIND_GREY,
                        .pixels = pixels_of(page),
                        .finger_pixels = finger_pixels,
                        .finger_mm2 = (double)finger_pixels / scale_pixels_per_mm2(scale),
                        .scale = *scale,
                        .assumed_pages = scale->source == SCALE_ASSUMED};
    tally_add(sum, &part);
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
                           float *pixel_costs, file_entropy *file)
{
    file_monitor watcher;
    ridgez_options options = coding->options;
    options.monitor = monitor_file(&watcher, name);
    ridgez_image own_map = {0};
    if (!make_own_map(name, image, &options, &own_map))
        return false;
    ridgez_cost cost;
    ridgez_status status = ridgez_measure_entropy(image, &options, &cost, pixel_costs);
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

/* Measures all the pages of a file. Under --mask all, the whole of each counts as finger. */
static bool measure_pages(entropy_run *run, size_t index, const ridgez_image *image,
                          const image_settings *settings, file_entropy *file)
{
    const char *name = input_name(path_of(run, index));
    if (!measure_stream(&run->coding, name, image, NULL, file))
        return false;
    /* A file of several pages is not one print, so it says nothing about the grouping. */
    bool is_one_print = !image->next;
    for (const ridgez_image *page = image; page; page = page->next) {
        const print_scale scale = scale_of(name, page, settings);
        uint64_t finger_pixels = pixels_of(page);
        if (!run->region.mask_name &&
            !check_status(name, ridgez_finger_pixels(page, &finger_pixels)))
            return false;
        add_page(page, &scale, finger_pixels, &file->sum);
        if (is_one_print &&
            !check_status(name, group_sample_offer(&run->sample, index, page, &scale)))
            return false;
    }
    return true;
}

static bool measure_crop(const entropy_run *run, const char *name, const ridgez_image *page,
                         const ridgez_bitmap *mask, const print_scale *scale, file_entropy *file)
{
    const region_choice *region = &run->region;
    ridgez_image crop;
    ridgez_square square;
    ridgez_status status = ridgez_crop(page, mask->bits ? mask : NULL, (uint32_t)region->crop,
                                       (uint32_t)region->seed, &crop, &square);
    if (status == RIDGEZ_ERROR_NO_FINGER) {
        warning(name, "no square of %d pixels fits on the %s, so it is left out", region->crop,
                mask->bits ? "mask" : "finger");
        file->is_too_small = true;
        return true;
    }
    bool done = check_status(name, status) && measure_stream(&run->coding, name, &crop, NULL, file);
    add_page(&crop, scale, pixels_of(&crop), &file->sum);
    file->crop = square;
    ridgez_image_free(&crop);
    return done;
}

/* The whole page is coded, since its other pixels are the context of those that count. */
static bool measure_masked(const entropy_run *run, const char *name, const ridgez_image *page,
                           const ridgez_bitmap *mask, const print_scale *scale, file_entropy *file)
{
    float *costs = calloc((size_t)pixels_of(page), sizeof *costs);
    if (!costs)
        return fail_status(name, RIDGEZ_ERROR_MEMORY);
    bool done = measure_stream(&run->coding, name, page, costs, file);
    for (uint32_t row = 0; row < mask->height; row++)
        for (uint32_t column = 0; column < mask->width; column++)
            if (!ridgez_bitmap_get(mask, column, row))
                file->sum.outside_bits += costs[(size_t)row * mask->width + column];
    add_page(page, scale, ridgez_bitmap_count_ink(mask), &file->sum);
    free(costs);
    return done;
}

/* Measures a crop of a print, or the pixels that a mask's file marks. */
static bool measure_region(entropy_run *run, size_t index, const ridgez_image *page,
                           const image_settings *settings, file_entropy *file)
{
    const char *name = input_name(path_of(run, index));
    if (page->next)
        return fail(name,
                    "has %zu images, but --crop and a mask take a single print; pick one as "
                    "%s:1",
                    count_pages(page), name);
    const print_scale scale = scale_of(name, page, settings);
    ridgez_bitmap mask = {0};
    bool done = check_status(name, group_sample_offer(&run->sample, index, page, &scale)) &&
                region_make_mask(&run->region, name, page, &mask);
    if (done && run->region.crop)
        done = measure_crop(run, name, page, &mask, &scale, file);
    else if (done)
        done = measure_masked(run, name, page, &mask, &scale, file);
    ridgez_bitmap_free(&mask);
    return done;
}

static bool measure_file(void *context, size_t index, void *result)
{
    entropy_run *run = context;
    file_entropy *file = result;
    const coder *coding = &run->coding;
    image_settings settings = coding->images;
    if (run->by_finger)
        settings = collection_settings(&run->prints.entries[index], &coding->images);
    ridgez_image image;
    ridgez_recognition recognition;
    if (!measured_load(coding, path_of(run, index), &settings, false, &image, &recognition))
        return false;
    bool done;
    if (run->region.crop || region_has_file(&run->region))
        done = measure_region(run, index, &image, &settings, file);
    else
        done = measure_pages(run, index, &image, &settings, file);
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
    if (run->report.too_small == count)
        done = fail(NULL, "no print is large enough for --crop %d", run->region.crop);
    return done && checked;
}

int entropy_command(int argc, char **argv)
{
    entropy_run run = {.coding.images.strip = true,
                       .region.seed = DEFAULT_SEED,
                       .report = {.coding = &run.coding, .region = &run.region}};
    coder *coding = &run.coding;
    coding->images.left_out = &run.left_out;
    const option table[] = {
        OPTION_JSON(&run.report.as_json),
        OPTION_FLAG(
            0, "by-finger", &run.by_finger,
            "take folders or a manifest, and give a row for each\nfinger and 95% intervals"),
        OPTION_MASK(&run.region),
        OPTION_CROP(&run.region.crop),
        OPTION_SEED(&run.region.seed, "seed the crops (default 1)"),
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
    if (coding->omap_path && run.region.crop)
        usage_error(
            "--omap-file is the map of a whole print, so it cannot be combined with --crop");
    coder_check_level(coding, false);
    /* The one model for a given map is of the default level, and the report must say so. */
    if (coding->omap == RIDGEZ_OMAP_GIVEN)
        coding->level = RIDGEZ_LEVEL_DEFAULT;
    if (!run.by_finger && run.files.count == 1 && is_folder(run.files.names[0])) {
        fail(run.files.names[0], "is a directory; name the files in it, or use --by-finger");
        return EXIT_FAILURE;
    }
    bool done = coder_open(coding) && region_open(&run.region, &coding->images);
    if (done && run.by_finger)
        done = list_fingers(&run);
    if (done)
        done = measure_files(&run);
    entropy_report_free(&run.report);
    collection_free(&run.prints);
    region_close(&run.region);
    coder_close(coding);
    return done && !run.left_out ? EXIT_SUCCESS : EXIT_FAILURE;
}
