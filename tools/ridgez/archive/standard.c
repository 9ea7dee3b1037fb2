/* An archive on standard input or standard output. */
#include "tools/ridgez/archive/session.h"

#include "lib/sys/io.h"
#include "tools/common/input.h"
#include "tools/common/message.h"
#include "tools/common/output.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* The context is the number of bytes so far. */
static bool take_piece(void *context, uint8_t *data, size_t size, size_t *count)
{
    uint64_t *received = context;
    if (!standard_input_read(data, size, count))
        return false;
    *received += *count;
    return *received > 0 || fail(input_name("-"), "the input is empty");
}

/* The path of the file that standard input was redirected from, or NULL if that is not known. */
static const char *redirected_file(void)
{
    static char path[PATH_MAX];
    struct stat input, named;
    if (fstat(STDIN_FILENO, &input) != 0 || !S_ISREG(input.st_mode))
        return NULL;
    if (lseek(STDIN_FILENO, 0, SEEK_CUR) != 0 || !realpath("/dev/stdin", path))
        return NULL;
    if (access(path, R_OK) != 0 || stat(path, &named) != 0)
        return NULL;
    return named.st_dev == input.st_dev && named.st_ino == input.st_ino ? path : NULL;
}

bool session_receive(session *self)
{
    self->path = input_name(self->path);
    self->route = ROUTE_STDIN;
    if (isatty(STDIN_FILENO))
        return fail(self->path, "will not read an archive from a terminal");
    if (!standard_input_claim())
        return false;
    /* A file is opened by its name, so that what is taken from it stays as private as it is. */
    const char *path = redirected_file();
    if (path) {
        self->path = path;
        self->route = ROUTE_FILE;
        return session_check(self, ridgez_archive_open(path, &self->archive));
    }
    uint64_t received = 0;
    return session_check(
        self, ridgez_archive_receive(take_piece, &received, &self->monitor, &self->archive));
}

static bool give_piece(void *context, const uint8_t *data, size_t size)
{
    const session *self = context;
    return rdz_write_next(STDOUT_FILENO, data, size) == RIDGEZ_OK ||
           fail_errno(self->path, "cannot write");
}

bool session_send(session *self)
{
    self->path = output_name(self->path, &(output_rules){0});
    self->route = ROUTE_STDOUT;
    if (isatty(STDOUT_FILENO))
        return fail(self->path, "will not write an archive to a terminal; redirect it");
    return session_check(
        self, ridgez_archive_begin_send(give_piece, self, &self->options, &self->writer));
}
