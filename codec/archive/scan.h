/* Finding the records of an archive without its index. */
#ifndef RDZ_ARCHIVE_SCAN_H
#define RDZ_ARCHIVE_SCAN_H

#include "codec/archive/format.h"
#include "codec/archive/table.h"

/* Appends each whole entry from `start` on to the table, if there is one, and counts the bytes
 * that belong to no whole record or commit. */
ridgez_status rdz_scan(const rdz_extent *file, uint64_t start, rdz_table *table,
                       uint64_t *damaged_bytes);

#endif
