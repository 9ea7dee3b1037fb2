/* Reading a whole file, or standard input. */
#include "tools/common/input.h"

#include "lib/sys/identity.h"
#include "lib/sys/io.h"
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <ridgez.h>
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
    if (pixels >= UINT64_C(1) << 48) /* the product could overflow */
        return UINT64_MAX;
    return pixels * bytes_per_pixel + HEADER_ROOM;
}

static bool fail_too_large(const input_file *file, uint64_t limit)
{
    return fail(file->name, "the file is over the size limit of %" PRIu64 " bytes", limit);
}

static bool input_unchanged(int fd, const struct stat *before, const char *name)
{
    struct stat after;
    if (!S_ISREG(before->st_mode))
        return true;
    if (fstat(fd, &after) != 0)
        return fail_errno(name, NULL);
    if (rdz_file_changed(before, &after))
        return fail(name, "file changed as we read it");
    return true;
}

/* The bytes go after those that the buffer has. */
static bool read_some(int fd, const input_file *file, size_t size, size_t *count)
{
    uint8_t *end = file->bytes.data + file->bytes.size;
    if (path_is_standard(file->path))
        return standard_input_read(end, size, count);
    return rdz_read_some(fd, end, size, count) == RIDGEZ_OK ||
           fail_errno(file->name, "cannot read");
}

/* Reads on until the file ends or the buffer holds `wanted` bytes, and puts a NUL after them. */
static bool read_up_to(int fd, size_t wanted, input_file *file)
{
    ridgez_buffer *bytes = &file->bytes;
    uint8_t *grown = realloc(bytes->data, wanted + 1);
    if (!grown)
        return fail_status(file->name, RIDGEZ_ERROR_MEMORY);
    bytes->data = grown;
    for (size_t count = 1; count > 0 && bytes->size < wanted; bytes->size += count)
        if (!read_some(fd, file, wanted - bytes->size, &count))
            return false;
    bytes->data[bytes->size] = 0;
    return true;
}

/* Asking for one byte more than is expected, or than the limit allows, shows whether the file ends
 * there. */
static bool read_to_end(int fd, size_t expected, size_t limit, input_check *check, input_file *file)
{
    size_t wanted = RIDGEZ_SIGNATURE_SIZE;
    if (!read_up_to(fd, wanted, file) || (check && !check(file)))
        return false;
    while (file->bytes.size == wanted && wanted <= limit) {
        wanted = wanted <= expected ? expected + 1 : 2 * wanted;
        wanted = wanted > limit ? limit + 1 : wanted;
        if (!read_up_to(fd, wanted, file))
            return false;
    }
    return file->bytes.size <= limit || fail_too_large(file, limit);
}

static bool read_descriptor(int fd, uint64_t limit, input_check *check, input_file *file)
{
    if (fstat(fd, &file->status) != 0)
        return fail_errno(file->name, NULL);
    if (S_ISDIR(file->status.st_mode))
        return fail(file->name, "is a directory; name the files in it");
    uint64_t size = S_ISREG(file->status.st_mode) ? (uint64_t)file->status.st_size : 0;
    if (limit > SIZE_MAX / 4)
        limit = SIZE_MAX / 4;
    if (size > limit)
        return fail_too_large(file, limit);
    rdz_wait_out_tick(&file->status);
    return protect_file(&file->status, PROTECTED_INPUT) &&
           read_to_end(fd, size ? (size_t)size : PIPE_CHUNK, (size_t)limit, check, file) &&
           input_unchanged(fd, &file->status, file->name);
}

bool input_read(const char *path, uint64_t limit, input_file *file)
{
    return input_read_checked(path, limit, NULL, file);
}

bool input_read_checked(const char *path, uint64_t limit, input_check *check, input_file *file)
{
    *file = (input_file){.path = path, .name = input_name(path)};
    bool standard = path_is_standard(path);
    if (standard && !standard_input_claim())
        return false;
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(file->name, NULL);
    bool done = read_descriptor(fd, limit, check, file);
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
