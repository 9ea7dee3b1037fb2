/* Finding the records of an archive without its index. */
#include "codec/archive/read/scan.h"

#include "lib/base/monitor.h"

enum {
    /* The budget starts at the size of the file, and grows by this much for each byte passed. */
    BUDGET_PER_BYTE = 16,
    WINDOW_SIZE = 4096
};

typedef struct {
    const rdz_extent *file;
    rdz_scan_result *found;
    uint64_t position;
    uint64_t budget; /* as in rdz_recover_record */
    /* A valid commit or record ends at the position, so another should begin there. */
    bool at_boundary;

    /* The window holds the bytes at the position, so that passing over damage needs few reads. */
    uint64_t window_start, window_end;
    uint8_t window[WINDOW_SIZE];
} scanner;

/* Makes the window hold enough bytes from the position on for a commit, or all that are left. */
static ridgez_status slide_window(scanner *scan)
{
    if (scan->position + RDZ_COMMIT_SIZE <= scan->window_end || scan->window_end == scan->file->end)
        return RIDGEZ_OK;
    size_t size = rdz_extent_available(scan->file, scan->position, sizeof scan->window);
    scan->window_start = scan->position;
    scan->window_end = scan->position + size;
    ridgez_status status =
        rdz_progress(scan->found->monitor, "scanning", scan->position, scan->file->end);
    if (status)
        return status;
    return rdz_extent_read(scan->file, scan->position, scan->window, size);
}

/* Lists an entry, a pattern or a grid in the findings. Fails if its content is malformed. */
static ridgez_status list_record(rdz_scan_result *found, const rdz_record *record)
{
    if (record->type == RDZ_RECORD_PATTERN)
        return rdz_list_pattern_record(found->patterns, record);
    if (record->type == RDZ_RECORD_PARITY)
        return rdz_list_grid(found->grids, record);
    if (record->type == RDZ_RECORD_ROOT)
        found->last_root = record->position;
    if (!rdz_is_entry(record->type))
        return RIDGEZ_OK;
    rdz_entry_record stored;
    ridgez_status status = rdz_parse_entry(record, &stored);
    if (!status && found->table)
        status = rdz_table_add(found->table, &stored.entry);
    return status;
}

/* Counts one damaged byte, which lies somewhere in so many from the position on. */
static ridgez_status note_damage(const scanner *scan, uint64_t size)
{
    scan->found->damaged_bytes++;
    if (!scan->found->damage)
        return RIDGEZ_OK;
    return rdz_ranges_add(scan->found->damage, (rdz_range){scan->position, scan->position + size});
}

/* Takes the record at the position, and gives its size. That is 0 if no valid one begins there. */
static ridgez_status take_record(scanner *scan, uint64_t *size)
{
    *size = 0;
    rdz_record record;
    ridgez_status status = rdz_recover_record(scan->file, scan->position, &scan->budget, &record);
    /* Chance bytes could pass for a record with one error. So a correction is trusted only where a
     * record is known to begin. */
    bool is_trusted = !status && (scan->at_boundary || !record.is_guessed);
    if (is_trusted)
        status = list_record(scan->found, &record);
    if (is_trusted && !status) {
        *size = record.bytes.size;
        scan->found->records++;
        if (record.is_guessed)
            status = note_damage(scan, *size);
    }
    ridgez_buffer_free(&record.bytes);
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

/* Like take_record, but for a commit too. */
static ridgez_status take_next(scanner *scan, uint64_t *size)
{
    const uint8_t *bytes = scan->window + (scan->position - scan->window_start);
    size_t available = (size_t)(scan->window_end - scan->position);
    rdz_commit commit;
    if (ridgez_is_archive(bytes, available) &&
        rdz_parse_commit(bytes, available, &commit) == RIDGEZ_OK) {
        *size = RDZ_COMMIT_SIZE;
        return RIDGEZ_OK;
    }
    /* At a boundary even a bad head is worth a try, since it may have one wrong byte. */
    if (scan->at_boundary || (*bytes == RDZ_RECORD_MARK && rdz_record_size(bytes, available) > 0))
        return take_record(scan, size);
    *size = 0;
    return RIDGEZ_OK;
}

static ridgez_status scan_until(scanner *scan, uint64_t end)
{
    ridgez_status status = RIDGEZ_OK;
    while (scan->position < end && scan->position < scan->file->end && !status) {
        uint64_t step;
        status = slide_window(scan);
        if (!status)
            status = take_next(scan, &step);
        if (status)
            return status;
        scan->at_boundary = step > 0;
        if (step == 0) {
            step = 1;
            status = note_damage(scan, step);
        }
        scan->position += step;
        scan->budget += BUDGET_PER_BYTE * step;
    }
    return status;
}

ridgez_status rdz_scan_ranges(const rdz_extent *file, const rdz_ranges *ranges,
                              rdz_scan_result *found)
{
    scanner scan = {.file = file, .found = found, .budget = file->end};
    ridgez_status status = rdz_extent_mend(file, found->monitor);
    for (size_t i = 0; i < ranges->count && !status; i++) {
        if (scan.position < ranges->at[i].start) {
            scan.position = ranges->at[i].start;
            scan.at_boundary = false;
        }
        status = scan_until(&scan, ranges->at[i].end);
    }
    return status;
}

ridgez_status rdz_scan(const rdz_extent *file, uint64_t start, rdz_scan_result *found)
{
    rdz_range rest = {start, file->end};
    return rdz_scan_ranges(file, &(rdz_ranges){.at = &rest, .count = 1}, found);
}
