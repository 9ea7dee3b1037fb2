/* Reading, writing and syncing a descriptor, whole.
 *
 * A system call may move fewer bytes than it was asked to, or fail with EINTR because a signal
 * arrived. These functions repeat the call until the work is done. Where they return
 * RIDGEZ_ERROR_IO, errno tells why. */
#ifndef RDZ_SYS_IO_H
#define RDZ_SYS_IO_H

#include <ridgez_types.h>

/* These two leave the descriptor's own offset alone, so threads may share it. A read gives
 * RIDGEZ_ERROR_DAMAGED if the file ends first. */
ridgez_status rdz_read_at(int fd, uint64_t position, uint8_t *data, size_t size);
ridgez_status rdz_write_at(int fd, uint64_t position, const uint8_t *data, size_t size);

/* These two go on from the descriptor's offset, so they also work on pipes and terminals. `count`
 * receives the number of bytes read, which is less than `size` only at the end of the input. */
ridgez_status rdz_read_next(int fd, uint8_t *data, size_t size, size_t *count);
ridgez_status rdz_write_next(int fd, const uint8_t *data, size_t size);

/* Reads once, and so does not wait for `size` bytes. `count` is 0 only at the end of the input. */
ridgez_status rdz_read_some(int fd, uint8_t *data, size_t size, size_t *count);

/* Returns once all that was written to the file would survive a power cut. */
ridgez_status rdz_sync_file(int fd);
/* Syncs the whole file, and then drops these bytes from the system's cache where that is possible.
 * Reading them back then shows what the disk really holds. */
ridgez_status rdz_sync_and_uncache(int fd, uint64_t position, uint64_t size);

ridgez_status rdz_truncate(int fd, uint64_t size);

/* Closes for cleaning up: it keeps errno, and ignores a negative descriptor. */
void rdz_close(int fd);

/* Sets errno to `cause`, and returns RIDGEZ_ERROR_IO. */
ridgez_status rdz_io_error(int cause);

#endif
