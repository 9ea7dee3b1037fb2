/* ridgez decompress: streams to images. */
#include "lib/image/image_file.h"
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/save.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    coder coding;
    destination where;
    operands files;
    ridgez_format format;
} decompression;

static bool plan_output(const decompression *run, const input_file *input, output_plan *plan)
{
    bool derived = destination_derives_name(&run->where, input->path);
    if (derived && strcasecmp(path_extension(input->path), STREAM_SUFFIX) != 0)
        return fail(input->name, "the name does not end in " STREAM_SUFFIX "; use -o or -c");
    if (!destination_plan(&run->where, input, strlen(STREAM_SUFFIX), "", plan))
        return false;
    if (derived && run->format) {
        char *original = plan->path;
        plan->path = path_for_format(original, run->format);
        free(original);
    }
    return plan->path != NULL;
}

/* Only Netpbm's raw formats make a valid file when one follows another. */
static bool may_join(const decompression *run, const char *name, ridgez_format format)
{
    if (!run->where.to_stdout || run->files.count == 1 || format == RIDGEZ_FORMAT_PBM ||
        format == RIDGEZ_FORMAT_PGM)
        return true;
    return fail(name, "%s files cannot be joined; use --format pbm, or --out-dir",
                rdz_format_name(format));
}

static bool decompress_into(const decompression *run, const input_file *input,
                            const ridgez_info *info, const output_plan *plan)
{
    ridgez_image image;
    if (!decode_stream(input, info, &run->coding.options, &image))
        return false;
    apply_image_settings(&run->coding.images, &image);
    ridgez_format format = run->format ? run->format : format_for_path(plan->path, &image);
    bool done =
        may_join(run, input->name, format) && save_image(plan->path, &plan->rules, &image, format);
    if (done)
        detail(input->name, "%zu bytes -> %ux%u %s, in %s", input->bytes.size, info->width,
               info->height, rdz_format_name(format), output_name(plan->path, &plan->rules));
    ridgez_image_free(&image);
    return done;
}

static bool decompress_file(void *context, size_t index, void *result)
{
    (void)result;
    const decompression *run = context;
    input_file input;
    ridgez_info info;
    if (!read_stream(run->files.names[index], run->coding.images.max_pixels, &input, &info))
        return false;
    output_plan plan = {0};
    bool done = plan_output(run, &input, &plan) && output_allowed(plan.path, &plan.rules) &&
                decompress_into(run, &input, &info, &plan);
    free(plan.path);
    input_free(&input);
    return done;
}

int decompress_command(int argc, char **argv)
{
    decompression run = {.where.joins = true};
    coder *coding = &run.coding;
    const option table[] = {
        DESTINATION_OPTIONS(&run.where),
        OPTION_JOBS(&coding->threads),
        OPTION_FORMAT(&run.format),
        OPTION_MODEL(&coding->model_path),
        OPTION_GIVEN(&coding->given_path),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.files = options_parse_inputs(argc, argv, table);
    if (!run.format)
        check_image_name(run.where.file);
    if (run.where.to_stdout)
        coding->threads = 1; /* keeps the images in order */
    bool done = destination_prepare(&run.where, run.files) &&
                coder_run(coding, (job_list){.count = run.files.count,
                                             .label = "decompressing",
                                             .context = &run,
                                             .work = decompress_file});
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
