/* Finding the records of an archive without its index.
 *
 * A scan walks the file from front to back. Where a valid commit or record begins, it takes that
 * and moves past it. Anywhere else it moves on by one byte. It rebuilds a damaged index, and finds
 * the damage in bytes that no entry needs.
 *
 * A crafted file could begin a huge false record at every byte, and so make each byte cost a CRC of
 * the whole file. Records are therefore read on a budget that grows with the bytes passed, which
 * keeps the time linear in the size of the file. */
#ifndef RDZ_ARCHIVE_SCAN_H
#define RDZ_ARCHIVE_SCAN_H

#include "codec/archive/format/index.h"
#include "codec/archive/parity/parity.h"

/* What a scan finds. Starts zeroed. */
typedef struct {
    /* The caller may set any of these. */
    rdz_table *table;           /* receives each entry, in the order of the file */
    rdz_pattern_list *patterns; /* receives the records of sensors' patterns */
    rdz_grids *grids;           /* receives those of the parity */
    rdz_ranges *damage;         /* receives all bytes but those of commits and sound records */
    const ridgez_monitor *monitor;

    uint64_t records;
    uint64_t last_root;     /* its position, or 0 */
    uint64_t damaged_bytes; /* that were corrected, or belong to no valid record or commit */
} rdz_scan_result;

/* Scans from `start` to the end of the extent, and adds to the findings. Damage is no failure.
 * It sees the file as its parity mends it, and a record that is mended counts as sound. */
ridgez_status rdz_scan(const rdz_extent *file, uint64_t start, rdz_scan_result *found);

/* The same, but it looks only for what begins within the ranges. */
ridgez_status rdz_scan_ranges(const rdz_extent *file, const rdz_ranges *ranges,
                              rdz_scan_result *found);

#endif
