/* Receiving an archive into a scratch file, and sending one from there. */
#include "codec/archive/transfer.h"

#include "lib/base/monitor.h"
#include "lib/sys/io.h"
#include "lib/sys/publish.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static ridgez_status fail_scratch(const ridgez_monitor *monitor, const char *action)
{
    return rdz_report(monitor, RIDGEZ_ERROR_IO,
                      "cannot %s a scratch file in %s: %s; set TMPDIR to use another folder",
                      action, scratch_folder(), strerror(errno));
}

ridgez_status rdz_transfer_scratch(const ridgez_monitor *monitor, int *fd)
{
    *fd = rdz_create_nameless(scratch_folder());
    return *fd < 0 ? fail_scratch(monitor, "create") : RIDGEZ_OK;
}

static ridgez_status send_pieces(rdz_task *task, const rdz_extent *file, uint8_t *piece,
                                 ridgez_sink *sink, void *context)
{
    ridgez_status status = rdz_task_stage(task, "sending", file->end);
    for (uint64_t done = 0; done < file->end && !status; done += RIDGEZ_TRANSFER_SIZE) {
        size_t size = rdz_extent_available(file, done, RIDGEZ_TRANSFER_SIZE);
        status = rdz_read_at(file->fd, done, piece, size);
        if (!status && !sink(context, piece, size))
            status = RIDGEZ_ERROR_CANCELLED;
        /* Once the last piece has gone, it is too late to cancel. */
        if (!status && done + size < file->end)
            status = rdz_task_advance(task, size);
    }
    return status;
}

ridgez_status rdz_send_file(rdz_task *task, int fd, ridgez_sink *sink, void *context)
{
    struct stat facts;
    if (fstat(fd, &facts) != 0)
        return RIDGEZ_ERROR_IO;
    uint8_t *piece = malloc(RIDGEZ_TRANSFER_SIZE);
    if (!piece)
        return RIDGEZ_ERROR_MEMORY;
    const rdz_extent file = {.fd = fd, .end = (uint64_t)facts.st_size};
    ridgez_status status = send_pieces(task, &file, piece, sink, context);
    free(piece);
    return status;
}

static ridgez_status receive_pieces(ridgez_supplier *supplier, void *context,
                                    const ridgez_monitor *monitor, uint8_t *piece, int fd)
{
    for (;;) {
        size_t count = 0;
        if (!supplier(context, piece, RIDGEZ_TRANSFER_SIZE, &count))
            return RIDGEZ_ERROR_CANCELLED;
        if (count == 0)
            return RIDGEZ_OK;
        if (count > RIDGEZ_TRANSFER_SIZE)
            return RIDGEZ_ERROR_ARGUMENT;
        if (rdz_write_next(fd, piece, count) != RIDGEZ_OK)
            return fail_scratch(monitor, "write");
    }
}

ridgez_status ridgez_archive_receive(ridgez_supplier *supplier, void *context,
                                     const ridgez_monitor *monitor, ridgez_archive **archive)
{
    if (archive)
        *archive = NULL;
    if (!supplier || !archive)
        return RIDGEZ_ERROR_ARGUMENT;
    uint8_t *piece = malloc(RIDGEZ_TRANSFER_SIZE);
    if (!piece)
        return RIDGEZ_ERROR_MEMORY;
    int fd;
    ridgez_status status = rdz_transfer_scratch(monitor, &fd);
    if (!status)
        status = receive_pieces(supplier, context, monitor, piece, fd);
    free(piece);
    if (!status)
        return rdz_archive_adopt(fd, "", archive);
    rdz_close(fd);
    return status;
}
