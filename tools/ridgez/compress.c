/* ridgez compress: files to streams. */
#include "tools/common/destination.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/pose.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A stream is made in memory. An archive takes a larger file in pieces. */
#define MAX_OTHER_FILE_MIB 64

typedef struct {
    coder coding;
    destination where;
    operands files;
    pose_choice pose;
    bool verify, image_only;
} compression;

/* What goes into one stream: the file's bytes, or else its image. */
typedef struct {
    input_file input;
    bool image_only;
    ridgez_image image;
    ridgez_options options;
    ridgez_print *analysis;     /* for --refine */
    ridgez_alignment alignment; /* for --pose */
    file_monitor watcher;
} source;

static bool check_size(const input_file *file)
{
    return file->status.st_size <= MAX_OTHER_FILE_MIB << 20 ||
           ridgez_format_detect(file->bytes.data, file->bytes.size) ||
           fail(file->name, "not an image, and over %d MiB; ridgez pack takes any file",
                MAX_OTHER_FILE_MIB);
}

/* A pipe or a device may have no end, so it is read only if it starts as an image does. */
static bool read_source(const compression *run, const char *path, input_file *input)
{
    const image_settings *settings = &run->coding.images;
    struct stat status;
    bool found = (path_is_standard(path) ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0;
    if (run->image_only || settings->raw_width || !found || !S_ISREG(status.st_mode))
        return read_image_file(path, settings, input);
    return input_read_checked(path, RIDGEZ_MAX_FILE, check_size, input);
}

static bool prepare(const compression *run, source *from)
{
    const ridgez_buffer *bytes = &from->input.bytes;
    from->options = run->coding.options;
    from->options.monitor = monitor_file(&from->watcher, from->input.name);
    from->image_only = run->image_only;
    if (from->image_only)
        return parse_image(&from->input, &run->coding.images, &from->image);
    ridgez_info info;
    if (ridgez_is_archive(bytes->data, bytes->size) ||
        ridgez_inspect(bytes->data, bytes->size, &info) == RIDGEZ_OK)
        return fail(from->input.name, "is already compressed by ridgez, so it is not an image");
    return true;
}

/* The kind of the first page that will be coded; only a TIFF's lossy pages are. Errors are left for
 * the encoder to find and to report. */
static ridgez_kind kind_of_file(const source *from)
{
    const ridgez_buffer *bytes = &from->input.bytes;
    const bool is_tiff = ridgez_format_detect(bytes->data, bytes->size) == RIDGEZ_FORMAT_TIFF;
    const ridgez_read_options options = {.max_pixels = from->options.max_pixels,
                                         .skip_lossy = !is_tiff,
                                         .no_colour = true,
                                         .raw_width = from->options.raw_width,
                                         .raw_height = from->options.raw_height};
    ridgez_image image;
    if (ridgez_image_read(bytes->data, bytes->size, &options, &image))
        return RIDGEZ_KIND_GREY;
    ridgez_kind kind = image.kind;
    ridgez_image_free(&image);
    return kind;
}

/* A reference that is not bi-level has a form for each kind of page. */
static bool use_reference(const coder *coding, source *from)
{
    if (!coding->reference)
        return true;
    ridgez_kind kind = RIDGEZ_KIND_BILEVEL;
    if (coding->given.kind != RIDGEZ_KIND_BILEVEL)
        kind = from->image_only ? from->image.kind : kind_of_file(from);
    return check_status(input_name(coding->given_path),
                        shared_page_give(coding->reference, kind, &from->options));
}

static bool analyse_source(const compression *run, source *from)
{
    if (!from->image_only && !parse_image(&from->input, &run->coding.images, &from->image))
        return false;
    ridgez_status status = ridgez_print_create(&from->image, &from->analysis);
    from->options.print = from->analysis;
    return check_status(from->input.name, status);
}

static bool use_pose(const compression *run, source *from)
{
    if (run->pose.refine && !analyse_source(run, from))
        return false;
    return check_status(from->input.name, pose_use(&run->pose, &from->options, &from->alignment));
}

static bool encode(const compression *run, source *from, ridgez_buffer *stream, ridgez_info *info)
{
    const ridgez_buffer *bytes = &from->input.bytes;
    ridgez_status status =
        from->image_only ? ridgez_compress(&from->image, &from->options, stream)
                         : ridgez_compress_file(bytes->data, bytes->size, &from->options, stream);
    if (status == RIDGEZ_ERROR_WRONG_MODEL)
        return fail(from->input.name, "wrong model: it is a channel model, which needs --given");
    if (from->options.given_map &&
        (status == RIDGEZ_ERROR_NOT_BILEVEL || status == RIDGEZ_ERROR_WRONG_REFERENCE))
        return check_coded_by_map(&run->coding, &from->watcher, status);
    if (status == RIDGEZ_ERROR_NOT_BILEVEL)
        return fail(from->input.name,
                    "is in colour, so its pixels cannot be coded; drop --image-only and --strip to "
                    "keep it byte for byte, or use --binarize");
    if (!status)
        status = ridgez_inspect(stream->data, stream->size, info);
    if (!status && !info->pages && !from->options.raw_width &&
        !ridgez_format_detect(bytes->data, bytes->size))
        warning(from->input.name, "not an image that ridgez reads, so it is only deflated");
    return check_image_read(&from->watcher, &from->input, status);
}

/* A stream coded given its own image is no copy of it. Among several inputs, as in
 * `--given a.png *.png`, that is never meant. */
static bool avoid_own_print(const compression *run, source *from, ridgez_buffer *stream,
                            ridgez_info *info)
{
    if (!info->conditional || info->checksum != info->reference_checksum)
        return true;
    if (run->files.count == 1) {
        warning(from->input.name, "is the same as the --given print, so the stream is no backup of "
                                  "it: decoding needs that print");
        return true;
    }
    ridgez_buffer_free(stream);
    from->options.given_page = NULL;
    from->options.given_print = NULL;
    from->options.model = run->coding.models.plain;
    from->options.second_model = NULL;
    return encode(run, from, stream, info);
}

/* The decoder gets the reference as it was loaded, and must binarize it by what the stream says. */
static bool verify(const coder *coding, const source *from, const ridgez_buffer *stream)
{
    ridgez_options options = from->options;
    options.given_print = NULL;
    if (options.given_page)
        options.given_page = &coding->given;
    const ridgez_buffer *bytes = &from->input.bytes;
    ridgez_image image = {0};
    ridgez_buffer file = {0};
    ridgez_status status =
        from->image_only ? ridgez_decompress(stream->data, stream->size, &options, &image)
                         : ridgez_decompress_file(stream->data, stream->size, &options, &file);
    bool equal = from->image_only
                     ? ridgez_image_equal(&from->image, &image)
                     : file.size == bytes->size &&
                           (!file.size || memcmp(file.data, bytes->data, file.size) == 0);
    ridgez_image_free(&image);
    ridgez_buffer_free(&file);
    return (!status && equal) ||
           fail(from->input.name, "verification failed: %s",
                status ? ridgez_status_text(status) : "the stream decodes to something else");
}

static void report(const input_file *input, const ridgez_buffer *stream, const ridgez_info *info,
                   const output_plan *plan, bool verified)
{
    char rate[32] = "kept as bytes";
    if (stream_pixels(info))
        snprintf(rate, sizeof rate, "%.4f bit/pixel",
                 8.0 * (double)stream->size / (double)stream_pixels(info));
    detail(input->name, "%zu -> %zu bytes, %s%s%s%s, in %s", input->bytes.size, stream->size, rate,
           info->conditional ? ", needs --given" : "", info->needs_map ? ", needs --omap-file" : "",
           verified ? ", verified" : "", output_name(plan->path, &plan->rules));
}

static bool compress_file(void *context, size_t index, void *result)
{
    (void)result;
    const compression *run = context;
    source from = {0};
    output_plan plan = {0};
    ridgez_buffer stream = {0};
    ridgez_info info = {0};
    bool done = read_source(run, run->files.names[index], &from.input) &&
                destination_plan(&run->where, &from.input, 0, STREAM_SUFFIX, &plan) &&
                output_allowed(plan.path, &plan.rules) && prepare(run, &from) &&
                use_reference(&run->coding, &from) && use_pose(run, &from) &&
                encode(run, &from, &stream, &info) && avoid_own_print(run, &from, &stream, &info) &&
                (!run->verify || verify(&run->coding, &from, &stream)) &&
                output_save(plan.path, &plan.rules, stream.data, stream.size);
    if (done)
        report(&from.input, &stream, &info, &plan, run->verify);
    ridgez_buffer_free(&stream);
    free(plan.path);
    ridgez_print_free(from.analysis);
    ridgez_image_free(&from.image);
    input_free(&from.input);
    return done;
}

static bool compress_files(compression *run)
{
    coder *coding = &run->coding;
    coding->options.strict = true;
    coding->options.raw_width = coding->images.raw_width;
    coding->options.raw_height = coding->images.raw_height;
    coding->options.resolution = coding->images.ppi;
    return coder_run(coding, (job_list){.count = run->files.count,
                                        .label = "compressing",
                                        .context = run,
                                        .work = compress_file});
}

int compress_command(int argc, char **argv)
{
    compression run = {.coding.images.greys = true};
    coder *coding = &run.coding;
    const option table[] = {
        DESTINATION_OPTIONS(&run.where),
        OPTION_JOBS(&coding->threads),
        OPTION_FLAG(0, "verify", &run.verify, "decode and compare each stream before writing it"),
        OPTION_FLAG(0, "image-only", &run.image_only,
                    "keep the image, but not the file's exact bytes"),
        OPTION_LEVEL(&coding->level),
        OPTION_OMAP_OR_GIVEN(&coding->omap),
        OPTION_OMAP_FILE(&coding->omap_path),
        OPTION_MODELS(&coding->models),
        OPTION_GIVEN(&coding->given_path),
        OPTIONS_POSE(&run.pose),
        OPTION_DEFORM(&coding->deform),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.files = options_parse_inputs(argc, argv, table);
    if (coding->deform && !coding->given_path)
        usage_error("--deform needs --given");
    if (run.pose.given.aligned && !coding->given_path)
        usage_error("--pose needs --given");
    pose_check(&run.pose);
    coder_check_omap(coding, run.files.count == 1);
    if (coding->omap == RIDGEZ_OMAP_GIVEN && !coding->omap_path)
        usage_error("--omap given needs --omap-file, since decoding needs the same map; ridgez "
                    "omap makes one");
    coder_check_level(coding, coding->given_path);
    run.image_only |= coding->images.strip || coding->images.binarize;
    bool done =
        destination_prepare(&run.where, run.files) && coder_open(coding) && compress_files(&run);
    coder_close(coding);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
