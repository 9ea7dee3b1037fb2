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
    char *renamed = path_for_format(path_base(path), format);
    if (!renamed || count == 1)
        return renamed;
    const char *extension = path_extension(renamed);
    char *name = format_text("%.*s.%0*zu%s", (int)(extension - renamed), renamed,
                             snprintf(NULL, 0, "%zu", count), number, extension);
    free(renamed);
    return name;
}

static bool save_page(const request *asked, const input_file *input, ridgez_image page,
                      size_t number, size_t count)
{
    page.next = NULL;
    char *name = name_of(input->path, asked->format, number, count);
    output_plan plan = {0};
    bool saved =
        name &&
        destination_plan(&asked->where, input, strlen(path_base(input->path)), name, &plan) &&
        save_image(plan.path, &plan.rules, &page, asked->format);
    free(plan.path);
    free(name);
    return saved;
}

/* `picked` is the number of the only page to save, or 0 for all. */
static bool save_pages(const request *asked, const input_file *input, const ridgez_image *image,
                       size_t picked)
{
    size_t count = count_pages(image), number = 1;
    if (!check_page_number(input->name, image, picked))
        return false;
    if (!picked && count > 1 && !destination_derives_name(&asked->where, input->path))
        return fail(
            input->name,
            "has %zu images, and each needs a file; use --out-dir, or pick one as %s:1 to %s:%zu",
            count, input->path, input->path, count);
    for (const ridgez_image *page = image; page; page = page->next, number++)
        if ((!picked || number == picked) && !save_page(asked, input, *page, number, count))
            return false;
    return true;
}

static bool convert_file(void *context, size_t index, void *result)
{
    (void)result;
    const request *asked = context;
    const char *operand = asked->inputs.names[index];
    size_t length, picked = picked_page(operand, &length);
    char *path = format_text("%.*s", (int)length, operand);
    input_file input = {0};
    ridgez_image image = {0};
    bool done = path && read_image_file(path, &asked->image, &input) &&
                parse_image(&input, &asked->image, &image) &&
                save_pages(asked, &input, &image, picked);
    ridgez_image_free(&image);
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
