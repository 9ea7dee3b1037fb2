/* ridgez decompress: streams to images. */
#include "lib/ridgez_image.h"
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/save.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/stream_file.h"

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
                ridgez_format_name(format));
}

typedef struct {
    input_file input;
    output_plan plan;
    ridgez_image image;
} decoded_file;

static void free_file(decoded_file *file)
{
    ridgez_image_free(&file->image);
    free(file->plan.path);
    input_free(&file->input);
}

static bool write_file(void *context, size_t index, void *result)
{
    (void)index;
    const decompression *run = context;
    decoded_file *file = result;
    const output_plan *plan = &file->plan;
    ridgez_image *image = &file->image;
    apply_image_settings(&run->coding.images, image);
    ridgez_format format = run->format ? run->format : format_for_path(plan->path, image);
    bool done = may_join(run, file->input.name, format) &&
                save_image(plan->path, &plan->rules, image, format);
    if (done)
        detail(file->input.name, "%zu bytes -> %ux%u %s, in %s", file->input.bytes.size,
               image->bitmap.width, image->bitmap.height, ridgez_format_name(format),
               output_name(plan->path, &plan->rules));
    free_file(file);
    return done;
}

/* Images for standard output wait for their turn to be written. */
static bool decompress_file(void *context, size_t index, void *result)
{
    const decompression *run = context;
    decoded_file *file = result;
    ridgez_info info;
    if (read_stream(run->files.names[index], run->coding.images.max_pixels, &file->input, &info) &&
        plan_output(run, &file->input, &file->plan) &&
        output_allowed(file->plan.path, &file->plan.rules) &&
        decode_stream(&file->input, &info, &run->coding.options, &file->image))
        return run->where.to_stdout || write_file(context, index, file);
    free_file(file);
    return false;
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
    bool done = destination_prepare(&run.where, run.files) &&
                coder_run(coding, (job_list){.count = run.files.count,
                                             .label = "decompressing",
                                             .context = &run,
                                             .result_size = sizeof(decoded_file),
                                             .work = decompress_file,
                                             .finish = run.where.to_stdout ? write_file : NULL});
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
