/* Finding the records of an archive without its index. */
#ifndef RDZ_ARCHIVE_SCAN_H
#define RDZ_ARCHIVE_SCAN_H

#include "codec/archive/format/index.h"

/* What a scan finds. Starts zeroed, but for the first three, which may be NULL. */
typedef struct {
    rdz_table *table; /* gets each entry, in the order of the file */
    rdz_sensor_places *sensors;
    const ridgez_monitor *monitor;

    uint64_t records;
    uint64_t damaged_bytes; /* that are wrong, or belong to no record or commit */
} rdz_findings;

/* Scans the records from `start` on. */
ridgez_status rdz_scan(const rdz_extent *file, uint64_t start, rdz_findings *found);

#endif
