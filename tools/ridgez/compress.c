/* ridgez compress: images to streams. */
#include "lib/base/bitmap.h"
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"

#include <stdlib.h>

typedef struct {
    coder coding;
    destination where;
    operands files;
    bool verify;
} compression;

/* A stream coded given its own image is no copy of it. Among several inputs, as in
 * `--given a.png *.png`, that is never meant. */
static ridgez_options options_for(const compression *run, const char *name,
                                  const ridgez_image *image)
{
    ridgez_options options = run->coding.options;
    if (options.given && rdz_bitmap_equal(options.given, &image->bitmap)) {
        if (run->files.count > 1)
            options.given = NULL;
        else
            warning(name, "is the same as the --given print, which decoding may need");
    }
    return options;
}

static void report(const input_file *input, const ridgez_buffer *stream, const output_plan *plan,
                   bool verified)
{
    ridgez_info info;
    if (message_verbose && ridgez_inspect(stream->data, stream->size, &info) == RIDGEZ_OK)
        detail(input->name, "%zu -> %zu bytes, %.4f bit/pixel%s%s, in %s", input->bytes.size,
               stream->size, 8.0 * (double)stream->size / (double)info.pixels,
               info.conditional ? ", needs --given" : "", verified ? ", verified" : "",
               output_name(plan->path, &plan->rules));
}

static bool compress_into(const compression *run, const input_file *input, const output_plan *plan)
{
    ridgez_image image;
    if (!parse_image(input, &run->coding.images, &image))
        return false;
    ridgez_options options = options_for(run, input->name, &image);
    ridgez_buffer stream;
    ridgez_cost cost;
    bool done = encode_image(input->name, &image, &options, &stream) &&
                (!run->verify || verify_stream(input->name, &stream, &options, &image, &cost)) &&
                output_save(plan->path, &plan->rules, stream.data, stream.size);
    if (done)
        report(input, &stream, plan, run->verify);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&image);
    return done;
}

static bool compress_file(void *context, size_t index, void *result)
{
    (void)result;
    const compression *run = context;
    input_file input;
    output_plan plan = {0};
    bool done = read_image_file(run->files.names[index], &run->coding.images, &input) &&
                destination_plan(&run->where, &input, 0, STREAM_SUFFIX, &plan) &&
                output_allowed(plan.path, &plan.rules) && compress_into(run, &input, &plan);
    free(plan.path);
    input_free(&input);
    return done;
}

int compress_command(int argc, char **argv)
{
    compression run = {0};
    coder *coding = &run.coding;
    const option table[] = {
        DESTINATION_OPTIONS(&run.where),
        OPTION_JOBS(&coding->threads),
        OPTION_FLAG(0, "verify", &run.verify, "decode and compare each stream before writing it"),
        OPTION_LEVEL(&coding->level),
        OPTION_OMAP(&coding->omap),
        OPTION_MODEL(&coding->model_path),
        OPTION_GIVEN(&coding->given_path),
        OPTION_DEFORM(&coding->deform),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.files = options_parse_inputs(argc, argv, table);
    if (coding->deform && !coding->given_path)
        usage_error("--deform needs --given");
    if (!coding->given_path)
        coder_check_level(coding);
    bool done = destination_prepare(&run.where, run.files) &&
                coder_run(coding, (job_list){.count = run.files.count,
                                             .label = "compressing",
                                             .context = &run,
                                             .work = compress_file});
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
