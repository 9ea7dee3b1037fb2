/* ridgez binarize: makes bi-level prints from grey ones. */
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/save.h"
#include "tools/ridgez/commands.h"

#include <ridgez.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    operands inputs;
    destination where;
    image_settings image;
    ridgez_format format;
} request;

static ridgez_format choose_format(const request *asked, const ridgez_image *image)
{
    if (asked->format)
        return asked->format;
    /* Black and white need none of the greys or colours of PGM and PPM. */
    ridgez_image source = {.format = image->format, .next = image->next};
    bool black_and_white = true;
    for (const ridgez_image *page = image; page; page = page->next)
        black_and_white = black_and_white && !page->palette.maxval;
    const char *extension = ridgez_format_extension(image->format);
    if (black_and_white && (strcmp(extension, "pgm") == 0 || strcmp(extension, "ppm") == 0))
        source.format = RIDGEZ_FORMAT_PBM;
    return format_for_path(asked->where.file ? asked->where.file : "", &source);
}

/* a.tif gives DIR/a.tif with --out-dir, and else a.bilevel.tif beside it. */
static bool save_print(const request *asked, const input_file *input, const ridgez_image *image)
{
    ridgez_format format = choose_format(asked, image);
    char *renamed = path_for_format(rdz_path_base(input->path), format);
    if (!renamed)
        return false;
    const char *extension = path_extension(renamed);
    char *name = format_text("%.*s%s%s", (int)(extension - renamed), renamed,
                             asked->where.folder ? "" : ".bilevel", extension);
    output_plan plan = {0};
    bool saved =
        name &&
        destination_plan(&asked->where, input, strlen(rdz_path_base(input->path)), name, &plan) &&
        save_image(plan.path, &plan.rules, image, format);
    free(plan.path);
    free(name);
    free(renamed);
    return saved;
}

static bool binarize_file(void *context, size_t index, void *result)
{
    (void)result;
    const request *asked = context;
    input_file input;
    if (!read_image_file(asked->inputs.names[index], &asked->image, &input))
        return false;
    ridgez_image image = {0};
    bool done = parse_image(&input, &asked->image, &image) && save_print(asked, &input, &image);
    ridgez_image_free(&image);
    input_free(&input);
    return done;
}

int binarize_command(int argc, char **argv)
{
    atomic_bool left_out = false;
    request asked = {.image = {.binarize = true, .left_out = &left_out}};
    job_list jobs = {.label = "binarizing", .context = &asked, .work = binarize_file};
    const option table[] = {
        OPTION_CHOICE(
            0, "method", BINARIZE_METHODS, &asked.image.method,
            "local (default) keeps pores and ridge edges,\nridge smooths along the ridges,\n"
            "otsu uses one threshold for each finger"),
        DESTINATION_OPTIONS(&asked.where),
        OPTION_FORMAT(&asked.format),
        OPTION_JOBS(&jobs.threads),
        OPTION_NO_MASK(&asked.image),
        OPTION_INVERT(&asked.image),
        OPTION_RAW(&asked.image),
        OPTION_PPI(&asked.image),
        OPTION_STRIP(&asked.image),
        OPTION_MAX_PIXELS(&asked.image),
        OPTIONS_END,
    };
    asked.inputs = options_parse_inputs(argc, argv, table);
    if (!asked.format)
        check_image_name(asked.where.file);
    jobs.count = asked.inputs.count;
    bool done = destination_prepare(&asked.where, asked.inputs) && jobs_run(&jobs);
    return done && !left_out ? EXIT_SUCCESS : EXIT_FAILURE;
}
