/* Reading and decoding the file of a stream, and telling it from an archive. */
#include "tools/ridgez/stream_file.h"

#include "tools/common/descriptor.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define STREAM_BYTES_A_PIXEL 8 /* of 16-bit RGBA, kept as bytes */

bool probe_for_archive(const char *path, bool *is_archive)
{
    *is_archive = false;
    /* A look into a pipe would take bytes from it. */
    struct stat status;
    if (path_is_standard(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(path, NULL);
    uint8_t head[64];
    ssize_t count;
    do
        count = read(fd, head, sizeof head);
    while (count < 0 && should_repeat(fd, POLLIN));
    bool probed = count >= 0 || fail_errno(path, "cannot read");
    size_t size = (size_t)count;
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
        return fail(file->name, "is an archive, which cannot be read from a pipe; name its file");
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
        return fail(input_name(path), "a stream is not read from a terminal");
    bool is_archive;
    if (!probe_for_archive(path, &is_archive))
        return false;
    if (is_archive)
        return fail(path, "is an archive; use ridgez unpack or ridgez list");
    if (!input_read_checked(path, file_size_limit(max_pixels, STREAM_BYTES_A_PIXEL), check_start,
                            file))
        return false;
    if (inspect(file, info))
        return true;
    input_free(file);
    return false;
}

/* A bi-level stream names the print that a grey Y was binarized to. That takes far longer than
 * decoding, so each is kept for the run: one for each version of the binarizer at most. */
static ridgez_status binarized_print(const coder *coding, uint32_t checksum,
                                     const ridgez_bitmap **print)
{
    enum {
        BINARIZERS = 2
    };
    static struct {
        uint32_t checksum;
        ridgez_bitmap print;
    } kept[BINARIZERS];
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    const ridgez_binarize_options options = binarize_options(&coding->images, NULL);
    pthread_mutex_lock(&mutex);
    size_t i = 0;
    while (i < BINARIZERS && kept[i].print.bits && kept[i].checksum != checksum)
        i++;
    ridgez_status status = i < BINARIZERS ? RIDGEZ_OK : RIDGEZ_ERROR_WRONG_REFERENCE;
    if (!status && !kept[i].print.bits) {
        kept[i].checksum = checksum;
        status = ridgez_binarize_reference(&coding->given, &options, checksum, &kept[i].print);
    }
    pthread_mutex_unlock(&mutex);
    *print = status ? NULL : &kept[i].print;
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
        status = binarized_print(coding, info->reference_checksum, &options.given);
    }
    if (!status)
        status = image ? ridgez_decompress(stream->data, stream->size, &options, image)
                       : ridgez_decompress_file(stream->data, stream->size, &options, bytes);
    uint64_t limit = options.max_pixels ? options.max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS;
    if (status == RIDGEZ_ERROR_LIMIT && info->pixels > limit)
        return fail(file->name,
                    "%" PRIu64 " pixels are over the size limit; --max-pixels raises it",
                    info->pixels);
    return check_monitored(&watcher, status);
}
