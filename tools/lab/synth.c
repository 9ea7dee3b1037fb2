/* ridgez-lab synth: writes a database of synthetic prints, named as FVC names them. */
#include "tools/lab/synth/synth.h"
#include "lib/base/bitmap.h"
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/save.h"
#include "tools/lab/commands.h"
#include <ridgez_image.h>

#include <stdlib.h>

enum {
    FIRST_FINGER = 101
};

typedef struct {
    synth_options options;
    int impressions;
    int depth; /* of grey prints; 0 for bi-level ones */
    ridgez_format format;
    const char *folder;
    output_rules rules;
} database;

/* Tagging only where the format can hold it spares a warning for every file. */
static bool save_print(const database *base, ridgez_image image, const char *path)
{
    ridgez_format format = base->format;
    if (format == RIDGEZ_FORMAT_PNG || format == RIDGEZ_FORMAT_TIFF || format == RIDGEZ_FORMAT_BMP)
        image.resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {SYNTH_PPI, 1}, {SYNTH_PPI, 1}};
    return save_image(path, &base->rules, &image, format);
}

static ridgez_status make_print(const database *base, const synth_finger *finger,
                                uint32_t impression, ridgez_image *print)
{
    if (!base->depth)
        return synth_impression(finger, impression, &print->bitmap);
    print->kind = RIDGEZ_KIND_GREY;
    return synth_grey_impression(finger, impression, (unsigned)base->depth, &print->raster);
}

static bool write_impression(const database *base, const synth_finger *finger, uint32_t number,
                             uint32_t impression)
{
    ridgez_image print = {0};
    char *path = format_text("%s/%u_%u.%s", base->folder, number, impression,
                             ridgez_format_extension(base->format));
    bool written = path && check_status(path, make_print(base, finger, impression, &print)) &&
                   save_print(base, print, path);
    ridgez_image_free(&print);
    free(path);
    return written;
}

static bool write_finger(void *context, size_t index, void *result)
{
    (void)result;
    const database *base = context;
    uint32_t number = FIRST_FINGER + (uint32_t)index;
    synth_finger finger;
    bool written = check_status(NULL, synth_finger_create(&finger, &base->options, number));
    for (int impression = 1; written && impression <= base->impressions; impression++)
        written = write_impression(base, &finger, number, (uint32_t)impression);
    synth_finger_free(&finger);
    return written;
}

int synth_command(int argc, char **argv)
{
    database base = {.options = {.seed = 1},
                     .impressions = 8,
                     .format = RIDGEZ_FORMAT_PNG,
                     .rules.only_file = true};
    int fingers = 10, threads = 0;
    bool grey = false;
    double noise = 0.4;
    ridgez_bitmap sensor = {288, 384, NULL};
    const option table[] = {
        OPTION_TEXT(0, "out-dir", "DIR", &base.folder, "write into DIR, creating it (required)"),
        OPTION_UINT64(0, "seed", "N", &base.options.seed, 0,
                      "each seed gives different fingers (default 1)"),
        OPTION_INT(0, "fingers", "N", &fingers, 1, 100000000, "how many fingers (default 10)"),
        OPTION_INT(0, "impressions", "N", &base.impressions, 1, 1000000,
                   "how many prints of each finger (default 8)"),
        OPTION_CUSTOM(0, "size", "WxH", parse_sensor_size, &sensor,
                      "the sensor, in pixels at 500 ppi (default 288x384)"),
        OPTION_REAL(0, "noise", "X", &noise, 0, 1,
                    "from 0 for clean to 1 for poor prints (default 0.4)"),
        OPTION_FLAG(0, "grey", &grey, "make grey prints of 8 bits"),
        OPTION_INT(0, "depth", "BITS", &base.depth, 2, 16,
                   "make grey prints of this depth, from 2 to 16"),
        OPTION_FORMAT(&base.format),
        OPTION_FORCE(&base.rules.force),
        OPTION_JOBS(&threads),
        OPTIONS_END,
    };
    options_parse(argc, argv, table, 0, 0);
    if (!base.folder)
        usage_error("give the folder to write into with --out-dir");
    if (grey && !base.depth)
        base.depth = 8;
    base.options.width = sensor.width;
    base.options.height = sensor.height;
    base.options.noise = (float)noise;
    job_list jobs = {.count = (size_t)fingers,
                     .threads = threads,
                     .label = "making fingers",
                     .context = &base,
                     .work = write_finger};
    return make_folders(base.folder) && jobs_run(&jobs) ? EXIT_SUCCESS : EXIT_FAILURE;
}
