/* ridgez identify: finds the finger of each probe among the prints of a gallery. */
#include "tools/ridgez/identify.h"
#include "tools/ridgez/commands.h"

#include <math.h>
#include <stdlib.h>

enum {
    HALF_TURN = 180 /* degrees */
};

typedef struct {
    coder coding;
    operands probes;
    ridgez_gallery *gallery;
    ridgez_identify_options options;
    identify_report report;
    atomic_bool left_out; /* some file has an image that could not be read, and was skipped */
} identify_run;

/* What a job hands back: an identification for each page of a file. */
typedef struct {
    size_t count;
    char **names;
    ridgez_identification *found;
} probe_file;

static void free_probe_file(probe_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->names[i]);
        ridgez_identification_free(&file->found[i]);
    }
    free(file->names);
    free(file->found);
}

static bool identify_pages(const identify_run *run, const char *path, const ridgez_image *image,
                           probe_file *file)
{
    size_t pages = count_pages(image);
    file->names = calloc(pages, sizeof *file->names);
    file->found = calloc(pages, sizeof *file->found);
    if (!file->names || !file->found)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    file->count = pages;
    const ridgez_image *page = image;
    for (size_t i = 0; i < pages; i++, page = page->next) {
        file->names[i] = page_name(path, image, i + 1);
        if (!file->names[i])
            return false;
        ridgez_status status = ridgez_identify(run->gallery, page, &run->options, &file->found[i]);
        if (!check_status(input_name(file->names[i]), status))
            return false;
    }
    return true;
}

static bool identify_file(void *context, size_t index, void *result)
{
    identify_run *run = context;
    const char *path = run->probes.names[index];
    const image_settings *settings = &run->coding.images;
    ridgez_image image;
    if (!load_prints(path, &run->coding, settings, &image))
        return false;
    note_greys(&image, &run->report.has_greys);
    bool done =
        binarize_if_asked(path, settings, &image) && identify_pages(run, path, &image, result);
    ridgez_image_free(&image);
    if (!done)
        free_probe_file(result);
    return done;
}

static bool report_file(void *context, size_t index, void *result)
{
    (void)index;
    identify_run *run = context;
    probe_file *file = result;
    for (size_t i = 0; i < file->count; i++)
        identify_report_probe(&run->report, file->names[i], &file->found[i]);
    free_probe_file(file);
    return true;
}

/* The probes and their searches share the threads. A single probe shows its own progress. */
static bool identify_probes(identify_run *run)
{
    size_t count = run->probes.count;
    run->options.threads = jobs_thread_count(run->coding.threads);
    stage_progress stages = {0};
    const ridgez_monitor monitor = {.progress = progress_of_stage, .context = &stages};
    run->options.monitor = count == 1 ? &monitor : NULL;
    identify_report_begin(&run->report);
    bool done = coder_run(&run->coding, (job_list){.count = count,
                                                   .label = count == 1 ? NULL : "identifying",
                                                   .context = run,
                                                   .result_size = sizeof(probe_file),
                                                   .work = identify_file,
                                                   .finish = report_file});
    run->options.monitor = NULL;
    identify_report_end(&run->report);
    return done;
}

/* A gallery that lacks a few unreadable prints is still searched, and the command then fails. */
static bool load_and_identify(identify_run *run)
{
    const char *path = run->report.gallery_path;
    if (!check_status(NULL, ridgez_gallery_create(&run->gallery)))
        return false;
    bool is_whole = gallery_load(run->gallery, path, &run->coding, &run->report.has_greys);
    run->report.gallery_count = ridgez_gallery_count(run->gallery);
    if (!run->report.gallery_count)
        return is_whole && fail(path, "holds no prints");
    return identify_probes(run) && is_whole;
}

int identify_command(int argc, char **argv)
{
    identify_run run = {.coding = {.images.strip = true, .level = RIDGEZ_LEVEL_FAST},
                        .report = {.coding = &run.coding, .options = &run.options}};
    coder *coding = &run.coding;
    coding->images.left_out = &run.left_out;
    int top = RIDGEZ_DEFAULT_TOP;
    int crop = 0;
    int seed = DEFAULT_SEED;
    double max_angle = HALF_TURN;
    const option table[] = {
        OPTION_TEXT(0, "gallery", "PATH", &run.report.gallery_path,
                    "the prints to search: a folder, a manifest or an\narchive (required)"),
        OPTION_INT(0, "top", "N", &top, 1, INT_MAX, "give the best N matches (default 5)"),
        OPTION_REAL(0, "max-angle", "DEGREES", &max_angle, 0, HALF_TURN,
                    "a probe is turned at most this far from its mate\n(default 180: any angle)"),
        OPTION_CROP(&crop),
        OPTION_SEED(&seed, "seed the crops (default 1)"),
        OPTION_JSON(&run.report.as_json),
        OPTION_CUSTOM(
            0, "level", LEVEL_NAMES, parse_level, &coding->level,
            "choose the models that measure the bits (default\nfast); the scores stay the same"),
        OPTION_MODELS(&coding->models),
        OPTION_JOBS(&coding->threads),
        PRINT_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.probes = options_parse_inputs(argc, argv, table);
    if (!run.report.gallery_path)
        usage_error("name the prints to search with --gallery");
    /* Grey prints are binarized in any case. This flag makes the binarizer's options count. */
    coding->images.binarize |= coding->images.invert || coding->images.no_mask;
    bool has_own_models = coding->models.count || coding->level != RIDGEZ_LEVEL_FAST;
    run.options = (ridgez_identify_options){.top = (size_t)top,
                                            .limits_angle = max_angle < HALF_TURN,
                                            .max_angle = max_angle * M_PI / HALF_TURN,
                                            .crop = (uint32_t)crop,
                                            .seed = (uint32_t)seed,
                                            .coding = has_own_models ? &coding->options : NULL};
    bool done = coder_open(coding) && load_and_identify(&run);
    ridgez_gallery_free(run.gallery);
    coder_close(coding);
    return done && !run.left_out ? EXIT_SUCCESS : EXIT_FAILURE;
}
