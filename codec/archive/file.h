/* Whole reads and writes at a position of a file. */
#ifndef RDZ_ARCHIVE_FILE_H
#define RDZ_ARCHIVE_FILE_H

#include "lib/ridgez_types.h"

/* Damaged if the file ends first. */
ridgez_status rdz_read_at(int fd, uint64_t position, uint8_t *data, size_t size);
ridgez_status rdz_write_at(int fd, uint64_t position, const uint8_t *data, size_t size);

/* The error for bytes that do not read back as they were written. */
ridgez_status rdz_write_was_lost(void);

#endif
