/* Opening sources, and reading their bytes and images. */
#include "codec/archive/source.h"

#include "codec/stream/content.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/sys/identity.h"
#include "lib/sys/io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    NANOSECONDS_PER_SECOND = 1000000000,
    SUM_BUFFER_SIZE = 1 << 16
};

static bool source_valid(const ridgez_source *source)
{
    if (!source->name)
        return false;
    if (source->file && source->file->size && !source->file->data)
        return false;
    return !source->attributes || source->attributes->nanoseconds < NANOSECONDS_PER_SECOND;
}

bool rdz_sources_valid(const ridgez_source *sources, size_t count)
{
    if (count && !sources)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!source_valid(&sources[i]))
            return false;
    return true;
}

static ridgez_status open_file(rdz_input *input, const char *path)
{
    int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    if (input->source->no_follow) /* a link may have taken the file's place by now */
        flags |= O_NOFOLLOW;
    input->fd = open(path, flags);
    if (input->fd < 0 || fstat(input->fd, &input->status) != 0)
        return RIDGEZ_ERROR_IO;
    rdz_wait_out_tick(&input->status); /* so that any later change shows in the file's times */
    input->size = (uint64_t)input->status.st_size;
    return RIDGEZ_OK;
}

static ridgez_status read_target(rdz_input *input, const char *path)
{
    ssize_t length = readlink(path, input->target, sizeof input->target);
    if (length < 0)
        return RIDGEZ_ERROR_IO;
    if (length == 0 || length > RIDGEZ_MAX_NAME)
        return rdz_report(&input->listener.monitor, RIDGEZ_ERROR_LIMIT,
                          "the link's target is empty or too long");
    input->is_link = true;
    input->size = (uint64_t)length;
    return RIDGEZ_OK;
}

static ridgez_status open_path(rdz_input *input, const char *path)
{
    struct stat *file = &input->status;
    int result = input->source->no_follow ? lstat(path, file) : stat(path, file);
    if (result != 0)
        return RIDGEZ_ERROR_IO;
    /* Only a regular file is opened. Opening a device can have effects, and a FIFO can hang. */
    ridgez_status status = RIDGEZ_OK;
    if (S_ISREG(file->st_mode))
        status = open_file(input, path);
    else if (S_ISLNK(file->st_mode))
        status = read_target(input, path);
    if (status)
        return status;
    input->is_folder = S_ISDIR(file->st_mode);
    if (!input->is_folder && !input->is_link && !S_ISREG(file->st_mode))
        return rdz_report(&input->listener.monitor, RIDGEZ_ERROR_UNSUPPORTED,
                          "it is neither a file nor a folder");
    if (input->fd >= 0)
        rdz_access_of_file(input->fd, file, &input->access);
    else
        rdz_access_of_path(path, file, &input->access);
    input->attributes = (ridgez_attributes){.seconds = file->st_mtim.tv_sec,
                                            .nanoseconds = (uint32_t)file->st_mtim.tv_nsec,
                                            .mode = rdz_access_least(&input->access)};
    return RIDGEZ_OK;
}

/* A source in memory gets the present time, and its owner's rights alone. */
static void open_in_memory(rdz_input *input)
{
    const ridgez_source *source = input->source;
    if (source->file)
        input->size = source->file->size;
    else if (source->image)
        input->image = source->image;
    else
        input->is_folder = true;
    input->attributes.seconds = time(NULL);
    input->attributes.mode = input->is_folder ? S_IRWXU : S_IRUSR | S_IWUSR;
}

ridgez_status rdz_input_open(rdz_input *input, rdz_task *task, const ridgez_source *source)
{
    int cause = errno; /* the caller may still have to report an earlier failure */
    *input = (rdz_input){.source = source, .fd = -1};
    rdz_listen(&input->listener, task, source->name, source->path);
    rdz_xxh64_start(&input->read_so_far);
    ridgez_status status = RIDGEZ_OK;
    if (source->path)
        status = open_path(input, source->path);
    else
        open_in_memory(input);
    if (source->attributes)
        input->attributes = *source->attributes;
    if (!status)
        errno = cause;
    return status;
}

void rdz_input_close(rdz_input *input)
{
    rdz_close(input->fd);
}

static ridgez_status fail_changed(rdz_input *input)
{
    return rdz_report(&input->listener.monitor, rdz_io_error(EBUSY), "file changed as we read it");
}

static ridgez_status read_bytes(rdz_input *input, uint64_t position, uint8_t *data, size_t size)
{
    if (input->is_link) {
        memcpy(data, input->target + position, size);
        return RIDGEZ_OK;
    }
    if (input->fd < 0) {
        if (size)
            memcpy(data, input->source->file->data + position, size);
        return RIDGEZ_OK;
    }
    ridgez_status status = rdz_read_at(input->fd, position, data, size);
    bool has_shrunk = status == RIDGEZ_ERROR_DAMAGED;
    return has_shrunk ? fail_changed(input) : status;
}

ridgez_status rdz_input_read(rdz_input *input, uint64_t position, uint8_t *data, size_t size)
{
    ridgez_status status = read_bytes(input, position, data, size);
    if (status)
        return status;
    if (position == 0)
        rdz_xxh64_start(&input->read_so_far);
    if (position == input->read_so_far.size)
        rdz_xxh64_add(&input->read_so_far, data, size);
    return RIDGEZ_OK;
}

ridgez_status rdz_input_confirm(rdz_input *input)
{
    if (input->fd < 0)
        return RIDGEZ_OK;
    /* Some files, such as those of /proc, are longer than they say. */
    uint8_t extra;
    ridgez_status status = rdz_read_at(input->fd, input->size, &extra, 1);
    bool is_longer = status == RIDGEZ_OK;
    struct stat after;
    if (status == RIDGEZ_ERROR_IO || fstat(input->fd, &after) != 0)
        return RIDGEZ_ERROR_IO;
    if (is_longer || rdz_file_changed(&input->status, &after))
        return fail_changed(input);
    return RIDGEZ_OK;
}

ridgez_status rdz_input_sum(rdz_input *input, uint64_t *sum)
{
    uint8_t buffer[SUM_BUFFER_SIZE];
    while (input->read_so_far.size < input->size) {
        uint64_t left = input->size - input->read_so_far.size;
        size_t size = left < sizeof buffer ? (size_t)left : sizeof buffer;
        ridgez_status status = rdz_input_read(input, input->read_so_far.size, buffer, size);
        if (!status && size < left)
            status = rdz_task_advance(input->listener.task, 0);
        if (status)
            return status;
    }
    *sum = rdz_xxh64_sum(&input->read_so_far);
    return rdz_input_confirm(input);
}

ridgez_status rdz_input_claims_image(rdz_input *input, bool *claims)
{
    *claims = false;
    uint8_t head[RIDGEZ_SIGNATURE_SIZE];
    size_t head_size = input->size < sizeof head ? (size_t)input->size : sizeof head;
    ridgez_status status = rdz_input_read(input, 0, head, head_size);
    if (status || input->size > RIDGEZ_MAX_FILE)
        return status;
    const ridgez_archive_options *options = &input->listener.task->options;
    uint64_t raw_size = (uint64_t)options->raw_width * options->raw_height;
    bool is_raw = raw_size && input->size == raw_size;
    *claims = is_raw || ridgez_format_detect(head, head_size);
    return RIDGEZ_OK;
}

ridgez_status rdz_input_load(rdz_input *input, ridgez_buffer *file)
{
    *file = (ridgez_buffer){0};
    size_t size = (size_t)input->size;
    uint8_t *data = malloc(size + 1); /* malloc(0) may give NULL */
    if (!data)
        return RIDGEZ_ERROR_MEMORY;
    *file = (ridgez_buffer){data, size};
    ridgez_status status = rdz_input_read(input, 0, data, size);
    if (!status)
        status = rdz_input_confirm(input);
    if (status)
        ridgez_buffer_free(file);
    return status;
}

bool rdz_wants_image_only(const ridgez_archive_options *options)
{
    return options->image_only || options->strip || options->binarize;
}

static ridgez_status copy_callers_image(const rdz_input *input, ridgez_image *copy)
{
    const ridgez_archive_options *options = &input->listener.task->options;
    const ridgez_image *image = input->image;
    ridgez_status status =
        rdz_check_request(image, &(ridgez_options){.max_pixels = options->max_pixels});
    /* Colour cannot be coded, but one page of it can be binarized. */
    bool is_one_colour_page =
        status == RIDGEZ_ERROR_NOT_BILEVEL && image->raster.samples && !image->next;
    if (status && !(is_one_colour_page && options->binarize))
        return status;
    return rdz_image_copy(image, copy);
}

static ridgez_status read_image_file(rdz_input *input, ridgez_image *image)
{
    bool claims_image;
    ridgez_status status = rdz_input_claims_image(input, &claims_image);
    if (status)
        return status;
    if (!claims_image)
        return RIDGEZ_ERROR_FORMAT;
    const ridgez_archive_options *options = &input->listener.task->options;
    const ridgez_read_options reading = {.max_pixels = options->max_pixels,
                                         .monitor = &input->listener.monitor,
                                         .no_colour = !options->binarize,
                                         .raw_width = options->raw_width,
                                         .raw_height = options->raw_height};
    ridgez_buffer file;
    status = rdz_input_load(input, &file);
    if (!status)
        status = ridgez_image_read(file.data, file.size, &reading, image);
    ridgez_buffer_free(&file);
    return status;
}

ridgez_status rdz_input_unbinarized(rdz_input *input, ridgez_image *image)
{
    const ridgez_archive_options *options = &input->listener.task->options;
    *image = (ridgez_image){0};
    ridgez_status status =
        input->image ? copy_callers_image(input, image) : read_image_file(input, image);
    for (ridgez_image *page = image; page; page = page->next) {
        if (options->resolution.unit)
            page->resolution = options->resolution;
        if (options->strip)
            ridgez_buffer_free(&page->text);
    }
    return status;
}

ridgez_status rdz_input_binarize(rdz_input *input, ridgez_image *image)
{
    const ridgez_binarize_options *wanted = input->listener.task->options.binarize;
    if (!wanted)
        return RIDGEZ_OK;
    ridgez_binarize_options options = *wanted;
    options.monitor = &input->listener.monitor;
    ridgez_image grey = *image;
    ridgez_status status = ridgez_binarize(&grey, &options, image);
    ridgez_image_free(&grey);
    return status;
}
