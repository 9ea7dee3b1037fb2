/* Archives that travel through a pipe, or any other channel that cannot seek.
 *
 * A reader needs the end of an archive first, and a writer completes its start last. So the whole
 * archive passes through a nameless scratch file, and has the same bytes as in any other file. */
#ifndef RDZ_ARCHIVE_TRANSFER_H
#define RDZ_ARCHIVE_TRANSFER_H

#include "codec/archive/read/archive.h"
#include "codec/archive/task.h"

/* Creates a scratch file for an archive that has no folder of its own. */
ridgez_status rdz_transfer_scratch(const ridgez_monitor *monitor, int *fd);

/* Passes all of a scratch file to the sink. */
ridgez_status rdz_send_file(rdz_task *task, int fd, ridgez_sink *sink, void *context);

/* Whether the archive came from ridgez_archive_receive. Its file then says nothing of who may read
 * it. */
static inline bool rdz_was_received(const ridgez_archive *archive)
{
    return archive->path[0] == 0;
}

#endif
