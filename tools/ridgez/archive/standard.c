/* An archive on standard input or standard output. */
#include "tools/ridgez/archive/session.h"

#include "lib/sys/io.h"
#include "tools/common/input.h"
#include "tools/common/message.h"
#include "tools/common/output.h"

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

bool session_receive(session *self)
{
    self->path = input_name(self->path);
    self->route = ROUTE_STDIN;
    if (isatty(STDIN_FILENO))
        return fail(self->path, "will not read an archive from a terminal");
    if (!standard_input_claim())
        return false;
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
