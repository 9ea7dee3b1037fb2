/* Finding the records of an archive without its index. */
#include "codec/archive/read/scan.h"

#include "lib/base/monitor.h"

enum {
    /* Crafted heads could make every byte cost a CRC of the whole file. So records are read on a
     * credit of bytes, which starts at the file's size and grows by this much for each byte passed.
     */
    CREDIT_PER_BYTE = 16,
    WINDOW_SIZE = 4096
};

typedef struct {
    const rdz_extent *file;
    rdz_findings *found;
    uint64_t position, credit;
    bool in_step; /* something whole ends at the position, so a record should begin there */
    uint64_t window_start, window_end;
    uint8_t window[WINDOW_SIZE];
} scanner;

/* Makes the window hold a commit's worth of bytes from the position on, or all that is left. */
static ridgez_status slide_window(scanner *s)
{
    if (s->position + RDZ_COMMIT_SIZE <= s->window_end || s->window_end == s->file->end)
        return RIDGEZ_OK;
    uint64_t left = s->file->end - s->position;
    size_t size = left < sizeof s->window ? (size_t)left : sizeof s->window;
    s->window_start = s->position;
    s->window_end = s->position + size;
    ridgez_status status = rdz_progress(s->found->monitor, "scanning", s->position, s->file->end);
    return status ? status : rdz_extent_read(s->file, s->position, s->window, size);
}

static ridgez_status note_sensor(rdz_sensor_places *sensors, const rdz_record *record)
{
    uint32_t id;
    ridgez_buffer pattern;
    ridgez_status status = rdz_parse_sensor(record, &id, &pattern);
    if (status || !sensors)
        return status;
    size_t index = rdz_find_sensor(sensors, id);
    if (index < sensors->count)
        sensors->at[index].spare = record->position;
    else if (index < RDZ_MAX_SENSORS)
        sensors->at[sensors->count++] = (rdz_sensor_place){id, record->position, record->position};
    return RIDGEZ_OK;
}

static ridgez_status note_record(rdz_findings *found, const rdz_record *record)
{
    if (record->type == RDZ_RECORD_SENSOR)
        return note_sensor(found->sensors, record);
    if (!rdz_is_entry(record->type))
        return RIDGEZ_OK;
    rdz_stored stored;
    ridgez_status status = rdz_parse_entry(record, &stored);
    return status || !found->table ? status : rdz_table_add(found->table, &stored.entry);
}

/* Gives the size of the commit or record at the position. Damaged if none begins there. */
static ridgez_status take_next(scanner *s, uint64_t *size)
{
    const uint8_t *bytes = s->window + (s->position - s->window_start);
    size_t available = (size_t)(s->window_end - s->position);
    rdz_commit commit;
    *size = RDZ_COMMIT_SIZE;
    if (ridgez_is_archive(bytes, available) && !rdz_parse_commit(bytes, available, &commit))
        return RIDGEZ_OK;
    if (!s->in_step && (*bytes != RDZ_RECORD_MARK || !rdz_record_size(bytes, available)))
        return RIDGEZ_ERROR_DAMAGED;
    rdz_record record;
    ridgez_status status = rdz_recover_record(s->file, s->position, &s->credit, &record);
    /* Out of step, chance bytes could pass for a record with an error. */
    if (!status)
        status =
            record.corrected && !s->in_step ? RIDGEZ_ERROR_DAMAGED : note_record(s->found, &record);
    s->found->records += !status;
    s->found->damaged_bytes += !status && record.corrected;
    *size = record.bytes.size;
    ridgez_buffer_free(&record.bytes);
    return status;
}

ridgez_status rdz_scan(const rdz_extent *file, uint64_t start, rdz_findings *found)
{
    scanner s = {.file = file, .found = found, .position = start, .credit = file->end};
    while (s.position < file->end) {
        ridgez_status status = slide_window(&s);
        if (status)
            return status;
        uint64_t size;
        status = take_next(&s, &size);
        s.in_step = !status;
        if (status == RIDGEZ_ERROR_DAMAGED) {
            size = 1;
            found->damaged_bytes++;
        } else if (status) {
            return status;
        }
        s.position += size;
        s.credit += CREDIT_PER_BYTE * size;
    }
    return RIDGEZ_OK;
}
