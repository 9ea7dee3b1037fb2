/* ridgez decompress: streams to the files that went in, or to images in another format. */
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
    atomic_bool left_out; /* some file was converted without an image that cannot be read */
} decompression;

/* A name that is made from the input's gets the extension of the format. */
static bool rename_for(const decompression *run, const char *input, ridgez_format format,
                       output_plan *plan)
{
    if (!format || !destination_derives_name(&run->where, input))
        return true;
    char *original = plan->path;
    plan->path = path_for_format(original, format);
    free(original);
    return plan->path != NULL;
}

static bool plan_output(const decompression *run, const input_file *input, output_plan *plan)
{
    if (destination_derives_name(&run->where, input->path) &&
        strcasecmp(path_extension(input->path), STREAM_SUFFIX) != 0)
        return fail(input->name, "the name does not end in " STREAM_SUFFIX "; use -o or -c");
    return destination_plan(&run->where, input, strlen(STREAM_SUFFIX), "", plan) &&
           rename_for(run, input->path, run->format, plan);
}

/* The result is in `image` if it is to be written anew, and otherwise in `bytes`. */
typedef struct {
    input_file input;
    ridgez_info info;
    output_plan plan;
    bool converted;
    ridgez_image image;
    ridgez_buffer bytes;
    ridgez_format format; /* unknown for a file that is no image */
} decoded_file;

static void free_file(decoded_file *file)
{
    ridgez_image_free(&file->image);
    ridgez_buffer_free(&file->bytes);
    free(file->plan.path);
    input_free(&file->input);
}

/* Whether the output's name asks for another format. One with the extension that the file had never
 * does, even if that belied its content. */
static bool name_converts(const decompression *run, const decoded_file *file)
{
    const char *name = run->where.file, *stream = file->input.path;
    if (!name || !file->format)
        return false;
    const char *extension = path_extension(name);
    size_t length = strlen(extension), stem = (size_t)(path_extension(stream) - stream);
    if (!length || (stem >= length && strncasecmp(stream + stem - length, extension, length) == 0))
        return false;
    ridgez_format named = ridgez_format_parse(extension + 1);
    if (named)
        return strcmp(ridgez_format_extension(named), ridgez_format_extension(file->format)) != 0;
    if (ridgez_format_writable(file->format))
        check_image_name(name);
    return false;
}

static bool converts(const decompression *run, const decoded_file *file)
{
    const image_settings *settings = &run->coding.images;
    if (file->info.content == RIDGEZ_CONTENT_IMAGE || (run->format && run->format != file->format))
        return true;
    return (file->format && (settings->strip || settings->ppi.unit)) ||
           (!run->format && name_converts(run, file));
}

/* Where the stream's pages may not be all the file's images, this reads the file as `convert` does,
 * so that a bad image is an error that blocks no other. */
static bool decode_image(const coder *coding, decoded_file *file)
{
    bool is_record =
        file->info.content == RIDGEZ_CONTENT_FILE &&
        (file->format == RIDGEZ_FORMAT_ANSI_NIST || file->format == RIDGEZ_FORMAT_ISO_19794);
    if (!is_record && file->info.content != RIDGEZ_CONTENT_BYTES)
        return decode_stream(coding, &file->input, &file->info, &file->image, NULL);
    if (is_record && !decode_stream(coding, &file->input, &file->info, NULL, &file->bytes))
        return false;
    input_file stored = file->input;
    stored.bytes = file->bytes;
    const image_settings as_it_is = {.greys = true,
                                     .max_pixels = coding->images.max_pixels,
                                     .left_out = coding->images.left_out};
    return parse_image(&stored, &as_it_is, &file->image);
}

static bool decode(const decompression *run, decoded_file *file)
{
    const coder *coding = &run->coding;
    /* A stream of bytes tells its format only once it is decoded. */
    bool bytes_first = file->info.content == RIDGEZ_CONTENT_BYTES;
    if (bytes_first && !decode_stream(coding, &file->input, &file->info, NULL, &file->bytes))
        return false;
    file->format =
        bytes_first ? ridgez_format_detect(file->bytes.data, file->bytes.size) : file->info.format;
    file->converted = converts(run, file);
    if (!file->converted && coding->images.strip)
        warning(file->input.name, "holds a file that is not an image, so nothing is stripped");
    if (!file->converted)
        return bytes_first || decode_stream(coding, &file->input, &file->info, NULL, &file->bytes);
    if (bytes_first && !file->format)
        return fail(file->input.name,
                    "holds a file that is not an image, so it cannot be converted");
    if (!run->format)
        check_image_name(run->where.file);
    if (!decode_image(coding, file))
        return false;
    apply_image_settings(&coding->images, &file->image);
    bool only_read = file->format && !ridgez_format_writable(file->format);
    file->format = run->format ? run->format : format_for_path(file->plan.path, &file->image);
    return !only_read || rename_for(run, file->input.path, file->format, &file->plan);
}

/* Refuses before the work, unless the name may yet change with the format. */
static bool may_write(const decoded_file *file)
{
    return !ridgez_format_writable(file->info.format) ||
           output_allowed(file->plan.path, &file->plan.rules);
}

/* Of the image formats, only Netpbm's raw ones make a valid file when one follows another. */
static bool may_join(const decompression *run, const char *name, ridgez_format format)
{
    if (!run->where.to_stdout || run->files.count == 1 || !format || format == RIDGEZ_FORMAT_PBM ||
        format == RIDGEZ_FORMAT_PGM)
        return true;
    return fail(name, "%s files cannot be joined; use --format pbm, or --out-dir",
                ridgez_format_name(format));
}

static bool write_file(void *context, size_t index, void *result)
{
    (void)index;
    const decompression *run = context;
    decoded_file *file = result;
    const output_plan *plan = &file->plan;
    const char *name = file->input.name, *output = output_name(plan->path, &plan->rules);
    bool done = may_join(run, name, file->format) &&
                (file->converted
                     ? save_image(plan->path, &plan->rules, &file->image, file->format)
                     : output_save(plan->path, &plan->rules, file->bytes.data, file->bytes.size));
    if (done && file->converted)
        detail(name, "%zu bytes -> %ux%u %s, in %s", file->input.bytes.size,
               ridgez_image_width(&file->image), ridgez_image_height(&file->image),
               ridgez_format_name(file->format), output);
    else if (done)
        detail(name, "%zu -> %zu bytes, restored exactly, in %s", file->input.bytes.size,
               file->bytes.size, output);
    free_file(file);
    return done;
}

/* Files for standard output wait for their turn to be written. */
static bool decompress_file(void *context, size_t index, void *result)
{
    const decompression *run = context;
    decoded_file *file = result;
    if (read_stream(run->files.names[index], run->coding.images.max_pixels, &file->input,
                    &file->info) &&
        plan_output(run, &file->input, &file->plan) && may_write(file) && decode(run, file))
        return run->where.to_stdout || write_file(context, index, file);
    free_file(file);
    return false;
}

int decompress_command(int argc, char **argv)
{
    decompression run = {.coding.decodes = true, .where.joins = true};
    coder *coding = &run.coding;
    const option table[] = {
        DESTINATION_OPTIONS(&run.where),
        OPTION_JOBS(&coding->threads),
        OPTION_FORMAT(&run.format),
        OPTION_MODELS(&coding->models),
        OPTION_GIVEN(&coding->given_path),
        OPTION_OMAP_IGNORED(&coding->omap),
        OPTION_OMAP_FILE(&coding->omap_path),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.files = options_parse_inputs(argc, argv, table);
    coding->images.left_out = &run.left_out;
    bool done = destination_prepare(&run.where, run.files) && coder_open(coding) &&
                coder_run(coding, (job_list){.count = run.files.count,
                                             .label = "decompressing",
                                             .context = &run,
                                             .result_size = sizeof(decoded_file),
                                             .work = decompress_file,
                                             .finish = run.where.to_stdout ? write_file : NULL});
    coder_close(coding);
    return done && !run.left_out ? EXIT_SUCCESS : EXIT_FAILURE;
}
