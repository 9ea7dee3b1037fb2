/* Reading a whole file, or standard input. */
#include "tools/common/input.h"

#include "tools/common/descriptor.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/protected.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIPE_CHUNK = 1 << 16,
    HEADER_ROOM = 64 << 20
};

const char *input_name(const char *path)
{
    return path_is_standard(path) ? "(stdin)" : path;
}

uint64_t file_size_limit(uint64_t max_pixels, unsigned bytes_per_pixel)
{
    uint64_t pixels = max_pixels ? max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS;
    return pixels >> 48 ? UINT64_MAX : pixels * bytes_per_pixel + HEADER_ROOM;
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
        else if (!should_repeat(fd, POLLIN))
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
    static atomic_flag stdin_read = ATOMIC_FLAG_INIT;
    bool standard = path_is_standard(path);
    if (standard && atomic_flag_test_and_set(&stdin_read))
        return fail(file->name, "standard input can be read only once");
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
