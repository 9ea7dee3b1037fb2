/* Reading and decoding the file of a stream, and telling it from an archive. */
#include "tools/ridgez/stream_file.h"

#include "codec/archive/file.h"
#include "codec/ridgez_archive.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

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
    size_t size = status.st_size < (off_t)sizeof head ? (size_t)status.st_size : sizeof head;
    bool probed = check_status(path, rdz_read_at(fd, 0, head, size));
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

bool read_stream(const char *path, uint64_t max_pixels, input_file *file, ridgez_info *info)
{
    if (path_is_standard(path) && isatty(STDIN_FILENO))
        return fail(input_name(path), "a stream is not read from a terminal");
    bool is_archive;
    if (!probe_for_archive(path, &is_archive))
        return false;
    if (is_archive)
        return fail(path, "is an archive; use ridgez unpack or ridgez list");
    if (!input_read(path, file_size_limit(max_pixels, 1), file))
        return false;
    if (inspect(file, info))
        return true;
    input_free(file);
    return false;
}

bool decode_stream(const input_file *file, const ridgez_info *info, const ridgez_options *options,
                   ridgez_image *image)
{
    ridgez_status status = ridgez_decompress(file->bytes.data, file->bytes.size, options, image);
    uint64_t limit = options->max_pixels ? options->max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS;
    if (status == RIDGEZ_ERROR_LIMIT && info->pixels > limit)
        return fail(file->name,
                    "%" PRIu64 " pixels are over the size limit; --max-pixels raises it",
                    info->pixels);
    return check_status(file->name, status);
}
