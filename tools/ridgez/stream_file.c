/* Reading and decoding the file of a stream, and telling it from an archive. */
#include "tools/ridgez/coder.h"

#include "lib/sys/io.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STREAM_BYTES_A_PIXEL 8 /* of 16-bit RGBA, kept as bytes */

bool probe_for_archive(const char *path, bool *is_archive)
{
    *is_archive = false;
    if (path_is_standard(path))
        return standard_input_is_archive(is_archive);
    /* A look into another pipe would take bytes from it. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(path, NULL);
    uint8_t head[64];
    size_t size;
    bool probed = !rdz_read_next(fd, head, sizeof head, &size) || fail_errno(path, "cannot read");
    close(fd);
    ridgez_info info;
    *is_archive = probed && (ridgez_is_archive(head, size) ||
                             (strcmp(path_extension(path), ".rdza") == 0 &&
                              ridgez_inspect(head, size, &info) == RIDGEZ_ERROR_FORMAT));
    return probed;
}

static bool inspect(const input_file *file, ridgez_info *info)
{
    const ridgez_buffer *bytes = &file->bytes;
    if (bytes->size == 0)
        return fail(file->name, "the file is empty");
    if (ridgez_is_archive(bytes->data, bytes->size))
        return fail(file->name,
                    "is an archive, which can come through a pipe only as standard input");
    ridgez_status status = ridgez_inspect(bytes->data, bytes->size, info);
    if (status == RIDGEZ_ERROR_FORMAT)
        return fail(file->name, "not a ridgez stream: %s", ridgez_status_text(status));
    return check_status(file->name, status);
}

/* A stream with one wrong byte in its signature is worth reading, to be called damaged. */
static bool check_start(const input_file *file)
{
    const uint8_t *start = file->bytes.data;
    ridgez_info info;
    return file->bytes.size < RIDGEZ_SIGNATURE_SIZE || start[0] == 0x89 || start[1] == 'Z' ||
           inspect(file, &info);
}

bool read_stream(const char *path, uint64_t max_pixels, input_file *file, ridgez_info *info)
{
    if (path_is_standard(path) && isatty(STDIN_FILENO))
        return fail(input_name(path), "will not read a stream from a terminal");
    bool is_archive;
    if (!probe_for_archive(path, &is_archive))
        return false;
    if (is_archive)
        return fail(input_name(path), "is an archive; use ridgez unpack or ridgez list");
    if (!input_read_checked(path, file_size_limit(max_pixels, STREAM_BYTES_A_PIXEL), check_start,
                            file))
        return false;
    if (inspect(file, info))
        return true;
    input_free(file);
    return false;
}

/* A print that the grey Y was binarized to. That takes far longer than decoding a stream, so each
 * is kept for the run. It is known by the binarizer's settings or, for streams that do not hold
 * them, by its checksum. */
typedef struct drawn_print {
    ridgez_binarizer binarizer;
    uint32_t checksum;
    ridgez_bitmap bitmap;
    struct drawn_print *next;
} drawn_print;

static bool serves_stream(const drawn_print *print, const ridgez_info *info)
{
    const ridgez_binarizer *a = &print->binarizer, *b = &info->binarizer;
    if (!b->scale)
        return !a->scale && print->checksum == info->reference_checksum;
    return a->scale == b->scale && a->method == b->method && a->no_mask == b->no_mask &&
           a->invert == b->invert;
}

static ridgez_status draw_print(const coder *coding, const ridgez_info *info, ridgez_bitmap *print)
{
    if (!info->binarizer.scale) {
        const ridgez_binarize_options options = binarize_options(&coding->images, NULL);
        return ridgez_binarize_reference(&coding->given, &options, info->reference_checksum, print);
    }
    ridgez_status status = ridgez_binarizer_draw(&coding->given, &info->binarizer, NULL, print);
    return status == RIDGEZ_ERROR_NO_FINGER ? RIDGEZ_ERROR_WRONG_REFERENCE : status;
}

/* Puts the stream's print at the head of the list. */
static ridgez_status add_print(const coder *coding, const ridgez_info *info, drawn_print **list)
{
    drawn_print *print = malloc(sizeof *print);
    if (!print)
        return RIDGEZ_ERROR_MEMORY;
    *print = (drawn_print){info->binarizer, info->reference_checksum, .next = *list};
    ridgez_status status = draw_print(coding, info, &print->bitmap);
    if (status)
        free(print);
    else
        *list = print;
    return status;
}

static ridgez_status binarized_print(const coder *coding, const ridgez_info *info,
                                     const ridgez_bitmap **bitmap)
{
    static drawn_print *kept;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    const drawn_print *print = kept;
    while (print && !serves_stream(print, info))
        print = print->next;
    ridgez_status status = RIDGEZ_OK;
    if (!print) {
        status = add_print(coding, info, &kept);
        print = kept;
    }
    pthread_mutex_unlock(&mutex);
    *bitmap = status ? NULL : &print->bitmap;
    return status;
}

bool decode_stream(const coder *coding, const input_file *file, const ridgez_info *info,
                   ridgez_image *image, ridgez_buffer *bytes)
{
    const ridgez_buffer *stream = &file->bytes;
    file_monitor watcher;
    ridgez_options options = coding->options;
    options.monitor = monitor_file(&watcher, file->name);
    ridgez_status status = RIDGEZ_OK;
    if (info->conditional && info->kind == RIDGEZ_KIND_BILEVEL &&
        coding->given.kind != RIDGEZ_KIND_BILEVEL) {
        options.given_page = NULL;
        status = binarized_print(coding, info, &options.given);
    }
    if (!status)
        status = image ? ridgez_decompress(stream->data, stream->size, &options, image)
                       : ridgez_decompress_file(stream->data, stream->size, &options, bytes);
    uint64_t limit = options.max_pixels ? options.max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS;
    if (status == RIDGEZ_ERROR_LIMIT && stream_pixels(info) > limit)
        return fail(file->name,
                    "%" PRIu64 " pixels are over the size limit; --max-pixels raises the limit",
                    stream_pixels(info));
    if (info->needs_map)
        return check_coded_by_map(coding, &watcher, status);
    return check_monitored(&watcher, status);
}
