/* Calls on a file that neither signals nor short counts cut off. */
#ifndef RDZ_ARCHIVE_FILE_H
#define RDZ_ARCHIVE_FILE_H

#include "lib/ridgez_types.h"

/* Damaged if the file ends first. */
ridgez_status rdz_read_at(int fd, uint64_t position, uint8_t *data, size_t size);
ridgez_status rdz_write_at(int fd, uint64_t position, const uint8_t *data, size_t size);
/* Syncs the file, and asks that the next read of these bytes come from the disk, not the cache. */
ridgez_status rdz_sync(int fd, uint64_t position, uint64_t size);
ridgez_status rdz_truncate(int fd, uint64_t size);

/* The error for bytes that do not read back as they were written. */
ridgez_status rdz_write_was_lost(void);

#endif
