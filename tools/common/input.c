/* Reading a whole file, or standard input. */
#include "tools/common/input.h"

#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/protected.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIPE_CHUNK = 1 << 16
};

const char *input_name(const char *path)
{
    return path_is_standard(path) ? "(stdin)" : path;
}

static bool fail_too_large(const input_file *file, uint64_t limit)
{
    return fail(file->name, "the file is over the size limit of %" PRIu64 " bytes", limit);
}

static bool read_to_end(int fd, size_t expected, size_t limit, input_file *file)
{
    ridgez_buffer *bytes = &file->bytes;
    for (size_t capacity = 0; bytes->size <= limit;) {
        if (bytes->size == capacity) {
            capacity = capacity ? capacity * 2 : expected + 1;
            capacity = capacity > limit ? limit + 1 : capacity;
            uint8_t *grown = realloc(bytes->data, capacity);
            if (!grown)
                return fail_status(file->name, RIDGEZ_ERROR_MEMORY);
            bytes->data = grown;
        }
        ssize_t count = read(fd, bytes->data + bytes->size, capacity - bytes->size);
        if (count == 0) {
            bytes->data[bytes->size] = 0;
            return true;
        }
        if (count > 0)
            bytes->size += (size_t)count;
        else if (errno != EINTR)
            return fail_errno(file->name, "cannot read");
    }
    return fail_too_large(file, limit);
}

static bool read_descriptor(int fd, uint64_t limit, input_file *file)
{
    if (fstat(fd, &file->status) != 0)
        return fail_errno(file->name, NULL);
    if (S_ISDIR(file->status.st_mode))
        return fail(file->name, "is a directory; name the files in it");
    uint64_t size = S_ISREG(file->status.st_mode) ? (uint64_t)file->status.st_size : 0;
    if (limit > SIZE_MAX / 2)
        limit = SIZE_MAX / 2;
    if (size > limit)
        return fail_too_large(file, limit);
    return protect_file(&file->status, PROTECTED_INPUT) &&
           read_to_end(fd, size ? (size_t)size : PIPE_CHUNK, (size_t)limit, file);
}

bool input_read(const char *path, uint64_t limit, input_file *file)
{
    *file = (input_file){.path = path, .name = input_name(path)};
    bool standard = path_is_standard(path);
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(file->name, NULL);
    bool done = read_descriptor(fd, limit, file);
    if (!standard)
        close(fd);
    if (!done)
        input_free(file);
    return done;
}

void input_free(input_file *file)
{
    ridgez_buffer_free(&file->bytes);
}
