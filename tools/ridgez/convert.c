/* ridgez convert: writes each image of any readable file as a file of its own. */
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/save.h"
#include "tools/ridgez/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    operands inputs;
    destination where;
    image_settings image;
    ridgez_format format;
} request;

/* a.wsq gives a.png, and a.an2 with fourteen images a.01.png to a.14.png. Only the extension of an
 * image format is cut, since the rest of a name such as 101.1 may be what tells it from others. */
static char *name_of(const char *path, ridgez_format format, size_t number, size_t count)
{
    char *renamed = path_for_format(rdz_path_base(path), format);
    if (!renamed || count == 1)
        return renamed;
    const char *extension = path_extension(renamed);
    char *name = format_text("%.*s.%0*zu%s", (int)(extension - renamed), renamed,
                             snprintf(NULL, 0, "%zu", count), number, extension);
    free(renamed);
    return name;
}

static bool save_page(const request *asked, const input_file *input, const ridgez_image *page,
                      size_t number, size_t count)
{
    char *name = name_of(input->path, asked->format, number, count);
    output_plan plan = {0};
    bool saved =
        name &&
        destination_plan(&asked->where, input, strlen(rdz_path_base(input->path)), name, &plan) &&
        save_image(plan.path, &plan.rules, page, asked->format);
    free(plan.path);
    free(name);
    return saved;
}

/* `picked` is the number of the only image to save, or 0 for all. An image that cannot be read is
 * a failure, but the others are saved under their own numbers. */
static bool save_images(const request *asked, const input_file *input,
                        const ridgez_image_list *list, size_t picked)
{
    size_t count = list->count;
    if (!picked && count > 1 && !destination_derives_name(&asked->where, input->path))
        return fail(
            input->name,
            "has %zu images, and each needs a file; use --out-dir, or pick one as %s:1 to %s:%zu",
            count, input->path, input->path, count);
    bool complete = true;
    for (size_t number = 1; number <= count; number++) {
        if (picked && number != picked)
            continue;
        if (!check_listed_image(input, list, number, picked))
            complete = false;
        else if (!save_page(asked, input, &list->images[number - 1].page, number, count))
            return false;
    }
    return complete;
}

static bool convert_file(void *context, size_t index, void *result)
{
    (void)result;
    const request *asked = context;
    const char *operand = asked->inputs.names[index];
    size_t length, picked = picked_page(operand, &length);
    char *path = format_text("%.*s", (int)length, operand);
    input_file input = {0};
    ridgez_image_list list = {0};
    bool done = path && read_image_file(path, &asked->image, &input) &&
                list_images(&input, &asked->image, picked, &list) &&
                save_images(asked, &input, &list, picked);
    ridgez_image_list_free(&list);
    input_free(&input);
    free(path);
    return done;
}

int convert_command(int argc, char **argv)
{
    request asked = {.image.greys = true};
    job_list jobs = {.label = "converting", .context = &asked, .work = convert_file};
    const option table[] = {
        DESTINATION_OPTIONS(&asked.where), OPTION_FORMAT(&asked.format),
        OPTION_JOBS(&jobs.threads),        OPTION_RAW(&asked.image),
        OPTION_PPI(&asked.image),          OPTION_STRIP(&asked.image),
        OPTION_MAX_PIXELS(&asked.image),   OPTIONS_END,
    };
    asked.inputs = options_parse_inputs(argc, argv, table);
    if (!asked.format) {
        check_image_name(asked.where.file);
        asked.format = format_for_path(asked.where.file ? asked.where.file : "",
                                       &(ridgez_image){.format = RIDGEZ_FORMAT_PNG});
    }
    jobs.count = asked.inputs.count;
    return destination_prepare(&asked.where, asked.inputs) && jobs_run(&jobs) ? EXIT_SUCCESS
                                                                              : EXIT_FAILURE;
}
